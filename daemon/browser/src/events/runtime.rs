//! The `Runtime` domain: execution contexts, exceptions, console messages and binding calls.

use std::sync::Arc;

use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, ExecutionContextId};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{frame_origins::FrameOrigins, params::parse_params};
use crate::{
    connection::{Connection, SessionId},
    constants::{INTERACTIVE_BINDING_NAME, ISOLATED_WORLD_NAME, REALM_BINDING_NAME},
    context::PageTarget,
    page_events::{CallFrame, Exception, LoggedError, PageEvents, push_bounded},
    realm_script::{RealmEvent, build_authorization_expression},
    remote_object::{ExceptionDetails, RemoteObject, StackTrace},
    request_policy::RequestPolicy,
    secrets,
    shared::Shared,
    state::{
        TabState,
        auth_headers::AuthHeaders,
        isolated_worlds::IsolatedWorlds,
        navigation::NavigationState,
        user_events::{UserEvent, UserEventLog},
    },
    traffic::{authorizer::RequestAuthorizer, write_log::BlockedWriteExposure},
};

/// Further arguments of a console call are omitted from its message.
const MAX_CONSOLE_ARGUMENTS: usize = 10;

pub(super) enum RuntimeEvent {
    ContextCreated(ContextCreated),
    ContextDestroyed(ContextDestroyed),
    ExceptionThrown(ExceptionThrown),
    ExceptionRevoked(ExceptionRevoked),
    ConsoleCalled(ConsoleCall),
    BindingCalled(BindingCall),
}

