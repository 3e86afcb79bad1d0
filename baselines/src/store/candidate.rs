//! A screenshot that is pending approval.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    error::StoreError,
    files::{compute_sha256, read_file},
    image_directory::ImageDirectory,
    key::{ScreenshotKey, encode_path_segment},
    metadata::{CandidateMetadata, ImageMetadata},
};
use crate::compare::read_png_size;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The result of [`ScreenshotKey::get_name`].
    pub name: String,
    pub key: ScreenshotKey,
    pub browser: String,
    /// The hash of the PNG file when it was saved.
    pub sha256: String,
    pub path: PathBuf,
    #[serde(rename = "notes")]
    pub metadata: CandidateMetadata,
}

impl Candidate {
    pub(super) fn from_metadata(directory: &ImageDirectory, image_metadata: ImageMetadata) -> Self {
        let ImageMetadata { key, browser, sha256, candidate_metadata } = image_metadata;
        let name = key.get_name();
        Self { path: directory.get_png_path(&name), name, key, browser, sha256, metadata: candidate_metadata }
    }

    /// A hash of everything that approval installs. It equals `sha256` unless the candidate proposes a scenario.
    pub fn get_fingerprint(&self) -> String {
        self.metadata.compute_fingerprint(&self.sha256)
    }

    /// Fails if the file does not match `sha256` or has an invalid PNG header.
    pub(super) fn read_verified_png(&self) -> Result<Vec<u8>, StoreError> {
        let png = read_file(&self.path)?;
        if compute_sha256(&png) != self.sha256 {
            return Err(StoreError::CandidateChanged { name: self.name.clone() });
        }
        read_png_size(&png).map_err(|cause| StoreError::InvalidPng { path: self.path.clone(), cause })?;
        Ok(png)
    }

    pub(super) fn to_baseline_metadata(&self) -> ImageMetadata {
        ImageMetadata {
            key: self.key.clone(),
            browser: self.browser.clone(),
            sha256: self.sha256.clone(),
            candidate_metadata: CandidateMetadata {
                masks: self.metadata.masks.clone(),
                ..CandidateMetadata::default()
            },
        }
    }

    /// `state_name` may also be the name of the state's directory.
    pub(super) fn belongs_to_state(&self, state_name: &str) -> bool {
        self.key.state == state_name || encode_path_segment(&self.key.state) == state_name
    }
}
