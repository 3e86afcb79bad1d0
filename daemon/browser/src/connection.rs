//! The CDP transport: typed commands and raw events over the debugging pipe. Each message is JSON terminated by a NUL.

use std::{borrow::Cow, collections::HashMap, marker::PhantomData, sync::Arc, time::Duration};

use chromiumoxide::Command;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::{mpsc, oneshot},
    time::Instant,
};

use crate::{
    constants::BROWSER_COMMAND_TIMEOUT,
    error::{Error, Result},
    shared::Shared,
};

const MESSAGE_TERMINATOR: u8 = 0;
const MAX_MESSAGES_PER_WRITE: usize = 256;
const READ_BUFFER_BYTES: usize = 1 << 16;

/// The id of a CDP session, which is a connection to one page or worker.
pub(crate) type SessionId = Arc<str>;
/// Receives each event before any later reply is delivered.
pub(crate) type EventListener = Arc<dyn Fn(RawEvent) + Send + Sync>;
type RawResult = Result<Box<RawValue>>;

/// A CDP event whose parameters are not parsed yet.
pub(crate) struct RawEvent<'a> {
    /// `None` for an event of the browser process.
    pub session_id: Option<&'a str>,
    pub method: &'a str,
    pub params: &'a RawValue,
}

#[derive(Clone)]
pub(crate) struct Connection {
    write_queue: mpsc::UnboundedSender<Vec<u8>>,
    state: Shared<ConnectionState>,
}

#[derive(Default)]
struct ConnectionState {
    last_command_id: u64,
    /// The commands that await a reply, by command id.
    pending_commands: HashMap<u64, PendingCommand>,
    event_listener: Option<EventListener>,
    is_closed: bool,
}

struct PendingCommand {
    method: Cow<'static, str>,
    session_id: Option<SessionId>,
    result_sender: oneshot::Sender<RawResult>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OutgoingMessage<'a, C> {
    id: u64,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    params: &'a C,
}

/// A reply if it has an `id`, and otherwise an event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IncomingMessage<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<ProtocolError>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ProtocolError {
    message: String,
}

impl Connection {
    pub fn new(writer: pipe::Sender, reader: pipe::Receiver) -> Self {
        let (write_queue, queued_messages) = mpsc::unbounded_channel();
        let state = Shared::default();
        tokio::spawn(write_messages(writer, queued_messages));
        tokio::spawn(read_messages(reader, state.clone()));
        Self { write_queue, state }
    }

    /// Queues `command` immediately. Several commands can be sent before a reply is awaited, and a reply can be dropped.
    pub fn send<C: Command>(
        &self,
        session_id: Option<&SessionId>,
        command: C,
        timeout: Duration,
    ) -> PendingReply<C::Response> {
        let (result_sender, result_receiver) = oneshot::channel();
        let method = command.identifier();
        let mut state = self.state.lock();
        if !state.is_closed {
            state.last_command_id += 1;
            let id = state.last_command_id;
            let message =
                OutgoingMessage { id, method: &method, session_id: session_id.map(Arc::as_ref), params: &command };
            let mut bytes = serde_json::to_vec(&message).expect("CDP commands are serializable");
            bytes.push(MESSAGE_TERMINATOR);
            let _ = self.write_queue.send(bytes);
            let pending_command =
                PendingCommand { method: method.clone(), session_id: session_id.cloned(), result_sender };
            state.pending_commands.insert(id, pending_command);
        }
        PendingReply {
            result_receiver,
            method,
            timeout,
            deadline: Instant::now() + timeout,
            response_type: PhantomData,
        }
    }

    /// Sends `command` to the session `session_id`, or to the browser process for `None`, and discards the reply.
    pub fn send_without_waiting(&self, session_id: Option<&SessionId>, command: impl Command) {
        self.send(session_id, command, BROWSER_COMMAND_TIMEOUT);
    }

