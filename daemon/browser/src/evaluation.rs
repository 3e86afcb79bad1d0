//! Evaluates JavaScript in a page's execution contexts.

use chromiumoxide::cdp::{
    browser_protocol::page::AddScriptToEvaluateOnNewDocumentParams,
    js_protocol::runtime::{
        CallFunctionOnParams, EvaluateParams, ExecutionContextId, ReleaseObjectGroupParams, RemoteObjectId,
    },
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    constants::{ISOLATED_WORLD_NAME, OBJECT_GROUP},
    error::{Error, Result},
    page_events::Exception,
    remote_object::ExceptionDetails,
    secrets,
    session::Session,
    shared::Shared,
    state::isolated_worlds::IsolatedWorlds,
};

/// Each method returns the script's result if it is a string, and otherwise an empty string.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub session: Session<'a>,
    pub worlds: &'a Shared<IsolatedWorlds>,
}

impl Evaluator<'_> {
    pub async fn evaluate_isolated(self, expression: &str) -> Result<String> {
        self.evaluate_in_context(expression, self.get_isolated_context_id()).await
    }

    pub fn evaluate_isolated_without_waiting(self, expression: &str) {
        let context_id = self.get_isolated_context_id();
        self.session.send(EvaluateParams { context_id, ..EvaluateParams::new(expression) });
    }

    pub async fn evaluate_in_main_world(self, expression: &str) -> Result<String> {
        self.evaluate_in_context(expression, None).await
    }

    /// Returns `None` after a recoverable error.
    pub async fn evaluate_in_child_frame(self, world_id: i64, expression: &str) -> Result<Option<String>> {
        ignore_recoverable_error(self.evaluate_in_context(expression, Some(ExecutionContextId::new(world_id))).await)
    }

    /// Calls `function` with `this` bound to `object_id`, a handle in [`OBJECT_GROUP`], and then releases that group.
    pub async fn call_function_on(self, object_id: Option<RemoteObjectId>, function: &str) -> Result<String> {
        let command =
            CallFunctionOnParams { object_id, return_by_value: Some(true), ..CallFunctionOnParams::new(function) };
        let mut reply = self.session.send(command).with_response_type::<EvaluationResult>();
        self.session.send(ReleaseObjectGroupParams::new(OBJECT_GROUP));
        reply.wait().await?.into_string()
    }

    async fn evaluate_in_context(self, expression: &str, context_id: Option<ExecutionContextId>) -> Result<String> {
        let command = EvaluateParams {
            context_id,
            return_by_value: Some(true),
            await_promise: Some(true),
            silent: Some(false),
            ..EvaluateParams::new(expression)
        };
        self.session.send(command).with_response_type::<EvaluationResult>().wait().await?.into_string()
    }

    fn get_isolated_context_id(self) -> Option<ExecutionContextId> {
        self.worlds.lock().main_frame_world_id.map(ExecutionContextId::new)
    }
}

/// Builds the command that runs `source` in the isolated world of each new document.
pub(crate) fn build_isolated_script_command(source: impl Into<String>) -> AddScriptToEvaluateOnNewDocumentParams {
    AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(ISOLATED_WORLD_NAME.into()),
        ..AddScriptToEvaluateOnNewDocumentParams::new(source)
    }
}

/// Maps a [recoverable](Error::is_recoverable) error, such as that of a removed frame, to `None`.
pub(crate) fn ignore_recoverable_error<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is_recoverable() => Ok(None),
        Err(error) => Err(error),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EvaluationResult {
    result: ReturnedValue,
    exception_details: Option<ExceptionDetails>,
}

#[derive(Deserialize)]
struct ReturnedValue {
    value: Option<Value>,
}

impl EvaluationResult {
    fn into_string(self) -> Result<String> {
        if let Some(details) = self.exception_details {
            let mut message = Exception::from(details).message;
            secrets::redact_message(&mut message);
            return Err(Error::Script(message));
        }
        match self.result.value {
            Some(Value::String(text)) => Ok(text),
            _ => Ok(String::new()),
        }
    }
}
