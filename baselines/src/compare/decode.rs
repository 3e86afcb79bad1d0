//! Decodes a PNG file of any color type and bit depth, on a separate thread, into bands of one [`PixelFormat`].

use std::{
    io::Cursor,
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread::Scope,
};

use png::{BitDepth, ColorType};

use super::{
    color::PixelFormat,
    error::PngError,
    geometry::Size,
    sparse_image::{BAND_HEIGHT, Band},
    unfilter::FastRowDecoder,
};

pub const MAX_PIXELS: u64 = 1 << 28;
/// No row of an interlaced image is complete before the last pass, so the whole image must fit in memory.
const MAX_INTERLACED_PIXELS: u64 = 1 << 25;
const MAX_SIZE: Size = Size { width: 1 << 15, height: 1 << 20 };
const MAX_QUEUED_BANDS: usize = 2;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The type and CRC of the last chunk.
const END_CHUNK: &[u8] = b"IEND\xae\x42\x60\x82";

/// Validates the header, and returns the size in it. No pixels are decoded.
pub fn read_png_size(png: &[u8]) -> Result<Size, PngError> {
    Ok(PngDecoder::open(png)?.size)
}

/// A PNG file with a valid header, before any pixel is decoded.
pub struct PngDecoder<'png> {
    png: &'png [u8],
    reader: png::Reader<Cursor<&'png [u8]>>,
    pub size: Size,
}

impl<'png> PngDecoder<'png> {
    pub fn open(png: &'png [u8]) -> Result<Self, PngError> {
        if !png.starts_with(PNG_SIGNATURE) {
            return Err(PngError::NotPng);
        }
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let header = decoder.read_header_info()?;
        let size = Size { width: header.width, height: header.height };
        let max_pixels = if header.interlaced { MAX_INTERLACED_PIXELS } else { MAX_PIXELS };
        if size.width > MAX_SIZE.width || size.height > MAX_SIZE.height || size.get_area() > max_pixels {
            return Err(PngError::TooLarge { size, max_size: MAX_SIZE, max_pixels });
        }
        if !png.windows(END_CHUNK.len()).rev().any(|window| window == END_CHUNK) {
            return Err(PngError::Truncated);
        }
        Ok(Self { png, reader: decoder.read_info()?, size })
    }

    /// The smallest format that represents this image without loss.
    pub fn get_pixel_format(&self) -> PixelFormat {
        match self.reader.output_color_type() {
            (_, BitDepth::Sixteen) => PixelFormat::Rgba16,
            (ColorType::Rgba | ColorType::GrayscaleAlpha, _) => PixelFormat::Rgba8,
            _ => PixelFormat::Rgb8,
        }
    }

