//! Removes what a bundler regenerates in each build, content hashes and minified identifiers, from names and messages.
//!
//! The results are hashed into finding ids, so text that contains neither must be returned unchanged.

/// The length of Rollup's and esbuild's content hashes, and the shortest that is commonly configured in webpack.
const HASH_LENGTH: usize = 8;
/// A part of a file name that has a digit or a capital letter is a hash if it is at least this long.
const MIN_ALPHANUMERIC_HASH_LENGTH: usize = 6;
/// Nuxt and SvelteKit name the files in these directories by their hash alone.
const HASH_ONLY_DIRECTORIES: [&str; 2] = ["/_nuxt/", "/_app/immutable/chunks/"];
/// A large bundle exhausts the two-letter identifiers.
const MAX_MINIFIED_IDENTIFIER_LENGTH: usize = 3;
/// Short identifiers that are assumed to be keywords, built-ins or handwritten. Separated by spaces.
const KNOWN_SHORT_IDENTIFIERS: &str = "if in of do add all any app end fit for get has key let log map max min new now \
                                       off pad pop put raf run set sum tap try use var Map Set URL CSS NaN";
/// V8 error messages that quote a source expression, as `(text before it, text after it)`.
const EXPRESSION_DELIMITERS: [(&str, &str); 7] = [
    ("TypeError: ", " is not a function"),
    ("TypeError: ", " is not a constructor"),
    ("TypeError: ", " is not iterable"),
    ("TypeError: ", " is not async iterable"),
    ("TypeError: Class constructor ", " cannot be invoked"),
    ("' of '", "' as it is "),
    ("Cannot access '", "' before initialization"),
];
const BUNDLE_EXTENSIONS: [&str; 3] = [".js", ".mjs", ".css"];

fn is_hex_hash(text: &str) -> bool {
    text.len() >= HASH_LENGTH && text.chars().all(|character| character.is_ascii_hexdigit())
}

fn is_hash(text: &str) -> bool {
    let has_digit_or_capital =
        text.contains(|character: char| character.is_ascii_digit() || character.is_ascii_uppercase());
    is_hex_hash(text) || (text.len() >= MIN_ALPHANUMERIC_HASH_LENGTH && has_digit_or_capital)
}

/// Whether `suffix` is a separator followed by a Rollup hash, which may itself contain dashes.
fn is_rollup_hash_suffix(suffix: &str) -> bool {
    let has_separator = suffix.starts_with('-') || suffix.strip_prefix('.').is_some_and(|hash| !hash.contains('.'));
    has_separator && is_hash(suffix)
}

/// Returns `file_name`, the last segment of `url`, without its content hash. The remaining_code parts are joined by dots.
pub(super) fn strip_content_hash(url: &str, file_name: &str) -> String {
    if url.starts_with("blob:") {
        return "blob".to_owned();
    }
    let extension_offset = file_name.rfind('.').unwrap_or_default();
    if extension_offset == HASH_LENGTH && HASH_ONLY_DIRECTORIES.iter().any(|directory| url.contains(directory)) {
        return file_name[extension_offset..].to_owned();
    }
    let mut file_name = file_name.to_owned();
    // Splitting at dashes would cut a Rollup hash apart, so it is located by its length.
    if let Some(suffix_offset) = extension_offset.checked_sub(HASH_LENGTH + 1)
        && file_name.get(suffix_offset..extension_offset).is_some_and(is_rollup_hash_suffix)
    {
        file_name.replace_range(suffix_offset..extension_offset, "");
    }
    let mut parts = file_name.split(['.', '-']);
    let stem = parts.next().map(|stem| if is_hex_hash(stem) { "" } else { stem });
    stem.into_iter().chain(parts.filter(|part| !is_hash(part))).collect::<Vec<_>>().join(".")
}

pub(super) fn is_minified_identifier(identifier: &str) -> bool {
    identifier.len() <= MAX_MINIFIED_IDENTIFIER_LENGTH
        && !identifier.starts_with(|character: char| character.is_ascii_digit())
        && !KNOWN_SHORT_IDENTIFIERS.split(' ').any(|known| known == identifier)
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Replaces each minified identifier in `code` with `_`. Property names and strings are kept, since minifiers keep them.
pub(crate) fn mask_identifiers(code: &str) -> String {
    let mut masked_code = String::new();
    let mut remaining_code = code;
    let mut open_quote = None;
    while let Some(character) = remaining_code.chars().next() {
        let token_length = match (open_quote, character) {
            (Some(_), '\\') => remaining_code.chars().take(2).map(char::len_utf8).sum(),
            (Some('`'), '$') if remaining_code.starts_with("${") => {
                let (placeholder, after_placeholder) =
                    remaining_code[2..].split_once('}').unwrap_or((&remaining_code[2..], ""));
                masked_code += &mask_identifiers(placeholder);
                remaining_code = after_placeholder;
                continue;
            }
            (None, _) if is_identifier_character(character) => {
                remaining_code.find(|next| !is_identifier_character(next)).unwrap_or(remaining_code.len())
            }
            (None, '"' | '\'' | '`') => {
                open_quote = Some(character);
                1
            }
            _ => {
                if open_quote == Some(character) {
                    open_quote = None;
                }
                character.len_utf8()
            }
        };
        let (token, after_token) = remaining_code.split_at(token_length);
        let is_property = masked_code.ends_with('.') && !masked_code.ends_with("...");
        let is_variable = open_quote.is_none() && is_identifier_character(character) && !is_property;
        masked_code += if is_variable && is_minified_identifier(token) { "_" } else { token };
        remaining_code = after_token;
    }
    masked_code
}

/// Applies [`mask_identifiers`] to the source expression that the error `message` quotes, if it quotes one.
pub(super) fn mask_identifiers_in_message(message: &str) -> String {
    for (opening, closing) in EXPRESSION_DELIMITERS {
        if let Some((prefix, after_opening)) = message.split_once(opening)
            && let Some((expression, suffix)) = after_opening.split_once(closing)
        {
            return [prefix, opening, &mask_identifiers(expression), closing, suffix].concat();
        }
    }
    message.to_owned()
}

/// Removes the content hash, and the timestamp that Vite appends after an edit, from each bundle URL in `message`.
pub(super) fn strip_hashes_in_message(message: &str) -> String {
    message.split(' ').map(strip_hash_in_word).collect::<Vec<_>>().join(" ")
}

fn strip_hash_in_word(word: &str) -> String {
    let url = word.split_once("?t=").map_or(word, |(url, _)| url).trim_end_matches([')', '"', '\'', ',', '.']);
    match url.rsplit_once('/') {
        Some((directory, file_name)) if BUNDLE_EXTENSIONS.iter().any(|extension| file_name.ends_with(extension)) => {
            format!("{directory}/{}", strip_content_hash(url, file_name))
        }
        _ => word.to_owned(),
    }
}
