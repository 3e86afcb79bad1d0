//! Errors from the baseline store.

use std::{io, path::PathBuf};

use soakd_config::{LineError, ScenarioNameError};

use crate::compare::{CompareError, PngError};

const MAX_LISTED_NAMES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot {operation} {path}: {cause}")]
    Io { operation: &'static str, path: PathBuf, cause: io::Error },
    #[error("{path} {cause}")]
    InvalidPng { path: PathBuf, cause: PngError },
    #[error(transparent)]
    Compare(#[from] CompareError),
    #[error("no candidate or state is named `{name}`; {}", format_pending_names(pending_names))]
    UnknownName { name: String, pending_names: Vec<String> },
    #[error("the candidate {name} has changed since it was recorded or shown, so nothing was done; review it again")]
    CandidateChanged { name: String },
    #[error("the baseline {name} was modified after the change to undo, so nothing was undone")]
    BaselineChanged { name: String },
    #[error("there is no approval or pruning to undo")]
    NothingToUndo,
    #[error("the baselines were changed again after that approval, so nothing was undone")]
    ApprovalNotLatest,
    #[error("the scenario that {name} proposes cannot be added: {cause}")]
    InvalidProposal { name: String, cause: ProposalError },
    #[error(transparent)]
    Scenarios(#[from] soakd_config::TrailError),
}

#[derive(Debug, thiserror::Error)]
pub enum ProposalError {
    #[error(transparent)]
    InvalidName(#[from] ScenarioNameError),
    #[error(transparent)]
    Syntax(#[from] LineError),
    #[error("its header has `\"by\": \"person\"` or no `by`, which would exempt it from the safety filter")]
    UserAuthored,
    #[error("it starts from another state, `{state_name}`")]
    WrongState { state_name: String },
    #[error("it has no checkpoint named `{checkpoint_name}`")]
    MissingCheckpoint { checkpoint_name: String },
    #[error("a different scenario is already named `{scenario_name}`")]
    NameConflict { scenario_name: String },
}

fn format_pending_names(names: &[String]) -> String {
    if names.is_empty() {
        return "nothing is waiting for approval".to_owned();
    }
    let (listed_names, omitted_names) = names.split_at(names.len().min(MAX_LISTED_NAMES));
    let suffix = if omitted_names.is_empty() { String::new() } else { format!("\n  and {} more", omitted_names.len()) };
    format!("these are waiting:\n  {}{suffix}", listed_names.join("\n  "))
}
