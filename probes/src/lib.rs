//! The protocol between soakd and a page, and the analysis of what the page reports. Nothing here performs I/O or reads
//! a clock: time is always an argument.
//!
//! Each module imports only those listed after it:
//!
//! - [`leak`] classifies growth and finds its retainer.
//! - [`rules`] checks a state's invariants.
//! - [`page`] has the policies and statistics of one open page.
//! - [`stack`] parses and normalizes stack traces.
//! - [`protocol`] builds the injected scripts, and defines the calls to them.
//! - The data model, exported here, has the [`Event`]s and [`Finding`]s that a run emits.

mod json;
pub mod leak;
mod model;
pub mod page;
pub mod protocol;
pub mod rules;
pub mod stack;
mod text;

pub use model::{
    event::{
        ALLOW_WRITES_FLAG, Coverage, Event, LatencyStats, ModelAnnotation, RunStart, ScreenshotResult,
        ScreenshotStatus, TransportStats, Verdict, WalkStats, WindowGrowthLimit,
    },
    finding::{ErrorMessage, Evidence, Finding, FindingKind, LeakCause, LeakEvidence, ReproductionRate, TraceStep},
    finding_id::FindingKey,
    metric::{Counts, IterationSample, Metric, Sample, SampleWindow, format_bytes},
    reason::{Reason, ReasonCode},
    rule_id::{EXTERNAL_REQUESTS_CONDITION, RuleId, TransportCheck},
};
pub use text::truncate_text;
