//! The layout of the data directory.

use std::path::{Path, PathBuf};

use crate::BatchId;

pub(crate) const REPORTS_DIRECTORY: &str = "reports";
pub(crate) const RUNS_DIRECTORY: &str = "runs";

pub(crate) fn get_report_path(data_directory: &Path, batch: BatchId) -> PathBuf {
    data_directory.join(REPORTS_DIRECTORY).join(format!("{batch}.html"))
}
