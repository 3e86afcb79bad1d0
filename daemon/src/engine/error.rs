//! The errors after which a page cannot continue.

use std::{fmt, io, process::ExitStatus, sync::Arc, time::Duration};

use soakd_browser::Error as BrowserError;
use soakd_probes::{Evidence, FindingKey, rules::expressions::ExpressionError};

use super::{
    failure::{Failure, FailureOccurrence},
    step_outcome::Divergence,
};
use crate::support::error::CliError;

pub type Result<T> = std::result::Result<T, PageError>;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// An expression or selector of the config does not parse, or throws.
    #[error("{}", .0.message)]
    Config(ExpressionError),
    /// The `ready` condition was false until the timeout.
    #[error("{}", .0.summary)]
    NotReady(Box<Failure>),
    #[error(transparent)]
    LoggedOut(LoggedOut),
    #[error(transparent)]
    Navigation(#[from] NavigationError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Login(#[from] LoginError),
    #[error(transparent)]
    Reset(#[from] ResetError),
    #[error("the setup scenario `{scenario_name}` {divergence}")]
    SetupDiverged { scenario_name: String, divergence: Divergence },
    #[error("the page's response to `{call_name}` cannot be parsed: {cause}")]
    InvalidProbeResponse { call_name: &'static str, cause: serde_json::Error },
    #[error("{0}")]
    HeapSnapshot(BoxError),
    #[error("cannot write to the data directory: {0}")]
    Io(#[from] io::Error),
}

impl PageError {
    /// Whether the app or a scenario prevented the operation, while the browser, the config and the disk are usable.
    pub fn is_app_error(&self) -> bool {
        match self {
            Self::Navigation(_)
            | Self::Input(_)
            | Self::Login(_)
            | Self::Reset(_)
            | Self::SetupDiverged { .. }
            | Self::InvalidProbeResponse { .. }
            | Self::HeapSnapshot(_) => true,
            Self::Browser(_) | Self::Config(_) | Self::NotReady(_) | Self::LoggedOut(_) | Self::Io(_) => false,
        }
    }

    /// Whether a command may have failed because a navigation destroyed the document that it was sent to.
    pub(super) fn is_document_lost(&self) -> bool {
        matches!(self, Self::Browser(error) if error.is_recoverable())
    }
}

impl From<PageError> for CliError {
    fn from(error: PageError) -> Self {
        Self::environment(error)
    }
}

impl Failure {
    /// The failure that `error` represents, if the page itself may have caused it.
    pub fn from_page_error(error: &PageError) -> Option<Self> {
        let (key, summary) = match error {
            PageError::NotReady(failure) => return Some(Self::clone(failure)),
            PageError::Browser(BrowserError::Crashed) => (FindingKey::from_crash(), "The page crashed".to_owned()),
            PageError::Browser(BrowserError::Unresponsive(timeout)) => {
                (FindingKey::from_hang(), format!("The page froze for {} s", timeout.as_secs_f64()))
            }
            _ => return None,
        };
        Some(Self { key, summary, evidence: Evidence::None, stack: Vec::new() })
    }
}

/// All URLs in these errors have their secrets redacted.
#[derive(Debug, thiserror::Error)]
pub enum NavigationError {
    #[error("{url} cannot be opened: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("{url} answered with status {status}")]
    InitialStatus { url: String, status: u16 },
    #[error("the page that a step led to answered with status {status}")]
    StepStatus { status: u16 },
    #[error("{url} did not load within {} s", timeout.as_secs_f64())]
    LoadTimeout { url: String, timeout: Duration },
    #[error("the next page did not respond within {} s", timeout.as_secs_f64())]
    NextPageTimeout { timeout: Duration },
    #[error("{url} led to another site, {final_url}, which soakd walks only if it is given that URL")]
    CrossSiteRedirect { url: String, final_url: String },
    #[error("`{path}` is not a page of the app")]
    CrossOriginPath { path: String },
    #[error("the tab's history has no page in that direction")]
    NoHistoryEntry,
}

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("the environment variable {variable} is not set")]
    MissingSecret { variable: String },
    #[error("the list {target} has no such option to select")]
    MissingOption { target: String },
}

#[derive(Debug, thiserror::Error)]
pub enum LoginError {
    /// The storage state file or an environment variable of `[login]` cannot be read.
    #[error("{0}")]
    Credentials(BoxError),
    #[error("the login scenario `{scenario_name}` failed: {cause}")]
    Scenario { scenario_name: String, cause: Arc<LoginScenarioError> },
}

#[derive(Debug, thiserror::Error)]
pub enum LoginScenarioError {
    #[error("it {0}")]
    Diverged(Divergence),
    #[error("it ended on the login page")]
    EndedOnLoginPage,
    #[error("it left no cookie and nothing in storage; use it as a `setup`")]
    NoSessionStored,
    #[error("it did not log the app in")]
    SessionRejected,
    #[error(transparent)]
    Page(#[from] PageError),
}

#[derive(Debug, thiserror::Error)]
pub enum ResetError {
    #[error("`[app] reset` cannot be run: {0}")]
    Spawn(io::Error),
    #[error("`[app] reset` failed with {status}{output}")]
    Failed { status: ExitStatus, output: OutputTail },
    #[error("`[app] reset` did not finish within {} s{output}", timeout.as_secs())]
    Timeout { timeout: Duration, output: OutputTail },
}

/// The end of a command's output, with secrets redacted. Displays as a second sentence, without the final period.
#[derive(Debug)]
pub struct OutputTail(pub(super) String);

impl fmt::Display for OutputTail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.trim_end().trim_end_matches('.') {
            "" => Ok(()),
            text => write!(formatter, ". {text}"),
        }
    }
}

