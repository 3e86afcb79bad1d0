//! Finds known secrets in text and replaces them.

use std::{cell::OnceCell, collections::VecDeque, ops::Range};

use aho_corasick::AhoCorasick;
use serde_json::Value;
use soakd_config::secret_detection::REDACTED;
use url::form_urlencoded;

/// A secret with fewer characters, such as one digit of a code, occurs in any text by chance.
const MIN_SECRET_LENGTH: usize = 4;
/// Labels and messages may be truncated within a secret, so a prefix of this many bytes identifies one.
const PREFIX_LENGTH: usize = 16;
/// The number of characters that identify a secret in text that is sent to a language model.
const STRICT_PREFIX_LENGTH: usize = 8;
/// Bounds the set in a daemon whose app issues a token with each response. The least recently seen token is evicted.
const MAX_ISSUED_TOKEN_COUNT: usize = 500;
/// Bounds the set as each login adds its tokens. A token in use is not lost, because each page registers it again.
const MAX_DECLARED_SECRET_COUNT: usize = 5000;
const URL_PREFIXES: [&str; 6] = ["http:", "https:", "http%3A", "https%3A", "/", "%2F"];
/// A `kind` or `role` field that is shorter than this holds an enum value, and no text from the page.
const MIN_FREE_TEXT_LENGTH: usize = 12;

#[derive(Default)]
pub struct SecretSet {
    /// Secrets that the user provided, in environment variables, the login or URLs.
    declared_secrets: VecDeque<String>,
    /// Tokens that the app's servers issued, most recently seen first.
    issued_tokens: VecDeque<String>,
    /// The total number of insertions into `issued_tokens`.
    issued_token_count: u64,
    /// The matcher is built on first use, and cleared when a secret is added.
    matcher: OnceCell<Matcher>,
}

struct Matcher {
    /// Each encoding of each secret.
    encodings: Vec<String>,
    /// The pattern at each index is the prefix of the encoding at that index.
    prefixes: AhoCorasick,
}

impl SecretSet {
    /// Adds a secret that the user provided.
    pub fn add(&mut self, secret: &str) {
        if secret.chars().count() >= MIN_SECRET_LENGTH && !self.declared_secrets.iter().any(|known| known == secret) {
            self.declared_secrets.push_front(secret.to_owned());
            self.declared_secrets.truncate(MAX_DECLARED_SECRET_COUNT);
            self.matcher.take();
        }
    }

    pub(crate) fn add_issued_token(&mut self, token: &str) {
        // The prefix of a URL, as in a cookie that stores a return address, would match all of the app's URLs.
        if URL_PREFIXES.iter().any(|prefix| token.starts_with(prefix)) {
            return;
        }
        let known_index = self.issued_tokens.iter().position(|known| known == token);
        if let Some(known_token) = known_index.and_then(|index| self.issued_tokens.remove(index)) {
            self.issued_tokens.push_front(known_token);
            return;
        }
        self.issued_tokens.push_front(token.to_owned());
        self.issued_tokens.truncate(MAX_ISSUED_TOKEN_COUNT);
        self.issued_token_count += 1;
        self.matcher.take();
    }

    pub(crate) fn get_issued_token_count(&self) -> u64 {
        self.issued_token_count
    }

    /// Whether `text` contains the prefix of any secret.
    pub fn occurs_in(&self, text: &str) -> bool {
        let Matcher { encodings, prefixes } = self.get_matcher();
        !encodings.is_empty() && prefixes.is_match(text)
    }

    /// Wherever `text` contains the prefix of a secret, replaces the longest part of the secret that is there.
    pub(crate) fn redact_text(&self, text: &mut String) {
        let ranges = self.find_secret_ranges(text);
        if ranges.is_empty() {
            return;
        }
        let mut redacted_text = String::new();
        let mut offset = 0;
        for range in ranges {
            if range.start >= offset {
                redacted_text.extend([&text[offset..range.start], REDACTED]);
            }
            offset = offset.max(range.end);
        }
        *text = redacted_text + &text[offset..];
    }

