//! The errors, console messages and request statistics that a tab buffers between two reads.

use serde::Deserialize;

use crate::{page_text, secrets, traffic::write_log::BlockedWriteExposure};

/// Bounds the memory that a page which logs or throws in a loop can use between two steps.
const MAX_ENTRIES_PER_LIST: usize = 200;

#[derive(Debug, Default)]
pub struct PageEvents {
    /// Uncaught exceptions and unhandled rejections.
    pub exceptions: Vec<Exception>,
    pub logged_errors: Vec<LoggedError>,
    /// The origin of each third-party child frame in which an exception was uncaught, once per exception.
    pub third_party_error_origins: Vec<String>,
    /// The ids of earlier unhandled rejections that the page has since handled.
    pub revoked_exception_ids: Vec<i64>,
    pub console_messages: Vec<String>,
    pub console_error_count: u64,
    pub request_count: u64,
    /// The responses with a status of 400 or above, plus the requests that failed and were not blocked or cancelled.
    pub failed_request_count: u64,
    /// The origin of the latest request that failed with a network error, as when its server is down.
    pub unreachable_origin: Option<String>,
    /// Whether a `GET` request to a login origin got status 401. Always false without a login.
    pub is_unauthorized: bool,
    /// The redirect targets of subresource requests to the origins that receive the login's credentials.
    pub redirect_urls: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    pub id: i64,
    /// An unhandled rejection is revoked if the page handles it later.
    pub is_rejection: bool,
    /// For example, `TypeError: x is not a function`.
    pub message: String,
    pub stack: Vec<CallFrame>,
    /// The innermost stack frames, as formatted in the error's `stack` property.
    pub printed_stack: String,
    /// The page's exposure to blocked writes at the time of the exception.
    pub block_exposure: BlockedWriteExposure,
}

/// An `Error` object that was passed to `console.error`.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedError {
    /// `exception.stack` locates the `console.error` call, and `exception.printed_stack` the error's creation.
    pub exception: Exception,
    /// The first string argument before the error, if any.
    pub label: Option<String>,
}

/// A frame of a JavaScript call stack. `line` and `column` are zero-based.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct CallFrame {
    #[serde(rename = "functionName", deserialize_with = "page_text::deserialize_truncated")]
    pub function: String,
    pub url: String,
    #[serde(rename = "lineNumber")]
    pub line: i64,
    #[serde(rename = "columnNumber")]
    pub column: i64,
}

impl PageEvents {
    pub(crate) fn redact_secrets(&mut self) {
        let logged_exceptions = self.logged_errors.iter_mut().map(|logged_error| &mut logged_error.exception);
        for exception in self.exceptions.iter_mut().chain(logged_exceptions) {
            secrets::redact_message(&mut exception.message);
            secrets::redact_secrets(&mut exception.printed_stack);
            for frame in &mut exception.stack {
                secrets::redact_secrets(&mut frame.url);
            }
        }
        self.console_messages.iter_mut().for_each(secrets::redact_message);
    }
}

impl Exception {
    /// `description` is an error's message, optionally followed by its printed stack.
    pub(crate) fn new(description: &str, stack: Vec<CallFrame>) -> Self {
        let stack_offset = description.find("\n    at ").unwrap_or(description.len());
        let (message, printed_stack) = description.split_at(stack_offset);
        Self {
            id: 0,
            is_rejection: false,
            message: message.to_owned(),
            stack,
            printed_stack: printed_stack.to_owned(),
            block_exposure: BlockedWriteExposure::None,
        }
    }
}

/// Appends `entry` to a list of [`PageEvents`], unless the list has [`MAX_ENTRIES_PER_LIST`] entries.
pub(crate) fn push_bounded<T>(list: &mut Vec<T>, entry: T) {
    if list.len() < MAX_ENTRIES_PER_LIST {
        list.push(entry);
    }
}
