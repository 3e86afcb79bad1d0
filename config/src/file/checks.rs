//! The `checks` key of a state: which kinds of problem its runs look for.

use std::{fmt, str::FromStr};

use serde::Deserialize;

/// Crashes and hangs end a walk, so they are reported whatever is enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Checks {
    /// The leak search, window limits, scenario loops and residual UI state.
    pub leaks: bool,
    /// Uncaught errors and unhandled rejections.
    pub errors: bool,
    /// `rules`, `start` and `transport`.
    pub rules: bool,
    /// The comparison of screenshots with their baselines.
    pub visual: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChecksError {
    #[error("unknown check `{0}`; expected `leaks`, `errors`, `rules` or `visual`")]
    Unknown(String),
    #[error("`checks` is empty; list at least one of `leaks`, `errors`, `rules` and `visual`")]
    Empty,
}

impl Checks {
    pub const ALL: Self = Self { leaks: true, errors: true, rules: true, visual: true };

    pub(super) fn list_enabled(self) -> Vec<&'static str> {
        self.iter_flags().filter(|(_, is_enabled)| *is_enabled).map(|(name, _)| name).collect()
    }

    pub fn list_disabled(self) -> Vec<&'static str> {
        self.iter_flags().filter(|(_, is_enabled)| !is_enabled).map(|(name, _)| name).collect()
    }

    /// Yields the name of each check, and whether it is enabled.
    fn iter_flags(self) -> impl Iterator<Item = (&'static str, bool)> {
        [("leaks", self.leaks), ("errors", self.errors), ("rules", self.rules), ("visual", self.visual)].into_iter()
    }
}

impl TryFrom<Vec<String>> for Checks {
    type Error = ChecksError;

    fn try_from(names: Vec<String>) -> Result<Self, ChecksError> {
        if names.is_empty() {
            return Err(ChecksError::Empty);
        }
        let mut checks = Self { leaks: false, errors: false, rules: false, visual: false };
        for name in names {
            match name.trim().to_lowercase().as_str() {
                "leaks" => checks.leaks = true,
                "errors" => checks.errors = true,
                "rules" => checks.rules = true,
                "visual" => checks.visual = true,
                _ => return Err(ChecksError::Unknown(name)),
            }
        }
        Ok(checks)
    }
}

/// Parses comma-separated names, as `--checks` takes them.
impl FromStr for Checks {
    type Err = ChecksError;

    fn from_str(names: &str) -> Result<Self, ChecksError> {
        Vec::from_iter(names.split_terminator(',').map(str::to_owned)).try_into()
    }
}

/// The inverse of [`FromStr`].
impl fmt::Display for Checks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.list_enabled().join(","))
    }
}
