//! The single pass over both images. Three uncropped bands of each are in memory: the current one and its neighbors.

use std::ops::Range;

use super::{
    antialiasing::is_antialiasing_only,
    color::PixelFormat,
    decode::BandStream,
    diff_image::DiffImageWriter,
    error::CompareError,
    geometry::{Rect, Size},
    grid::{CELL_SIZE, DiffGrid},
    options::CompareOptions,
    sparse_image::{BAND_HEIGHT, ImagePair},
};

/// The memory limit for the pixels that are retained to classify regions.
const MAX_RETAINED_BYTES: usize = 24 << 20;

pub struct ScanResult {
    pub grid: DiffGrid,
    /// Contains the pixels within [`BAND_HEIGHT`] of a change.
    pub images: ImagePair,
    pub diff_png: Option<Vec<u8>>,
}

/// Both streams must have the same pixel format.
pub fn scan_images(
    old_stream: BandStream,
    new_stream: BandStream,
    options: CompareOptions,
) -> Result<ScanResult, CompareError> {
    let overlap_size = old_stream.size.intersection(new_stream.size);
    let canvas_size = old_stream.size.union(new_stream.size);
    let mut diff_writer = if options.render_diff_image {
        Some(DiffImageWriter::new(canvas_size, overlap_size, old_stream.format)?)
    } else {
        None
    };
    let mut scanner = Scanner {
        old_stream,
        new_stream,
        overlap_size,
        masks: options.masks,
        grid: DiffGrid::new(overlap_size),
        images: ImagePair::default(),
        changed_columns_by_band: Vec::new(),
        retained_bytes: 0,
    };

    // The anti-aliasing test reads the rows below a pixel, so decoding stays one band ahead.
    scanner.receive_bands()?;
    for band_index in 0..canvas_size.height.div_ceil(BAND_HEIGHT) {
        scanner.receive_bands()?;
        let band_top = band_index * BAND_HEIGHT;
        let band_bottom = band_top + BAND_HEIGHT;
        scanner.compare_band(band_top..band_bottom.min(overlap_size.height));
        if let Some(diff_writer) = &mut diff_writer {
            for y in band_top..band_bottom.min(canvas_size.height) {
                diff_writer.write_row(y, &scanner.images, &scanner.grid, options.masks)?;
            }
        }
        if let Some(previous_index) = band_index.checked_sub(1) {
            scanner.release_band(previous_index as usize);
        }
    }
    let diff_png = diff_writer.map(DiffImageWriter::finish).transpose()?;
    Ok(ScanResult { grid: scanner.grid, images: scanner.images, diff_png })
}

struct Scanner<'a> {
    old_stream: BandStream,
    new_stream: BandStream,
    overlap_size: Size,
    masks: &'a [Rect],
    grid: DiffGrid,
    images: ImagePair,
    /// For each compared band, the range of pixel columns that contains its changed cells.
    changed_columns_by_band: Vec<Option<Range<u32>>>,
    retained_bytes: usize,
}

