//! Displays the progress of one run on stderr.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    io::{self, IsTerminal},
    time::Duration,
};

use indicatif::{MultiProgress, ProgressBar};
use soakd_config::Action;
use soakd_probes::{Event, Verdict};

use super::{
    observer::RunObserver,
    progress::{Progress, ProgressPhase},
};
use crate::{
    engine::PageSpec,
    support::terminal::{print_to_stderr, sanitize_text, to_single_line},
};

const SPINNER_INTERVAL: Duration = Duration::from_millis(120);
/// The number of recent steps that are kept. All kept steps are printed if soakd panics.
const MAX_RECENT_STEPS: usize = 512;
const STEPS_PRINTED_ON_FAILURE: usize = 8;

/// Updates one spinner line. If stderr is not a terminal, prints one line per phase instead.
pub struct TerminalObserver {
    spinner: ProgressBar,
    state_name: String,
    seed: u64,
    last_printed_phase: Cell<Option<ProgressPhase>>,
    /// The number and action of each recent step, oldest first.
    recent_steps: RefCell<VecDeque<(u64, Action)>>,
}

impl TerminalObserver {
    pub fn new(progress_bars: &MultiProgress, spec: &PageSpec) -> Self {
        let spinner = progress_bars.add(ProgressBar::new_spinner());
        spinner.enable_steady_tick(SPINNER_INTERVAL);
        Self {
            spinner,
            state_name: spec.state.name.clone(),
            seed: spec.seed,
            last_printed_phase: Cell::new(None),
            recent_steps: RefCell::default(),
        }
    }

    fn print_recent_steps(&self, max_count: usize) {
        // A panic may have started while the steps were borrowed.
        let Ok(recent_steps) = self.recent_steps.try_borrow() else { return };
        let lines: String = recent_steps
            .iter()
            .skip(recent_steps.len().saturating_sub(max_count))
            .map(|(step_number, action)| format!("\n  {step_number}. {action}"))
            .collect();
        let message = format!("{}: the last steps with seed {}:{lines}", self.state_name, self.seed);
        self.spinner.suspend(|| print_to_stderr(&message));
    }
}

impl RunObserver for TerminalObserver {
    fn on_event(&self, event: &Event) {
        let has_failed = matches!(event, Event::Finished { verdict: Verdict::Fail, .. });
        if has_failed && !self.recent_steps.borrow().is_empty() {
            self.print_recent_steps(STEPS_PRINTED_ON_FAILURE);
        }
    }

    fn on_progress(&self, progress: &Progress) {
        let line = sanitize_text(&to_single_line(&format!("{}: {progress}", self.state_name)));
        if io::stderr().is_terminal() {
            self.spinner.set_message(line);
            return;
        }
        let previous_phase = self.last_printed_phase.replace(Some(progress.phase));
        if previous_phase.is_none_or(|phase| !phase.is_same_phase(&progress.phase)) {
            print_to_stderr(&line);
        }
    }

    fn on_step_started(&self, step_number: u64, action: &Action) {
        let mut recent_steps = self.recent_steps.borrow_mut();
        if recent_steps.len() == MAX_RECENT_STEPS {
            recent_steps.pop_front();
        }
        recent_steps.push_back((step_number, action.clone()));
    }
}

impl Drop for TerminalObserver {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.print_recent_steps(MAX_RECENT_STEPS);
        }
        self.spinner.finish_and_clear();
    }
}
