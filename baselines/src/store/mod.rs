//! Stores the baselines, and the candidates that are pending approval.
//!
//! Each set is an `image_directory`: PNG files named after their `key`, each with a metadata file. `check` compares
//! a screenshot with its baseline, `details` loads a candidate for review, `review` approves or rejects it, and
//! `proposal` adds the scenario that it proposes. Every change to a baseline is recorded in the `log`, so that it can
//! be undone. Writers hold one inter-process lock, and replace each file atomically.

mod baseline_store;
mod candidate;
mod check;
mod details;
mod error;
mod files;
mod image_directory;
mod key;
mod log;
mod metadata;
mod proposal;
mod prune;
mod review;
mod selection;

pub use baseline_store::{Baseline, BaselineStore};
pub use candidate::Candidate;
pub use check::{CheckResult, Mismatch};
pub use details::CandidateDetails;
pub use error::{ProposalError, StoreError};
pub use key::{ScreenshotKey, get_current_platform};
pub use log::{BaselineChange, BaselineVersion, LogAction, LogEntry};
pub use metadata::CandidateMetadata;
pub use selection::{CandidateSelection, ReviewedCandidate};
