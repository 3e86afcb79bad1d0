//! Proposed scenarios. One is added to the project when the first of its screenshots is approved.

use std::path::Path;

use soakd_config::{Author, Scenario};

use super::{
    baseline_store::BaselineStore,
    candidate::Candidate,
    error::{ProposalError, StoreError},
    files::{read_file_if_exists, remove_file_if_exists, wrap_io_error},
    key::ScreenshotKey,
};

impl Candidate {
    /// The scenario that approval would add. It is validated, because the candidate may come from another machine.
    pub fn parse_proposal(&self) -> Result<Option<Scenario>, StoreError> {
        let Some(text) = &self.metadata.proposal else { return Ok(None) };
        let scenario = parse_proposed_scenario(&self.key, text)
            .map_err(|cause| StoreError::InvalidProposal { name: self.name.clone(), cause })?;
        Ok(Some(scenario))
    }
}

fn parse_proposed_scenario(key: &ScreenshotKey, text: &str) -> Result<Scenario, ProposalError> {
    let (scenario_name, checkpoint_name) = key.checkpoint.split_once('/').unwrap_or_default();
    // Only validates `scenario_name`.
    Scenario::get_path(Path::new(""), scenario_name)?;
    let scenario = Scenario::from_jsonl(scenario_name, text)?;
    if scenario.header.author == Author::User {
        return Err(ProposalError::UserAuthored);
    }
    if scenario.header.state != key.state {
        return Err(ProposalError::WrongState { state_name: scenario.header.state });
    }
    if !scenario.checkpoints.iter().any(|(_, checkpoint)| checkpoint.name == checkpoint_name) {
        return Err(ProposalError::MissingCheckpoint { checkpoint_name: checkpoint_name.to_owned() });
    }
    Ok(scenario)
}

impl BaselineStore {
    /// The scenarios that `candidates` propose and the project does not have, without duplicates.
    pub(super) fn list_new_scenarios(&self, candidates: &[Candidate]) -> Result<Vec<Scenario>, StoreError> {
        if candidates.iter().all(|candidate| candidate.metadata.proposal.is_none()) {
            return Ok(Vec::new());
        }
        let mut scenarios = Scenario::load_all(&self.project_root)?;
        let existing_count = scenarios.len();
        for candidate in candidates {
            let Some(proposal) = candidate.parse_proposal()? else { continue };
            // On a case-insensitive file system, names that differ only in case are the same file.
            match scenarios
                .iter()
                .find(|existing_scenario| existing_scenario.name.to_lowercase() == proposal.name.to_lowercase())
            {
                None => scenarios.push(proposal),
                Some(existing_scenario)
                    if existing_scenario.name == proposal.name
                        && existing_scenario.to_jsonl() == proposal.to_jsonl() => {}
                Some(existing_scenario) => {
                    let cause = ProposalError::NameConflict { scenario_name: existing_scenario.name.clone() };
                    return Err(StoreError::InvalidProposal { name: candidate.name.clone(), cause });
                }
            }
        }
        Ok(scenarios.split_off(existing_count))
    }

    pub(super) fn add_scenario(&self, scenario: &Scenario) -> Result<(), StoreError> {
        let directory = Scenario::get_directory(&self.project_root);
        let may_overwrite = false;
        scenario.save(&self.project_root, may_overwrite).map_err(wrap_io_error("write in", &directory))?;
        Ok(())
    }

    /// Keeps a file that differs from `original_text` by more than line endings, because the user has edited it.
    pub(super) fn remove_scenario_if_unchanged(&self, name: &str, original_text: &str) -> Result<(), StoreError> {
        let Ok(path) = Scenario::get_path(&self.project_root, name) else { return Ok(()) };
        if let Some(bytes) = read_file_if_exists(&path)?
            && String::from_utf8_lossy(&bytes).lines().eq(original_text.lines())
        {
            remove_file_if_exists(&path)?;
        }
        Ok(())
    }
}
