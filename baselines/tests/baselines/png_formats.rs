//! Decoding of every PNG color type, bit depth and filter, and of invalid files.

use std::fs;

use image::{DynamicImage, ImageBuffer, Rgb, Rgba, RgbaImage};
use png::{BitDepth, ColorType, Filter};
use proptest::prelude::*;
use soakd_baselines::{CompareOptions, Comparison, Rect, compare_files, compare_pngs};

use crate::{
    seeded_config::create_seeded_config,
    test_image::{DARK_GRAY, Digit, TestImage, encode_png},
};

fn get_comparison(old_png: &[u8], new_png: &[u8]) -> Comparison {
    compare_pngs(old_png, new_png, CompareOptions::default()).unwrap().comparison
}

fn get_error_message(old_png: &[u8], new_png: &[u8]) -> String {
    compare_pngs(old_png, new_png, CompareOptions { masks: &[], render_diff_image: true }).unwrap_err().to_string()
}

fn compute_adler32(bytes: &[u8]) -> u32 {
    const MODULUS: u32 = 65521;
    let mut low = 1;
    let mut high = 0;
    for &byte in bytes {
        low = (low + u32::from(byte)) % MODULUS;
        high = (high + low) % MODULUS;
    }
    (high << 16) | low
}

/// Stores `scanlines`, which include their filter type bytes, in one uncompressed block, without validating them.
fn build_raw_png(width: u32, height: u32, configure_header: impl FnOnce(&mut png::Info), scanlines: &[u8]) -> Vec<u8> {
    let mut header = png::Info::with_size(width, height);
    configure_header(&mut header);
    let length = scanlines.len() as u16;
    let checksum = compute_adler32(scanlines);
    let zlib_parts =
        [&[0x78, 1, 1], &length.to_le_bytes()[..], &(!length).to_le_bytes(), scanlines, &checksum.to_be_bytes()];
    let mut png = Vec::new();
    let mut writer = png::Encoder::with_info(&mut png, header).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &zlib_parts.concat()).unwrap();
    drop(writer);
    png
}

