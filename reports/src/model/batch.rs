//! The runs of one command, as read from the history.

use std::fmt;

use serde::{Deserialize, Serialize};
use soakd_probes::{Finding, ModelAnnotation, Reason, RunStart, SampleWindow, ScreenshotResult, Verdict, WalkStats};

/// One `soakd run` or `soakd replay`. Never reused within a history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BatchId(pub i64);

/// One run of one state. Never reused within a history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunId(pub i64);

impl fmt::Display for BatchId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub id: BatchId,
    /// The runs, in start order.
    pub runs: Vec<Run>,
    pub skipped: Vec<SkippedState>,
    /// Runs that were interrupted before their `Started` event.
    pub unstarted_runs: Vec<RunId>,
    /// The number of shards that a merge lacks or that did not finish. It is not stored.
    pub missing_shard_count: usize,
}

impl Batch {
    /// The number of unstarted runs and missing shards.
    pub fn count_missing(&self) -> usize {
        self.unstarted_runs.len() + self.missing_shard_count
    }

    /// The most severe verdict of its runs. At least inconclusive if no state ran or any work is missing.
    pub fn get_verdict(&self) -> Verdict {
        let incomplete_verdict = (self.count_missing() > 0).then_some(Verdict::Inconclusive);
        self.runs.iter().map(|run| run.verdict).chain(incomplete_verdict).max().unwrap_or(Verdict::Inconclusive)
    }
}

/// A state that has `skip` in the config.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedState {
    pub state: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub start: RunStart,
    pub verdict: Verdict,
    /// The duration of the whole run, including its investigation. `None` if the run was interrupted.
    pub duration_seconds: Option<f64>,
    /// Absent if no walk finished.
    pub walk: Option<WalkStats>,
    /// The counters over the walk, in a few hundred windows at most. In a short walk each is one sample.
    pub counter_windows: Vec<SampleWindow>,
    pub value_series: Vec<Series>,
    /// All findings, including the muted ones.
    pub findings: Vec<Finding>,
    pub screenshots: Vec<ScreenshotResult>,
    /// Defects that a language model reported. They never affect the verdict.
    pub model_annotations: Vec<ModelAnnotation>,
    pub notes: Vec<Reason>,
    /// Why the run cannot pass.
    pub inconclusive_reasons: Vec<Reason>,
}

impl Run {
    /// The texts of all the reasons why the run is inconclusive, on one line.
    pub fn describe_inconclusive_reasons(&self) -> String {
        Vec::from_iter(self.inconclusive_reasons.iter().map(|reason| reason.text.as_str())).join(" ")
    }

    pub fn get_unmuted_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.mute_reason.is_none())
    }

    pub fn get_muted_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.mute_reason.is_some())
    }

    /// The shell command that executes the same steps again.
    pub fn get_rerun_command(&self) -> String {
        let command = &self.start.command;
        let is_walk = command.split_whitespace().take(2).eq(["soakd", "run"]) && !command.ends_with(" --no-walk");
        match &self.walk {
            Some(walk) if is_walk && walk.step_count > 0 => format!("{command} --steps {}", walk.step_count),
            _ => command.clone(),
        }
    }
}

/// A charted value over a walk.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// `(at_ms, value)` in time order. A long series is downsampled to the minimum and maximum of each time bucket.
    pub points: Vec<(u64, f64)>,
}
