//! The errors of the history.

use std::{
    io,
    path::{Path, PathBuf},
};

use rusqlite::ErrorCode;

use crate::BatchId;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("cannot lock {file}: {cause}")]
    Lock { file: PathBuf, cause: io::Error },
    #[error(
        "{file} is from a newer soakd (format {found}; this one reads up to {known}). Upgrade soakd, or move it away"
    )]
    Newer { file: PathBuf, found: usize, known: usize },
    #[error("{file} is damaged ({cause}). Move its directory away to start a new history")]
    Damaged { file: PathBuf, cause: String },
    #[error("cannot migrate {file}: {cause}")]
    Migration { file: PathBuf, cause: Box<rusqlite_migration::Error> },
    #[error("cannot remove {path}: {cause}")]
    Remove { path: PathBuf, cause: io::Error },
    #[error("{file} has no batch {batch}")]
    NoSuchBatch { file: PathBuf, batch: BatchId },
    #[error("cannot use {file}: {cause}")]
    Database { file: PathBuf, cause: Box<rusqlite::Error> },
}

impl HistoryError {
    pub(super) fn from_sqlite(file: &Path, cause: rusqlite::Error) -> Self {
        let file = file.to_owned();
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged { file, cause: cause.to_string() }
            }
            _ => Self::Database { file, cause: Box::new(cause) },
        }
    }
}
