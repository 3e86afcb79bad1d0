//! Hashes an app that is known only by its URL: its pages, and the scripts and stylesheets that they reference.
//!
//! A response may differ on every request, by a nonce, a timestamp or user data. Each resource therefore has a
//! [`Normalization`] level, which is raised until the normalized content is stable.

use std::collections::{HashMap, HashSet, VecDeque};

use sha2::{Digest, Sha256};
use url::Url;

use super::{asset_urls::find_asset_urls, error::AppUnavailableError, resource_fetch::Resource};

const MAX_RESOURCES: usize = 1000;
/// A generated page that changes this many times, with no complete run in between, is treated as dynamic content.
const MAX_CONSECUTIVE_CHANGES: u32 = 3;
/// An alphanumeric string of at least this length that contains a digit is treated as a token or a timestamp.
const MIN_TOKEN_LENGTH: usize = 10;

#[derive(Default)]
pub struct UrlFingerprinter {
    /// The state of each resource, by the result of [`get_resource_key`].
    resources: HashMap<String, ResourceState>,
    last_hash: Option<Sha256>,
}

#[derive(Default)]
struct ResourceState {
    normalization: Normalization,
    last_digest: Option<Vec<u8>>,
    /// The number of content changes since the last complete run.
    change_count: u32,
    /// Whether the server accepted the credentials in the last response.
    was_authorized: bool,
}

/// What is removed from a resource before it is hashed.
#[derive(Clone, Copy, Default, PartialEq)]
enum Normalization {
    /// Removes nonces, tokens and times of day in a generated HTML page. Other resources are hashed unchanged.
    #[default]
    Minimal,
    /// Removes nonces, and every word that contains a digit.
    IgnoreNumbers,
    /// Removes the whole content.
    IgnoreAll,
}

impl UrlFingerprinter {
    /// Hashes the pages and, breadth first, their assets.
    pub fn hash_pages(
        &mut self,
        page_urls: &[Url],
        fetch: impl Fn(&Url) -> Result<Resource, AppUnavailableError>,
    ) -> Result<Sha256, AppUnavailableError> {
        let mut queue: VecDeque<_> = page_urls.iter().cloned().collect();
        let mut discovered_keys: HashSet<_> = page_urls.iter().map(get_resource_key).collect();
        let mut hasher = Sha256::new();
        while let Some(url) = queue.pop_front() {
            let resource = fetch(&url)?;
            let state = self.resources.entry(get_resource_key(&url)).or_default();
            // An expired login must not count as a new build.
            if state.was_authorized
                && resource.is_unauthorized
                && let Some(last_hash) = &self.last_hash
            {
                return Ok(last_hash.clone());
            }
            for asset_url in find_asset_urls(&resource, &url) {
                if discovered_keys.len() < MAX_RESOURCES && discovered_keys.insert(get_resource_key(&asset_url)) {
                    queue.push_back(asset_url);
                }
            }
            hasher.update(state.update_digest(&resource, || fetch(&url))?);
        }
        self.resources.retain(|key, _| discovered_keys.contains(key));
        self.last_hash = Some(hasher.clone());
        Ok(hasher)
    }

    pub fn reset_change_counts(&mut self) {
        for state in self.resources.values_mut() {
            state.change_count = 0;
        }
    }
}

impl ResourceState {
    /// Returns the digest of `resource`, after raising the normalization level if the content is not stable.
    fn update_digest(
        &mut self,
        resource: &Resource,
        refetch: impl Fn() -> Result<Resource, AppUnavailableError>,
    ) -> Result<Vec<u8>, AppUnavailableError> {
        self.was_authorized = !resource.is_unauthorized;
        let digest = self.normalization.compute_digest(resource);
        if self.last_digest.as_ref() == Some(&digest) {
            return Ok(digest);
        }
        if self.last_digest.is_some() && is_generated_page(resource) {
            self.change_count += 1;
        }
        if self.change_count >= MAX_CONSECUTIVE_CHANGES {
            self.normalization = Normalization::IgnoreAll;
            self.change_count = 0;
        }
        // A rebuild can occur between two requests, but is unlikely to occur in both gaps between three.
        let responses = [resource, &refetch()?, &refetch()?];
        while self.normalization.differs_on_every_request(responses) {
            self.normalization = match self.normalization {
                Normalization::Minimal => Normalization::IgnoreNumbers,
                Normalization::IgnoreNumbers | Normalization::IgnoreAll => Normalization::IgnoreAll,
            };
        }
        let digest = self.normalization.compute_digest(resource);
        self.last_digest = Some(digest.clone());
        Ok(digest)
    }
}

impl Normalization {
    fn differs_on_every_request(self, responses: [&Resource; 3]) -> bool {
        let [first, second, third] = responses.map(|resource| self.compute_digest(resource));
        first != second && second != third
    }

