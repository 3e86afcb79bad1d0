//! Compares a new screenshot with its baseline.

use std::path::PathBuf;

use super::{
    baseline_store::BaselineStore,
    error::StoreError,
    files::{compute_sha256, read_file_if_exists, write_file_atomically},
    key::ScreenshotKey,
};
use crate::compare::{CompareError, CompareOptions, Comparison, ComparisonOutput, Rect, compare_pngs};

#[derive(Clone, Debug, PartialEq)]
pub enum CheckResult {
    Matches,
    /// No platform has a baseline for this checkpoint.
    NoBaseline,
    /// Only other platforms have a baseline for this checkpoint.
    NoBaselineOnPlatform {
        other_platforms: Vec<String>,
    },
    Differs(Box<Mismatch>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub comparison: Comparison,
    /// The bytes that were compared. A later approval may replace the file.
    pub baseline_png: Vec<u8>,
    pub diff_png: Vec<u8>,
    /// The browser that captured the baseline, if the current one is different and has never matched this baseline.
    pub baseline_browser: Option<String>,
}

impl BaselineStore {
    /// Never modifies a baseline or saves a candidate. A match removes the candidate for `key`, which is then stale.
    pub fn check_screenshot(
        &self,
        key: &ScreenshotKey,
        png: &[u8],
        masks: &[Rect],
        browser: &str,
    ) -> Result<CheckResult, StoreError> {
        let name = key.get_name();
        let Some(baseline_png) = self.baselines.read_png(&name)? else {
            let other_platforms = self.baselines.list_platforms_with_image(key);
            if other_platforms.is_empty() {
                return Ok(CheckResult::NoBaseline);
            }
            return Ok(CheckResult::NoBaselineOnPlatform { other_platforms });
        };
        let metadata = self.baselines.read_metadata(&name)?;
        let baseline_masks = metadata.as_ref().map_or(&[][..], |metadata| &metadata.candidate_metadata.masks);
        let options = CompareOptions { masks: &merge_masks(baseline_masks, masks), render_diff_image: true };
        let ComparisonOutput { comparison, diff_png } =
            compare_pngs(&baseline_png, png, options).map_err(|error| match error {
                CompareError::OldImage(cause) => StoreError::InvalidPng { path: self.get_baseline_path(key), cause },
                other => other.into(),
            })?;
        let baseline_browser =
            metadata.map(|metadata| metadata.browser).filter(|baseline_browser| baseline_browser != browser);

        // A browser that has matched a baseline is not the cause of a later difference. The match is recorded in the
        // data directory, so that a browser update does not modify committed files.
        let match_record_path = self.get_match_record_path(&name);
        let create_match_record = || format!("{} {browser}\n", compute_sha256(&baseline_png)).into_bytes();
        let Some(diff_png) = diff_png else {
            if baseline_browser.is_some() {
                write_file_atomically(&match_record_path, &create_match_record())?;
            }
            if self.local_candidates.get_png_path(&name).exists() {
                let _lock = self.acquire_lock()?;
                self.local_candidates.remove_image(&name)?;
            }
            return Ok(CheckResult::Matches);
        };
        let has_matched_before =
            read_file_if_exists(&match_record_path)?.is_some_and(|record| record == create_match_record());
        let baseline_browser = baseline_browser.filter(|_| !has_matched_before);
        Ok(CheckResult::Differs(Box::new(Mismatch { comparison, baseline_png, diff_png, baseline_browser })))
    }

    fn get_match_record_path(&self, name: &str) -> PathBuf {
        self.data_directory.join("matched").join(format!("{name}.txt"))
    }
}

/// A masked element may have been larger in the baseline, so each baseline mask that overlaps a current mask also
/// applies. One that overlaps none has been removed from the config, and is ignored.
fn merge_masks(baseline_masks: &[Rect], current_masks: &[Rect]) -> Vec<Rect> {
    let overlaps_current_mask = |mask: &&Rect| current_masks.iter().any(|current| mask.overlaps(*current));
    baseline_masks.iter().filter(overlaps_current_mask).chain(current_masks).copied().collect()
}
