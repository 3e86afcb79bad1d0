//! The fast path for decoding screenshots: 8-bit RGB or RGBA, not interlaced.
//!
//! Reversing the Paeth filter is sequential per pixel, and is over half of the time that the `png` crate takes to
//! decode a screenshot. Most pixels of a web page equal the pixel above, so such blocks can be copied instead. Here the
//! `png` crate only verifies and inflates the chunks.

use png::{Decoded, StreamingDecoder, UnfilterRegion};

use super::{color::PixelFormat, error::PngError};

/// The size of the inflate buffer, in addition to one row. It must be well above deflate's 32 kB window.
const BUFFER_BYTES: usize = 192 << 10;
/// The buffer is compacted when less than this is free.
const MIN_FREE_BYTES: usize = 16 << 10;
/// The number of pixels that are tested and copied together.
const BLOCK_PIXELS: usize = 8;

const FILTER_NONE: u8 = 0;
const FILTER_SUB: u8 = 1;
const FILTER_UP: u8 = 2;
const FILTER_AVERAGE: u8 = 3;
const FILTER_PAETH: u8 = 4;

pub struct FastRowDecoder<'png> {
    remaining_input: &'png [u8],
    decoder: StreamingDecoder,
    format: PixelFormat,
    /// Inflated rows, each a filter type byte followed by the filtered bytes.
    buffer: Vec<u8>,
    /// How much of `buffer` is filled, and how much of that the inflater has released.
    buffer_region: UnfilterRegion,
    /// The offset of the next unread row in `buffer`.
    next_row_offset: usize,
    previous_row: Vec<u8>,
}

impl<'png> FastRowDecoder<'png> {
    pub fn new(png: &'png [u8], width: u32, format: PixelFormat) -> Self {
        let stride = width as usize * format.get_bytes_per_pixel();
        let mut decoder = StreamingDecoder::new();
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        Self {
            remaining_input: png,
            decoder,
            format,
            buffer: vec![0; BUFFER_BYTES + stride],
            buffer_region: UnfilterRegion::default(),
            next_row_offset: 0,
            previous_row: vec![0; stride],
        }
    }

    pub fn read_row(&mut self, row: &mut [u8]) -> Result<(), PngError> {
        let encoded_length = 1 + row.len();
        while self.count_unread_bytes() < encoded_length {
            let is_end_of_input = self.inflate_more()?;
            if is_end_of_input && self.count_unread_bytes() < encoded_length {
                return Err(PngError::Truncated);
            }
        }
        let filter_type = self.buffer[self.next_row_offset];
        let residuals = &self.buffer[self.next_row_offset + 1..][..row.len()];
        match self.format {
            PixelFormat::Rgb8 => unfilter_row::<3>(filter_type, residuals, &self.previous_row, row)?,
            _ => unfilter_row::<4>(filter_type, residuals, &self.previous_row, row)?,
        }
        self.next_row_offset += encoded_length;
        self.previous_row.copy_from_slice(row);
        Ok(())
    }

    /// Verifies the rest of the file.
    pub fn finish(mut self) -> Result<(), PngError> {
        while !self.remaining_input.is_empty() {
            let (consumed_bytes, event) = self.decoder.update(self.remaining_input, None)?;
            self.remaining_input = &self.remaining_input[consumed_bytes..];
            if matches!(event, Decoded::ChunkComplete(png::chunk::IEND)) {
                return Ok(());
            }
        }
        Err(PngError::Truncated)
    }

    fn count_unread_bytes(&self) -> usize {
        self.buffer_region.filled - self.next_row_offset
    }

    /// Returns whether the end of the input was reached.
    fn inflate_more(&mut self) -> Result<bool, PngError> {
        if self.buffer.len() - self.buffer_region.filled < MIN_FREE_BYTES {
            let discarded_bytes = self.next_row_offset.min(self.buffer_region.available);
            self.buffer.copy_within(discarded_bytes..self.buffer_region.filled, 0);
            self.next_row_offset -= discarded_bytes;
            self.buffer_region.available -= discarded_bytes;
            self.buffer_region.filled -= discarded_bytes;
        }
        let mut output = self.buffer_region.as_buf(&mut self.buffer);
        let (consumed_bytes, event) = self.decoder.update(self.remaining_input, Some(&mut output))?;
        self.remaining_input = &self.remaining_input[consumed_bytes..];
        Ok(self.remaining_input.is_empty() || matches!(event, Decoded::ChunkComplete(png::chunk::IEND)))
    }
}

