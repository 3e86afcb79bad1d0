//! The crate's error types.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use crate::constants::MIN_CHROME_VERSION;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    ChromeUnavailable(ExecutableError),
    #[error("Chrome did not start: {0}")]
    Launch(LaunchError),
    /// The debugging pipe or the tab's session is closed.
    #[error("Chrome ended unexpectedly")]
    Disconnected,
    #[error("the page crashed")]
    Crashed,
    #[error("the page's process was killed from outside")]
    Killed,
    /// A command got no reply within this timeout.
    #[error("the page did not answer for {} s", .0.as_secs())]
    Unresponsive(Duration),
    /// A navigation failed. Holds the reason, such as `net::ERR_CONNECTION_REFUSED`.
    #[error("{0}")]
    Unreachable(String),
    /// An evaluated script threw. Holds the exception's message, with secrets redacted.
    #[error("a script threw {0}")]
    Script(String),
    /// Chrome returned an error or an unexpected result for the CDP command `method`.
    #[error("Chrome refused {method}: {message}")]
    Protocol { method: String, message: String },
    #[error("the heap snapshot failed: {0}")]
    HeapSnapshot(HeapSnapshotError),
}

impl Error {
    /// Whether only one command failed, and Chrome and the page are still usable.
    pub fn is_recoverable(&self) -> bool {
        matches!(self, Self::Protocol { .. } | Self::Script(_))
    }
}

/// Why no usable Chrome executable is available.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ExecutableError {
    /// `setting_name` is the config key or environment variable that gave `path`.
    #[error("{setting_name} names {}, which is not a program", .path.display())]
    InvalidPath { setting_name: &'static str, path: PathBuf },
    #[error("Chrome was not found. Install Chrome or Chromium, or set SOAKD_CHROME to its path")]
    NotFound,
    #[error("a window needs full Chrome. Install Chrome or Chromium, or set SOAKD_CHROME to its path")]
    HeadlessShellOnly,
    #[error(
        "{product} is too old: soakd needs Chrome {MIN_CHROME_VERSION} or later. Update it, or set SOAKD_CHROME to a \
         newer one"
    )]
    UnsupportedVersion { product: String },
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{0}")]
    Spawn(Arc<io::Error>),
    #[error(
        "{} exited, because its sandbox is unavailable. Ubuntu 23.10 and later deny user namespaces to a downloaded \
         browser, as do many containers. Install Chrome or Chromium from a system package and set SOAKD_CHROME to it, \
         give this executable an AppArmor profile with `userns,`, or run \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`",
        .executable.display()
    )]
    SandboxUnavailable { executable: PathBuf },
    #[error("{} gave no answer.{}{stderr}", .executable.display(), if .stderr.is_empty() { "" } else { " " })]
    NoResponse { executable: PathBuf, stderr: String },
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum HeapSnapshotError {
    #[error("it exceeds the size limit of {max_bytes} bytes")]
    TooLarge { max_bytes: u64 },
    #[error("{0}")]
    Io(Arc<io::Error>),
}

impl From<io::Error> for HeapSnapshotError {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
