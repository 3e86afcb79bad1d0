//! The errors of reading trail and scenario files.

use std::{io, path::PathBuf};

use super::checkpoint::CheckpointError;

#[derive(Debug, thiserror::Error)]
pub enum TrailError {
    #[error("cannot read {}: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}:{}: {}", .path.display(), .error.line, .error.problem)]
    Malformed { path: PathBuf, error: LineError },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct LineError {
    /// The one-based line number.
    pub line: usize,
    pub problem: FormatError,
}

/// Why a line is invalid. Each `String` is the JSON parser's message.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("the file is empty")]
    EmptyFile,
    #[error("this {file_kind} has format {version}, which needs a newer soakd")]
    UnsupportedVersion { file_kind: &'static str, version: u64 },

    #[error("this is not the first line of a trail: {0}")]
    InvalidTrailHeader(String),
    #[error("this is not a step: {0}")]
    InvalidTrailStep(String),
    #[error("the loop starts after the trail's last step")]
    LoopStartOutOfRange,

    #[error(r#"a scenario starts with a line like {{"soakd_scenario": 1, "state": "home"}}"#)]
    MissingScenarioHeader,
    #[error("each line is one JSON object: {0}")]
    InvalidJson(String),
    #[error("{0}")]
    InvalidField(String),
    #[error(r#"a line is a step with "do", a "checkpoint", or {{"loop": true}}"#)]
    UnknownLineKind,
    #[error("a target needs a `name`, a `test_id` or a `selector`")]
    EmptyTarget,
    #[error("the loop has no step after it")]
    EmptyLoop,
    #[error("a scenario has one loop at most")]
    DuplicateLoop,
    #[error("a scenario has at most {max_step_count} steps and {max_checkpoint_count} checkpoints")]
    ScenarioTooLong { max_step_count: usize, max_checkpoint_count: usize },
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),

    #[error("a wait lasts at most a day, but `ms` is {ms}")]
    WaitTooLong { ms: u32 },
    #[error("a burst holds one or more clicks, keys, hovers and scrolls")]
    InvalidBurst,
    #[error("give either `text` or `env`, not both")]
    TextAndVariable,
}

impl FormatError {
    pub(super) fn with_line(self, line: usize) -> LineError {
        LineError { line, problem: self }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` cannot name a scenario; use up to {max_length} letters, digits, `-` and `_`")]
pub struct ScenarioNameError {
    pub(super) name: String,
    pub(super) max_length: usize,
}

/// Removes the location from the message of `error`. Each line is parsed separately, so serde's line number is wrong.
pub(super) fn format_json_error(error: &serde_json::Error) -> String {
    error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "")
}
