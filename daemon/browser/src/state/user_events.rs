//! Buffers the events of an interactive session, in which a user operates the tab.

use tokio::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub enum UserEvent {
    /// The payload that the session's isolated script passed to `soakdReport`.
    ScriptReport(String),
    /// The user closed a `confirm` or `prompt` dialog. `prompt_text` is empty for a `confirm`.
    DialogAnswered { message: String, is_accepted: bool, prompt_text: String },
    /// The user dismissed a `beforeunload` dialog.
    UnloadCancelled,
    /// Another tab opened, and was closed automatically.
    PopupClosed,
    /// The navigation policy blocked a navigation to this origin.
    NavigationBlocked(String),
}

/// The default log is disabled, and records nothing.
#[derive(Default)]
pub(crate) struct UserEventLog {
    is_enabled: bool,
    events: Vec<(Instant, UserEvent)>,
    is_tab_closed: bool,
}

impl UserEventLog {
    pub fn new_enabled() -> Self {
        Self { is_enabled: true, ..Self::default() }
    }

    /// Whether an interactive session has started.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn record_event(&mut self, event: UserEvent) {
        if self.is_enabled {
            self.events.push((Instant::now(), event));
        }
    }

    pub fn take_events(&mut self) -> Vec<(Instant, UserEvent)> {
        std::mem::take(&mut self.events)
    }

    pub fn record_tab_closed(&mut self) {
        if self.is_enabled {
            self.is_tab_closed = true;
        }
    }

    pub fn is_tab_closed(&self) -> bool {
        self.is_tab_closed
    }
}
