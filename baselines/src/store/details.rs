//! Lists and loads candidates for review.

use std::{path::Path, slice};

use super::{baseline_store::BaselineStore, candidate::Candidate, error::StoreError, files::compute_sha256};
use crate::compare::{CompareError, CompareOptions, ComparisonOutput, compare_pngs};

/// A candidate with its screenshot, and the current baseline that approval would replace.
pub struct CandidateDetails {
    pub candidate: Candidate,
    pub png: Vec<u8>,
    pub baseline_png: Option<Vec<u8>>,
}

impl CandidateDetails {
    /// `None` if there is no baseline. A region has an `element` if the run recorded a region with the same bounds.
    pub fn compare_with_baseline(&self, render_diff_image: bool) -> Result<Option<ComparisonOutput>, CompareError> {
        let Some(baseline_png) = &self.baseline_png else { return Ok(None) };
        let metadata = &self.candidate.metadata;
        let mut output =
            compare_pngs(baseline_png, &self.png, CompareOptions { masks: &metadata.masks, render_diff_image })?;
        for region in &mut output.comparison.regions {
            let recorded_region = metadata.regions.iter().find(|recorded| recorded.rect == region.rect);
            region.element = recorded_region.and_then(|recorded| recorded.element.clone());
        }
        Ok(Some(output))
    }
}

impl BaselineStore {
    /// The candidates whose approval would change the project. An imported directory also contains approved ones.
    pub fn list_pending_candidates(&self) -> Result<Vec<Candidate>, StoreError> {
        let mut pending_candidates = Vec::new();
        for candidate in self.list_candidates()? {
            if !self.is_installed(&candidate)? {
                pending_candidates.push(candidate);
            }
        }
        Ok(pending_candidates)
    }

    /// Fails unless the candidate `name` exists and has this [`fingerprint`](Candidate::get_fingerprint).
    pub fn load_candidate_details(&self, name: &str, fingerprint: &str) -> Result<CandidateDetails, StoreError> {
        let directory = self.get_review_directory();
        let candidate = directory
            .read_metadata(name)?
            .map(|metadata| Candidate::from_metadata(directory, metadata))
            .filter(|candidate| candidate.get_fingerprint() == fingerprint)
            .ok_or_else(|| StoreError::CandidateChanged { name: name.to_owned() })?;
        Ok(CandidateDetails {
            png: candidate.read_verified_png()?,
            baseline_png: self.baselines.read_png(name)?,
            candidate,
        })
    }

    /// Whether the candidate's screenshot is the baseline, and the project has any scenario that it proposes.
    fn is_installed(&self, candidate: &Candidate) -> Result<bool, StoreError> {
        let get_file_size = |path: &Path| path.metadata().map(|metadata| metadata.len()).ok();
        // Avoids reading and hashing the baseline in most cases.
        if get_file_size(&candidate.path) != get_file_size(&self.get_baseline_path(&candidate.key)) {
            return Ok(false);
        }
        let is_baseline =
            self.baselines.read_png(&candidate.name)?.is_some_and(|png| compute_sha256(&png) == candidate.sha256);
        Ok(is_baseline
            && self.list_new_scenarios(slice::from_ref(candidate)).is_ok_and(|scenarios| scenarios.is_empty()))
    }
}
