//! Errors that quote the line of the config file that caused them.

use std::{fmt::Display, path::Path};

use toml::Spanned;

use crate::suggestion::rewrite_unknown_name_error;

/// The max number of characters that are quoted from a line.
const MAX_EXCERPT_LENGTH: usize = 160;

/// An invalid or unreadable config. Holds the rendered message, which includes the location if that is known.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

/// A byte offset in the config file, so that an error that is detected after parsing can still quote its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceOffset(usize);

impl SourceOffset {
    pub(crate) fn from_spanned<T>(value: &Spanned<T>) -> Self {
        Self(value.span().start)
    }
}

/// An error in the config file, before it is rendered with the file's path and text.
pub(crate) struct Diagnostic {
    pub offset: Option<SourceOffset>,
    pub message: String,
}

impl Diagnostic {
    /// Creates a diagnostic that is located at `value`.
    pub fn new<T>(value: &Spanned<T>, message: impl Display) -> Self {
        Self { offset: Some(SourceOffset::from_spanned(value)), message: message.to_string() }
    }

    /// `text` is the content of the file at `path`.
    pub fn render(self, path: &Path, text: &str) -> ConfigError {
        let Self { offset, mut message } = self;
        let Some((text_before, text_after)) = offset.and_then(|SourceOffset(offset)| text.split_at_checked(offset))
        else {
            return ConfigError(format!("{}: {message}", path.display()));
        };
        // Text that was copied from a web page may contain such spaces, and the quoted line would appear correct.
        if text_after.starts_with(|character: char| character.is_whitespace() && !character.is_ascii()) {
            message = "this is a no-break or other special space; replace it with a plain one".to_owned();
        }
        let line_offset = text_before.rfind('\n').map_or(0, |newline_offset| newline_offset + 1);
        let line_number = text_before.matches('\n').count() + 1;
        let column_index = text_before[line_offset..].chars().count();

        let mut line = text[line_offset..].lines().next().unwrap_or_default().replace(char::is_control, " ");
        if may_contain_secret(&line, text_before) {
            line = remove_value_from_line(&line);
            message = remove_value_from_message(message);
        }
        let excerpt_start = column_index.saturating_sub(MAX_EXCERPT_LENGTH / 2);
        let excerpt: String = line.chars().skip(excerpt_start).take(MAX_EXCERPT_LENGTH).collect();
        let caret_indent = " ".repeat(column_index - excerpt_start);
        let location = format!("{}:{line_number}:{}", path.display(), column_index + 1);
        ConfigError(format!("{location}: {message}\n  | {excerpt}\n  | {caret_indent}^"))
    }
}

impl From<toml::de::Error> for Diagnostic {
    fn from(error: toml::de::Error) -> Self {
        let offset = error.span().map(|span| SourceOffset(span.start));
        Self { offset, message: rewrite_unknown_name_error(error.message()) }
    }
}

/// Returns a diagnostic with `message`, located at `value`, unless `is_valid`.
pub(crate) fn ensure_valid<T>(value: &Spanned<T>, is_valid: bool, message: impl Display) -> Result<(), Diagnostic> {
    if is_valid { Ok(()) } else { Err(Diagnostic::new(value, message)) }
}

/// Errors are written to logs. A secret may be under a misspelled key or table, so this matches substrings of names.
fn may_contain_secret(line: &str, text_before: &str) -> bool {
    let line = line.to_lowercase();
    // A line that is not below a table header names its table with a dotted key.
    let table_header = text_before.lines().rfind(|line| line.trim_start().starts_with('[')).unwrap_or(&line);
    let is_in_table = |name| table_header.contains(name) && !table_header.contains("states");
    let has_url_password = |word: &str| word.split_once('@').is_some_and(|(user_info, _)| user_info.contains(':'));

    let may_be_api_key = is_in_table("model") && line.contains("key");
    let may_be_webhook = line.contains("://") && (table_header.contains("watch") || line.contains("hook"));
    is_in_table("login") || may_be_api_key || may_be_webhook || line.split_whitespace().any(has_url_password)
}

fn remove_value_from_line(line: &str) -> String {
    match line.find(['=', ':']) {
        Some(separator_offset) => format!("{} …", &line[..=separator_offset]),
        None => line.to_owned(),
    }
}

/// Removes the value from serde's message `invalid type: string "a", expected a map`.
fn remove_value_from_message(message: String) -> String {
    match message.rsplit_once(", expected ") {
        Some((actual, expected)) if actual.starts_with("invalid ") => format!("expected {expected}"),
        _ => message,
    }
}
