//! Invariants of the comparison of any two images.

use proptest::prelude::*;
use soakd_baselines::{CompareOptions, Rect, compare_pngs};

use crate::{seeded_config::create_seeded_config, test_image::TestImage};

/// A channel difference of at least this much is never classified as anti-aliasing.
const MIN_STRONG_DIFFERENCE: u8 = 64;

fn generate_rects() -> impl Strategy<Value = Rect> {
    (0..70_u32, 0..100_u32, 0..30_u32, 0..40_u32).prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

fn generate_images(sizes: impl Strategy<Value = (u32, u32)>) -> impl Strategy<Value = TestImage> {
    let shapes = prop::collection::vec((generate_rects(), 0.0..6.0, any::<[u8; 3]>()), 0..4);
    (sizes, shapes).prop_map(|((width, height), shapes)| {
        let mut image = TestImage::new(width, height);
        for (rect, radius, color) in shapes {
            image = image.with_supersampled_rounded_rect(rect, radius, color, 2);
        }
        image
    })
}

proptest! {
    #![proptest_config(create_seeded_config(48))]

    #[test]
    fn every_unmasked_difference_is_counted_once_and_strong_ones_are_in_a_region(
        old in generate_images(Just((67, 99))),
        new in generate_images(Just((67, 99))),
        masks in prop::collection::vec(generate_rects(), 0..3),
    ) {
        let options = CompareOptions { masks: &masks, render_diff_image: true };
        let output = compare_pngs(&old.to_png(), &new.to_png(), options).unwrap();
        let comparison = output.comparison;
        let mut differing_pixel_count = 0;
        for (x, y, old_pixel) in old.pixels.enumerate_pixels() {
            let new_pixel = new.pixels[(x, y)];
            let distance = (0..3).map(|channel| old_pixel[channel].abs_diff(new_pixel[channel])).max().unwrap();
            if distance > 0 && !masks.iter().any(|mask| mask.contains(x, y)) {
                differing_pixel_count += 1;
                let is_in_region = comparison.regions.iter().any(|region| region.rect.contains(x, y));
                prop_assert!(distance < MIN_STRONG_DIFFERENCE || is_in_region);
            }
        }
        prop_assert_eq!(comparison.changed_pixel_count + comparison.noise_pixel_count, differing_pixel_count);
        let region_pixel_count: u64 = comparison.regions.iter().map(|region| region.pixel_count).sum();
        prop_assert_eq!(region_pixel_count, comparison.changed_pixel_count);
        prop_assert_eq!(output.diff_png.is_some(), comparison.has_differences());
    }

    #[test]
    fn pixel_and_region_counts_are_symmetric(
        first in generate_images((1..70_u32, 1..100_u32)),
        second in generate_images((1..70_u32, 1..100_u32)),
    ) {
        let get_counts = |old: &TestImage, new: &TestImage| {
            let options = CompareOptions { masks: &[], render_diff_image: true };
            let comparison = compare_pngs(&old.to_png(), &new.to_png(), options).unwrap().comparison;
            (comparison.changed_pixel_count, comparison.noise_pixel_count, comparison.regions.len())
        };
        prop_assert_eq!(get_counts(&first, &second), get_counts(&second, &first));
    }

    #[test]
    fn smallest_change_to_one_pixel_of_a_fill_is_detected(x in 0..45_u32, y in 0..70_u32, channel in 0..3_usize) {
        let old = TestImage::new(45, 70);
        let mut new = old.clone();
        new.pixels[(x, y)][channel] -= 1;
        let rects: Vec<_> = old.compare_with(&new).regions.iter().map(|region| region.rect).collect();
        prop_assert_eq!(rects, [Rect::new(x, y, 1, 1)]);
    }
}
