//! Classifies WebSocket messages. Heartbeats, handshakes, subscriptions and GraphQL queries are reads.

use std::{
    collections::{HashMap, HashSet},
    sync::atomic::{AtomicU64, Ordering},
};

use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::{graphql, heartbeats::Heartbeats};
use crate::request_policy::Access;

/// The fields that may hold a message's type.
pub(super) const TYPE_FIELDS: [&str; 8] = ["type", "action", "op", "event", "command", "cmd", "method", "msg"];
const HEARTBEAT_TYPES: [&str; 4] = ["ping", "pong", "heartbeat", "keepalive"];
const SUBSCRIPTION_TYPES: [&str; 4] = ["subscribe", "unsubscribe", "sub", "unsub"];
/// Messages of these types carry credentials or options in fields of any name.
const HANDSHAKE_TYPES: [&str; 5] = ["connection_init", "auth", "authenticate", "phx_join", "phx_leave"];
/// The fields that a subscription may have. Any other may be data, as `plan` or `email` is.
const SUBSCRIPTION_FIELDS: [&str; 21] = [
    "id",
    "requestid",
    "ref",
    "nonce",
    "jsonrpc",
    "time",
    "timestamp",
    "channel",
    "topic",
    "room",
    "stream",
    "feed",
    "symbol",
    "subject",
    "subscription",
    "identifier",
    "event",
    "path",
    "param",
    "arg",
    "token",
];
const STOMP_READ_COMMANDS: [&str; 5] = ["CONNECT", "STOMP", "SUBSCRIBE", "UNSUBSCRIBE", "DISCONNECT"];
const SIGNALR_TERMINATOR: char = '\u{1e}';
const SIGNALR_PING_TYPE: u64 = 6;
const MAX_TRACKED_MESSAGES: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SocketMessage {
    pub url: Url,
    /// The id is unique among the sockets of one window or worker.
    pub socket_id: u64,
    /// The payload. Short binary data is encoded as two letters per byte. It is `None` for a `Blob`, and for a message
    /// that is too large to classify.
    pub text: Option<String>,
}

/// Classifies the messages of one page.
pub(crate) struct SocketClassifier {
    page_id: u64,
    /// The messages that were sent while the page loaded, each with the id of the last socket that sent it.
    socket_id_by_handshake: HashMap<String, u64>,
    /// The ids of the GraphQL operations in progress.
    operation_ids: HashSet<String>,
}