fn unfilter_row<const PIXEL_BYTES: usize>(
    filter_type: u8,
    residuals: &[u8],
    previous_row: &[u8],
    row: &mut [u8],
) -> Result<(), PngError> {
    let mut state = FilterState { left: [0; PIXEL_BYTES], upper_left: [0; PIXEL_BYTES] };
    match filter_type {
        FILTER_NONE => row.copy_from_slice(residuals),
        FILTER_SUB => state.unfilter_pixels(residuals, previous_row, row, |left, _, _| left),
        FILTER_UP => {
            for ((byte, residual), above) in row.iter_mut().zip(residuals).zip(previous_row) {
                *byte = above.wrapping_add(*residual);
            }
        }
        FILTER_AVERAGE => state.unfilter_pixels(residuals, previous_row, row, |left, above, _| left.midpoint(above)),
        FILTER_PAETH => state.unfilter_paeth_row(residuals, previous_row, row),
        _ => return Err(PngError::UnknownFilter(filter_type)),
    }
    Ok(())
}

/// The neighbors of the next pixel to decode.
struct FilterState<const PIXEL_BYTES: usize> {
    left: [u8; PIXEL_BYTES],
    upper_left: [u8; PIXEL_BYTES],
}

impl<const PIXEL_BYTES: usize> FilterState<PIXEL_BYTES> {
    #[inline(always)]
    fn unfilter_paeth_row(&mut self, residuals: &[u8], previous_row: &[u8], row: &mut [u8]) {
        let block_bytes = BLOCK_PIXELS * PIXEL_BYTES;
        let input_blocks = residuals.chunks_exact(block_bytes).zip(previous_row.chunks_exact(block_bytes));
        for ((block_residuals, block_above), block) in input_blocks.zip(row.chunks_exact_mut(block_bytes)) {
            // If `left` equals `upper_left`, Paeth predicts the pixel above. With a residual of 0, the same then holds
            // for the next pixel.
            if self.left == self.upper_left && block_residuals.iter().fold(0, |bits, byte| bits | byte) == 0 {
                block.copy_from_slice(block_above);
                self.left.copy_from_slice(&block_above[block_bytes - PIXEL_BYTES..]);
                self.upper_left = self.left;
            } else {
                self.unfilter_pixels(block_residuals, block_above, block, predict_paeth);
            }
        }
        let offset = row.len() - row.len() % block_bytes;
        self.unfilter_pixels(&residuals[offset..], &previous_row[offset..], &mut row[offset..], predict_paeth);
    }

    /// The arguments of `predict` are the bytes to the left, above, and to the upper left.
    #[inline(always)]
    fn unfilter_pixels(
        &mut self,
        residuals: &[u8],
        previous_row: &[u8],
        row: &mut [u8],
        predict: impl Fn(u8, u8, u8) -> u8,
    ) {
        let inputs = residuals.as_chunks::<PIXEL_BYTES>().0.iter().zip(previous_row.as_chunks::<PIXEL_BYTES>().0);
        for ((residual, above), pixel) in inputs.zip(row.as_chunks_mut::<PIXEL_BYTES>().0) {
            for channel in 0..PIXEL_BYTES {
                let prediction = predict(self.left[channel], above[channel], self.upper_left[channel]);
                self.left[channel] = prediction.wrapping_add(residual[channel]);
            }
            *pixel = self.left;
            self.upper_left = *above;
        }
    }
}

/// The argument that is nearest to `left + above - upper_left`. In a tie, the earlier argument.
#[inline(always)]
fn predict_paeth(left: u8, above: u8, upper_left: u8) -> u8 {
    let vertical_gradient = i16::from(left) - i16::from(upper_left);
    let horizontal_gradient = i16::from(above) - i16::from(upper_left);
    let left_distance = horizontal_gradient.abs();
    let above_distance = vertical_gradient.abs();
    let upper_left_distance = (vertical_gradient + horizontal_gradient).abs();
    let (nearest, min_distance) =
        if left_distance <= above_distance { (left, left_distance) } else { (above, above_distance) };
    if min_distance <= upper_left_distance { nearest } else { upper_left }
}
