//! State shared by the daemon loop, the task runs and the background services.

use std::cell::RefCell;

use soakd_config::WatchConfig;
use soakd_reports::{History, RunId};

use super::{
    confirmation::ConfirmationPolicy, cpu_throttle::CpuThrottle, notification::Notification,
    visited_screens::VisitedScreens,
};
use crate::http::SharedStatus;

pub struct DaemonContext {
    pub history: History,
    pub status: SharedStatus,
    /// The value of `--jobs`.
    pub max_jobs: usize,
    /// The `[watch]` table of the last valid config.
    pub settings: RefCell<WatchConfig>,
    pub cpu_throttle: CpuThrottle,
    pub visited_screens: RefCell<VisitedScreens>,
    pub confirmation_policy: RefCell<ConfirmationPolicy>,
    /// Notifications that have no record in the history, such as a canary failure.
    pub pending_notifications: RefCell<Vec<Notification>>,
    /// Unfinished runs whose deletion failed, typically on a full disk. Maintenance retries the deletion.
    pub runs_to_discard: RefCell<Vec<RunId>>,
}

impl DaemonContext {
    pub fn new(history: History, settings: WatchConfig, max_jobs: usize) -> Self {
        Self {
            history,
            status: SharedStatus::default(),
            max_jobs,
            settings: RefCell::new(settings),
            cpu_throttle: CpuThrottle::default(),
            visited_screens: RefCell::default(),
            confirmation_policy: RefCell::default(),
            pending_notifications: RefCell::default(),
            runs_to_discard: RefCell::default(),
        }
    }
}
