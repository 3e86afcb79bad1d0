//! Deserializers for strings that a page controls, which may have any length and contain unpaired surrogates.

use serde::{Deserialize, Deserializer};
use serde_bytes::ByteBuf;

const MAX_TEXT_BYTES: usize = 2000;

/// Replaces invalid UTF-8 with U+FFFD.
pub(crate) fn deserialize_lossy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(String::from_utf8_lossy(&ByteBuf::deserialize(deserializer)?).into_owned())
}

/// Like [`deserialize_lossy`], after truncating to [`MAX_TEXT_BYTES`].
pub(crate) fn deserialize_truncated<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let bytes = ByteBuf::deserialize(deserializer)?;
    Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]).into_owned())
}
