//! The daemon's current status, which the daemon writes and the HTTP handlers read.

use std::sync::{Arc, Mutex, PoisonError};

use soakd_reports::DaemonStatus;

/// Clones refer to the same value.
#[derive(Clone, Debug, Default)]
pub struct SharedStatus(Arc<Mutex<DaemonStatus>>);

impl SharedStatus {
    /// Calls `modify` with the lock held, and returns its result.
    pub fn update<T>(&self, modify: impl FnOnce(&mut DaemonStatus) -> T) -> T {
        modify(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn get_snapshot(&self) -> DaemonStatus {
        self.update(|status| status.clone())
    }
}
