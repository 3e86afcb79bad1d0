//! A finding and its evidence. These types are stored as JSON, so their serialized names must not change.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::metric::{IterationSample, Metric};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Leak,
    Visual,
    Rule,
    Transport,
    Error,
    Crash,
    Hang,
}

/// Writes the serialized name, which is also the prefix of a finding's id.
impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A defect of the app. Paths are relative to the data directory. Any text may come from the page, and is untrusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// An id that is stable across runs, such as `leak-3fa9c01b7e`.
    pub id: String,
    pub kind: FindingKind,
    pub summary: String,
    pub evidence: Evidence,
    #[serde(rename = "trail")]
    pub trail_path: PathBuf,
    /// A description of each step of the minimized trail. For a leak, it contains one iteration of the loop.
    pub steps: Vec<String>,
    /// For a leak: the index in `steps` at which its loop starts.
    #[serde(rename = "loop_from")]
    pub loop_start_index: Option<usize>,
    #[serde(rename = "reproduced")]
    pub reproduction_rate: ReproductionRate,
    /// The record of a final replay of the minimized trail. The first entry is the initial screen.
    pub trace: Vec<TraceStep>,
    /// The reason in this finding's `[[mute]]` entry in the config. A muted finding does not fail its run.
    #[serde(rename = "muted")]
    pub mute_reason: Option<String>,
}

/// How many replays in a fresh page reproduced a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReproductionRate {
    #[serde(rename = "times")]
    pub reproduced_count: u32,
    #[serde(rename = "of")]
    pub attempt_count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Evidence {
    Leak(LeakEvidence),
    Error {
        /// One entry per stack frame, innermost first.
        stack: Vec<String>,
        /// How many times the error occurred during the walk.
        #[serde(rename = "seen")]
        occurrence_count: u64,
        /// The message is absent in a finding that soakd 0.3.0 stored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<ErrorMessage>,
    },
    /// A violation of a rule, an initial value or a playback transport check.
    Rule {
        condition: String,
        /// The values that violated `condition`, as `(name, JSON)`.
        values: Vec<(String, String)>,
    },
    Visual {
        /// The name of the run's [`ScreenshotResult`](crate::ScreenshotResult) that differs from its baseline.
        #[serde(rename = "picture")]
        screenshot_name: String,
    },
    /// A crash, a hang or a limit violation has no evidence, since the summary describes it completely.
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorMessage {
    /// Text such as `TypeError: x is not a function`. A long message is truncated.
    pub text: String,
    /// Whether a framework caught the error and logged it to the console. Otherwise it was uncaught.
    pub is_logged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakEvidence {
    /// Each metric that grows steadily, with its growth per iteration.
    pub growth: Vec<(Metric, f64)>,
    #[serde(rename = "readings")]
    pub samples: Vec<IterationSample>,
    pub cause: Option<LeakCause>,
}

/// What retains the leaked memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakCause {
    /// A description such as "the `resize` listener on window, added at panel.js:12". Backticks delimit code.
    #[serde(rename = "holder")]
    pub retainer: String,
    /// Where the retainer was created or added to: one entry per stack frame, innermost first.
    pub stack: Vec<String>,
    /// The path from a GC root to the growing objects, one entry per edge.
    #[serde(rename = "retainers")]
    pub retainer_path: Vec<String>,
}

/// One step of a replay, with what the page showed and logged after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub action: String,
    /// The observed values after the step, as `(name, JSON)`.
    pub values: Vec<(String, String)>,
    #[serde(rename = "console")]
    pub console_messages: Vec<String>,
    #[serde(rename = "screenshot")]
    pub screenshot_path: Option<PathBuf>,
}
