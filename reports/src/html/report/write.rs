//! Writes the report of a batch.

use std::{
    fs,
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use askama::Template;
use tempfile::NamedTempFile;

use super::page::ReportPage;
use crate::{
    Batch,
    paths::{REPORTS_DIRECTORY, get_report_path},
};

#[derive(Debug, thiserror::Error)]
#[error("cannot write the report {report_path}: {cause}")]
pub struct ReportError {
    report_path: PathBuf,
    cause: io::Error,
}

/// Writes `reports/<batch>.html` under `data_directory` atomically, and returns its path.
pub fn write_report(batch: &Batch, data_directory: &Path) -> Result<PathBuf, ReportError> {
    let directory = data_directory.join(REPORTS_DIRECTORY);
    let report_path = get_report_path(data_directory, batch.id);
    let write_file = || -> io::Result<()> {
        fs::create_dir_all(&directory)?;
        // Streamed, so that only one screenshot is in memory at a time.
        let mut temporary_file = BufWriter::new(NamedTempFile::new_in(&directory)?);
        ReportPage::new(batch, data_directory).write_into(&mut temporary_file)?;
        temporary_file.into_inner()?.persist(&report_path)?;
        Ok(())
    };
    match write_file() {
        Ok(()) => Ok(report_path),
        Err(cause) => Err(ReportError { report_path, cause }),
    }
}
