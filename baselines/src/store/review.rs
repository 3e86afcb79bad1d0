//! Saves, approves and rejects candidates.

use super::{
    baseline_store::BaselineStore,
    candidate::Candidate,
    error::StoreError,
    files::compute_sha256,
    key::ScreenshotKey,
    log::{BaselineChange, LogAction},
    metadata::{CandidateMetadata, ImageMetadata},
    selection::CandidateSelection,
};
use crate::compare::{CompareError, read_png_size};

impl BaselineStore {
    /// Replaces any earlier candidate for `key`.
    pub fn save_candidate(
        &self,
        key: &ScreenshotKey,
        png: &[u8],
        browser: &str,
        metadata: &CandidateMetadata,
    ) -> Result<Candidate, StoreError> {
        read_png_size(png).map_err(CompareError::NewImage)?;
        let image_metadata = ImageMetadata {
            key: key.clone(),
            browser: browser.to_owned(),
            sha256: compute_sha256(png),
            candidate_metadata: metadata.clone(),
        };
        let _lock = self.acquire_lock()?;
        self.local_candidates.write_image(&key.get_name(), png, Some(&image_metadata))?;
        Ok(Candidate::from_metadata(&self.local_candidates, image_metadata))
    }

    /// Installs the selected candidates as baselines, adds the scenarios that they propose, and returns them. If any
    /// is invalid, none is installed.
    pub fn approve_candidates(&self, selection: &CandidateSelection) -> Result<Vec<Candidate>, StoreError> {
        let _lock = self.acquire_lock()?;
        let selected_candidates = selection.select_candidates(&self.list_candidates()?)?;
        let new_scenarios = self.list_new_scenarios(&selected_candidates)?;
        let mut changes = Vec::new();
        for candidate in &selected_candidates {
            let replacement =
                self.archive_version(&candidate.read_verified_png()?, Some(candidate.to_baseline_metadata()))?;
            let change = self.prepare_change(&candidate.name, Some(replacement))?;
            if change.old_version != change.new_version {
                changes.push(BaselineChange { candidate_metadata: candidate.metadata.clone(), ..change });
            }
        }
        self.commit_changes(LogAction::Approve, &changes, &new_scenarios)?;
        for candidate in &selected_candidates {
            // If the approved candidate was imported, a different local one with the same name stays pending.
            let local_metadata = self.local_candidates.read_metadata(&candidate.name)?;
            if local_metadata.is_some_and(|metadata| metadata.sha256 == candidate.sha256) {
                self.local_candidates.remove_image(&candidate.name)?;
            }
        }
        Ok(selected_candidates)
    }

    /// Moves the selected candidates to the directory of rejected candidates, and returns them.
    pub fn reject_candidates(&self, selection: &CandidateSelection) -> Result<Vec<Candidate>, StoreError> {
        let _lock = self.acquire_lock()?;
        let selected_candidates = selection.select_candidates(&self.list_candidates()?)?;
        for candidate in &selected_candidates {
            self.get_review_directory().move_image(&candidate.name, &self.rejected_candidates)?;
        }
        Ok(selected_candidates)
    }

    /// Makes rejected candidates pending again, except where a later run has saved one with the same name.
    pub fn undo_rejection(&self, names: &[String]) -> Result<(), StoreError> {
        let _lock = self.acquire_lock()?;
        let review_directory = self.get_review_directory();
        for name in self.rejected_candidates.list_names()? {
            if names.contains(&name) && review_directory.read_metadata(&name)?.is_none() {
                self.rejected_candidates.move_image(&name, review_directory)?;
            }
        }
        Ok(())
    }
}
