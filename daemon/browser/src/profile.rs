//! Chrome's temporary profile directories.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::Path,
    sync::Once,
    time::Duration,
};

use rustix::process::geteuid;
use tempfile::TempDir;

const DIRECTORY_PREFIX: &str = "soakd-profile-";
const MAX_REMOVAL_ATTEMPTS: usize = 50;
const REMOVAL_RETRY_DELAY: Duration = Duration::from_millis(10);

/// A profile is in use while its directory is locked. The kernel releases the lock however soakd exits.
pub(crate) struct ProfileDirectory {
    directory: TempDir,
    _lock: File,
}

impl ProfileDirectory {
    pub fn create() -> io::Result<Self> {
        loop {
            let directory = tempfile::Builder::new().prefix(DIRECTORY_PREFIX).tempdir()?;
            let lock = File::open(directory.path()).and_then(|file| file.lock().map(|()| file));
            // Another soakd process may have removed the directory as stale before it was locked.
            if directory.path().exists() {
                return Ok(Self { directory, _lock: lock? });
            }
        }
    }

    pub fn as_path(&self) -> &Path {
        self.directory.path()
    }
}

impl Drop for ProfileDirectory {
    fn drop(&mut self) {
        // A process that is being killed can still create files, which makes the removal fail.
        for _ in 0..MAX_REMOVAL_ATTEMPTS {
            if fs::remove_dir_all(self.as_path()).is_ok() || !self.as_path().exists() {
                break;
            }
            std::thread::sleep(REMOVAL_RETRY_DELAY);
        }
    }
}

/// Removes this user's unlocked profile directories. Only the first call has an effect.
pub(crate) fn remove_stale_profiles() {
    static REMOVAL: Once = Once::new();
    REMOVAL.call_once(|| {
        let Ok(entries) = fs::read_dir(std::env::temp_dir()) else { return };
        for entry in entries.flatten() {
            let is_own_profile = entry.file_name().to_string_lossy().starts_with(DIRECTORY_PREFIX)
                && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == geteuid().as_raw());
            if is_own_profile
                && let Ok(directory) = File::open(entry.path())
                && directory.try_lock().is_ok()
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    });
}