#[derive(Deserialize)]
pub(super) struct ContextCreated {
    context: ExecutionContext,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExecutionContext {
    id: i64,
    name: String,
    origin: String,
    aux_data: ContextAuxData,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextAuxData {
    #[serde(rename = "isDefault")]
    is_main_world: bool,
    frame_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ContextDestroyed {
    execution_context_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExceptionThrown {
    exception_details: ExceptionDetails,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExceptionRevoked {
    exception_id: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ConsoleCall {
    /// For example, `log` or `error`.
    r#type: String,
    #[serde(rename = "args")]
    arguments: Vec<RemoteObject>,
    execution_context_id: i64,
    stack_trace: StackTrace,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct BindingCall {
    name: String,
    payload: String,
    execution_context_id: i64,
}

impl RuntimeEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "executionContextCreated" => parse_params(params).map(Self::ContextCreated),
            "executionContextDestroyed" => parse_params(params).map(Self::ContextDestroyed),
            "exceptionThrown" => parse_params(params).map(Self::ExceptionThrown),
            "exceptionRevoked" => parse_params(params).map(Self::ExceptionRevoked),
            "consoleAPICalled" => parse_params(params).map(Self::ConsoleCalled),
            "bindingCalled" => parse_params(params).map(Self::BindingCalled),
            _ => None,
        }
    }
}

impl ConsoleCall {
    fn is_error(&self) -> bool {
        matches!(self.r#type.as_str(), "error" | "assert")
    }

    /// Returns the first argument that is an `Error` object.
    fn find_logged_error(&self) -> Option<LoggedError> {
        let error_index = self.arguments.iter().position(RemoteObject::is_error)?;
        let label = self.arguments[..error_index].iter().find(|argument| argument.is_string());
        Some(LoggedError {
            exception: Exception::new(&self.arguments[error_index].description, self.stack_trace.call_frames.clone()),
            label: label.map(RemoteObject::to_text),
        })
    }

    fn format_message(&self) -> String {
        let arguments: Vec<_> = self.arguments.iter().take(MAX_CONSOLE_ARGUMENTS).map(RemoteObject::to_text).collect();
        format!("{}: {}", self.r#type, arguments.join(" "))
    }
}

pub(super) struct RuntimeHandler {
    connection: Connection,
    target: PageTarget,
    request_policy: Arc<RequestPolicy>,
    authorizer: Shared<RequestAuthorizer>,
    auth_headers: Shared<AuthHeaders>,
    navigation: Shared<NavigationState>,
    isolated_worlds: Shared<IsolatedWorlds>,
    page_events: Shared<PageEvents>,
    user_events: Shared<UserEventLog>,
    frame_origins: FrameOrigins,
}

impl RuntimeHandler {
    pub fn new(connection: &Connection, target: &PageTarget, state: &TabState) -> Self {
        Self {
            connection: connection.clone(),
            target: target.clone(),
            request_policy: Arc::clone(&state.request_policy),
            authorizer: state.authorizer.clone(),
            auth_headers: state.auth_headers.clone(),
            navigation: state.navigation.clone(),
            isolated_worlds: state.isolated_worlds.clone(),
            page_events: state.page_events.clone(),
            user_events: state.user_events.clone(),
            frame_origins: FrameOrigins::default(),
        }
    }

    pub fn handle_event(&mut self, event: RuntimeEvent) {
        match event {
            RuntimeEvent::ContextCreated(event) => self.add_context(event.context),
            RuntimeEvent::ContextDestroyed(event) => {
                self.frame_origins.remove_child_context(event.execution_context_id);
                self.isolated_worlds.lock().remove_child_world(event.execution_context_id);
            }
            RuntimeEvent::ExceptionThrown(event) => self.record_exception(event.exception_details),
            RuntimeEvent::ExceptionRevoked(event) => {
                push_bounded(&mut self.page_events.lock().revoked_exception_ids, event.exception_id);
            }
            RuntimeEvent::ConsoleCalled(call) => self.record_console_call(&call),
            RuntimeEvent::BindingCalled(call) if call.name == INTERACTIVE_BINDING_NAME => {
                self.user_events.lock().record_event(UserEvent::ScriptReport(call.payload));
            }
            RuntimeEvent::BindingCalled(call) => self.handle_realm_call(&self.target.session_id, &call),
        }
    }

    /// Handles a call of the realm script's binding in the page or worker `session_id`. Ignores other bindings.
    pub fn handle_realm_call(&self, session_id: &SessionId, call: &BindingCall) {
        if call.name != REALM_BINDING_NAME {
            return;
        }
        let Ok(event) = serde_json::from_str(&call.payload) else { return };
        match event {
            RealmEvent::SocketMessage { id, message } => {
                let authorization = self.authorizer.lock().authorize_socket_message(&message);
                if let Some(message_id) = id {
                    let command = EvaluateParams {
                        context_id: Some(ExecutionContextId::new(call.execution_context_id)),
                        silent: Some(true),
                        ..EvaluateParams::new(build_authorization_expression(message_id, authorization))
                    };
                    self.connection.send_without_waiting(Some(session_id), command);
                }
            }
            RealmEvent::SocketBlocked { url } => self.authorizer.lock().record_blocked_socket(&url),
            RealmEvent::ContentExposed => {
                self.authorizer.lock().write_log.update_max_exposure(BlockedWriteExposure::ResponseContent)
            }
            RealmEvent::TokenFields { text } => secrets::register_tokens_in_text(&text),
            RealmEvent::CryptoUsed => self.authorizer.lock().record_crypto_use(),
        }
    }

    fn add_context(&mut self, ExecutionContext { id, name, origin, aux_data }: ExecutionContext) {
        let is_main_frame = aux_data.frame_id == self.target.target_id;
        if name == ISOLATED_WORLD_NAME {
            if is_main_frame {
                self.isolated_worlds.lock().set_main_frame_world(id);
                self.navigation.lock().record_new_document();
            } else {
                self.isolated_worlds.lock().add_child_world(id, aux_data.frame_id);
            }
        } else if aux_data.is_main_world {
            if is_main_frame {
                self.frame_origins.set_main_frame_origin(&origin);
            } else {
                self.frame_origins.add_child_context(id, &origin);
            }
        }
    }

    fn record_exception(&self, details: ExceptionDetails) {
        let context_id = details.execution_context_id;
        let mut exception = Exception::from(details);
        if let Some(origin) = self.find_third_party_origin(context_id, &exception.stack) {
            push_bounded(&mut self.page_events.lock().third_party_error_origins, origin);
        } else {
            exception.block_exposure = self.authorizer.lock().write_log.max_exposure;
            push_bounded(&mut self.page_events.lock().exceptions, exception);
        }
    }

    fn record_console_call(&self, call: &ConsoleCall) {
        let stack = &call.stack_trace.call_frames;
        if call.is_error() && self.find_third_party_origin(call.execution_context_id, stack).is_none() {
            self.page_events.lock().console_error_count += 1;
            if let Some(mut logged_error) = call.find_logged_error() {
                logged_error.exception.block_exposure = self.authorizer.lock().write_log.max_exposure;
                push_bounded(&mut self.page_events.lock().logged_errors, logged_error);
            }
        }
        push_bounded(&mut self.page_events.lock().console_messages, call.format_message());
    }

    /// The origin of the context `context_id`, unless it is the app's. `stack` is the call stack in that context.
    fn find_third_party_origin(&self, context_id: i64, stack: &[CallFrame]) -> Option<String> {
        let origin = self.frame_origins.find_cross_domain_origin(context_id, stack)?;
        let serialized_origin = origin.ascii_serialization();
        let is_app_origin = self.request_policy.allowed_writes.origins.contains(&origin)
            || self.auth_headers.lock().sends_credentials_to(&serialized_origin);
        (!is_app_origin).then_some(serialized_origin)
    }
}
