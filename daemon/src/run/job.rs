//! The description of one run.

use soakd_config::Trail;

use crate::{engine::RunInputs, walk::WalkLimit};

pub struct Job {
    pub inputs: RunInputs,
    pub kind: JobKind,
    /// The shell command that repeats the run. `None` stands for a replay of the run's own trail.
    pub command: Option<String>,
    /// The URL to store in the run's trails. `Some` if the user gave a URL that a replay cannot derive from the config.
    pub replay_url: Option<String>,
}

pub enum JobKind {
    /// Checks the screenshots and scenarios, executes a walk, and analyzes it.
    Walk(WalkLimit),
    /// Checks only the screenshots and scenarios.
    Check,
    /// Replays a trail. If the trail has a finding, tests whether that finding recurs.
    Replay(Trail),
}