    fn compute_digest(self, resource: &Resource) -> Vec<u8> {
        let mut hasher = Sha256::new();
        match self {
            Self::IgnoreAll => {}
            Self::Minimal if !is_generated_page(resource) => hasher.update(&resource.text),
            Self::Minimal | Self::IgnoreNumbers => {
                let is_separator = |character: char| character.is_whitespace() || "\"'<>".contains(character);
                let mut is_nonce_value = false;
                for word in resource.text.split_inclusive(is_separator) {
                    let is_volatile =
                        contains_digit(word) && (self == Self::IgnoreNumbers || contains_token_or_time(word));
                    if !is_nonce_value && !is_volatile {
                        hasher.update(word);
                    }
                    is_nonce_value = word.starts_with("nonce=");
                }
            }
        }
        hasher.finalize().to_vec()
    }
}

fn is_generated_page(resource: &Resource) -> bool {
    resource.is_html && !resource.is_static_file
}

fn contains_digit(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
}

fn contains_token_or_time(word: &str) -> bool {
    let is_time = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    let is_token = |part: &str| part.len() >= MIN_TOKEN_LENGTH && contains_digit(part);
    word.as_bytes().windows(4).any(is_time)
        || word.split(|character: char| !character.is_ascii_alphanumeric()).any(is_token)
}

/// Returns the origin and path of `url`. Omits the query, which may be only a cache buster.
fn get_resource_key(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Hashes an app whose page loads `main.js`, which imports `module.js`.
    fn hash_app(
        fingerprinter: &mut UrlFingerprinter,
        render_body: impl Fn() -> String,
        module_source: &str,
    ) -> Vec<u8> {
        let fetch = |url: &Url| {
            let text = match url.path() {
                "/" => format!("<script type=module src=main.js></script><a href='/logout'>{}", render_body()),
                "/main.js" => "import { a } from './module.js'; import 'https://other.test/a.js'".to_owned(),
                "/module.js" => module_source.to_owned(),
                path => panic!("unexpected request for {path}"),
            };
            Ok(Resource { text, is_html: url.path() == "/", ..Resource::default() })
        };
        fingerprinter.hash_pages(&["http://localhost/".parse().unwrap()], fetch).unwrap().finalize().to_vec()
    }

    #[test]
    fn change_to_the_page_or_an_imported_script_changes_the_hash() {
        let mut fingerprinter = UrlFingerprinter::default();
        let original_hash = hash_app(&mut fingerprinter, || "v1".into(), "a");
        assert_ne!(original_hash, hash_app(&mut fingerprinter, || "v1".into(), "b"));
        assert_ne!(original_hash, hash_app(&mut fingerprinter, || "v2".into(), "a"));
        assert_eq!(original_hash, hash_app(&mut fingerprinter, || "v1".into(), "a"));
    }

    #[test]
    fn content_that_differs_on_every_request_does_not_change_the_hash() {
        let request_count = Cell::new(0_u8);
        let get_next_number = || request_count.replace(request_count.get() + 1);
        let get_next_letter = || char::from(b'a' + get_next_number());
        let render_nonce = || format!("<script nonce=\"{}\"></script>", get_next_letter());
        let render_counter = || format!("visitor {}", get_next_number());
        let render_word = || format!("the word is {}", get_next_letter());
        for render_body in [&render_nonce as &dyn Fn() -> String, &render_counter, &render_word] {
            request_count.set(0);
            let mut fingerprinter = UrlFingerprinter::default();
            let original_hash = hash_app(&mut fingerprinter, render_body, "a");
            assert_eq!(original_hash, hash_app(&mut fingerprinter, render_body, "a"));
            assert_ne!(original_hash, hash_app(&mut fingerprinter, render_body, "b"));
        }
    }

    #[test]
    fn timestamps_do_not_change_the_hash() {
        let mut fingerprinter = UrlFingerprinter::default();
        let mut hash_at = |time: &str| hash_app(&mut fingerprinter, || format!("Generated at {time}"), "a");
        assert_eq!(hash_at("9:41:07 1798881667"), hash_at("9:41:08 1798881668"));
    }

    #[test]
    fn page_is_ignored_after_repeated_changes_unless_runs_complete_between_them() {
        let count_distinct_hashes = |completes_runs: bool| {
            let mut fingerprinter = UrlFingerprinter::default();
            let mut hashes = HashSet::new();
            for item_count in 1..=10 {
                hashes.insert(hash_app(&mut fingerprinter, || "<li>item".repeat(item_count), "a"));
                if completes_runs {
                    fingerprinter.reset_change_counts();
                }
            }
            hashes.len()
        };
        assert_eq!(count_distinct_hashes(false), MAX_CONSECUTIVE_CHANGES as usize + 1);
        assert_eq!(count_distinct_hashes(true), 10);
    }
}