/// The page is not logged in.
#[derive(Debug, thiserror::Error)]
pub struct LoggedOut {
    pub(super) signal: LogoutSignal,
    /// Whether the page was opened with the credentials of `[login]`.
    pub(super) has_credentials: bool,
    /// Present if the credentials were accepted earlier, so that another login may succeed.
    pub expiry: Option<SessionExpiry>,
}

impl fmt::Display for LoggedOut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signal = match self.signal {
            LogoutSignal::RequestRejected => "the server asks for a login",
            LogoutSignal::ConditionFalse => "`logged_in` is false",
            LogoutSignal::LoginPageShown => "the app shows a login page",
        };
        if self.has_credentials {
            write!(formatter, "{signal}, in spite of `[login]`")
        } else {
            write!(
                formatter,
                "{signal}. Add a `[login]` to the config or, if that is the page to soak, `login = false` to its state"
            )
        }
    }
}

/// How a missing login was detected.
#[derive(Clone, Copy, Debug)]
pub(super) enum LogoutSignal {
    RequestRejected,
    ConditionFalse,
    LoginPageShown,
}

/// The progress of a page when its session expired.
#[derive(Debug)]
pub struct SessionExpiry {
    pub step_count: u64,
    /// The failures that occurred while the page was still logged in.
    pub occurrences: Vec<FailureOccurrence>,
}

#[cfg(test)]
mod tests {
    use soakd_probes::FindingKind;

    use super::*;

    #[test]
    fn only_crashes_and_hangs_among_browser_errors_are_failures() {
        let get_kind = |error: BrowserError| Failure::from_page_error(&error.into()).map(|failure| failure.get_kind());
        assert_eq!(get_kind(BrowserError::Crashed), Some(FindingKind::Crash));
        assert_eq!(get_kind(BrowserError::Unresponsive(Duration::from_secs(1))), Some(FindingKind::Hang));
        assert_eq!(get_kind(BrowserError::Killed), None);
        assert_eq!(get_kind(BrowserError::Disconnected), None);
    }

    #[test]
    fn reset_error_appends_command_output_without_final_period() {
        let format_error = |output: &str| {
            ResetError::Timeout { timeout: Duration::from_secs(2), output: OutputTail(output.into()) }.to_string()
        };
        assert_eq!(format_error("\n"), "`[app] reset` did not finish within 2 s");
        assert_eq!(format_error("No database.\n"), "`[app] reset` did not finish within 2 s. No database");
    }
}
