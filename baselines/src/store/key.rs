//! The identity of a screenshot, and the file name derived from it.

use std::{env::consts, fmt};

use serde::{Deserialize, Serialize};
use soakd_config::Viewport;

use super::files::compute_sha256;

const MAX_SLUG_LENGTH: usize = 48;
const HASH_SUFFIX_LENGTH: usize = 12;

/// Returns a name such as `linux-x86_64`. Both the operating system and the architecture affect rasterization.
pub fn get_current_platform() -> String {
    format!("{}-{}", consts::OS, consts::ARCH)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScreenshotKey {
    pub platform: String,
    pub state: String,
    /// `SCENARIO/CHECKPOINT` for a checkpoint of a scenario.
    pub checkpoint: String,
    pub viewport: Viewport,
}

impl ScreenshotKey {
    /// A key for the current platform.
    pub fn new(state: impl Into<String>, checkpoint: impl Into<String>, viewport: Viewport) -> Self {
        Self { platform: get_current_platform(), state: state.into(), checkpoint: checkpoint.into(), viewport }
    }

    /// The full name of a candidate or baseline, which is also its relative path without the extension. For example
    /// `linux-x86_64/home/opening.1280x800`. Different keys have different names, even on a file system that ignores
    /// case or normalizes Unicode.
    pub fn get_name(&self) -> String {
        format!("{}/{}", encode_path_segment(&self.platform), self.get_name_without_platform())
    }

    pub(super) fn get_name_without_platform(&self) -> String {
        let viewport = self.viewport.to_string().replace(' ', "-");
        let checkpoint_parts: Vec<_> = self.checkpoint.splitn(2, '/').map(encode_path_segment).collect();
        format!("{}/{}.{viewport}", encode_path_segment(&self.state), checkpoint_parts.join("."))
    }
}

impl fmt::Display for ScreenshotKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} at {}", self.state, self.checkpoint, self.viewport)
    }
}

/// Returns a portable name unchanged. Any other name becomes `SLUG+HASH`, which cannot collide with a portable name
/// because that contains no `+`.
pub(super) fn encode_path_segment(name: &str) -> String {
    if is_portable_file_name(name) {
        return name.to_owned();
    }
    let lowercase_name = name.to_ascii_lowercase();
    let words: Vec<_> = lowercase_name
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut slug = words.join("-");
    slug.truncate(MAX_SLUG_LENGTH);
    format!("{slug}+{}", &compute_sha256(name.as_bytes())[..HASH_SUFFIX_LENGTH])
}

fn is_portable_file_name(name: &str) -> bool {
    (1..=MAX_SLUG_LENGTH).contains(&name.len())
        && name.chars().all(|character| matches!(character, 'a'..='z' | '0'..='9' | '_' | '-'))
        && !name.starts_with('-')
        && !is_windows_device_name(name)
}

/// Git for Windows cannot check out a file with such a name.
fn is_windows_device_name(name: &str) -> bool {
    let name_without_number = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_port_name = name.len() == 4 && matches!(name_without_number, "com" | "lpt");
    is_port_name || matches!(name, "con" | "prn" | "aux" | "nul")
}
