//! Errors from starting the app and from requesting its content.

use std::{io, path::PathBuf, process::ExitStatus, time::Duration};

use crate::support::error::CliError;

/// The secrets in each `url` are redacted.
#[derive(Debug, thiserror::Error)]
pub enum AppUnavailableError {
    #[error("{} is not a directory", .0.display())]
    MissingDirectory(PathBuf),
    #[error("there are no files in {}", .0.display())]
    NoFiles(PathBuf),
    #[error("no state has a URL")]
    NoUrl,
    #[error("the request to {url} failed ({cause})")]
    RequestFailed { url: String, cause: Box<ureq::Error> },
    #[error("{url} responded with status {status}")]
    ServerError { url: String, status: u16 },
    #[error("cannot read the response from {url} ({cause})")]
    IncompleteResponse { url: String, cause: io::Error },
}

/// Each `output_tail` is the result of `ServerProcess::format_output_tail`.
#[derive(Debug, thiserror::Error)]
pub enum AppStartError {
    #[error("cannot serve {}: {cause}", directory.display())]
    StaticServer { directory: PathBuf, cause: io::Error },
    #[error("cannot run `{command}`: {cause}")]
    Spawn { command: String, cause: io::Error },
    #[error("`{command}` ended with {status}{output_tail}")]
    CommandFailed { command: String, status: ExitStatus, output_tail: String },
    #[error("`{command}` ran for {} s, but {cause}{output_tail}", timeout.as_secs())]
    Timeout { command: String, timeout: Duration, cause: Box<AppUnavailableError>, output_tail: String },
}

impl From<AppStartError> for CliError {
    fn from(error: AppStartError) -> Self {
        Self::environment(error)
    }
}