    pub(crate) fn redact_json_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.redact_text(text),
            Value::Array(items) => {
                for item in items {
                    self.redact_json_strings(item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    // "password" is both a common password and a kind of input field.
                    let is_enum_value = matches!(name.as_str(), "kind" | "role")
                        && field.as_str().is_some_and(|text| text.len() < MIN_FREE_TEXT_LENGTH);
                    if !is_enum_value {
                        self.redact_json_strings(field);
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns byte ranges in ascending order. They may overlap.
    fn find_secret_ranges(&self, text: &str) -> Vec<Range<usize>> {
        let Matcher { encodings, prefixes } = self.get_matcher();
        let mut ranges = Vec::new();
        for prefix_match in prefixes.find_overlapping_iter(text) {
            let start = prefix_match.start();
            ranges.push(start..start + get_common_prefix_length(&text[start..], &encodings[prefix_match.pattern()]));
        }
        ranges.sort_unstable_by_key(|range| (range.start, range.end));
        ranges
    }

    fn get_matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| {
            let secrets = self.declared_secrets.iter().chain(&self.issued_tokens);
            let encodings: Vec<_> = secrets.flat_map(|secret| list_encodings(secret)).collect();
            let prefixes = encodings.iter().map(|encoding| &encoding[..encoding.floor_char_boundary(PREFIX_LENGTH)]);
            Matcher { prefixes: AhoCorasick::new(prefixes).expect("short prefixes fit the automaton"), encodings }
        })
    }
}

/// Whether `text` contains the first [`STRICT_PREFIX_LENGTH`] characters of any of `secrets`.
pub(crate) fn contains_strict_prefix(text: &str, secrets: &[String]) -> bool {
    secrets.iter().any(|secret| {
        let prefix: String = secret.trim().chars().take(STRICT_PREFIX_LENGTH).collect();
        prefix.chars().count() >= MIN_SECRET_LENGTH && text.contains(&prefix)
    })
}

/// Returns the length in bytes of the prefix that `left` and `right` share.
fn get_common_prefix_length(left: &str, right: &str) -> usize {
    let common_pairs = left.chars().zip(right.chars()).take_while(|(left, right)| left == right);
    common_pairs.map(|(character, _)| character.len_utf8()).sum()
}

/// Returns `secret` unchanged, JSON-escaped, and in three URL encodings.
fn list_encodings(secret: &str) -> Vec<String> {
    let json_literal = Value::from(secret).to_string();
    let json_escaped = json_literal[1..json_literal.len() - 1].to_owned();
    let form_encoded: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let path_encoded = form_encoded.replace('+', "%20");
    // JavaScript's `encodeURIComponent` does not escape these characters.
    let mut component_encoded = path_encoded.clone();
    for (escape, character) in [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")] {
        component_encoded = component_encoded.replace(escape, character);
    }
    let mut encodings = vec![secret.to_owned(), json_escaped, form_encoded, path_encoded, component_encoded];
    encodings.dedup();
    encodings
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn secret_is_redacted_when_encoded_truncated_or_sharing_a_prefix(
            prefix in "[a-z0-9]{16}",
            declared_suffix in "[A-Z/+é]{8}",
            issued_suffix in "[0-9]{8}",
            truncated_length in 16..24_usize,
        ) {
            let declared = format!("{prefix}{declared_suffix}");
            let issued = format!("{prefix}{issued_suffix}");
            let mut secrets = SecretSet::default();
            secrets.add(&declared);
            secrets.add_issued_token(&issued);
            let encoded: String = form_urlencoded::byte_serialize(declared.as_bytes()).collect();
            let mut text = format!("<{declared}> <{encoded}> <{}>", &issued[..truncated_length]);
            secrets.redact_text(&mut text);
            prop_assert_eq!(text, "<[secret]> <[secret]> <[secret]>");
        }
    }
}
