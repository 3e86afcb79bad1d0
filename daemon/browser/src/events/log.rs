//! The `Log` domain: the uncaught exceptions of workers.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::params::parse_params;
use crate::{
    page_events::{CallFrame, Exception, PageEvents, push_bounded},
    page_text,
    shared::Shared,
    state::TabState,
    traffic::authorizer::RequestAuthorizer,
};

pub(super) enum LogEvent {
    EntryAdded(EntryAdded),
}

#[derive(Deserialize)]
pub(super) struct EntryAdded {
    entry: LogEntry,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogEntry {
    source: String,
    level: String,
    #[serde(deserialize_with = "page_text::deserialize_truncated")]
    text: String,
    url: String,
    line_number: i64,
}

impl LogEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "entryAdded" => parse_params(params).map(Self::EntryAdded),
            _ => None,
        }
    }
}

impl LogEntry {
    /// Chrome logs a worker's exception only if neither the worker nor the page has handled it.
    fn into_worker_exception(self) -> Option<Exception> {
        if self.source != "worker" || self.level != "error" {
            return None;
        }
        let message = self.text.strip_prefix("Uncaught ")?;
        // A blob URL is unique, and would give each occurrence a different finding id.
        let url = if self.url.starts_with("blob:") { "blob:worker".to_owned() } else { self.url };
        let frame = CallFrame { function: String::new(), url, line: self.line_number, column: 0 };
        Some(Exception::new(message, vec![frame]))
    }
}

pub(super) struct LogHandler {
    authorizer: Shared<RequestAuthorizer>,
    page_events: Shared<PageEvents>,
}

impl LogHandler {
    pub fn new(state: &TabState) -> Self {
        Self { authorizer: state.authorizer.clone(), page_events: state.page_events.clone() }
    }

    pub fn handle_event(&self, LogEvent::EntryAdded(event): LogEvent) {
        if let Some(mut exception) = event.entry.into_worker_exception() {
            exception.block_exposure = self.authorizer.lock().write_log.max_exposure;
            push_bounded(&mut self.page_events.lock().exceptions, exception);
        }
    }
}
