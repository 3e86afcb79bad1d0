//! Draws test images with anti-aliased shapes.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use soakd_baselines::{CompareOptions, Comparison, Rect, compare_pngs};

pub const WHITE: [u8; 3] = [255; 3];
pub const DARK_GRAY: [u8; 3] = [31, 41, 55];
pub const BLUE: [u8; 3] = [37, 99, 235];

const DEFAULT_SAMPLES_PER_AXIS: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Digit {
    Six,
    Eight,
}

#[derive(Clone, Debug)]
pub struct TestImage {
    pub pixels: RgbImage,
}

impl TestImage {
    /// Filled with white.
    pub fn new(width: u32, height: u32) -> Self {
        Self { pixels: RgbImage::from_pixel(width, height, Rgb(WHITE)) }
    }

    pub fn with_rect(self, rect: Rect, color: [u8; 3]) -> Self {
        self.with_shape(rect, color, 1, |_, _| true)
    }

    pub fn with_rounded_rect(self, rect: Rect, radius: f64, color: [u8; 3]) -> Self {
        self.with_supersampled_rounded_rect(rect, radius, color, DEFAULT_SAMPLES_PER_AXIS)
    }

    /// Different values of `samples_per_axis` simulate different rasterizers.
    pub fn with_supersampled_rounded_rect(
        self,
        rect: Rect,
        radius: f64,
        color: [u8; 3],
        samples_per_axis: u32,
    ) -> Self {
        // The distance, on one axis, from the rectangle that is inset by `radius`.
        let get_distance =
            |position: f64, length: u32| (radius - position).max(position - (f64::from(length) - radius)).max(0.0);
        self.with_shape(rect, color, samples_per_axis, |x, y| {
            get_distance(x, rect.width).hypot(get_distance(y, rect.height)) <= radius
        })
    }

    /// An 8x13 glyph of two thin rings. For a six, the upper ring is open on the right.
    pub fn with_digit(self, x: u32, y: u32, digit: Digit, stroke_width: f64, color: [u8; 3]) -> Self {
        self.with_shape(Rect::new(x, y, 8, 13), color, DEFAULT_SAMPLES_PER_AXIS, |x, y| {
            let is_on_ring = |center_y: f64| ((x - 4.0).hypot(y - center_y) - 2.6).abs() <= stroke_width / 2.0;
            is_on_ring(9.0) || (is_on_ring(3.8) && (digit == Digit::Eight || x < 4.5))
        })
    }

    /// The coordinates that are passed to `is_inside` are relative to `bounds`.
    fn with_shape(
        mut self,
        bounds: Rect,
        color: [u8; 3],
        samples_per_axis: u32,
        is_inside: impl Fn(f64, f64) -> bool,
    ) -> Self {
        let sample_count = samples_per_axis * samples_per_axis;
        let get_position =
            |pixel: u32, sample: u32| f64::from(pixel) + (f64::from(sample) + 0.5) / f64::from(samples_per_axis);
        for y in 0..bounds.height {
            for x in 0..bounds.width {
                let Some(Rgb(pixel)) = self.pixels.get_pixel_mut_checked(bounds.x + x, bounds.y + y) else { continue };
                let is_covered = |index: &u32| {
                    is_inside(get_position(x, index % samples_per_axis), get_position(y, index / samples_per_axis))
                };
                let covered_count = (0..sample_count).filter(is_covered).count() as u32;
                for (channel, foreground) in pixel.iter_mut().zip(color) {
                    let sum =
                        u32::from(*channel) * (sample_count - covered_count) + u32::from(foreground) * covered_count;
                    *channel = (sum / sample_count) as u8;
                }
            }
        }
        self
    }

    pub fn to_png(&self) -> Vec<u8> {
        encode_png(self.pixels.clone())
    }

    pub fn compare_with(&self, new_image: &Self) -> Comparison {
        compare_pngs(&self.to_png(), &new_image.to_png(), CompareOptions::default()).unwrap().comparison
    }
}

pub fn encode_png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image.into().write_to(&mut png, ImageFormat::Png).unwrap();
    png.into_inner()
}