    /// Starts the decoding thread, which stops when the stream is dropped.
    pub fn spawn_stream<'scope>(self, scope: &'scope Scope<'scope, '_>, format: PixelFormat) -> BandStream
    where
        'png: 'scope,
    {
        let (band_sender, band_receiver) = mpsc::sync_channel(MAX_QUEUED_BANDS);
        let (buffer_sender, buffer_receiver) = mpsc::channel();
        let size = self.size;
        scope.spawn(move || {
            if let Err(error) = self.decode_bands(format, &band_sender, &buffer_receiver) {
                band_sender.send(Err(error)).ok();
            }
        });
        BandStream { size, format, band_receiver, buffer_sender }
    }

    fn decode_bands(
        mut self,
        format: PixelFormat,
        band_sender: &SyncSender<Result<Band, PngError>>,
        buffer_receiver: &Receiver<Vec<u8>>,
    ) -> Result<(), PngError> {
        let Size { width, height } = self.size;
        let (color_type, bit_depth) = self.reader.output_color_type();
        let source_format =
            SourceFormat { color_type, bytes_per_sample: if bit_depth == BitDepth::Sixteen { 2 } else { 1 } };
        let stride = width as usize * format.get_bytes_per_pixel();
        let source_stride = width as usize * source_format.get_bytes_per_pixel();
        let mut fast_decoder = self.supports_fast_path(format).then(|| FastRowDecoder::new(self.png, width, format));

        let mut deinterlaced_frame = Vec::new();
        if self.reader.info().interlaced {
            deinterlaced_frame = vec![0; source_stride * height as usize];
            self.reader.next_frame(&mut deinterlaced_frame)?;
        }
        let mut deinterlaced_rows = deinterlaced_frame.chunks(source_stride);

        for band_top in (0..height).step_by(BAND_HEIGHT as usize) {
            let mut bytes = buffer_receiver.try_recv().unwrap_or_default();
            bytes.resize(stride * BAND_HEIGHT.min(height - band_top) as usize, 0);
            for row in bytes.chunks_mut(stride) {
                if let Some(source_row) = deinterlaced_rows.next() {
                    source_format.convert_row(source_row, row, format);
                } else if let Some(fast_decoder) = &mut fast_decoder {
                    fast_decoder.read_row(row)?;
                } else {
                    let source_row = self.reader.next_row()?.ok_or(PngError::Truncated)?;
                    source_format.convert_row(source_row.data(), row, format);
                }
            }
            if band_sender.send(Ok(Band { format, columns: 0..width, bytes })).is_err() {
                return Ok(());
            }
        }
        // Verifies the checksums that follow the last row.
        match fast_decoder {
            Some(fast_decoder) => fast_decoder.finish(),
            None => Ok(self.reader.finish()?),
        }
    }

    /// Whether the file is not interlaced, and stores its pixels in `format`.
    fn supports_fast_path(&self, format: PixelFormat) -> bool {
        let header = self.reader.info();
        let has_same_channels = matches!(
            (header.color_type, format),
            (ColorType::Rgb, PixelFormat::Rgb8) | (ColorType::Rgba, PixelFormat::Rgba8)
        );
        has_same_channels && header.bit_depth == BitDepth::Eight && !header.interlaced
    }
}

/// The format of the rows that the `png` crate outputs.
#[derive(Clone, Copy)]
struct SourceFormat {
    color_type: ColorType,
    bytes_per_sample: usize,
}

impl SourceFormat {
    fn get_bytes_per_pixel(self) -> usize {
        self.color_type.samples() * self.bytes_per_sample
    }

    /// `target_format` must be able to represent this format without loss.
    fn convert_row(self, source_row: &[u8], target_row: &mut [u8], target_format: PixelFormat) {
        let ([red_index, green_index, blue_index], alpha_index) = match self.color_type {
            ColorType::Grayscale => ([0, 0, 0], None),
            ColorType::GrayscaleAlpha => ([0, 0, 0], Some(1)),
            ColorType::Rgb | ColorType::Indexed => ([0, 1, 2], None),
            ColorType::Rgba => ([0, 1, 2], Some(3)),
        };
        let source_pixels = source_row.chunks_exact(self.get_bytes_per_pixel());
        for (source, target) in source_pixels.zip(target_row.chunks_exact_mut(target_format.get_bytes_per_pixel())) {
            // An 8-bit sample is extended to 16 bits by repeating its byte.
            let read_sample =
                |index: usize| [source[index * self.bytes_per_sample], source[(index + 1) * self.bytes_per_sample - 1]];
            let alpha = alpha_index.map_or([u8::MAX; 2], read_sample);
            let rgba16 = [read_sample(red_index), read_sample(green_index), read_sample(blue_index), alpha];
            let rgba8 = rgba16.map(|[high_byte, _]| high_byte);
            match target_format {
                PixelFormat::Rgb8 => target.copy_from_slice(&rgba8[..3]),
                PixelFormat::Rgba8 => target.copy_from_slice(&rgba8),
                PixelFormat::Rgba16 => target.copy_from_slice(rgba16.as_flattened()),
            }
        }
    }
}

/// Receives the bands from a decoding thread, top to bottom.
pub struct BandStream {
    pub size: Size,
    pub format: PixelFormat,
    band_receiver: Receiver<Result<Band, PngError>>,
    buffer_sender: Sender<Vec<u8>>,
}

impl BandStream {
    /// `None` after the whole file has been decoded and verified.
    pub fn receive_band(&self) -> Result<Option<Band>, PngError> {
        self.band_receiver.recv().ok().transpose()
    }

    /// Returns the band's buffer to the decoder, which avoids the page faults of a new allocation.
    pub fn recycle_band(&self, band: Band) {
        self.buffer_sender.send(band.bytes).ok();
    }
}
