//! What a walk passes on to the analyses.

use std::time::Duration;

use soakd_browser::BlockedWriteExposure;
use soakd_config::Action;
use soakd_probes::{leak::sample_analysis::SampleAnalyzer, page::coverage::CoverageTracker};
use soakd_search::{PrefixIndex, StepHistory};

use super::llm::DiscoveredScreen;
use crate::engine::FailureOccurrence;

/// The maximum length of each list of steps that the exploration check replays.
pub const MAX_EXPLORATION_CHECK_STEPS: usize = 150;

#[derive(Default)]
pub struct WalkResult {
    pub failures: Vec<FailureOccurrence>,
    pub prefix_index: PrefixIndex,
    /// `None` if a failure ended the walk before its limit.
    pub data: Option<WalkData>,
}

pub struct WalkData {
    pub step_history: StepHistory,
    pub sample_analyzer: SampleAnalyzer,
    pub coverage: CoverageTracker,
    pub has_responded_to_input: bool,
    pub duration: Duration,
    pub block_exposure: BlockedWriteExposure,
    /// The labels of the controls whose writes were blocked.
    pub untested_control_labels: Vec<String>,
    /// The first inputs, other than field edits, during which no write was blocked.
    pub steps_without_blocked_writes: Vec<Action>,
    /// The first inputs, other than field edits, during which a write was blocked.
    pub steps_with_blocked_writes: Vec<Action>,
    /// The new screens that the language model reached.
    pub discovered_screens: Vec<DiscoveredScreen>,
}
