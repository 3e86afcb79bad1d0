//! The headers, cookies and storage of a logged-in browser.

use url::{Origin, Url};

use super::storage_state::{Cookie, OriginStorage, StorageState};
use crate::{secret_detection::find_secrets, values::origins::is_same_server};

/// A shorter stored word is assumed to be a setting, and not a token.
const MIN_TOKEN_LENGTH_WITH_DIGIT: usize = 8;
const MIN_TOKEN_LENGTH_WITHOUT_DIGIT: usize = 16;

#[derive(Clone, Default)]
pub struct Credentials {
    /// The only origins that receive the credentials.
    pub origins: Vec<Origin>,
    /// The HTTP headers, as `(name, value)` pairs.
    pub headers: Vec<(String, String)>,
    /// Each cookie with the origin that it is set for.
    pub cookies: Vec<(Origin, Cookie)>,
    pub storage: Vec<OriginStorage>,
    /// The values that must be redacted from all text of a page.
    pub secrets: Vec<String>,
}

impl Credentials {
    /// Adds the cookies and storage of `state` that belong to [`Self::origins`]. Returns whether there were any.
    pub fn add_storage_state(&mut self, state: StorageState) -> bool {
        let initial_entry_count = self.cookies.len() + self.storage.len();
        // The state may have been saved under another loopback host name, such as `127.0.0.1` for `localhost`.
        for storage in &state.origins {
            if let Ok(url) = Url::parse(&storage.origin)
                && self.is_alias(&url.origin())
            {
                self.origins.push(url.origin());
            }
        }
        for origin in &self.origins {
            let Origin::Tuple(_, host, _) = origin else { continue };
            let cookies = state.cookies.iter().filter(|cookie| cookie.matches_host(&host.to_string()));
            self.cookies.extend(cookies.map(|cookie| (origin.clone(), cookie.clone())));
            let storage = state.origins.iter().filter(|storage| storage.origin == origin.ascii_serialization());
            self.storage.extend(storage.cloned());
        }
        self.collect_secrets();
        self.cookies.len() + self.storage.len() > initial_entry_count
    }

    /// Whether `origin` is one of [`Self::origins`] under another name for loopback.
    pub fn is_alias(&self, origin: &Origin) -> bool {
        !self.origins.contains(origin) && self.origins.iter().any(|known_origin| is_same_server(known_origin, origin))
    }

    /// Adds the origin `alias`, with copies of the cookies and storage that its server has under its other name.
    pub fn add_alias(&mut self, alias: &Origin) {
        let alias_cookies: Vec<_> = self
            .cookies
            .iter()
            .filter(|(origin, _)| is_same_server(origin, alias))
            .map(|(_, cookie)| (alias.clone(), Cookie { domain: String::new(), ..cookie.clone() }))
            .collect();
        let alias_storage = self
            .storage
            .iter()
            .find(|storage| Url::parse(&storage.origin).is_ok_and(|url| is_same_server(&url.origin(), alias)))
            .map(|storage| OriginStorage { origin: alias.ascii_serialization(), ..storage.clone() });
        self.cookies.extend(alias_cookies);
        self.storage.extend(alias_storage);
        self.origins.push(alias.clone());
    }

    /// Replaces each token that has a different value in `current_state`. Returns whether any token was rotated.
    /// The page's other changes are ignored, so that every page opens in the same state.
    pub fn update_tokens(&mut self, current_state: &StorageState) -> bool {
        let mut is_rotated = false;
        for (origin, cookie) in &mut self.cookies {
            let Origin::Tuple(_, host, _) = origin else { continue };
            let current_cookie = current_state.cookies.iter().find(|other| {
                other.name == cookie.name && other.path == cookie.path && other.matches_host(&host.to_string())
            });
            if let Some(current_cookie) = current_cookie {
                is_rotated |= cookie.update_token(current_cookie);
            }
        }
        for storage in &mut self.storage {
            if let Some(current_storage) = current_state.origins.iter().find(|other| other.origin == storage.origin) {
                is_rotated |= storage.update_tokens(current_storage);
            }
        }
        is_rotated
    }

    /// The headers, including `Cookie`, that a logged-in browser would send to `url`.
    pub fn get_request_headers(&self, url: &Url) -> Vec<(String, String)> {
        if !self.origins.contains(&url.origin()) {
            return Vec::new();
        }
        let cookies: Vec<_> = self
            .cookies
            .iter()
            .filter(|(origin, cookie)| *origin == url.origin() && url.path().starts_with(&cookie.path))
            .map(|(_, cookie)| format!("{}={}", cookie.name, cookie.value))
            .collect();
        let mut headers = self.headers.clone();
        if !cookies.is_empty() {
            headers.push(("Cookie".to_owned(), cookies.join("; ")));
        }
        headers
    }

    fn collect_secrets(&mut self) {
        for item in self.storage.iter().flat_map(OriginStorage::list_items) {
            self.secrets.extend(find_token_words(&item.value));
        }
        for (_, cookie) in &self.cookies {
            self.secrets.extend(find_token_words(&cookie.value));
        }
        // A database also contains the app's content, so only the values with a secret's name are collected.
        for database in self.storage.iter().flat_map(|storage| &storage.indexed_db) {
            self.secrets.extend(find_secrets(&database.to_string()).into_iter().map(str::to_owned));
        }
    }
}

/// Splits `value` at whitespace and JSON punctuation, and yields the words that are long enough to be tokens.
pub(super) fn find_token_words(value: &str) -> impl Iterator<Item = String> {
    let words = value.split(|character: char| character.is_whitespace() || "\"',:{}[]".contains(character));
    words.filter(|word| has_token_length(word)).map(str::to_owned)
}

fn has_token_length(word: &str) -> bool {
    let has_digit = word.contains(|character: char| character.is_ascii_digit());
    let min_length = if has_digit { MIN_TOKEN_LENGTH_WITH_DIGIT } else { MIN_TOKEN_LENGTH_WITHOUT_DIGIT };
    word.len() >= min_length
}
