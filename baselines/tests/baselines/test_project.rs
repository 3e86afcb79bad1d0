//! A temporary project directory with a baseline store.

use soakd_baselines::{
    BaselineStore, Candidate, CandidateMetadata, CandidateSelection, CheckResult, Rect, ReviewedCandidate,
    ScreenshotKey,
};
use soakd_config::{OPENING_CHECKPOINT, Viewport};
use tempfile::TempDir;

use crate::test_image::{DARK_GRAY, TestImage};

pub const BROWSER: &str = "Chrome/156";

/// Each `version` parameter is passed to [`create_screenshot`].
pub struct TestProject {
    pub directory: TempDir,
    pub store: BaselineStore,
}

impl TestProject {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { store: BaselineStore::new(directory.path()), directory }
    }

    pub fn save_candidate(&self, key: &ScreenshotKey, version: u32) -> Candidate {
        self.store.save_candidate(key, &create_screenshot(version), BROWSER, &CandidateMetadata::default()).unwrap()
    }

    pub fn install_baseline(&self, key: &ScreenshotKey, version: u32) {
        self.save_candidate(key, version);
        self.store.approve_candidates(&CandidateSelection::Names(vec![key.get_name()])).unwrap();
    }

    pub fn check_screenshot(&self, key: &ScreenshotKey, version: u32) -> CheckResult {
        self.store.check_screenshot(key, &create_screenshot(version), &[], BROWSER).unwrap()
    }

    pub fn read_baseline(&self, key: &ScreenshotKey) -> Option<Vec<u8>> {
        std::fs::read(self.store.get_baseline_path(key)).ok()
    }

    pub fn list_candidate_keys(&self) -> Vec<ScreenshotKey> {
        self.store.list_candidates().unwrap().into_iter().map(|candidate| candidate.key).collect()
    }
}

pub fn create_key(state_name: &str) -> ScreenshotKey {
    ScreenshotKey::new(state_name, OPENING_CHECKPOINT, Viewport::new(1280, 800))
}

pub fn create_other_platform_key(state_name: &str) -> ScreenshotKey {
    ScreenshotKey { platform: "another-platform".into(), ..create_key(state_name) }
}

/// A PNG file that is different for each `version` from 0 to 15.
pub fn create_screenshot(version: u32) -> Vec<u8> {
    TestImage::new(16, 4).with_rect(Rect::new(version, 0, 1, 4), DARK_GRAY).to_png()
}

/// Selects `candidate` as a reviewer who has seen it would.
pub fn select_reviewed(candidate: &Candidate) -> CandidateSelection {
    CandidateSelection::Reviewed(vec![ReviewedCandidate {
        name: candidate.name.clone(),
        fingerprint: candidate.get_fingerprint(),
    }])
}
