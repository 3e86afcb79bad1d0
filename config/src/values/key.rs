//! A keyboard key with its modifiers, written as `ArrowUp` or `Control+z`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::suggestion::{find_closest_name, format_suggestion};

#[rustfmt::skip]
const NAMED_KEYS: [&str; 26] = [
    "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Tab", "Escape", "Enter", "Space", "Home", "End", "PageUp",
    "PageDown", "Backspace", "Delete", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Key {
    /// One character, or the name of a key such as `ArrowUp`.
    pub name: String,
    pub control: bool,
    pub alt: bool,
    pub meta: bool,
    pub shift: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("`{0}` is not a modifier; use Control, Alt, Meta or Shift")]
    UnknownModifier(String),
    #[error("`{name}` is not a key{}", format_suggestion(*.suggestion))]
    UnknownKey { name: String, suggestion: Option<&'static str> },
}

impl Key {
    /// Creates a key with no modifiers.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether the key activates a focused button or link.
    pub fn is_activation_key(&self) -> bool {
        matches!(self.name.as_str(), "Enter" | "Space")
    }
}

/// Modifiers and key names are case-insensitive.
impl FromStr for Key {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let mut key = Self::default();
        let mut remainder = text.trim();
        // A `+` at the end is the key itself.
        while let Some((modifier, text_after)) = remainder.split_once('+')
            && !text_after.is_empty()
        {
            match modifier.trim().to_lowercase().as_str() {
                "control" | "ctrl" => key.control = true,
                "alt" | "option" => key.alt = true,
                "meta" | "cmd" => key.meta = true,
                "shift" => key.shift = true,
                _ => return Err(KeyError::UnknownModifier(modifier.to_owned())),
            }
            remainder = text_after.trim();
        }
        key.name = normalize_key_name(remainder)?.to_owned();
        Ok(key)
    }
}

fn normalize_key_name(name: &str) -> Result<&str, KeyError> {
    match NAMED_KEYS.into_iter().find(|known_name| known_name.eq_ignore_ascii_case(name)) {
        Some(known_name) => Ok(known_name),
        None if name.chars().count() == 1 => Ok(name),
        None => Err(KeyError::UnknownKey { name: name.to_owned(), suggestion: find_closest_name(name, NAMED_KEYS) }),
    }
}

/// This form is stored in trails and hashed into finding ids, so it must not change.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modifiers = [(self.control, "Control"), (self.alt, "Alt"), (self.meta, "Meta"), (self.shift, "Shift")];
        for (is_pressed, modifier) in modifiers {
            if is_pressed {
                write!(formatter, "{modifier}+")?;
            }
        }
        formatter.write_str(&self.name)
    }
}

impl TryFrom<String> for Key {
    type Error = KeyError;

    fn try_from(text: String) -> Result<Self, KeyError> {
        text.parse()
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}
