//! What a run is doing. Progress is displayed, and never stored.

use std::{fmt, time::Duration};

#[derive(Clone, Debug)]
pub struct Progress {
    pub phase: ProgressPhase,
    /// What the phase is working on. It may contain text from the page, which `phase` never does.
    pub detail: Option<String>,
}

impl fmt::Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.detail {
            Some(detail) => write!(formatter, "{}: {detail}", self.phase),
            None => self.phase.fmt(formatter),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ProgressPhase {
    WaitingForReset,
    TakingScreenshots,
    RunningScenarios,
    Replaying,
    OpeningPage,
    Walking(WalkProgress),
    ShrinkingTrail,
    ConfirmingFailure,
    CheckingReadOnlyBehavior,
    CheckingExploration,
    MeasuringIdleGrowth,
    ScreeningLoops,
    ShrinkingLoop,
    FindingRetainer,
    ConfirmingLeak,
    CheckingLimitViolation,
    CheckingResidualState,
    CheckingModelRoutes,
    ProposingScenarios,
}

#[derive(Clone, Copy, Debug)]
pub struct WalkProgress {
    pub seed: u64,
    pub elapsed: Duration,
    pub step_count: u64,
    pub screen_count: u64,
}

impl ProgressPhase {
    /// Compares the phases and ignores their counters.
    pub fn is_same_phase(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl fmt::Display for ProgressPhase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self {
            Self::Walking(WalkProgress { seed, elapsed, step_count, screen_count }) => {
                let seconds = elapsed.as_secs();
                return write!(
                    formatter,
                    "walking with seed {seed}, {seconds} s, {step_count} steps, {screen_count} screens"
                );
            }
            Self::WaitingForReset => "waiting for another run to end before a reset",
            Self::TakingScreenshots => "taking screenshots",
            Self::RunningScenarios => "running scenarios",
            Self::Replaying => "replaying",
            Self::OpeningPage => "opening",
            Self::ShrinkingTrail => "shrinking a trail",
            Self::ConfirmingFailure => "confirming",
            Self::CheckingReadOnlyBehavior => "checking what the app does without writes",
            Self::CheckingExploration => "checking what the walk changed",
            Self::MeasuringIdleGrowth => "idling for an hour of virtual time",
            Self::ScreeningLoops => "screening loops",
            Self::ShrinkingLoop => "shrinking a loop",
            Self::FindingRetainer => "finding the retainer",
            Self::ConfirmingLeak => "confirming a leak",
            Self::CheckingLimitViolation => "checking an exceeded limit",
            Self::CheckingResidualState => "checking for residual UI state",
            Self::CheckingModelRoutes => "checking the model's routes",
            Self::ProposingScenarios => "proposing scenarios",
        };
        formatter.write_str(label)
    }
}
