//! String helpers for messages.

/// Returns the first `max_chars` characters of `text`, followed by an ellipsis if any were removed.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((byte_offset, _)) => format!("{}…", &text[..byte_offset]),
        None => text.to_owned(),
    }
}