impl SocketClassifier {
    pub fn new() -> Self {
        static PAGE_COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            page_id: PAGE_COUNT.fetch_add(1, Ordering::Relaxed),
            socket_id_by_handshake: HashMap::new(),
            operation_ids: HashSet::new(),
        }
    }

    /// If `is_idle`, also records `message` in `heartbeats`.
    pub(super) fn classify(&mut self, message: &SocketMessage, is_idle: bool, heartbeats: &mut Heartbeats) -> Access {
        let Some(text) = &message.text else { return Access::Write };
        let key = build_message_key(message, text);
        if is_idle {
            heartbeats.record_message(&key, self.page_id);
        }
        // After a reconnection, the new socket may repeat each message of the first socket's handshake once.
        let mut is_repeated_handshake = false;
        if let Some(last_socket_id) = self.socket_id_by_handshake.get_mut(&key) {
            is_repeated_handshake = *last_socket_id != message.socket_id;
            *last_socket_id = message.socket_id;
        }
        let is_read = is_repeated_handshake
            || self.classify_by_protocol(&message.url, text) == Access::Read
            || heartbeats.contains(&key);
        Access::from_is_read(is_read)
    }

    /// Records a write that was sent while the page loaded or was set up.
    pub fn record_handshake(&mut self, message: &SocketMessage) {
        if let Some(text) = message.text.as_ref().filter(|_| self.socket_id_by_handshake.len() < MAX_TRACKED_MESSAGES) {
            self.socket_id_by_handshake.insert(build_message_key(message, text), message.socket_id);
        }
    }

    /// Classifies `text` by the conventions of Socket.IO, SignalR, STOMP, Phoenix or a generic JSON protocol.
    fn classify_by_protocol(&mut self, url: &Url, text: &str) -> Access {
        if url.query_pairs().any(|(name, _)| name == "EIO") {
            return Access::from_is_read(is_socket_io_read(text));
        }
        if let Some(records) = text.strip_suffix(SIGNALR_TERMINATOR) {
            return Access::from_is_read(records.split(SIGNALR_TERMINATOR).all(is_signalr_read));
        }
        if let Some(stomp_frame) = text.strip_suffix('\0') {
            let command = stomp_frame.lines().next().unwrap_or_default();
            let is_single_frame = !stomp_frame.contains('\0');
            return Access::from_is_read(is_single_frame && STOMP_READ_COMMANDS.contains(&command));
        }
        let is_read = match serde_json::from_str(text) {
            Ok(Value::Object(fields)) => return self.classify_json_object(&fields),
            // Phoenix sends `[join_ref, ref, topic, event, payload]`.
            Ok(Value::Array(items)) => match &items[..] {
                [_, _, Value::String(_), Value::String(event), _] => event == "heartbeat" || event.starts_with("phx_"),
                _ => is_event_read(&items),
            },
            Ok(Value::String(word)) => matches_any_type(&word, &HEARTBEAT_TYPES),
            // STOMP's heartbeat is a line break.
            _ => text == "\n" || matches_any_type(text.trim(), &HEARTBEAT_TYPES),
        };
        Access::from_is_read(is_read)
    }

    /// Also adds a GraphQL operation to `operation_ids` when it starts, and removes it when it completes.
    fn classify_json_object(&mut self, fields: &Map<String, Value>) -> Access {
        let id = fields.get("id").map_or_default(Value::to_string);
        let explicit_type = TYPE_FIELDS.iter().find_map(|name| Some((*name, fields.get(*name)?.as_str()?)));
        // With no type field, the first field's name is the type, as in `{"subscribe": "topic"}`.
        let implicit_type = fields.keys().next().map(|name| (name.as_str(), name.as_str()));
        let Some((type_field, message_type)) = explicit_type.or(implicit_type) else {
            return Access::Write;
        };
        if let Some(request) = fields.get("payload").filter(|payload| payload.get("query").is_some()) {
            let is_read = matches!(message_type, "subscribe" | "start") && graphql::is_read_request(request);
            if is_read && self.operation_ids.len() < MAX_TRACKED_MESSAGES {
                self.operation_ids.insert(id);
            }
            return Access::from_is_read(is_read);
        }
        if matches!(message_type, "complete" | "stop") {
            let has_only_type_and_id = fields.len() == 2;
            if !has_only_type_and_id {
                return Access::Write;
            }
            let was_in_progress = self.operation_ids.remove(&id);
            return Access::from_is_read(was_in_progress);
        }
        if matches_any_type(message_type, &HANDSHAKE_TYPES) {
            return Access::from_is_read(explicit_type.is_some() || fields.len() == 1);
        }
        let is_read = is_read_type(message_type)
            && fields.iter().all(|(name, value)| name == type_field || is_read_only_field(message_type, name, value));
        Access::from_is_read(is_read)
    }
}

fn build_message_key(message: &SocketMessage, text: &str) -> String {
    format!("{} {} {text}", message.url.authority(), message.url.path())
}

/// Ignores letter case, and the prefix in `pusher:ping`.
fn matches_any_type(message_type: &str, types: &[&str]) -> bool {
    let name = message_type.trim_prefix("pusher:");
    types.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn is_read_type(message_type: &str) -> bool {
    matches_any_type(message_type, &HEARTBEAT_TYPES) || matches_any_type(message_type, &SUBSCRIPTION_TYPES)
}

/// Whether a message of `message_type` is still a read if it has the field `name` with `value`. The names in
/// [`SUBSCRIPTION_FIELDS`] are allowed, and in a heartbeat so is any numeric field, such as a timestamp.
fn is_read_only_field(message_type: &str, name: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Number(_) if matches_any_type(message_type, &HEARTBEAT_TYPES) => true,
        Value::Array(items) => items.iter().all(|item| is_read_only_field(message_type, name, item)),
        Value::Object(fields) => fields.iter().all(|(name, value)| is_read_only_field(message_type, name, value)),
        _ => SUBSCRIPTION_FIELDS.contains(&name.to_lowercase().replace('_', "").trim_suffix("s")),
    }
}

