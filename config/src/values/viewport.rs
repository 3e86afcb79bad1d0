//! A viewport, written as `1024x768` or, for a phone, as `390x844@3 touch`.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

const SIDE_LENGTH_RANGE: RangeInclusive<u32> = 100..=8192;
const SCALE_FACTOR_RANGE: RangeInclusive<f64> = 0.5..=4.0;

/// `width` and `height` are in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Device pixels per hundred CSS pixels.
    pub scale_percent: u32,
    pub has_touch: bool,
}

/// Each variant holds the invalid text.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ViewportError {
    #[error("`{0}` is not a viewport; write it like \"1024x768\" or \"390x844@3 touch\"")]
    Malformed(String),
    #[error(
        "each side of the viewport `{0}` must be from {min} to {max}",
        min = SIDE_LENGTH_RANGE.start(),
        max = SIDE_LENGTH_RANGE.end()
    )]
    SideOutOfRange(String),
    #[error(
        "the scale of the viewport `{0}` must be from {min} to {max}",
        min = SCALE_FACTOR_RANGE.start(),
        max = SCALE_FACTOR_RANGE.end()
    )]
    ScaleOutOfRange(String),
}

impl Viewport {
    /// Creates a viewport with scale factor 1 and no touch input.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height, scale_percent: 100, has_touch: false }
    }

    pub fn get_scale_factor(self) -> f64 {
        f64::from(self.scale_percent) / 100.0
    }
}

impl FromStr for Viewport {
    type Err = ViewportError;

    fn from_str(text: &str) -> Result<Self, ViewportError> {
        let create_syntax_error = || ViewportError::Malformed(text.to_owned());
        let lowercase_text = text.trim().to_lowercase();
        let has_touch = lowercase_text.ends_with("touch");
        let size_and_scale = lowercase_text.trim_suffix("touch");
        let (size, scale) = size_and_scale.split_once('@').unwrap_or((size_and_scale, "1"));
        let (width, height) = size.split_once(['x', '×']).ok_or_else(create_syntax_error)?;
        let width = width.trim().parse().map_err(|_| create_syntax_error())?;
        let height = height.trim().parse().map_err(|_| create_syntax_error())?;
        let scale_factor: f64 = scale.trim().trim_end_matches('x').parse().map_err(|_| create_syntax_error())?;
        if !SIDE_LENGTH_RANGE.contains(&width) || !SIDE_LENGTH_RANGE.contains(&height) {
            return Err(ViewportError::SideOutOfRange(text.to_owned()));
        }
        if !SCALE_FACTOR_RANGE.contains(&scale_factor) {
            return Err(ViewportError::ScaleOutOfRange(text.to_owned()));
        }
        Ok(Self { width, height, scale_percent: (scale_factor * 100.0).round() as u32, has_touch })
    }
}

/// This form is stored in trails and hashed into finding ids, so it must not change.
impl fmt::Display for Viewport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)?;
        if self.scale_percent != 100 {
            write!(formatter, "@{}", self.get_scale_factor())?;
        }
        if self.has_touch {
            formatter.write_str(" touch")?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Viewport {
    type Error = ViewportError;

    fn try_from(text: String) -> Result<Self, ViewportError> {
        text.parse()
    }
}

impl From<Viewport> for String {
    fn from(viewport: Viewport) -> Self {
        viewport.to_string()
    }
}
