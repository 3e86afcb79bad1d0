//! Opens a page in a visible window, and records the user's input until the window closes.

use std::{collections::HashSet, time::Duration};

use soakd_browser::{BlockedRequest, InputPhase, LaunchMode, UserEvent};
use soakd_config::{MAX_CHECKPOINT_COUNT, Scenario};
use soakd_probes::protocol::{
    calls::Call,
    recorder::{RecorderEvent, ShowToast, StartRecording},
};
use tokio::time::{Instant, sleep, timeout};

use super::{event_coalescer::RecordingBuilder, scenario_builder::Recording};
use crate::{
    engine::{Page, PageError, PageOptions, RunContext, open_page},
    support::{
        signals::{INTERRUPT, ShutdownSignals},
        terminal::print_to_stderr,
    },
};

const EVENT_POLL_INTERVAL: Duration = Duration::from_millis(40);
/// A page does not respond while it shows a dialog.
const TOAST_TIMEOUT: Duration = Duration::from_millis(200);
/// This many entries, with a wait before each, stay within the step limit of a scenario.
const MAX_ENTRY_COUNT: usize = 4_500;
const START_MESSAGE: &str = "Recording. F8 marks a checkpoint, and F9 the start of a loop. Close the window to finish.";

#[derive(PartialEq)]
pub enum StopReason {
    /// The user closed the window or pressed Ctrl-C, or the recording reached `MAX_ENTRY_COUNT`.
    Finished,
    /// Another signal asked soakd to exit.
    Terminated,
}

struct RecordingSession<'a> {
    page: Page<'a>,
    builder: RecordingBuilder,
    started_at: Instant,
    shown_warnings: HashSet<String>,
}

/// Whether a browser window can be shown.
pub fn has_display() -> bool {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Opens the state of `context`, and adds the user's steps to `empty_scenario`.
pub async fn record_scenario(
    context: RunContext<'_>,
    empty_scenario: Scenario,
) -> Result<(Recording, StopReason), PageError> {
    let spec = context.spec.with_scenario(&empty_scenario);
    let context = context.with_spec(&spec);
    let mut browser = context.options.create_browser(LaunchMode::Headed);
    let _data_lock = context.lock_app_data(|| ()).await?;
    let page = open_page(&mut browser, context, PageOptions::REPLAY).await?;
    let tab = page.get_tab();
    tab.enter_input_phase(InputPhase::UserInput);
    let viewport = spec.get_default_viewport();
    let viewport_follows_window = tab.fit_window_to_viewport(viewport).await?;
    tab.start_interactive_session(&StartRecording.to_expression()).await?;
    let mut signals = ShutdownSignals::listen_to_all()?;

    let builder = RecordingBuilder::new(viewport_follows_window.then_some(viewport));
    let mut session = RecordingSession { page, builder, started_at: Instant::now(), shown_warnings: HashSet::new() };
    if !viewport_follows_window {
        print_to_stderr(&format!("The page stays at {viewport}, whatever the window's size."));
    }
    session.show_message(START_MESSAGE.into()).await;
    let stop_reason = session.record_until_stopped(&mut signals).await;
    Ok((session.builder.build_recording(empty_scenario), stop_reason))
}

impl RecordingSession<'_> {
    async fn record_until_stopped(&mut self, signals: &mut ShutdownSignals) -> StopReason {
        loop {
            let stop_reason = tokio::select! {
                () = sleep(EVENT_POLL_INTERVAL) => self.page.get_tab().is_closed().then_some(StopReason::Finished),
                signal = signals.wait_for_signal() => {
                    Some(if signal == INTERRUPT { StopReason::Finished } else { StopReason::Terminated })
                }
            };
            self.process_user_events().await;
            self.warn_about_blocked_requests().await;
            if self.builder.entries.len() >= MAX_ENTRY_COUNT {
                print_to_stderr(&format!("The recording ends here, at the limit of {MAX_ENTRY_COUNT} steps."));
                return stop_reason.unwrap_or(StopReason::Finished);
            }
            if let Some(stop_reason) = stop_reason {
                return stop_reason;
            }
        }
    }

    async fn process_user_events(&mut self) {
        for (received_at, user_event) in self.page.get_tab().take_user_events() {
            let elapsed = received_at.duration_since(self.started_at);
            match user_event {
                UserEvent::ScriptReport(json) => match serde_json::from_str(&json) {
                    Ok(event) => self.process_recorder_event(elapsed, event).await,
                    Err(_) => self.warn_not_recorded("an input that soakd could not read").await,
                },
                UserEvent::DialogAnswered { message, is_accepted: true, prompt_text } => {
                    self.builder.record_dialog_answer(elapsed, &message, prompt_text);
                }
                // A replay dismisses dialogs by default, so a dismissal needs no step.
                UserEvent::DialogAnswered { .. } => {}
                UserEvent::UnloadCancelled => {
                    self.warn_not_recorded("staying on a page that asks whether to leave").await
                }
                UserEvent::PopupClosed => self.warn_not_recorded("a second tab or window").await,
                UserEvent::NavigationBlocked(origin) => {
                    self.warn_not_recorded(&format!("leaving the app for {origin}")).await;
                }
            }
        }
    }

    async fn process_recorder_event(&mut self, elapsed: Duration, event: RecorderEvent) {
        let is_checkpoint = event == RecorderEvent::Checkpoint;
        let is_loop_start = event == RecorderEvent::Loop;
        if is_checkpoint && self.builder.count_checkpoints() == MAX_CHECKPOINT_COUNT {
            return self.warn_not_recorded(&format!("more than {MAX_CHECKPOINT_COUNT} checkpoints")).await;
        }
        if let Err(unsupported_input) = self.builder.handle_event(elapsed, event) {
            self.warn_not_recorded(&unsupported_input.to_string()).await;
        } else if is_checkpoint {
            self.show_message(format!("Checkpoint {}", self.builder.count_checkpoints())).await;
        } else if is_loop_start {
            self.show_message("The loop starts here. End it where it began.".into()).await;
        }
    }

    async fn warn_about_blocked_requests(&mut self) {
        for BlockedRequest { method, origin, .. } in self.page.list_blocked_requests().into_keys() {
            let warning = format!(
                "Blocked a {method} to {origin}. To allow it, add `allow_writes = [\"{origin}\"]` under `[app]`."
            );
            self.warn_once(warning).await;
        }
    }

    async fn warn_not_recorded(&mut self, input_description: &str) {
        self.warn_once(format!("Not recorded: {input_description}.")).await;
    }

    async fn warn_once(&mut self, warning: String) {
        if self.shown_warnings.insert(warning.clone()) {
            self.show_message(warning).await;
        }
    }

    /// Shows `message` in the page, and prints it too, since the page may be closed or busy.
    async fn show_message(&self, message: String) {
        print_to_stderr(&message);
        let _ = timeout(TOAST_TIMEOUT, self.page.call_probe(ShowToast(message))).await;
    }
}
