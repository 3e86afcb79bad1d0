//! Decoded pixels, stored as bands (horizontal strips of rows), so that only part of an image needs to be in memory.

use std::ops::Range;

use super::{
    color::{Color, PixelFormat},
    geometry::Point,
};

pub const BAND_HEIGHT: u32 = 32;

/// A range of columns of up to [`BAND_HEIGHT`] consecutive rows.
pub struct Band {
    pub format: PixelFormat,
    pub columns: Range<u32>,
    pub bytes: Vec<u8>,
}

impl Band {
    fn get_stride(&self) -> usize {
        self.columns.len() * self.format.get_bytes_per_pixel()
    }

    /// Copies the intersection with `columns`. `None` if it is empty.
    pub fn crop_to_columns(&self, columns: Range<u32>) -> Option<Self> {
        let columns = columns.start.max(self.columns.start)..columns.end.min(self.columns.end);
        if columns.is_empty() {
            return None;
        }
        let get_offset = |x: u32| (x - self.columns.start) as usize * self.format.get_bytes_per_pixel();
        let byte_range = get_offset(columns.start)..get_offset(columns.end);
        let rows: Vec<_> = self.bytes.chunks(self.get_stride()).map(|row| &row[byte_range.clone()]).collect();
        Some(Self { format: self.format, columns, bytes: rows.concat() })
    }
}

/// The parts of one image that are in memory.
#[derive(Default)]
pub struct SparseImage {
    /// Indexed by `y / BAND_HEIGHT`.
    pub bands: Vec<Option<Band>>,
}

impl SparseImage {
    #[inline(always)]
    fn get_band_and_row(&self, y: u32) -> Option<(&Band, &[u8])> {
        let band = self.bands.get((y / BAND_HEIGHT) as usize)?.as_ref()?;
        let row_offset = (y % BAND_HEIGHT) as usize * band.get_stride();
        Some((band, band.bytes.get(row_offset..row_offset + band.get_stride())?))
    }

    /// The bytes of row `y`. Empty if `y` is outside the image.
    pub fn get_row(&self, y: u32) -> &[u8] {
        self.get_band_and_row(y).map_or(&[], |(_, row)| row)
    }

    /// `None` if `point` is outside the image or not in memory.
    #[inline(always)]
    pub fn get_color(&self, point: Point) -> Option<Color> {
        let x = u32::try_from(point.x).ok()?;
        let (band, row) = self.get_band_and_row(u32::try_from(point.y).ok()?)?;
        if !band.columns.contains(&x) {
            return None;
        }
        let offset = (x - band.columns.start) as usize * band.format.get_bytes_per_pixel();
        Some(band.format.read_color(&row[offset..]))
    }
}

#[derive(Default)]
pub struct ImagePair {
    pub old: SparseImage,
    pub new: SparseImage,
}

impl ImagePair {
    /// The old color and the new color.
    #[inline(always)]
    pub fn get_colors(&self, point: Point) -> Option<(Color, Color)> {
        Some((self.old.get_color(point)?, self.new.get_color(point)?))
    }
}
