//! Durations with a unit, such as `"10s"`, `"150ms"` and `"2h"`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};

const MAX_DURATION: Duration = Duration::from_hours(30 * 24);

/// Each variant holds the invalid text.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    #[error("`{0}` could mean months; write `m` for minutes")]
    AmbiguousUnit(String),
    #[error("`{0}` must be above zero and at most 30 days")]
    OutOfRange(String),
    #[error("`{0}` is not a duration; give a number and a unit, like \"150ms\", \"60s\" or \"8h\"")]
    Malformed(String),
}

/// Units are case-insensitive, except that `M` is rejected.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    if text.split(|character: char| !character.is_alphabetic()).any(|unit| unit == "M") {
        return Err(DurationError::AmbiguousUnit(text.to_owned()));
    }
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(duration) if !duration.is_zero() && duration <= MAX_DURATION => Ok(duration),
        Ok(_) => Err(DurationError::OutOfRange(text.to_owned())),
        Err(_) => Err(DurationError::Malformed(text.to_owned())),
    }
}

/// A duration with a unit, such as "150ms", "60s" or "8h".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(inline, with = "String", extend("examples" = ["150ms", "60s", "8h"]))]
pub(crate) struct DurationValue(Duration);

/// Accepts any TOML type, so that a number without a unit gets [`DurationError::Malformed`] and not serde's type error.
impl TryFrom<toml::Value> for DurationValue {
    type Error = DurationError;

    fn try_from(value: toml::Value) -> Result<Self, DurationError> {
        match value {
            toml::Value::String(text) => parse_duration(&text).map(Self),
            other_value => parse_duration(&other_value.to_string()).map(Self),
        }
    }
}

impl From<DurationValue> for Duration {
    fn from(value: DurationValue) -> Self {
        value.0
    }
}

pub(crate) fn deserialize_duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    DurationValue::deserialize(deserializer).map(Duration::from)
}

/// Deserializes `false` as `None`.
pub(crate) fn deserialize_duration_or_false<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    if value == toml::Value::Boolean(false) {
        return Ok(None);
    }
    match DurationValue::try_from(value) {
        Ok(duration) => Ok(Some(duration.into())),
        Err(error) => Err(D::Error::custom(format!("{error}; `false` turns this off"))),
    }
}

/// The schema of [`deserialize_duration_or_false`].
pub(crate) fn build_duration_or_false_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "anyOf": [generator.subschema_for::<DurationValue>(), { "const": false }] })
}
