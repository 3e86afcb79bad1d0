//! Colors, and the formats in which decoded pixels are stored.

use std::ops::Range;

/// Red, green, blue and alpha.
pub type Color = [u8; 4];

/// The indices of a [`Color`].
pub const CHANNELS: Range<usize> = 0..4;

/// Ordered so that each format can represent all earlier ones without loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PixelFormat {
    Rgb8,
    Rgba8,
    Rgba16,
}

impl PixelFormat {
    pub const fn get_bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgb8 => 3,
            Self::Rgba8 => 4,
            Self::Rgba16 => 8,
        }
    }

    /// Reads the pixel at the start of `bytes`, at 8 bits per channel.
    #[inline(always)]
    pub fn read_color(self, bytes: &[u8]) -> Color {
        match self {
            Self::Rgb8 => [bytes[0], bytes[1], bytes[2], u8::MAX],
            Self::Rgba8 => [bytes[0], bytes[1], bytes[2], bytes[3]],
            Self::Rgba16 => [bytes[0], bytes[2], bytes[4], bytes[6]],
        }
    }

    /// Whether the pixel at the start of `bytes` has an alpha of 0.
    #[inline]
    pub fn is_transparent(self, bytes: &[u8]) -> bool {
        match self {
            Self::Rgb8 => false,
            Self::Rgba8 => bytes[3] == 0,
            Self::Rgba16 => bytes[6..8] == [0, 0],
        }
    }
}

/// Approximate luminance after compositing over white.
#[inline]
pub fn compute_luminance([red, green, blue, alpha]: Color) -> u8 {
    let opaque_luminance = (u16::from(red) * 5 + u16::from(green) * 9 + u16::from(blue) * 2) / 16;
    255 - ((255 - opaque_luminance) * u16::from(alpha) / 255) as u8
}

/// The maximum difference in any channel.
#[inline]
pub fn compute_color_distance(a: Color, b: Color) -> u8 {
    CHANNELS.fold(0, |distance, channel| distance.max(a[channel].abs_diff(b[channel])))
}
