//! The stable key of a JavaScript error. It is hashed into finding ids, so its format is frozen.

use soakd_config::secret_detection::REDACTED;

use super::{
    frame::StackFrame,
    normalization::{mask_identifiers_in_message, strip_hashes_in_message},
};

/// Only this many words of the message are part of the key.
const MAX_WORD_COUNT: usize = 24;

/// Returns a key that is equal for the same error in any run or build. Words of `message` that contain a digit, such as
/// counts and record ids, are ignored.
pub fn compute_error_key(message: &str, stack: &[StackFrame]) -> String {
    // A redacted token was a word with digits, so it must be ignored like one.
    let first_line = message.lines().next().unwrap_or_default().replace(REDACTED, "0");
    let mut normalized_message = strip_hashes_in_message(&first_line);
    if stack.first().is_some_and(StackFrame::is_minified) {
        normalized_message = mask_identifiers_in_message(&normalized_message);
    }
    let words: Vec<_> = normalized_message
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty() && !word.contains(|character: char| character.is_ascii_digit()))
        .take(MAX_WORD_COUNT)
        .collect();
    format!("{}\n{}", words.join(" "), stack.first().map_or_default(StackFrame::stable_key))
}
