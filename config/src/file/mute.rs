//! The `[[mute]]` tables.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, ensure_valid};

#[derive(Clone, Debug, PartialEq)]
pub struct Mute {
    /// The id of the finding.
    pub id: String,
    pub reason: String,
    /// The last day on which the mute applies.
    pub last_muted_date: Option<Date>,
}

/// A muted finding.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawMute {
    /// The id of the finding.
    id: String,
    /// Why the finding is muted. Reports show this instead of the finding.
    #[schemars(with = "String")]
    reason: Spanned<String>,
    /// The last day on which the mute applies, such as 2030-01-31.
    #[schemars(with = "Option<serde_json::Value>")]
    until: Option<Spanned<toml::Value>>,
}

impl RawMute {
    pub fn validate(self) -> Result<Mute, Diagnostic> {
        let has_reason = !self.reason.get_ref().trim().is_empty();
        ensure_valid(&self.reason, has_reason, "give the reason for muting this finding")?;
        let until = self.until.as_ref().map(parse_date).transpose()?;
        Ok(Mute { id: self.id.trim().to_owned(), reason: self.reason.into_inner(), last_muted_date: until })
    }
}

/// Accepts a TOML date or a string.
fn parse_date(value: &Spanned<toml::Value>) -> Result<Date, Diagnostic> {
    let date = match value.get_ref() {
        toml::Value::String(text) => text.parse(),
        other_value => other_value.to_string().parse(),
    };
    date.map_err(|_| Diagnostic::new(value, "write the date as year-month-day, like 2030-01-31"))
}
