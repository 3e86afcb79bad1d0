//! Percentages and byte sizes, which are written as a number with a unit.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, de::Error};

const MIN_BYTE_SIZE: f64 = 1e6;

/// Deserializes a value such as `"25%"` as a fraction from 0 to 1. The error message says that it is a share of
/// `total_name`.
pub(crate) fn deserialize_fraction<'de, D: Deserializer<'de>>(
    deserializer: D,
    total_name: &str,
    percent_range: RangeInclusive<f64>,
) -> Result<f64, D::Error> {
    if let Some((percent, unit)) = parse_quantity(&toml::Value::deserialize(deserializer)?)
        && unit == "%"
        && percent_range.contains(&percent)
    {
        return Ok(percent / 100.0);
    }
    let (min, max) = percent_range.into_inner();
    Err(D::Error::custom(format!("give a share of {total_name}, from \"{min}%\" to \"{max}%\"")))
}

/// Deserializes a value such as `"1.5 GB"` as a number of bytes.
pub(crate) fn deserialize_byte_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let quantity = parse_quantity(&toml::Value::deserialize(deserializer)?);
    match quantity.and_then(|(number, unit)| Some(number * get_bytes_per_unit(&unit)?)) {
        Some(bytes) if bytes >= MIN_BYTE_SIZE => Ok(bytes as u64),
        _ => Err(D::Error::custom("give a size of at least 1 MB, like \"500MB\" or \"2GB\"")),
    }
}

fn get_bytes_per_unit(unit: &str) -> Option<f64> {
    match unit {
        "mb" => Some(1e6),
        "gb" => Some(1e9),
        "tb" => Some(1e12),
        "mib" => Some(f64::from(1 << 20)),
        "gib" => Some(f64::from(1 << 30)),
        _ => None,
    }
}

/// Splits a string such as `"1.5 GB"` into its number and its lowercase unit.
fn parse_quantity(value: &toml::Value) -> Option<(f64, String)> {
    let text = value.as_str()?.trim();
    let unit_offset = text.find(|character: char| !character.is_ascii_digit() && character != '.')?;
    let (number, unit) = text.split_at(unit_offset);
    Some((number.parse().ok()?, unit.trim().to_lowercase()))
}
