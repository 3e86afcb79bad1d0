//! The lock file that allows one daemon per data directory.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    path::Path,
};

use crate::support::error::CliError;

/// This file in the data directory contains the process id of the daemon that holds the lock.
pub const LOCK_FILE: &str = "watch.lock";
/// This file in the data directory contains the dashboard URL of the daemon that holds the lock.
pub const DASHBOARD_URL_FILE: &str = "dashboard.url";

/// The lock is held until the returned file is dropped or the process exits.
pub fn lock_data_directory(data_directory: &Path) -> Result<File, CliError> {
    let path = data_directory.join(LOCK_FILE);
    let mut file = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(|error| CliError::environment(format!("cannot open {}: {error}", path.display())))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            return Err(CliError::usage(format!(
                "another `soakd watch` (process {}) is already running in {}. Stop it, or open its dashboard, whose \
                 URL is in {DASHBOARD_URL_FILE} in that directory",
                fs::read_to_string(&path).unwrap_or_default().trim(),
                data_directory.display(),
            )));
        }
        Err(TryLockError::Error(error)) => {
            return Err(CliError::environment(format!("cannot lock {}: {error}", path.display())));
        }
    }
    // The process id is used only in the message above, so a failed write (on a full disk) is ignored.
    let _ = file.set_len(0).and_then(|()| writeln!(file, "{}", std::process::id()));
    Ok(file)
}
