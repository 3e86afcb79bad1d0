//! The process-wide registry of secrets, and the functions that redact them from a page's text.
//!
//! There is one registry, because a token that was issued to one page can appear in another.

use std::sync::{LazyLock, Mutex, MutexGuard};

use soakd_config::secret_detection::{
    REDACTED, find_random_words, find_secrets, is_distinctive, is_named_secret, is_secret_cookie,
};

pub use crate::redaction::SecretSet;
use crate::{redaction::contains_strict_prefix, shared::lock};

static REGISTRY: LazyLock<Mutex<SecretSet>> = LazyLock::new(Mutex::default);

fn lock_registry() -> MutexGuard<'static, SecretSet> {
    lock(&REGISTRY)
}

/// Adds `secret` to the registry, so that it is redacted from the text of every page.
pub fn register_secret(secret: &str) {
    lock_registry().add(secret);
}

/// Returns a count that increases whenever a page sends or receives a token that is not in the registry.
pub fn count_issued_tokens() -> u64 {
    lock_registry().get_issued_token_count()
}

pub(crate) fn register_tokens_in_text(text: &str) {
    let mut registry = lock_registry();
    for token in find_secrets(text) {
        registry.add_issued_token(token);
    }
}

/// Registers the tokens in a request or response header. Chrome joins the values of a repeated header with line breaks.
pub(crate) fn register_tokens_in_header(name: &str, value: &str) {
    match name.to_ascii_lowercase().as_str() {
        "set-cookie" => value.lines().filter_map(|line| line.split(';').next()).for_each(register_cookie),
        "cookie" => value.split(';').for_each(register_cookie),
        "location" => register_tokens_in_text(value),
        _ => {
            // Skips the scheme, as in `Bearer TOKEN`.
            let token = value.rsplit(' ').next().unwrap_or_default();
            if is_distinctive(token) && is_named_secret(name, token) {
                lock_registry().add_issued_token(token);
            }
        }
    }
}

/// `cookie` has the form `name=value`.
fn register_cookie(cookie: &str) {
    if let Some((name, value)) = cookie.trim().split_once('=')
        && is_secret_cookie(name, value)
    {
        lock_registry().add_issued_token(value);
    }
}

/// Redacts the registered secrets from `text`.
pub fn redact_secrets(text: &mut String) {
    lock_registry().redact_text(text);
}

/// Redacts the registered secrets from the string values in `json`.
pub fn redact_json(json: &mut String) {
    let registry = lock_registry();
    if registry.occurs_in(json)
        && let Ok(mut value) = serde_json::from_str(json)
    {
        registry.redact_json_strings(&mut value);
        *json = value.to_string();
    }
}

/// Redacts the registered secrets and any substring that resembles a token. For text that is only displayed, such as
/// an error message.
pub fn redact_message(text: &mut String) {
    redact_secrets(text);
    let tokens: Vec<_> = find_secrets(text).into_iter().chain(find_random_words(text)).map(str::to_owned).collect();
    for token in tokens {
        *text = text.replace(&token, REDACTED);
    }
}

/// The strictest redaction, for text that is sent to an agent or a language model. Redacts the registered secrets, and
/// replaces all of `text` if it contains even a short prefix of one of `known_secrets`. Returns whether it found any.
pub fn redact_for_model(text: &mut String, known_secrets: &[String]) -> bool {
    let original_text = text.clone();
    redact_secrets(text);
    if contains_strict_prefix(text, known_secrets) {
        REDACTED.clone_into(text);
        return true;
    }
    *text != original_text
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn labels_keys_and_urls_are_not_registered_as_tokens() {
        register_tokens_in_text(
            r#""password":"Password" "key":"PROJ-1234" "key":"dashboard.title.label" "token":"a-token-9""#,
        );
        register_tokens_in_header("Set-Cookie", "returnTo=http://localhost:3000/inbox; Path=/");
        let mut text = "Password PROJ-1234 dashboard.title.label http://localhost:3000/main.js a-token-9".to_owned();
        redact_secrets(&mut text);
        assert_eq!(text, "Password PROJ-1234 dashboard.title.label http://localhost:3000/main.js [secret]");
    }

    #[test]
    fn message_redaction_replaces_tokens_and_preserves_ids_and_file_names() {
        let preserved = "3f2b8c1e-9d4a-4c7b-8e21-5a6f0d9c3b17 main.3f2b8c1e9d4a4c7b8e215a6f0d9c3b17.js someVeryLongIdentifierInTheApp";
        let mut text = format!("{preserved} /a?access_token=plain-word q7Zr81LmX0pT44aBv9KcW2eY");
        redact_message(&mut text);
        assert_eq!(text, format!("{preserved} /a?access_token=[secret] [secret]"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn model_redaction_replaces_text_that_contains_a_truncated_secret(
            secret in "[a-z0-9]{8,40}",
            leading_text in ".{0,9}",
            truncated_length in 8..40_usize,
        ) {
            let mut text = format!("{leading_text}{secret:.truncated_length$}");
            prop_assert!(redact_for_model(&mut text, &[secret]));
            prop_assert_eq!(text, "[secret]");
        }
    }
}
