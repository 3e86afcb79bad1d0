//! The script that runs first in every realm (window or worker), and the events that it reports.
//!
//! It enforces the request policy for WebSockets and reports tokens. It is separate from the caller's scripts in
//! `TabOptions`, which do not run in workers.

use serde::Deserialize;
use serde_json::{Value, json};
use soakd_config::AllowedWrites;
use url::{Origin, Url};

use crate::{
    constants::{REALM_BINDING_NAME, SIMULATED_STATUS_TEXT},
    request_policy::{BlockedResponse, RequestPolicy},
    traffic::{authorizer::SocketAuthorization, socket::SocketMessage},
};

const AUTHORIZATION_EVENT_TYPE: &str = "soakd:verdict";
/// The bundled source of `page/realm/main.js`. Evaluating `BUNDLE()` returns an object with its exported functions.
const REALM_BUNDLE: &str = include_str!("../page/generated/realm.js");

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum RealmEvent {
    /// The page is sending a WebSocket message. With an `id`, the message is queued until it is authorized.
    SocketMessage { id: Option<u64>, message: SocketMessage },
    /// The script blocked a WebSocket connection to an external origin.
    SocketBlocked { url: Url },
    /// See [`BlockExposure::Content`](crate::BlockExposure::Content).
    ContentExposed,
    /// JSON fields that may contain tokens.
    TokenFields { text: String },
    /// The page has used `crypto` randomness.
    CryptoUsed,
}

pub(crate) fn build_script(policy: &RequestPolicy, is_crypto_seeded: bool) -> String {
    let connectable_origins = [&policy.allowed_writes.origins[..], std::slice::from_ref(&policy.app_origin)].concat();
    // With seeded randomness, every message needs authorization: all writes are blocked once the page has used it.
    let allowed_writes = if is_crypto_seeded { &AllowedWrites::default() } else { &policy.allowed_writes };
    let simulates_responses = policy.blocked_response == BlockedResponse::SimulatedSuccess;
    let settings = json!({
        "bindingName": REALM_BINDING_NAME,
        "verdictEventType": AUTHORIZATION_EVENT_TYPE,
        "simulatedStatusText": simulates_responses.then_some(SIMULATED_STATUS_TEXT),
        "writableOrigins": serialize_origin_set(&allowed_writes.origins, allowed_writes.includes_loopback),
        "connectableOrigins": (!policy.allows_external_reads).then(|| serialize_origin_set(&connectable_origins, true)),
    });
    format!("{REALM_BUNDLE}().installRealm({settings})\n//# sourceURL=soakd://realm")
}

fn serialize_origin_set(origins: &[Origin], includes_loopback: bool) -> Value {
    let origins: Vec<_> = origins.iter().map(Origin::ascii_serialization).collect();
    json!({ "origins": origins, "includesLoopback": includes_loopback })
}

/// Builds the expression that delivers `authorization` to the queued WebSocket message `message_id`.
pub(crate) fn build_authorization_expression(message_id: u64, authorization: SocketAuthorization) -> String {
    let detail = json!({ "id": message_id, "isAllowed": authorization.is_allowed, "isExposed": authorization.may_depend_on_dropped_message });
    format!("dispatchEvent(new CustomEvent('{AUTHORIZATION_EVENT_TYPE}', {{ detail: {detail} }}))")
}
