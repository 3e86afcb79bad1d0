//! Checks that the file systems that a run writes to have free space.

use std::path::{Path, PathBuf};

use crate::support::error::CliError;

const MIN_FREE_DATA_BYTES: u64 = 2_000_000;
/// Chrome keeps its shared memory in the temporary directory, and renders blank pages or crashes if that is full.
const MIN_FREE_TEMPORARY_BYTES: u64 = 32_000_000;

#[derive(Debug, thiserror::Error)]
#[error("{} has under {} MB free", directory.display(), min_free_bytes / 1_000_000)]
pub struct DiskSpaceError {
    directory: PathBuf,
    min_free_bytes: u64,
}

impl From<DiskSpaceError> for CliError {
    fn from(error: DiskSpaceError) -> Self {
        Self::environment(error)
    }
}

/// Checks `data_directory` and the temporary directory.
pub fn check_disk_space(data_directory: &Path) -> Result<(), DiskSpaceError> {
    check_free_bytes(data_directory, MIN_FREE_DATA_BYTES)?;
    check_free_bytes(&std::env::temp_dir(), MIN_FREE_TEMPORARY_BYTES)
}

fn check_free_bytes(directory: &Path, min_free_bytes: u64) -> Result<(), DiskSpaceError> {
    let Ok(file_system) = rustix::fs::statvfs(directory) else { return Ok(()) };
    // Some file systems report a total size of 0.
    let reports_size = file_system.f_blocks > 0;
    if reports_size && file_system.f_bavail.saturating_mul(file_system.f_frsize) < min_free_bytes {
        return Err(DiskSpaceError { directory: directory.to_owned(), min_free_bytes });
    }
    Ok(())
}
