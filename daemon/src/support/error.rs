//! The error that ends a command.

use std::{error::Error, io};

use soakd_baselines::StoreError;
use soakd_config::{ConfigError, TrailError};
use soakd_reports::{HistoryError, ReportError};

type BoxError = Box<dyn Error + Send + Sync>;

/// The variant determines the exit code. It is chosen where the error is created, and does not change afterwards.
#[derive(Debug, thiserror::Error)]
pub enum CliError {
    /// An argument, the config or an input file is invalid.
    #[error(transparent)]
    Usage(BoxError),
    /// The browser, the app, the file system or the history failed.
    #[error(transparent)]
    Environment(BoxError),
}

#[derive(Debug, thiserror::Error)]
#[error("{context}")]
struct ContextError {
    context: String,
    source: BoxError,
}

impl CliError {
    /// `error` is an error or a message.
    pub fn usage(error: impl Into<BoxError>) -> Self {
        Self::Usage(error.into())
    }

    /// `error` is an error or a message.
    pub fn environment(error: impl Into<BoxError>) -> Self {
        Self::Environment(error.into())
    }

    /// Prefixes the message with `context`, and keeps the variant.
    pub fn with_context(self, context: impl Into<String>) -> Self {
        let context = context.into();
        match self {
            Self::Usage(source) => Self::usage(ContextError { context, source }),
            Self::Environment(source) => Self::environment(ContextError { context, source }),
        }
    }

    /// Returns the messages of the error and of its sources, separated by colons.
    pub fn format_with_sources(&self) -> String {
        let errors = std::iter::successors(Some(self as &dyn Error), |&error| error.source());
        errors.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}

macro_rules! impl_from_errors {
    ($variant:ident: $($error_type:ty),+) => {
        $(impl From<$error_type> for CliError {
            fn from(error: $error_type) -> Self {
                Self::$variant(error.into())
            }
        })+
    };
}

impl_from_errors!(Usage: ConfigError, TrailError, StoreError);
impl_from_errors!(Environment: io::Error, HistoryError, ReportError, soakd_browser::Error);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_prefixes_the_message_and_keeps_the_variant() {
        let error = CliError::from(io::Error::other("disk full")).with_context("cannot write a.txt");
        assert!(matches!(error, CliError::Environment(_)));
        assert_eq!(error.format_with_sources(), "cannot write a.txt: disk full");

        let error = CliError::usage("no such state").with_context("inner").with_context("outer");
        assert!(matches!(error, CliError::Usage(_)));
        assert_eq!(error.format_with_sources(), "outer: inner: no such state");
    }
}
