//! Keeps the secrets in a URL out of trails, commands and reports, while those still open the same page.
//!
//! Each secret is replaced by a placeholder. The whole URL is stored in the user's state directory, outside the
//! project, so that it is never committed or uploaded with the data directory.

use std::{fs, path::PathBuf};

use sha2::{Digest, Sha256};
use soakd_browser::secrets;
use soakd_config::secret_detection::RedactedUrl;
use url::Url;

use super::{error::CliError, private_directory::create_private_directory};

const PLACEHOLDER_PREFIX: &str = "[secret-";

/// Replaces the secrets in the query and fragment of `url`, and registers them for redaction from page text.
pub fn redact_url(url: &Url) -> Url {
    register_secrets(url, RedactedUrl::new(url.as_str(), &get_placeholder(url)))
}

/// Like [`redact_url`], but also redacts the random segments of the path. Not for a URL whose path is its state's name.
pub fn redact_url_with_path(url: &Url) -> Url {
    let placeholder = get_placeholder(url);
    register_secrets(url, RedactedUrl::new(url.as_str(), &placeholder).redact_path(url.path(), &placeholder))
}

/// 16 bits of the hash are enough to distinguish two URLs, and too few to test a guessed password against.
fn get_placeholder(url: &Url) -> String {
    format!("{PLACEHOLDER_PREFIX}{:04x}]", hash_url(url) as u16)
}

fn hash_url(url: &Url) -> u128 {
    Sha256::digest(url.as_str()).iter().fold(0, |hash, byte| (hash << 8) | u128::from(*byte))
}

fn register_secrets(url: &Url, redacted_url: RedactedUrl) -> Url {
    for secret in &redacted_url.secrets {
        secrets::register_secret(secret);
    }
    url.join(&redacted_url.text).expect("a placeholder is valid in a path, a query and a fragment")
}

/// Stores `url` so that [`restore_url`] can look it up by `redacted_url`. Returns `redacted_url` as text.
pub fn store_url(redacted_url: &Url, url: &Url) -> String {
    if redacted_url != url
        && let Some(storage_path) = get_storage_path(redacted_url)
    {
        // Without the file, a replay asks for `--url`.
        let _ = storage_path.parent().map(create_private_directory);
        let _ = fs::write(storage_path, url.as_str());
    }
    redacted_url.to_string()
}

/// Returns the stored original of `url` if it contains a placeholder, and otherwise `url` itself.
pub fn restore_url(url: Url) -> Result<Url, CliError> {
    if !url.as_str().contains(PLACEHOLDER_PREFIX) {
        return Ok(url);
    }
    let stored_text = get_storage_path(&url).and_then(|path| fs::read_to_string(path).ok());
    stored_text.and_then(|text| Url::parse(&text).ok()).ok_or_else(|| {
        CliError::usage(format!(
            "{url} had a secret, which this machine does not have. Give the whole URL; `replay` takes it as `--url`"
        ))
    })
}

fn get_storage_path(redacted_url: &Url) -> Option<PathBuf> {
    let directory = dirs::state_dir().or_else(dirs::data_local_dir)?.join("soakd/urls");
    Some(directory.join(format!("{:032x}", hash_url(redacted_url))))
}
