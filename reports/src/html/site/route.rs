//! The paths of the pages. They are the same in the dashboard and on disk.

use sha2::{Digest, Sha256};

use crate::RunId;

const MAX_SLUG_LENGTH: usize = 60;
const HASH_SUFFIX_BYTES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Overview,
    Findings,
    /// Holds the file stem from [`Route::from_finding_id`].
    Finding(String),
    /// Holds the file stem from [`Route::from_state_name`].
    State(String),
    Run(RunId),
}

impl Route {
    pub fn from_finding_id(id: &str) -> Self {
        Self::Finding(to_file_stem(id))
    }

    pub fn from_state_name(name: &str) -> Self {
        Self::State(to_file_stem(name))
    }

    /// Returns the page's path, relative to the site's root, with no leading slash.
    pub fn to_path(&self) -> String {
        match self {
            Self::Overview => "index.html".to_owned(),
            Self::Findings => "findings.html".to_owned(),
            Self::Finding(stem) => format!("findings/{stem}.html"),
            Self::State(stem) => format!("states/{stem}.html"),
            Self::Run(run) => format!("runs/{run}.html"),
        }
    }

    pub fn parse(path: &str) -> Option<Self> {
        let page = if path.is_empty() { "index" } else { path.strip_suffix(".html")? };
        match page.split('/').collect::<Vec<_>>()[..] {
            ["index"] => Some(Self::Overview),
            ["findings"] => Some(Self::Findings),
            ["findings", stem] => Some(Self::Finding(stem.to_owned())),
            ["states", stem] => Some(Self::State(stem.to_owned())),
            ["runs", run] => run.parse().ok().map(RunId).map(Self::Run),
            _ => None,
        }
    }
}

/// Returns a file stem for `name` that is valid in a URL and on any file system. Names that differ only in case or
/// punctuation get different stems.
fn to_file_stem(name: &str) -> String {
    let is_slug_character =
        |character: char| character.is_ascii_lowercase() || character.is_ascii_digit() || character == '-';
    let slug: String = name
        .to_lowercase()
        .chars()
        .map(|character| if is_slug_character(character) { character } else { '-' })
        .take(MAX_SLUG_LENGTH)
        .collect();
    if slug == name {
        return slug;
    }
    let hash: String = Sha256::digest(name)[..HASH_SUFFIX_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{slug}_{hash}")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_state_has_a_unique_path_inside_the_site(name in "[aA./é_ -]{0,4}", other_name in "[aA./é_ -]{0,4}") {
            let path = Route::from_state_name(&name).to_path();
            prop_assert_eq!(Route::parse(&path), Some(Route::from_state_name(&name)));
            prop_assert!(path.is_ascii() && !path.contains([' ', 'A']) && !path.contains(".."), "{}", path);
            prop_assert_eq!(path == Route::from_state_name(&other_name).to_path(), name == other_name);
        }
    }
}
