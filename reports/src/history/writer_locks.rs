//! Distinguishes a run that is being recorded from one whose process was killed: each writing process holds a file
//! lock.

use std::{
    fs::{self, File},
    path::Path,
    time::Duration,
};

use tempfile::NamedTempFile;

use super::error::HistoryError;

const WRITERS_DIRECTORY: &str = "writers";
/// A lock file is created shortly before it is locked, so a recent unlocked file is not stale.
const MIN_STALE_LOCK_AGE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) struct WriterLock(NamedTempFile);

impl WriterLock {
    pub fn register(data_directory: &Path) -> Result<Self, HistoryError> {
        let directory = data_directory.join(WRITERS_DIRECTORY);
        fs::create_dir_all(&directory)
            .and_then(|()| tempfile::Builder::new().prefix("").rand_bytes(12).tempfile_in(&directory))
            .and_then(|file| file.as_file().lock().map(|()| Self(file)))
            .map_err(|cause| HistoryError::Lock { file: directory, cause })
    }

    pub fn get_name(&self) -> String {
        self.0.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// The names of the writers whose process is alive. Removes stale lock files.
pub(super) fn list_live_writers(data_directory: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(data_directory.join(WRITERS_DIRECTORY)).into_iter().flatten().flatten() {
        let is_unlocked = File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok());
        if !is_unlocked {
            names.push(entry.file_name().to_string_lossy().into_owned());
        } else if entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|modified_at| modified_at.elapsed().is_ok_and(|age| age > MIN_STALE_LOCK_AGE))
        {
            // Another process may have removed it first.
            fs::remove_file(entry.path()).ok();
        }
    }
    names
}
