//! The interface through which a front end follows a run.

use soakd_config::Action;
use soakd_probes::{Event, Finding};

use super::progress::Progress;

/// Receives a run's activity as it happens. Every method does nothing by default.
pub trait RunObserver {
    /// Called before `event` is written to the history.
    fn on_event(&self, _event: &Event) {}

    fn on_progress(&self, _progress: &Progress) {}

    /// Called before the walk executes `action`. `step_number` starts at 1.
    fn on_step_started(&self, _step_number: u64, _action: &Action) {}

    /// Called after each step of the walk.
    fn on_screen_visited(&self, _screen_hash: u32) {}

    /// Returns `Some` if the observer confirms findings across runs.
    fn get_finding_veto(&self) -> Option<&dyn FindingVeto> {
        None
    }
}

/// Defers findings until another run confirms them. The veto also decides on the errors that no replay reproduces.
pub trait FindingVeto {
    /// Returns the message for the user if `finding` must not be reported yet. Has no side effect.
    fn get_veto_reason(&self, finding: &Finding) -> Option<String>;

    /// Called once for each finding that was vetoed.
    fn on_finding_vetoed(&self, finding: Finding);
}

/// An observer that ignores everything, for a caller that only reads the history afterwards.
pub struct SilentObserver;

impl RunObserver for SilentObserver {}