fn encode_with_filter(image: &DynamicImage, filter: Filter) -> Vec<u8> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, image.width(), image.height());
    encoder.set_color(if image.color().has_alpha() { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(filter);
    encoder.write_header().unwrap().write_image_data(image.as_bytes()).unwrap();
    png
}

#[test]
fn color_type_and_bit_depth_do_not_affect_the_comparison() {
    let original = TestImage::new(37, 41).with_rounded_rect(Rect::new(3, 3, 30, 33), 9.0, [40; 3]);
    let changed_png = original.clone().with_rect(Rect::new(36, 40, 1, 1), [0; 3]).to_png();
    let image = DynamicImage::from(original.pixels);
    let encodings = [
        encode_png(image.to_luma8()),
        encode_png(image.to_luma_alpha8()),
        encode_png(image.to_luma16()),
        encode_png(image.to_luma_alpha16()),
        encode_png(image.to_rgb8()),
        encode_png(image.to_rgba8()),
        encode_png(image.to_rgb16()),
        encode_png(image.to_rgba16()),
    ];
    for old_png in &encodings {
        assert_eq!(get_comparison(old_png, &changed_png).changed_pixel_count, 1);
        for new_png in &encodings {
            assert_eq!(get_comparison(old_png, new_png).to_string(), "no difference");
        }
    }
}

#[test]
fn one_bit_indexed_and_interlaced_files_are_decoded() {
    let black_pixel = Rect::new(1, 0, 1, 1);
    let rgb_png = TestImage::new(2, 2).with_rect(black_pixel, [0; 3]).to_png();
    let set_one_bit = |header: &mut png::Info| header.bit_depth = BitDepth::One;
    let set_indexed = |header: &mut png::Info| {
        header.color_type = ColorType::Indexed;
        header.bit_depth = BitDepth::Four;
        header.palette = Some(vec![255, 255, 255, 0, 0, 0].into());
    };
    let set_interlaced = |header: &mut png::Info| {
        header.color_type = ColorType::Rgb;
        header.interlaced = true;
    };
    for png in [
        build_raw_png(2, 2, set_one_bit, &[0, 0b1000_0000, 0, 0b1100_0000]),
        build_raw_png(2, 2, set_indexed, &[0, 0x01, 0, 0x00]),
        build_raw_png(2, 2, set_interlaced, &[0, 255, 255, 255, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255]),
    ] {
        assert_eq!(get_comparison(&rgb_png, &png).to_string(), "no difference");
        assert_eq!(get_comparison(&TestImage::new(2, 2).to_png(), &png).regions[0].rect, black_pixel);
    }
}

#[test]
fn alpha_and_low_order_bits_are_compared_but_the_color_of_a_transparent_pixel_is_not() {
    let encode_rgba8 = |pixel| encode_png(RgbaImage::from_pixel(3, 3, Rgba(pixel)));
    assert!(!get_comparison(&encode_rgba8([1, 2, 3, 0]), &encode_rgba8([9, 9, 9, 0])).has_differences());
    assert!(get_comparison(&encode_rgba8([1, 2, 3, 255]), &encode_rgba8([1, 2, 3, 254])).has_differences());
    let encode_rgb16 = |level: u16| encode_png(ImageBuffer::from_pixel(3, 3, Rgb([level; 3])));
    assert_eq!(get_comparison(&encode_rgb16(0x8000), &encode_rgb16(0x8001)).changed_pixel_count, 9);
}

#[test]
fn identical_files_are_not_decoded() {
    let undecodable_png = build_raw_png(1, 1, |header| header.color_type = ColorType::Rgb, &[9, 0, 0, 0]);
    assert!(!get_comparison(&undecodable_png, &undecodable_png).has_differences());
    assert_eq!(
        get_error_message(&TestImage::new(1, 1).to_png(), &undecodable_png),
        "the new screenshot is corrupt: a row has the unknown filter type 9"
    );
}

#[test]
fn invalid_files_are_rejected_even_when_identical() {
    let valid_png = TestImage::new(40, 40).to_png();
    let oversized_png = build_raw_png(30_000, 30_000, |_| {}, &[0]);
    for (png, expected_message) in [
        (&b"GIF89a"[..], "is not a PNG"),
        (&valid_png[..valid_png.len() - 20], "truncated"),
        (&oversized_png, "too large at 30000x30000"),
    ] {
        assert!(get_error_message(png, png).contains(expected_message), "{expected_message}");
        assert!(get_error_message(&valid_png, png).starts_with("the new screenshot"));
    }
}

#[test]
fn file_with_missing_rows_is_rejected() {
    for color_type in [ColorType::Rgb, ColorType::Grayscale] {
        let png = build_raw_png(1, 99, |header| header.color_type = color_type, &[0; 4]);
        assert!(get_error_message(&png, &TestImage::new(40, 40).to_png()).starts_with("the old screenshot is corrupt"));
    }
}

#[test]
fn images_with_an_oversized_union_are_rejected() {
    let wide_png = build_raw_png(30_000, 1, |_| {}, &[0]);
    let tall_png = build_raw_png(1, 30_000, |_| {}, &[0]);
    assert!(get_error_message(&wide_png, &tall_png).contains("an image that covers both is too large"));
}

#[test]
fn error_contains_the_path_of_the_invalid_file() {
    let directory = tempfile::tempdir().unwrap();
    let [valid_path, text_path, missing_path] =
        ["valid.png", "text.png", "missing.png"].map(|name| directory.path().join(name));
    fs::write(&valid_path, TestImage::new(4, 4).to_png()).unwrap();
    fs::write(&text_path, "hello").unwrap();
    let get_message = |old, new| compare_files(old, new, CompareOptions::default()).unwrap_err().to_string();
    assert!(get_message(&valid_path, &text_path).ends_with("text.png is not a PNG file"));
    assert!(get_message(&missing_path, &valid_path).contains("missing.png cannot be read"));
}

#[test]
fn images_larger_than_the_inflate_buffer_are_decoded() {
    for (width, height) in [(300, 400), (32_768, 4)] {
        let get_pixel = |x: u32, y: u32| Rgb([(x / 50) as u8, (y / 3) as u8, (x * y / 999) as u8]);
        let image = DynamicImage::from(ImageBuffer::from_fn(width, height, get_pixel));
        let unfiltered_png = encode_with_filter(&image, Filter::NoFilter);
        assert_eq!(
            get_comparison(&unfiltered_png, &encode_with_filter(&image, Filter::Paeth)).to_string(),
            "no difference"
        );
    }
}

proptest! {
    #![proptest_config(create_seeded_config(48))]

    #[test]
    fn every_filter_decodes_to_the_same_pixels(
        (width, height) in (1..60_u32, 1..12_u32),
        rects in prop::collection::vec(((0..60_u32, 0..12_u32, 1..40_u32, 1..8_u32), any::<[u8; 3]>()), 0..12),
    ) {
        let mut test_image = TestImage::new(width, height);
        for ((x, y, width, height), color) in rects {
            test_image = test_image.with_rect(Rect::new(x, y, width, height), color);
        }
        let rgb_image = DynamicImage::from(test_image.pixels);
        for image in [rgb_image.to_rgba8().into(), rgb_image] {
            let unfiltered_png = encode_with_filter(&image, Filter::NoFilter);
            for filter in [Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth] {
                let comparison = get_comparison(&unfiltered_png, &encode_with_filter(&image, filter));
                prop_assert_eq!(comparison.to_string(), "no difference");
            }
        }
    }

    #[test]
    fn file_with_any_corrupt_byte_is_rejected(index in any::<prop::sample::Index>(), flipped_bits in 1..=255_u8) {
        let valid_png = TestImage::new(40, 70).with_digit(9, 30, Digit::Eight, 1.0, DARK_GRAY).to_png();
        let mut corrupt_png = valid_png.clone();
        corrupt_png[index.index(valid_png.len())] ^= flipped_bits;
        prop_assert!(get_error_message(&valid_png, &corrupt_png).starts_with("the new screenshot is"));
    }
}
