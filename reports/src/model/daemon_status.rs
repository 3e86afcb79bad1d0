//! The current status of the daemon. It is not stored.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::Build;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DaemonStatus {
    pub phase: DaemonPhase,
    pub build: Option<Build>,
    /// The names of the configured states.
    pub state_names: Vec<String>,
    /// Why the config on disk is not the one in use.
    pub config_error: Option<String>,
    /// The runs in progress, keyed by a number that is unique among them.
    pub active_runs: BTreeMap<u64, ActiveRun>,
    pub canary: Option<CanaryStatus>,
}

impl DaemonStatus {
    /// True for every state while `state_names` is unknown, as when it comes from an app that is down.
    pub fn is_watching(&self, state: &str) -> bool {
        self.state_names.is_empty() || self.state_names.iter().any(|name| name == state)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DaemonPhase {
    #[default]
    Soaking,
    Paused,
    /// Holds the reason for waiting.
    WaitingForApp(String),
    /// Holds the reason for waiting.
    WaitingForDisk(String),
}

impl DaemonPhase {
    pub const NAMES: [&str; 4] = ["soaking", "paused", "waiting_for_app", "waiting_for_disk"];

    /// One of [`Self::NAMES`].
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Soaking => Self::NAMES[0],
            Self::Paused => Self::NAMES[1],
            Self::WaitingForApp(_) => Self::NAMES[2],
            Self::WaitingForDisk(_) => Self::NAMES[3],
        }
    }
}

/// A run in progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveRun {
    pub state: String,
    pub seed: u64,
    pub progress: String,
    pub started_at: Timestamp,
}

/// The result of the last self-test: a deliberate leak must be found, and a clean page must pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CanaryStatus {
    pub checked_at: Timestamp,
    /// The error is a message for the user.
    pub result: Result<(), String>,
}
