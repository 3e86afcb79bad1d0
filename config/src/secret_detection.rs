//! Recognizes undeclared secrets by their parameter, field or header name, or by their randomness.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

/// Replaces a secret in text.
pub const REDACTED: &str = "[secret]";

/// The min length of a secret with a name. Shorter values, such as `true` or `demo`, occur in unrelated text.
const MIN_NAMED_SECRET_LENGTH: usize = 8;
/// The min length of a token. Words and keys, such as `Password` or `PROJ-1234`, are shorter.
const MIN_TOKEN_LENGTH: usize = 12;
const MIN_RANDOM_LENGTH: usize = 16;
/// The min number of transitions between digits, lowercase and uppercase letters in a random string.
const MIN_CHARACTER_CLASS_CHANGES: usize = 4;

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// A parameter, field or header whose value is a secret regardless of its format.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?i)(token|secret|passw(or)?d|jwt|credential|signature|(api|access|auth|private)[_-]?key|authorization)$|^(pwd|sig|otp)$",
    )
});
/// A name that is also used for settings, as in `key=name` or `code=US`. Its value must contain a digit.
static AMBIGUOUS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"(?i)auth$|sess(ion)?[_-]?(id)?$|csrf|xsrf|^(key|code|sid|ticket|access|refresh|invite|pass)$")
});
static NAMED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"([\w.-]+)(?:=|"\s*:\s*")(?:(?i:bearer) )?([^\s&;,"'\\#?]+)"#));
static BEARER_OR_JWT: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"\bBearer ([\w.~+/=-]{16,})|\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"));
/// A long word, and the file extension after it, if any.
static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"([A-Za-z0-9_-]{24,})(\.[a-z]{2,4}\b)?"));
static UUID: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"));
/// In a query or fragment: a parameter, or a word that has no name.
static URL_PART: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?:([^&?#/=;]+)=([^&#;]*))|[^&?#/=;]+"));

fn contains_digit(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
}

fn is_random_string(text: &str) -> bool {
    let get_class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let change_count = text
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric) && get_class(pair[0]) != get_class(pair[1]))
        .count();
    text.len() >= MIN_RANDOM_LENGTH
        && contains_digit(text)
        && !text.contains(char::is_whitespace)
        && change_count >= MIN_CHARACTER_CLASS_CHANGES
}

/// Whether `value` is long enough to be searched for in other text without matching by chance.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= MIN_TOKEN_LENGTH
        || (value.len() >= MIN_NAMED_SECRET_LENGTH && !value.chars().all(char::is_alphabetic))
}

/// Whether `name` marks `value` as a secret.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    let is_token_like = value.len() >= MIN_TOKEN_LENGTH && contains_digit(value);
    !value.is_empty()
        && !value.starts_with("[secret")
        && (SECRET_NAME.is_match(name) || (is_token_like && AMBIGUOUS_NAME.is_match(name)))
}

/// Whether a cookie's value may identify a session.
pub fn is_secret_cookie(name: &str, value: &str) -> bool {
    let is_token_like = value.len() >= MIN_TOKEN_LENGTH && contains_digit(value) && value.contains(char::is_alphabetic);
    is_token_like || (is_distinctive(value) && is_named_secret(name, value))
}

/// The secrets in `name=value` pairs, JSON fields, bearer credentials and JSON Web Tokens within `text`.
pub fn find_secrets(text: &str) -> Vec<&str> {
    let named_secrets = NAMED_VALUE.captures_iter(text).filter_map(|captures| {
        let (_, [name, value]) = captures.extract();
        (is_distinctive(value) && is_named_secret(name, value)).then_some(value)
    });
    let unnamed_secrets = BEARER_OR_JWT.captures_iter(text).filter_map(|captures| captures.get(1).or(captures.get(2)));
    named_secrets.chain(unnamed_secrets.map(|token| token.as_str())).collect()
}

/// The long random words in `text`, other than UUIDs and the hashes in file names.
pub fn find_random_words(text: &str) -> impl Iterator<Item = &str> {
    let words = LONG_WORD.captures_iter(text).filter(|captures| captures.get(2).is_none());
    words.map(|captures| captures.get_match().as_str()).filter(|word| is_random_string(word) && !UUID.is_match(word))
}

/// A URL or a path, with its secrets replaced.
pub struct RedactedUrl {
    pub text: String,
    /// The replaced secrets, percent-decoded. A value that is not distinctive includes its name, as in `otp=123456`.
    pub secrets: Vec<String>,
}

impl RedactedUrl {
    /// Replaces each secret in the query and the fragment of `url` by `placeholder`.
    pub fn new(url: &str, placeholder: &str) -> Self {
        let (base, parameters) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        let mut secrets = Vec::new();
        let parameters = URL_PART.replace_all(parameters, |captures: &Captures| {
            let name = captures.get(1).map_or("", |name| name.as_str());
            let encoded_value = captures.get(2).unwrap_or(captures.get_match()).as_str();
            let value = percent_decode_str(encoded_value).decode_utf8_lossy();
            // A parameter such as `next` may hold another URL.
            let nested_secrets = find_secrets(&value);
            let is_record_id = name.to_lowercase().ends_with("id");
            if is_named_secret(name, &value) || (nested_secrets.is_empty() && !is_record_id && is_random_string(&value))
            {
                secrets.push(if is_distinctive(&value) { value.to_string() } else { captures[0].to_owned() });
            } else if nested_secrets.is_empty() {
                return captures[0].to_owned();
            }
            secrets.extend(nested_secrets.into_iter().map(str::to_owned));
            format!("{}{placeholder}", &captures[0][..captures[0].len() - encoded_value.len()])
        });
        Self { text: format!("{base}{parameters}"), secrets }
    }

    /// Also replaces the random segments of `path`, which is the URL's path.
    pub fn redact_path(mut self, path: &str, placeholder: &str) -> Self {
        for word in find_random_words(path) {
            self.text = self.text.replace(word, placeholder);
            self.secrets.push(word.to_owned());
        }
        self
    }
}
