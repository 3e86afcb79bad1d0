//! The content of the JSON file next to each PNG file.

use serde::{Deserialize, Serialize};

use super::{files::compute_sha256, key::ScreenshotKey};
use crate::compare::{Rect, Region};

/// Contains no timestamp or path, so that the same screenshot always produces the same file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageMetadata {
    #[serde(flatten)]
    pub key: ScreenshotKey,
    pub browser: String,
    /// The hash of the PNG file.
    pub sha256: String,
    /// For a baseline, only `masks` is set.
    #[serde(rename = "notes", default, skip_serializing_if = "CandidateMetadata::is_empty")]
    pub candidate_metadata: CandidateMetadata,
}

/// What the run recorded about a candidate that cannot be derived from the screenshots.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CandidateMetadata {
    pub masks: Vec<Rect>,
    /// The changed regions of the run's comparison, with [`Region::element`] set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Region>,
    /// The JSONL text of a proposed scenario that leads to the screenshot. Approval adds it to the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
}

impl CandidateMetadata {
    /// A hash of everything that approval installs: the PNG file and the proposal, if there is one.
    pub(super) fn compute_fingerprint(&self, png_sha256: &str) -> String {
        match &self.proposal {
            Some(proposal) => compute_sha256(format!("{png_sha256}{proposal}").as_bytes()),
            None => png_sha256.to_owned(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
