//! The `Target` domain: installs the realm script in workers, closes popups, and detects the renderer's crash.

use std::{collections::HashSet, time::Duration};

use chromiumoxide::cdp::{
    browser_protocol::target::{AttachToTargetParams, CloseTargetParams},
    js_protocol::runtime::{AddBindingParams, EnableParams, EvaluateParams, RunIfWaitingForDebuggerParams},
};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{params::parse_params, request_throttle::RequestThrottle};
use crate::{
    auto_attach,
    connection::{Connection, SessionId},
    constants::REALM_BINDING_NAME,
    context::PageTarget,
    error::Error,
    shared::Shared,
    state::{
        TabState,
        user_events::{UserEvent, UserEventLog},
    },
};

/// A popup has no realm script, and its opener can use its globals until it is closed.
const DISABLE_SOCKETS_SCRIPT: &str = "WebSocket.prototype.send = () => {}; delete globalThis.WebSocketStream";
const POPUP_RESUME_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) enum TargetEvent {
    Created(TargetCreated),
    Destroyed(TargetDestroyed),
    Crashed(TargetCrashed),
    Attached(TargetAttached),
    Detached(TargetDetached),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetCreated {
    target_info: TargetInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TargetDestroyed {
    target_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TargetCrashed {
    target_id: String,
    /// The termination status, such as `crashed` or `killed`.
    status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetAttached {
    session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetDetached {
    session_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
}

impl TargetInfo {
    fn is_page(&self) -> bool {
        self.r#type == "page"
    }
}

impl TargetEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "targetCreated" => parse_params(params).map(Self::Created),
            "targetDestroyed" => parse_params(params).map(Self::Destroyed),
            "targetCrashed" => parse_params(params).map(Self::Crashed),
            "attachedToTarget" => parse_params(params).map(Self::Attached),
            "detachedFromTarget" => parse_params(params).map(Self::Detached),
            _ => None,
        }
    }
}

pub(super) struct TargetHandler {
    connection: Connection,
    page_target: PageTarget,
    crash_error: Shared<Option<Error>>,
    user_events: Shared<UserEventLog>,
    throttle: Shared<RequestThrottle>,
    popup_ids: Shared<HashSet<String>>,
    realm_script: String,
    worker_session_ids: HashSet<SessionId>,
}

impl TargetHandler {
    pub fn new(
        connection: &Connection,
        page_target: &PageTarget,
        state: &TabState,
        throttle: Shared<RequestThrottle>,
        popup_ids: Shared<HashSet<String>>,
        realm_script: String,
    ) -> Self {
        Self {
            connection: connection.clone(),
            page_target: page_target.clone(),
            crash_error: state.crash_error.clone(),
            user_events: state.user_events.clone(),
            throttle,
            popup_ids,
            realm_script,
            worker_session_ids: HashSet::new(),
        }
    }

    pub fn handle_event(&mut self, event: TargetEvent) {
        match event {
            TargetEvent::Created(TargetCreated { target_info }) => {
                if target_info.is_page() && target_info.target_id != self.page_target.target_id {
                    self.handle_popup(target_info.target_id);
                }
            }
            TargetEvent::Destroyed(TargetDestroyed { target_id }) => {
                if target_id == self.page_target.target_id {
                    self.user_events.lock().record_tab_closed();
                }
            }
            TargetEvent::Crashed(TargetCrashed { target_id, status }) => {
                if target_id == self.page_target.target_id {
                    self.handle_crash(if status == "killed" { Error::Killed } else { Error::Crashed });
                }
            }
            TargetEvent::Attached(TargetAttached { session_id, target_info }) => {
                if !target_info.is_page() {
                    // The request for a worker's script has the worker's id, and completes in the worker's session.
                    self.throttle.lock().release_slot(&target_info.target_id);
                    self.start_worker(session_id.into());
                }
            }
            TargetEvent::Detached(TargetDetached { session_id }) => {
                if self.worker_session_ids.remove(session_id.as_str()) {
                    self.connection.fail_pending_commands(&session_id, &Error::Disconnected);
                }
            }
        }
    }

    /// Returns `None` if `session_id` is not that of an attached worker.
    pub fn find_worker_session(&self, session_id: &str) -> Option<SessionId> {
        self.worker_session_ids.get(session_id).cloned()
    }

    /// Installs the realm script in the paused worker `session_id`, and resumes it. The commands of one session run in
    /// order, so no reply is awaited.
    pub fn start_worker(&mut self, session_id: SessionId) {
        let worker = Some(&session_id);
        self.connection.send_without_waiting(worker, EnableParams::default());
        self.connection.send_without_waiting(worker, AddBindingParams::new(REALM_BINDING_NAME));
        self.connection.send_without_waiting(worker, EvaluateParams::new(&self.realm_script));
        self.connection.send_without_waiting(worker, auto_attach::build_child_command());
        self.connection.send_without_waiting(worker, RunIfWaitingForDebuggerParams::default());
        self.worker_session_ids.insert(session_id);
    }

    fn handle_popup(&self, target_id: String) {
        tokio::spawn(close_popup(self.connection.clone(), target_id.clone()));
        self.popup_ids.lock().insert(target_id);
        self.user_events.lock().record_event(UserEvent::PopupClosed);
    }

    fn handle_crash(&self, error: Error) {
        self.user_events.lock().record_tab_closed();
        *self.crash_error.lock() = Some(error.clone());
        self.connection.fail_pending_commands(&self.page_target.session_id, &error);
    }
}

/// Auto-attach pauses a new popup as it does a worker, which also blocks its opener. So the popup is resumed first.
async fn close_popup(connection: Connection, target_id: String) {
    let attach = AttachToTargetParams { target_id: target_id.clone().into(), flatten: Some(true) };
    if let Ok(attached) = connection.call_browser(attach).await {
        let session_id: SessionId = attached.session_id.as_ref().into();
        connection.send_without_waiting(Some(&session_id), EvaluateParams::new(DISABLE_SOCKETS_SCRIPT));
        let resume = RunIfWaitingForDebuggerParams::default();
        connection.send(Some(&session_id), resume, POPUP_RESUME_TIMEOUT).wait().await.ok();
        connection.fail_pending_commands(&session_id, &Error::Disconnected);
    }
    connection.call_browser(CloseTargetParams::new(target_id)).await.ok();
}