impl Scanner<'_> {
    /// Receives the next band of each image.
    fn receive_bands(&mut self) -> Result<(), CompareError> {
        self.images.old.bands.push(self.old_stream.receive_band().map_err(CompareError::OldImage)?);
        self.images.new.bands.push(self.new_stream.receive_band().map_err(CompareError::NewImage)?);
        Ok(())
    }

    fn compare_band(&mut self, rows: Range<u32>) {
        let mut has_differences = false;
        for y in rows.clone() {
            has_differences |= match self.old_stream.format {
                PixelFormat::Rgb8 => self.mark_differing_pixels::<{ PixelFormat::Rgb8.get_bytes_per_pixel() }>(y),
                PixelFormat::Rgba8 => self.mark_differing_pixels::<{ PixelFormat::Rgba8.get_bytes_per_pixel() }>(y),
                PixelFormat::Rgba16 => self.mark_differing_pixels::<{ PixelFormat::Rgba16.get_bytes_per_pixel() }>(y),
            };
        }
        let changed_columns = if has_differences { self.mark_changed_cells(rows) } else { None };
        self.changed_columns_by_band.push(changed_columns);
    }

    /// Marks the unmasked differing pixels of row `y`. Returns whether any byte of the row differs.
    fn mark_differing_pixels<const PIXEL_BYTES: usize>(&mut self, y: u32) -> bool {
        let format = self.old_stream.format;
        let row_bytes = self.overlap_size.width as usize * PIXEL_BYTES;
        let old_row = &self.images.old.get_row(y)[..row_bytes];
        let new_row = &self.images.new.get_row(y)[..row_bytes];
        if old_row == new_row {
            return false;
        }
        let mask_bits = compute_mask_bits(self.masks, y, self.overlap_size.width);
        let first_cell_index = self.grid.get_first_cell_index(y);
        let cell_bytes = CELL_SIZE as usize * PIXEL_BYTES;
        for (column, (old_bytes, new_bytes)) in old_row.chunks(cell_bytes).zip(new_row.chunks(cell_bytes)).enumerate() {
            if old_bytes == new_bytes {
                continue;
            }
            let pixel_pairs = old_bytes.as_chunks::<PIXEL_BYTES>().0.iter().zip(new_bytes.as_chunks::<PIXEL_BYTES>().0);
            let mut diff_bits = 0;
            for (x, (old, new)) in pixel_pairs.enumerate() {
                let differs = old != new && !(format.is_transparent(old) && format.is_transparent(new));
                diff_bits |= u8::from(differs) << x;
            }
            self.grid.add_row_bits(first_cell_index + column, y, diff_bits & !mask_bits[column]);
        }
        true
    }

    /// Marks the cells in the pixel `rows` that differ by more than anti-aliasing. Returns their pixel columns.
    fn mark_changed_cells(&mut self, rows: Range<u32>) -> Option<Range<u32>> {
        let first_index = self.grid.get_first_cell_index(rows.start);
        let end_index = self.grid.get_first_cell_index(rows.end - 1) + self.grid.column_count;
        let mut changed_columns = None;
        for cell_index in first_index..end_index {
            if self.grid.diff_bits[cell_index] == 0 {
                continue;
            }
            let cell = self.grid.get_cell(cell_index);
            if !is_antialiasing_only(&self.images, cell) {
                self.grid.is_changed[cell_index] = true;
                let cell_columns = cell.origin.x as u32..cell.origin.x as u32 + CELL_SIZE;
                changed_columns = Some(match changed_columns {
                    Some(columns) => merge_ranges(columns, cell_columns),
                    None => cell_columns,
                });
            }
        }
        changed_columns
    }

    /// Returns the band's buffers to the decoders, and retains a copy of the columns that are near a change.
    fn release_band(&mut self, band_index: usize) {
        let neighboring_bands = &self.changed_columns_by_band[band_index.saturating_sub(1)..];
        let changed_columns = neighboring_bands.iter().flatten().cloned().reduce(merge_ranges);
        let columns_to_retain = changed_columns
            .filter(|_| self.retained_bytes < MAX_RETAINED_BYTES)
            .map(|columns| columns.start.saturating_sub(BAND_HEIGHT)..columns.end + BAND_HEIGHT);
        for (image, stream) in [(&mut self.images.old, &self.old_stream), (&mut self.images.new, &self.new_stream)] {
            let Some(band) = image.bands[band_index].take() else { continue };
            let cropped_band = columns_to_retain.clone().and_then(|columns| band.crop_to_columns(columns));
            self.retained_bytes += cropped_band.as_ref().map_or(0, |cropped| cropped.bytes.len());
            image.bands[band_index] = cropped_band;
            stream.recycle_band(band);
        }
    }
}

/// The smallest range that contains both `a` and `b`.
fn merge_ranges(a: Range<u32>, b: Range<u32>) -> Range<u32> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// One bit per masked pixel of row `y`, with one byte per cell.
fn compute_mask_bits(masks: &[Rect], y: u32, image_width: u32) -> Vec<u8> {
    let mut mask_bits = vec![0; image_width.div_ceil(CELL_SIZE) as usize];
    for columns in masks.iter().filter_map(|mask| mask.get_columns_in_row(y, image_width)) {
        for cell_column in columns.start / CELL_SIZE..columns.end.div_ceil(CELL_SIZE) {
            let get_bits_left_of = |x: u32| {
                let bit_count = x.saturating_sub(cell_column * CELL_SIZE).min(CELL_SIZE);
                ((1_u16 << bit_count) - 1) as u8
            };
            mask_bits[cell_column as usize] |= get_bits_left_of(columns.end) & !get_bits_left_of(columns.start);
        }
    }
    mask_bits
}
