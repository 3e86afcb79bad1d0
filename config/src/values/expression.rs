//! Source text in the config that is evaluated in the page.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use toml::Spanned;

use crate::diagnostic::SourceOffset;

/// A JavaScript expression or a CSS selector.
#[derive(Clone, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(inline, with = "String")]
pub struct Expression {
    pub source: String,
    /// `None` for an expression that soakd generated.
    pub offset: Option<SourceOffset>,
}

impl Expression {
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), offset: None }
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Spanned::<String>::deserialize(deserializer)?;
        let source = text.get_ref().trim().trim_end_matches(';').to_owned();
        if source.is_empty() {
            return Err(D::Error::custom("this value must not be empty"));
        }
        Ok(Self { source, offset: Some(SourceOffset::from_spanned(&text)) })
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}
