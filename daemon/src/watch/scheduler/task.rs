//! The units of work that the scheduler orders, and their outcomes.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    Replay {
        state: String,
        finding_id: String,
        /// The finding's trail, relative to the data directory.
        trail_path: PathBuf,
    },
    /// The checkpoints and scenarios of the named state, without a walk.
    Check(String),
    /// A walk from the named state.
    Walk(String, WalkLength),
    Canary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkLength {
    /// The walk lasts at most `watch.first_pass`.
    Short,
    /// The walk lasts for the state's `walk` duration.
    Normal,
    /// The walk lasts for `watch.long_walk`.
    Long,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskOutcome {
    Passed {
        /// The fraction of the run's screens that no earlier walk on this build visited.
        novelty: f64,
    },
    NewFindings,
    /// All of the run's findings were already open.
    KnownFindings,
    Inconclusive,
}

impl Task {
    pub fn get_state_name(&self) -> Option<&str> {
        match self {
            Self::Replay { state, .. } | Self::Check(state) | Self::Walk(state, _) => Some(state),
            Self::Canary => None,
        }
    }

    pub fn is_long_walk(&self) -> bool {
        matches!(self, Self::Walk(_, WalkLength::Long))
    }
}