/// `items` are an event's name and its arguments.
fn is_event_read(items: &[Value]) -> bool {
    let [Value::String(name), arguments @ ..] = items else { return false };
    is_read_type(name) && arguments.iter().all(|argument| is_read_only_field(name, "topic", argument))
}

/// Engine.IO's packets 2, 3 and 5 are ping, pong and upgrade. Socket.IO's 40, 41 and 42 are connect, disconnect and event.
fn is_socket_io_read(packet: &str) -> bool {
    match packet.split_at_checked(2) {
        Some(("40" | "41", _)) => true,
        Some(("42", event)) => {
            let arguments = event.find('[').and_then(|start| serde_json::from_str::<Vec<_>>(&event[start..]).ok());
            arguments.is_some_and(|items| is_event_read(&items))
        }
        _ => matches!(packet, "2" | "3" | "5" | "2probe"),
    }
}

/// Whether `record` is SignalR's ping, or its handshake, which has a `protocol` field.
fn is_signalr_read(record: &str) -> bool {
    serde_json::from_str::<Value>(record)
        .is_ok_and(|record| record["type"] == SIGNALR_PING_TYPE || record["protocol"].is_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_message(socket_id: u64, text: &str) -> SocketMessage {
        let query = if text.starts_with(char::is_numeric) { "?EIO=4" } else { "" };
        SocketMessage {
            url: Url::parse(&format!("ws://localhost/{query}")).unwrap(),
            socket_id,
            text: Some(text.into()),
        }
    }

    fn is_read(classifier: &mut SocketClassifier, socket_id: u64, text: &str) -> bool {
        let message = create_message(socket_id, text);
        let is_idle = false;
        classifier.classify(&message, is_idle, &mut Heartbeats::default()) == Access::Read
    }

    #[test]
    fn heartbeats_and_subscriptions_are_reads() {
        for text in [
            "ping",
            r#"{"type":"ping","sentAt":17}"#,
            r#"{"action":"subscribe","channels":["a","b"]}"#,
            r#"{"subscribe":"status/#"}"#,
            r#"{"command":"subscribe","identifier":"{}"}"#,
            r#"{"event":"pusher:subscribe","data":{"channel":"a"}}"#,
            r#"{"type":"subscribe","id":"1","payload":{"query":"subscription { a }"}}"#,
            r#"[null,"7","phoenix","heartbeat",{}]"#,
            "3",
            r#"42/admin,["subscribe","orders"]"#,
            "{\"type\":6}\u{1e}",
            "SUBSCRIBE\nid:0\n\n\0",
        ] {
            assert!(is_read(&mut SocketClassifier::new(), 1, text), "{text}");
        }
    }

    #[test]
    fn other_messages_are_writes_even_if_they_resemble_reads() {
        for text in [
            "like",
            r#"{"auth":"token","delete":5}"#,
            r#"{"action":"subscribe","planId":3}"#,
            "",
            "{}",
            r#"{"type":"subscribe","plan":"pro"}"#,
            r#"{"type":"ping","user":"ann"}"#,
            r#"{"type":"save","action":"ping"}"#,
            r#"{"type":"complete","id":"1"}"#,
            r#"{"type":"subscribe","id":"1","payload":{"query":"mutation { a }"}}"#,
            r#"["1","7","room:1","new_msg",{}]"#,
            r#"42["delete","ping"]"#,
            "{\"type\":6}\u{1e}{\"type\":1}\u{1e}",
            "SEND\ndestination:a\n\nSUBSCRIBE\0",
        ] {
            assert!(!is_read(&mut SocketClassifier::new(), 1, text), "{text}");
        }
    }

    #[test]
    fn graphql_subscription_may_be_completed() {
        let mut classifier = SocketClassifier::new();
        assert!(is_read(&mut classifier, 1, r#"{"id":"1","type":"subscribe","payload":{"query":"{ a }"}}"#));
        assert!(is_read(&mut classifier, 1, r#"{"id":"1","type":"complete"}"#));
    }

    #[test]
    fn handshake_may_be_repeated_once_on_each_new_socket() {
        let mut classifier = SocketClassifier::new();
        classifier.record_handshake(&create_message(1, "hello"));
        assert_eq!([1, 2, 2].map(|socket_id| is_read(&mut classifier, socket_id, "hello")), [false, true, false]);
    }
}
