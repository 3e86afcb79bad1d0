//! The history of runs, and the reports that are rendered from it.
//!
//! A run's events are recorded in the [`History`], and read back as a [`Batch`]: the runs of one command. The HTML
//! report ([`write_report`]) and the `--json` object ([`build_json_summary`]) are functions of a batch.

mod chart;
pub mod ci;
mod format;
mod history;
mod html;
mod json;
mod model;
mod paths;

pub use history::{History, HistoryError, MaintenanceResult};
pub use html::{
    report::{ReportError, write_report},
    review,
    site::{Route, Site, SiteError},
};
pub use json::build_json_summary;
pub use model::{
    batch::{Batch, BatchId, Run, RunId, Series, SkippedState},
    daemon_status::{ActiveRun, CanaryStatus, DaemonPhase, DaemonStatus},
    finding_status::{Build, FindingStatus, StatusChange, StatusChangeKind, TrackedFinding},
    run_summary::{RunStats, RunSummary, RunTotals},
};
