//! Formats JavaScript literals and comments, escaping any text so that it cannot become code.

use serde::Serialize;
use serde_json::Value;

/// A longer array or object literal is split into one line per element.
const MAX_INLINE_BYTES: usize = 100;
const INDENT: &str = "  ";

/// Whether `character` can end a line of JavaScript, or change how an editor displays it.
fn needs_unicode_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn escape_character(character: char) -> String {
    if needs_unicode_escape(character) { format!("\\u{:04x}", u32::from(character)) } else { character.into() }
}

pub fn quote_string(text: &str) -> String {
    Value::from(text).to_string().chars().map(escape_character).collect()
}

/// Unlike JSON, the result has unquoted keys, and short arrays and objects are on one line.
pub fn format_literal(value: &impl Serialize) -> String {
    format_value(&serde_json::json!(value), "")
}

/// Joins `properties`, which are already JavaScript, into an object literal on one line.
pub fn format_inline_object(properties: &[String]) -> String {
    format!("{{ {} }}", properties.join(", "))
}

fn format_value(value: &Value, indent: &str) -> String {
    let element_indent = format!("{indent}{INDENT}");
    match value {
        Value::String(text) => quote_string(text),
        Value::Array(items) => {
            let elements: Vec<_> = items.iter().map(|item| format_value(item, &element_indent)).collect();
            join_elements("[", &elements, "]", indent)
        }
        Value::Object(properties) => {
            let elements: Vec<_> = properties
                .iter()
                .map(|(name, value)| format!("{}: {}", format_key(name), format_value(value, &element_indent)))
                .collect();
            join_elements("{ ", &elements, " }", indent)
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

fn join_elements(opening_bracket: &str, elements: &[String], closing_bracket: &str, indent: &str) -> String {
    let inline_literal = format!("{opening_bracket}{}{closing_bracket}", elements.join(", "));
    if inline_literal.len() <= MAX_INLINE_BYTES && !inline_literal.contains('\n') {
        return inline_literal;
    }
    let lines: String = elements.iter().map(|element| format!("{indent}{INDENT}{element},\n")).collect();
    format!("{}\n{lines}{indent}{}", opening_bracket.trim(), closing_bracket.trim())
}

/// Any name but a plain identifier becomes a computed key, so that `__proto__` does not set the prototype.
fn format_key(name: &str) -> String {
    let is_identifier = name.starts_with(|character: char| character.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_identifier { name.to_owned() } else { format!("[{}]", quote_string(name)) }
}

pub fn format_comment(text: &str) -> String {
    format!("// {}", text.replace(needs_unicode_escape, " "))
}

/// Returns the source of a regular expression that matches `text`, with any digits in place of its numbers.
pub fn format_regex_source(text: &str) -> String {
    let mut source = String::new();
    for character in text.chars() {
        match character {
            '0'..='9' if source.ends_with(r"\d+") => {}
            '0'..='9' => source.push_str(r"\d+"),
            _ if r"\/^$.*+?()[]{}|".contains(character) => source.extend(['\\', character]),
            _ => source.push_str(&escape_character(character)),
        }
    }
    source
}

pub fn indent_lines(code: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{INDENT}{line}\n") }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINE_TERMINATORS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn text_cannot_end_its_literal_or_comment(text in "(?s)([\"'`\\\\/$\\{\\}*\n\r\u{2028}\u{202e}\u{85}]|.){0,30}") {
            prop_assert_eq!(serde_json::from_str::<String>(&quote_string(&text)).unwrap(), text.clone());
            for code in [quote_string(&text), format_comment(&text), format_regex_source(&text)] {
                prop_assert!(!code.contains(LINE_TERMINATORS), "{code}");
            }
            prop_assert!(!format_regex_source(&text).replace(r"\\", "").replace(r"\/", "").contains('/'));
        }
    }
}
