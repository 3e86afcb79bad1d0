//! Screenshot comparison, and storage of the approved screenshots.
//!
//! [`compare_pngs`] compares two PNG files and returns a [`Comparison`], which lists the changed [`Region`]s. A
//! [`BaselineStore`] keeps one baseline per [`ScreenshotKey`] in the user's repository, and the [`Candidate`]s that
//! are pending approval in the data directory.

mod compare;
mod store;

pub use compare::{
    ChangeType, CompareError, CompareOptions, Comparison, ComparisonOutput, PngError, Rect, Region, Size,
    compare_files, compare_pngs, compute_diff_hash, read_png_size,
};
pub use store::{
    Baseline, BaselineChange, BaselineStore, BaselineVersion, Candidate, CandidateDetails, CandidateMetadata,
    CandidateSelection, CheckResult, LogAction, LogEntry, Mismatch, ProposalError, ReviewedCandidate, ScreenshotKey,
    StoreError, get_current_platform,
};
