//! The style sheets and scripts that are compiled into the binary.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use sha2::{Digest, Sha256};

pub(super) const BASE_STYLE: &str =
    concat!(include_str!("../../styles/theme.css"), include_str!("../../styles/page.css"));
pub(super) const EVIDENCE_STYLE: &str =
    concat!(include_str!("../../styles/evidence.css"), include_str!("../../styles/inspector.css"));
pub(super) const VIEWER_STYLE: &str = include_str!("../../styles/viewer.css");
pub(super) const REVIEW_STYLE: &str = include_str!("../../styles/review.css");
pub(super) const SITE_STYLE: &str = include_str!("../../styles/site.css");
pub(super) const LIVE_SCRIPT: &str = include_str!("../../scripts/live.js");
pub const VIEWER_SCRIPT: &str = include_str!("../../scripts/review/viewer.js");
pub const REVIEW_SCRIPT: &str = include_str!("../../scripts/review/review.js");

/// The `script-src` source that allows [`VIEWER_SCRIPT`] inline, and no other script.
pub fn get_viewer_script_csp_source() -> &'static str {
    // A browser hashes a script after it has normalised the line ends.
    static SOURCE: LazyLock<String> = LazyLock::new(|| {
        format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(VIEWER_SCRIPT.replace("\r\n", "\n"))))
    });
    &SOURCE
}
