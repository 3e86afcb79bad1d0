//! The events that a run emits. The terminal output and the history each consume the same stream.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    finding::{Finding, FindingKind},
    metric::{Sample, SampleWindow},
    reason::Reason,
};

/// The flag has a leading space, so that it can be appended to a command.
pub const ALLOW_WRITES_FLAG: &str = " --allow-writes";

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The first event of a run.
    Started(RunStart),
    /// The only event of a state that the config skips.
    Skipped {
        state: String,
        reason: String,
    },
    Sample(Sample),
    Window(SampleWindow),
    /// A data point of the chart series `name`.
    SeriesPoint {
        name: String,
        at_ms: u64,
        value: f64,
    },
    Screenshot(ScreenshotResult),
    WalkFinished(WalkStats),
    Finding(Box<Finding>),
    /// The trail of the finding with this id was replayed to its end, and the finding did not recur.
    FindingNotReproduced(String),
    Annotation(ModelAnnotation),
    /// Information that does not affect the verdict.
    Note(Reason),
    /// Why the run cannot pass.
    Inconclusive(Reason),
    /// The last event of a run. A run without it was interrupted, and is inconclusive.
    Finished {
        verdict: Verdict,
        seconds: f64,
    },
}

/// The outcome of a run. The variants are ordered so that the verdict of several runs is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Inconclusive,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunStart {
    pub state: String,
    pub url: String,
    pub seed: u64,
    #[serde(rename = "at")]
    pub started_at: Timestamp,
    /// The path of the run's trail, relative to the data directory.
    #[serde(rename = "trail")]
    pub trail_path: PathBuf,
    /// The shell command that repeats the run, without its `--steps N`, which only a walk has.
    pub command: String,
    /// The suffix for `soakd approve NAME`: empty, or a flag such as ` --config app/soakd.toml`.
    pub config_flag: String,
    pub node_limit: WindowGrowthLimit,
    pub listener_limit: WindowGrowthLimit,
    /// The kinds of finding that the run does not look for, because `checks` disables them.
    #[serde(default)]
    pub unchecked_kinds: Vec<FindingKind>,
}

impl RunStart {
    /// Returns the suffix for `soakd replay TRAIL`.
    pub fn get_replay_flags(&self) -> String {
        let allows_writes = self.command.split_whitespace().any(|word| word == ALLOW_WRITES_FLAG.trim());
        format!("{}{}", self.config_flag, if allows_writes { ALLOW_WRITES_FLAG } else { "" })
    }
}

/// A metric may grow by at most `max_growth` in any time window of the given duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowGrowthLimit {
    #[serde(rename = "growth")]
    pub max_growth: u64,
    #[serde(rename = "within_ms")]
    pub window_ms: u64,
}

/// The statistics of a finished walk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WalkStats {
    /// The product and version, such as `HeadlessChrome/156.0.8078.159`.
    pub browser: String,
    #[serde(rename = "steps")]
    pub step_count: u64,
    pub seconds: f64,
    /// The part of `seconds` spent taking samples.
    pub sampling_seconds: f64,
    #[serde(rename = "screens")]
    pub screen_count: u64,
    pub coverage: Coverage,
    pub transport: Option<TransportStats>,
}

/// The labels of the controls that a walk observed. Each list is sorted, and limited in length.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    #[serde(rename = "reached")]
    pub reached_labels: Vec<String>,
    #[serde(rename = "never_reached")]
    pub never_reached_labels: Vec<String>,
    /// The controls that the safety filter withholds.
    #[serde(rename = "withheld")]
    pub withheld_labels: Vec<String>,
    /// The controls that were used, but whose write requests were blocked.
    #[serde(default)]
    #[serde(rename = "needs_writes")]
    pub labels_requiring_writes: Vec<String>,
}

/// What a walk observed of the app's playback transport: its play and stop controls, and the clock that they drive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransportStats {
    /// The highest `activeTicks`: the number of clock callbacks that were scheduled at one time.
    #[serde(rename = "most_ticks")]
    pub max_active_tick_count: u32,
    /// The number of starts of playback that reported a latency.
    #[serde(rename = "starts")]
    pub playback_start_count: u64,
    /// The delay from a request to play until playback starts. It is absent if no start reported one.
    pub latency: Option<LatencyStats>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatencyStats {
    pub median_ms: f64,
    pub p95_ms: f64,
    #[serde(rename = "worst_ms")]
    pub max_ms: f64,
}

/// A screenshot and its comparison with the baseline. Paths are relative to the data directory, and belong to the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenshotResult {
    /// The name to pass to `soakd approve`.
    pub name: String,
    pub viewport: String,
    pub status: ScreenshotStatus,
    /// The captured screenshot.
    #[serde(rename = "after")]
    pub screenshot_path: PathBuf,
    /// The baseline, if the screenshot differs from it.
    #[serde(rename = "before")]
    pub baseline_path: Option<PathBuf>,
    /// The diff image, if the screenshot differs from its baseline.
    #[serde(rename = "difference")]
    pub diff_path: Option<PathBuf>,
    /// A description of each changed region, most important first.
    pub changes: Vec<String>,
    /// The bounds of each of the `changes`, as `[x, y, width, height]` in the screenshot's pixels.
    #[serde(default)]
    pub regions: Vec<[u32; 4]>,
    /// The regions that were excluded from the comparison, in the same format.
    #[serde(default)]
    pub masks: Vec<[u32; 4]>,
}

/// A visual defect that a language model reported. It is listed separately from the findings, and never fails a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelAnnotation {
    pub text: String,
    /// The screenshot that shows the defect, relative to the data directory.
    #[serde(rename = "screenshot")]
    pub screenshot_path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScreenshotStatus {
    Matches,
    /// The screenshot has no baseline, and is stored as a candidate.
    New,
    /// The screenshot differs from its baseline, and is stored as a candidate.
    Differs,
}
