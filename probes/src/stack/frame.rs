//! One frame of a JavaScript stack trace.

use std::fmt;

use percent_encoding::percent_decode_str;

use super::normalization::{is_minified_identifier, strip_content_hash};
use crate::protocol::scripts::INJECTED_URL_PREFIX;

const LIBRARY_DIRECTORIES: [&str; 4] = ["node_modules/", "/vendor/", "/.vite/deps/", "bower_components/"];
/// A greater column implies minified code.
const MAX_HANDWRITTEN_COLUMN: u32 = 200;
/// A minified chunk that is too small to exceed that column has its code on the first line, or after a licence comment.
const MAX_MINIFIED_LINE: u32 = 2;
/// A function name of at most this many bytes is assumed to be generated, in any file.
const MAX_GENERATED_NAME_LENGTH: usize = 2;

/// `line` and `column` start at 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    pub line: u32,
    pub column: u32,
}

impl StackFrame {
    /// Parses one line of a V8 stack trace. Returns `None` if it is not a frame, or has no source position.
    pub(crate) fn parse(trace_line: &str) -> Option<Self> {
        let text = trace_line.trim_start().strip_prefix("at ")?.trim_prefix("async ");
        let (qualified_name, location) =
            text.strip_suffix(')').and_then(|text| text.split_once(" (")).unwrap_or(("", text));
        let mut location_parts = location.rsplitn(3, ':');
        let column = location_parts.next()?.parse().ok()?;
        let line = location_parts.next()?.parse().ok()?;
        let url = location_parts.next()?;
        // The receiver's type and the `[as alias]` suffix depend on the caller, so both are removed.
        let function = qualified_name.split(" [as ").next()?.rsplit('.').next()?.replace("<anonymous>", "");
        (!url.contains("<anonymous>")).then(|| Self { function, url: url.to_owned(), line, column })
    }

    /// Returns the decoded file name, without its directory, query or fragment.
    pub fn get_file_name(&self) -> String {
        match self.get_url_without_query().rsplit('/').next() {
            Some("") | None => "index.html".to_owned(),
            Some(name) => percent_decode_str(name).decode_utf8_lossy().into_owned(),
        }
    }

    /// Returns text such as `panel.js:12`. The column is appended if the line is long enough to be minified.
    pub fn format_location(&self) -> String {
        if self.column > MAX_HANDWRITTEN_COLUMN {
            format!("{}:{}:{}", self.get_file_name(), self.line, self.column)
        } else {
            format!("{}:{}", self.get_file_name(), self.line)
        }
    }

    /// Whether the frame is in a script that soakd injected or evaluated.
    pub fn is_injected(&self) -> bool {
        self.url.is_empty() || self.url.starts_with(INJECTED_URL_PREFIX)
    }

    pub fn is_library(&self) -> bool {
        LIBRARY_DIRECTORIES.iter().any(|directory| self.url.contains(directory))
            || self.get_file_name().ends_with(".min.js")
    }

    /// Whether the frame is in the app's own code, and that code is minified.
    pub(crate) fn is_minified(&self) -> bool {
        let file_name = self.get_file_name();
        let has_content_hash = strip_content_hash(&self.url, &file_name).len() < file_name.len();
        let is_small_chunk = has_content_hash && self.has_generated_name() && self.line <= MAX_MINIFIED_LINE;
        !self.is_library() && (self.column > MAX_HANDWRITTEN_COLUMN || is_small_chunk)
    }

    /// The text that is hashed into finding ids. It does not depend on the line, the column, the bundle's content hash
    /// or a minified function name, all of which change between builds.
    pub fn stable_key(&self) -> String {
        let has_minified_name = self.is_minified() && is_minified_identifier(self.function.trim_prefix("new "));
        let function = if self.has_generated_name() || has_minified_name { "" } else { &self.function };
        format!("{} {function}", strip_content_hash(&self.url, &self.get_file_name()))
    }

    /// Whether the function is anonymous, or its name is too short to be handwritten.
    pub(super) fn has_generated_name(&self) -> bool {
        self.function.len() <= MAX_GENERATED_NAME_LENGTH
    }

    /// Returns the function name without a qualifier such as `Tree.` or `new `. The DevTools protocol and an error's
    /// `stack` property qualify the same function differently.
    pub(crate) fn get_unqualified_name(&self) -> &str {
        self.function.rsplit(['.', ' ']).next().unwrap_or_default()
    }

    fn get_url_without_query(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = format!("{}:{}:{}", self.get_url_without_query(), self.line, self.column);
        if self.function.is_empty() {
            formatter.write_str(&location)
        } else {
            write!(formatter, "{} ({location})", self.function)
        }
    }
}
