//! Why a task run is discarded instead of recorded.

use super::disk_space::DiskSpaceError;
use crate::project::app::AppUnavailableError;

#[derive(Debug, thiserror::Error)]
pub enum InvalidationReason {
    #[error("the app changed or became unavailable, or the disk became full")]
    EnvironmentNotReady,
    #[error("the app has changed")]
    AppChanged,
    #[error(transparent)]
    AppUnavailable(#[from] AppUnavailableError),
    #[error(transparent)]
    DiskFull(#[from] DiskSpaceError),
    #[error("the config of its state has changed")]
    ConfigChanged,
    #[error("its baseline has changed")]
    BaselineChanged,
    #[error("the daemon was paused")]
    Paused,
}
