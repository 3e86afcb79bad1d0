//! Writes the diff image: the new screenshot in light gray, with changes in red, anti-aliasing in amber and masks in
//! blue.
//!
//! It is written row by row during the scan. Indexed color needs a third of the bytes of RGB, so it compresses faster.

use std::{
    cell::RefCell,
    io::{self, Write},
    rc::Rc,
};

use png::{EncodingError, StreamWriter};

use super::{
    color::{PixelFormat, compute_luminance},
    geometry::{Rect, Size},
    grid::{CELL_SIZE, DiffGrid},
    sparse_image::ImagePair,
};

/// The palette has this many shades of each of `TINTS`, from dark to light, followed by `SOLID_COLORS`.
const SHADE_COUNT: u8 = 32;
const TINTS: [[u8; 3]; 4] = [[255, 255, 255], [255, 214, 214], [170, 200, 255], [255, 120, 130]];
const SOLID_COLORS: [[u8; 3]; 2] = [[230, 0, 40], [245, 170, 0]];

const WHITE_INDEX: u8 = SHADE_COUNT - 1;
const CHANGED_CELL_TINT_INDEX: u8 = SHADE_COUNT;
const MASK_TINT_INDEX: u8 = 2 * SHADE_COUNT;
/// The tint of the area outside the overlap of the two screenshots.
const MARGIN_TINT_INDEX: u8 = 3 * SHADE_COUNT;
const CHANGED_PIXEL_INDEX: u8 = 4 * SHADE_COUNT;
const ANTIALIASED_PIXEL_INDEX: u8 = CHANGED_PIXEL_INDEX + 1;

const CHUNK_BYTES: usize = 1 << 16;

/// [`StreamWriter`] takes ownership of its output and does not return it, so the buffer is shared.
#[derive(Clone, Default)]
struct SharedBuffer(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct DiffImageWriter {
    writer: StreamWriter<'static, SharedBuffer>,
    output: SharedBuffer,
    overlap_size: Size,
    format: PixelFormat,
    /// The palette indices of the current row.
    row: Vec<u8>,
}

impl DiffImageWriter {
    pub fn new(canvas_size: Size, overlap_size: Size, format: PixelFormat) -> Result<Self, EncodingError> {
        let output = SharedBuffer::default();
        let mut encoder = png::Encoder::new(output.clone(), canvas_size.width, canvas_size.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(create_palette());
        encoder.set_compression(png::Compression::Fastest);
        encoder.set_filter(png::Filter::Up);
        let writer = encoder.write_header()?.into_stream_writer_with_size(CHUNK_BYTES)?;
        Ok(Self { writer, output, overlap_size, format, row: vec![0; canvas_size.width as usize] })
    }

    pub fn write_row(
        &mut self,
        y: u32,
        images: &ImagePair,
        grid: &DiffGrid,
        masks: &[Rect],
    ) -> Result<(), EncodingError> {
        // The background is the new screenshot, or else the old one, or else white.
        let new_row = images.new.get_row(y);
        let old_row_remainder = images.old.get_row(y).get(new_row.len()..).unwrap_or_default();
        let new_width = new_row.len() / self.format.get_bytes_per_pixel();
        self.row[new_width..].fill(WHITE_INDEX);
        convert_to_gray(&mut self.row, new_row, self.format);
        convert_to_gray(&mut self.row[new_width..], old_row_remainder, self.format);

        let overlap_width = if y < self.overlap_size.height { self.overlap_size.width } else { 0 };
        apply_tint(&mut self.row[overlap_width as usize..], MARGIN_TINT_INDEX);
        for (column, cell_row) in self.row[..overlap_width as usize].chunks_mut(CELL_SIZE as usize).enumerate() {
            let cell_index = grid.get_first_cell_index(y) + column;
            if grid.diff_bits[cell_index] != 0 {
                highlight_differences(cell_row, grid.get_row_bits(cell_index, y), grid.is_changed[cell_index]);
            }
        }
        for columns in masks.iter().filter_map(|mask| mask.get_columns_in_row(y, overlap_width)) {
            apply_tint(&mut self.row[columns.start as usize..columns.end as usize], MASK_TINT_INDEX);
        }
        Ok(self.writer.write_all(&self.row)?)
    }

    /// Returns the PNG file.
    pub fn finish(self) -> Result<Vec<u8>, EncodingError> {
        self.writer.finish()?;
        Ok(self.output.0.take())
    }
}

fn highlight_differences(cell_row: &mut [u8], diff_bits: u8, is_changed: bool) {
    // Tinting the whole cell makes a single changed pixel visible.
    if is_changed {
        apply_tint(cell_row, CHANGED_CELL_TINT_INDEX);
    }
    let highlight_index = if is_changed { CHANGED_PIXEL_INDEX } else { ANTIALIASED_PIXEL_INDEX };
    for (x, palette_index) in cell_row.iter_mut().enumerate() {
        if diff_bits & (1 << x) != 0 {
            *palette_index = highlight_index;
        }
    }
}

fn convert_to_gray(palette_indices: &mut [u8], pixels: &[u8], format: PixelFormat) {
    // Inlined once per format, so that the loop has no branch on `format`.
    #[inline(always)]
    fn convert_pixels(palette_indices: &mut [u8], pixels: &[u8], format: PixelFormat) {
        for (palette_index, pixel) in palette_indices.iter_mut().zip(pixels.chunks_exact(format.get_bytes_per_pixel()))
        {
            *palette_index = compute_luminance(format.read_color(pixel)) / (u8::MAX / SHADE_COUNT + 1);
        }
    }
    match format {
        PixelFormat::Rgb8 => convert_pixels(palette_indices, pixels, PixelFormat::Rgb8),
        PixelFormat::Rgba8 => convert_pixels(palette_indices, pixels, PixelFormat::Rgba8),
        PixelFormat::Rgba16 => convert_pixels(palette_indices, pixels, PixelFormat::Rgba16),
    }
}

/// Replaces each index with the same shade of the tint whose first palette entry is `tint_index`.
fn apply_tint(palette_indices: &mut [u8], tint_index: u8) {
    for palette_index in palette_indices {
        *palette_index = tint_index + *palette_index % SHADE_COUNT;
    }
}

fn create_palette() -> Vec<u8> {
    let mut palette = Vec::new();
    for tint in TINTS {
        for shade in 0..SHADE_COUNT {
            // Black maps to 60% of the tint's brightness.
            let brightness = 0.6 + 0.4 * f32::from(shade) / f32::from(SHADE_COUNT - 1);
            palette.extend(tint.map(|channel| (f32::from(channel) * brightness).round() as u8));
        }
    }
    palette.extend(SOLID_COLORS.as_flattened());
    palette
}
