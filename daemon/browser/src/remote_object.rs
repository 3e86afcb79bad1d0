//! The parts of CDP's `Runtime` types that describe JavaScript values and exceptions.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    page_events::{CallFrame, Exception},
    page_text,
};

#[derive(Deserialize)]
pub(crate) struct RemoteObject {
    #[serde(default, deserialize_with = "page_text::deserialize_truncated")]
    pub description: String,
    /// The JSON of the value, if it is a primitive.
    value: Option<Box<RawValue>>,
    r#type: String,
    #[serde(default)]
    subtype: String,
}

impl RemoteObject {
    pub fn is_error(&self) -> bool {
        self.subtype == "error"
    }

    pub fn is_string(&self) -> bool {
        self.r#type == "string"
    }

    pub fn to_text(&self) -> String {
        match &self.value {
            Some(value) => page_text::deserialize_truncated(&**value).unwrap_or_else(|_| value.get().to_owned()),
            None if self.description.is_empty() => self.r#type.clone(),
            None => self.description.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ExceptionDetails {
    exception_id: i64,
    #[serde(default)]
    pub execution_context_id: i64,
    /// Chrome's prefix, such as `Uncaught (in promise)`.
    #[serde(deserialize_with = "page_text::deserialize_truncated")]
    text: String,
    #[serde(default)]
    url: String,
    line_number: i64,
    column_number: i64,
    stack_trace: Option<StackTrace>,
    exception: Option<RemoteObject>,
}

impl From<ExceptionDetails> for Exception {
    fn from(details: ExceptionDetails) -> Self {
        let is_rejection = details.text.contains("in promise");
        let description = details.exception.map_or(details.text, |thrown_value| thrown_value.to_text());
        let mut stack = details.stack_trace.unwrap_or_default().call_frames;
        if stack.is_empty() {
            stack.push(CallFrame {
                function: String::new(),
                url: details.url,
                line: details.line_number,
                column: details.column_number,
            });
        }
        Self { id: details.exception_id, is_rejection, ..Self::new(&description, stack) }
    }
}
