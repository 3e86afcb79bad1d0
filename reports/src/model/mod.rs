//! The types that the history is read into.

pub mod batch;
pub mod daemon_status;
pub mod finding_status;
pub mod run_summary;
