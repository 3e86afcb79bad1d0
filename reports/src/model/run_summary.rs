//! Summaries of finished runs. They remain after a run is pruned.

use jiff::Timestamp;
use soakd_probes::Verdict;

use crate::{Build, RunId};

/// The length of the recent period that the dashboard summarizes.
pub(crate) const RECENT_HOURS: usize = 24;
pub(crate) type HourlyTotals = [RunTotals; RECENT_HOURS];

/// Counts of finished runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunTotals {
    pub passed_count: u64,
    pub inconclusive_count: u64,
    pub failed_count: u64,
    pub step_count: u64,
}

impl RunTotals {
    pub fn get_run_count(&self) -> u64 {
        self.passed_count + self.inconclusive_count + self.failed_count
    }

    /// `Fail` if any run failed, otherwise `Pass` if any passed, however many were inconclusive.
    pub(crate) fn get_verdict(&self) -> Option<Verdict> {
        let verdict_counts = [
            (self.failed_count, Verdict::Fail),
            (self.passed_count, Verdict::Pass),
            (self.inconclusive_count, Verdict::Inconclusive),
        ];
        verdict_counts.into_iter().find(|(run_count, _)| *run_count > 0).map(|(_, verdict)| verdict)
    }

    pub(crate) fn sum<'a>(items: impl IntoIterator<Item = &'a Self>) -> Self {
        items.into_iter().fold(Self::default(), |sum, totals| Self {
            passed_count: sum.passed_count + totals.passed_count,
            inconclusive_count: sum.inconclusive_count + totals.inconclusive_count,
            failed_count: sum.failed_count + totals.failed_count,
            step_count: sum.step_count + totals.step_count,
        })
    }

    pub(crate) fn add(&mut self, verdict: Verdict, run_count: u64, step_count: u64) {
        match verdict {
            Verdict::Pass => self.passed_count += run_count,
            Verdict::Inconclusive => self.inconclusive_count += run_count,
            Verdict::Fail => self.failed_count += run_count,
        }
        self.step_count += step_count;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunSummary {
    pub run: RunId,
    pub state: String,
    pub build: Option<Build>,
    pub finished_at: Timestamp,
    pub verdict: Verdict,
    pub duration_seconds: f64,
    pub step_count: u64,
    pub screen_count: u64,
    pub stats: RunStats,
    /// False once the run has been pruned.
    pub has_details: bool,
}

/// The values that are charted across runs. Growth is the minimum count in a walk's last quarter minus that in its
/// first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunStats {
    pub node_growth: Option<f64>,
    pub listener_growth: Option<f64>,
    pub heap_growth: Option<f64>,
    /// The max number of the playback transport's concurrently active ticks.
    pub max_active_tick_count: Option<f64>,
    /// The 95th percentile of the playback transport's start latency.
    pub p95_latency_ms: Option<f64>,
}

/// The runs of one state on one build.
pub(crate) struct BuildSummary {
    pub build: Build,
    pub first_run_at: Timestamp,
    pub totals: RunTotals,
    /// Growth is per 1,000 steps, since runs differ in length.
    pub stats: RunStats,
}
