//! The exit codes, and how a verdict or an error maps to one.

use std::process::ExitCode;

use soakd_probes::Verdict;

use crate::support::error::CliError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitStatus {
    Pass = 0,
    Findings = 1,
    Usage = 2,
    Inconclusive = 3,
}

impl ExitStatus {
    pub fn from_error(error: &CliError) -> Self {
        match error {
            CliError::Usage(_) => Self::Usage,
            CliError::Environment(_) => Self::Inconclusive,
        }
    }
}

impl From<Verdict> for ExitStatus {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Findings,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

impl From<ExitStatus> for ExitCode {
    fn from(status: ExitStatus) -> Self {
        Self::from(status as u8)
    }
}
