//! Errors from decoding and comparing PNG files.

use std::{io, path::PathBuf};

use super::geometry::Size;

/// Each message has no subject: the caller prefixes it with the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum PngError {
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is not a PNG file")]
    NotPng,
    #[error("is corrupt: the data is truncated")]
    Truncated,
    #[error("is corrupt: a row has the unknown filter type {0}")]
    UnknownFilter(u8),
    #[error("is corrupt: {0}")]
    Corrupt(#[from] png::DecodingError),
    #[error(
        "is too large at {size}: the limits are {} wide, {} high and {} megapixels",
        max_size.width,
        max_size.height,
        max_pixels / 1_000_000
    )]
    TooLarge { size: Size, max_size: Size, max_pixels: u64 },
}

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the old screenshot {0}")]
    OldImage(PngError),
    #[error("the new screenshot {0}")]
    NewImage(PngError),
    #[error("{path} {cause}")]
    File { path: PathBuf, cause: PngError },
    #[error("screenshots of {old} and {new} cannot be compared: an image that covers both is too large")]
    CanvasTooLarge { old: Size, new: Size },
    #[error("cannot encode the diff image: {0}")]
    DiffEncoding(#[from] png::EncodingError),
}