    /// Sends `command` to the browser process and awaits the reply.
    pub async fn call_browser<C: Command>(&self, command: C) -> Result<C::Response> {
        match self.send(None, command, BROWSER_COMMAND_TIMEOUT).wait().await {
            Err(Error::Unresponsive(_)) => Err(Error::Disconnected),
            result => result,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    pub fn set_event_listener(&self, listener: Option<EventListener>) {
        self.state.lock().event_listener = listener;
    }

    /// Completes each pending command of the session `session_id` with `error`. For a session that will never reply.
    pub fn fail_pending_commands(&self, session_id: &str, error: &Error) {
        let mut state = self.state.lock();
        let commands =
            state.pending_commands.extract_if(|_, command| command.session_id.as_deref() == Some(session_id));
        for (_, command) in commands {
            let _ = command.result_sender.send(Err(error.clone()));
        }
    }
}

async fn write_messages(mut writer: pipe::Sender, mut queued_messages: mpsc::UnboundedReceiver<Vec<u8>>) {
    let mut batch = Vec::new();
    while queued_messages.recv_many(&mut batch, MAX_MESSAGES_PER_WRITE).await > 0 {
        if writer.write_all(&batch.concat()).await.is_err() {
            return;
        }
        batch.clear();
    }
}

async fn read_messages(reader: pipe::Receiver, state: Shared<ConnectionState>) {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, reader);
    let mut bytes = Vec::new();
    while reader.read_until(MESSAGE_TERMINATOR, &mut bytes).await.is_ok() && bytes.pop() == Some(MESSAGE_TERMINATOR) {
        if let Ok(message) = serde_json::from_slice(&bytes) {
            deliver_message(message, &state);
        }
        bytes.clear();
        bytes.shrink_to(READ_BUFFER_BYTES);
    }
    // Dropping the pending commands completes them with `Error::Disconnected`.
    *state.lock() = ConnectionState { is_closed: true, ..ConnectionState::default() };
}

fn deliver_message(message: IncomingMessage, state: &Shared<ConnectionState>) {
    match message {
        IncomingMessage { id: Some(id), result, error, .. } => {
            let Some(command) = state.lock().pending_commands.remove(&id) else { return };
            let result = result.ok_or_else(|| Error::Protocol {
                method: command.method.into(),
                message: error.map_or_default(|error| error.message),
            });
            let _ = command.result_sender.send(result);
        }
        IncomingMessage { method: Some(method), session_id, params: Some(params), .. } => {
            // The listener sends commands, so it must run with `state` unlocked.
            let listener = state.lock().event_listener.clone();
            if let Some(listener) = listener {
                listener(RawEvent { session_id, method, params });
            }
        }
        _ => {}
    }
}

/// The future reply to a command that was already sent. `R` is the type of its result.
pub(crate) struct PendingReply<R> {
    result_receiver: oneshot::Receiver<RawResult>,
    method: Cow<'static, str>,
    timeout: Duration,
    deadline: Instant,
    response_type: PhantomData<fn() -> R>,
}

impl<R: DeserializeOwned> PendingReply<R> {
    /// Deserializes the result as `T`. A narrower type tolerates protocol changes in the fields that it omits.
    pub fn with_response_type<T>(self) -> PendingReply<T> {
        let Self { result_receiver, method, timeout, deadline, .. } = self;
        PendingReply { result_receiver, method, timeout, deadline, response_type: PhantomData }
    }

    /// Awaits the result. This method is cancellation-safe, and must not be called again after it has returned.
    pub async fn wait(&mut self) -> Result<R> {
        let raw_result = match tokio::time::timeout_at(self.deadline, &mut self.result_receiver).await {
            Ok(Ok(result)) => result?,
            Ok(Err(_)) => return Err(Error::Disconnected),
            Err(_) => return Err(Error::Unresponsive(self.timeout)),
        };
        serde_json::from_str(raw_result.get())
            .map_err(|error| Error::Protocol { method: self.method.to_string(), message: error.to_string() })
    }
}
