//! Detection and classification of changes, and the diff image.

use soakd_baselines::{ChangeType, CompareOptions, Comparison, Rect, Size, compare_pngs};

use crate::test_image::{BLUE, DARK_GRAY, Digit, TestImage, WHITE};

const BUTTON: Rect = Rect::new(20, 20, 48, 24);
const ICON: Rect = Rect::new(12, 60, 8, 8);

fn create_blank_image() -> TestImage {
    TestImage::new(160, 96)
}

fn draw_button(rect: Rect, color: [u8; 3]) -> TestImage {
    create_blank_image().with_rounded_rect(rect, 6.0, color).with_digit(
        rect.x + 18,
        rect.y + 6,
        Digit::Eight,
        1.2,
        WHITE,
    )
}

fn draw_icon(rect: Rect, color: [u8; 3]) -> TestImage {
    create_blank_image().with_rounded_rect(rect, 4.0, color)
}

fn list_change_types(old: &TestImage, new: &TestImage) -> Vec<ChangeType> {
    old.compare_with(new).regions.iter().map(|region| region.change).collect()
}

#[test]
fn translation_is_a_move_with_its_offset() {
    for (dx, dy) in [(1, 0), (0, -1), (-3, 5), (0, 20)] {
        let moved = Rect { x: BUTTON.x.strict_add_signed(dx), y: BUTTON.y.strict_add_signed(dy), ..BUTTON };
        assert_eq!(
            list_change_types(&draw_button(BUTTON, BLUE), &draw_button(moved, BLUE)),
            [ChangeType::Moved { dx, dy }]
        );
    }
}

#[test]
fn shifting_both_edges_is_a_move_and_shifting_one_is_a_resize() {
    let draw_bar = |x, width| create_blank_image().with_rect(Rect::new(x, 30, width, 20), BLUE);
    assert_eq!(list_change_types(&draw_bar(10, 120), &draw_bar(14, 120)), [ChangeType::Moved { dx: 4, dy: 0 }; 2]);
    assert_eq!(list_change_types(&draw_bar(10, 120), &draw_bar(10, 124)), [ChangeType::Resized]);
}

#[test]
fn growth_on_all_sides_is_a_resize() {
    let small_image = create_blank_image().with_rect(Rect::new(33, 33, 24, 24), BLUE);
    let large_image = create_blank_image().with_rect(Rect::new(30, 30, 30, 30), BLUE);
    assert_eq!(list_change_types(&small_image, &large_image), [ChangeType::Resized]);
}

#[test]
fn distant_move_is_detected_at_its_source_and_its_destination() {
    let original_image = draw_icon(ICON, DARK_GRAY);
    let moved = draw_icon(Rect { x: 132, y: 10, ..ICON }, DARK_GRAY);
    assert_eq!(list_change_types(&original_image, &moved), [ChangeType::Moved { dx: 120, dy: -50 }; 2]);
    assert_eq!(list_change_types(&moved, &original_image), [ChangeType::Moved { dx: -120, dy: 50 }; 2]);
}

#[test]
fn small_color_change_is_a_recoloring() {
    assert_eq!(
        list_change_types(&draw_button(BUTTON, BLUE), &draw_button(BUTTON, [38, 99, 235])),
        [ChangeType::Recoloured]
    );
    let draw_thin_digit = |color| create_blank_image().with_digit(40, 40, Digit::Eight, 1.0, color);
    assert_eq!(
        list_change_types(&draw_thin_digit(DARK_GRAY), &draw_thin_digit([36, 46, 60])),
        [ChangeType::Recoloured]
    );
}

#[test]
fn hue_change_at_equal_luminance_is_a_recoloring() {
    assert_eq!(
        list_change_types(&draw_icon(ICON, [0, 130, 0]), &draw_icon(ICON, [255, 0, 0])),
        [ChangeType::Recoloured]
    );
}

#[test]
fn color_change_of_a_border_between_dark_and_light_is_not_antialiasing() {
    let draw_border = |gray_level| {
        create_blank_image()
            .with_rect(Rect::new(0, 0, 160, 40), DARK_GRAY)
            .with_rect(Rect::new(0, 40, 160, 1), [gray_level; 3])
    };
    assert_eq!(list_change_types(&draw_border(128), &draw_border(136)), [ChangeType::Recoloured]);
}

#[test]
fn added_and_removed_icons_are_classified_and_described() {
    let with_icon = draw_icon(ICON, DARK_GRAY);
    assert_eq!(list_change_types(&create_blank_image(), &with_icon), [ChangeType::Appeared]);
    let mut comparison = with_icon.compare_with(&create_blank_image());
    assert_eq!(comparison.to_string(), "60 pixels changed in 1 region: 8x8 at 12,60 disappeared");
    comparison.regions[0].element = Some("span.dot".into());
    assert_eq!(comparison.regions[0].to_string(), "span.dot disappeared (8x8 at 12,60)");
}

#[test]
fn changes_of_glyph_stroke_width_and_corner_radius_are_detected() {
    let draw_digit = |digit, stroke_width| create_blank_image().with_digit(40, 40, digit, stroke_width, DARK_GRAY);
    assert!(draw_digit(Digit::Eight, 1.2).compare_with(&draw_digit(Digit::Six, 1.2)).has_differences());
    assert!(draw_digit(Digit::Eight, 1.2).compare_with(&draw_digit(Digit::Eight, 1.5)).has_differences());
    let draw_rounded_rect = |radius| create_blank_image().with_rounded_rect(BUTTON, radius, BLUE);
    assert!(draw_rounded_rect(8.0).compare_with(&draw_rounded_rect(7.0)).has_differences());
}

#[test]
fn rasterizer_differences_are_noise_and_do_not_hide_a_change() {
    let draw_circle = |samples_per_axis| {
        create_blank_image().with_supersampled_rounded_rect(
            Rect::new(60, 10, 70, 70),
            35.0,
            DARK_GRAY,
            samples_per_axis,
        )
    };
    let noise_only = draw_circle(4).compare_with(&draw_circle(8));
    assert!(!noise_only.has_differences() && noise_only.noise_pixel_count > 100, "{noise_only}");
    let with_change = draw_circle(4).compare_with(&draw_circle(8).with_rect(ICON, BLUE));
    assert_eq!(with_change.changed_pixel_count, 64);
    assert_eq!(with_change.noise_pixel_count, noise_only.noise_pixel_count);
}

#[test]
fn structural_change_ranks_above_a_larger_color_change() {
    let square = Rect::new(100, 10, 16, 16);
    let old = create_blank_image().with_rect(square, BLUE).with_digit(10, 60, Digit::Eight, 1.5, DARK_GRAY);
    let new = create_blank_image().with_rect(square, [40, 102, 238]);
    let regions = old.compare_with(&new).regions;
    assert_eq!([regions[0].change, regions[1].change], [ChangeType::Disappeared, ChangeType::Recoloured]);
    assert!(regions[0].pixel_count < regions[1].pixel_count);
    assert!(regions[0].similarity < regions[1].similarity);
}

#[test]
fn regions_over_the_limit_are_counted_but_not_listed() {
    let blank_image = TestImage::new(300, 300);
    let dots = (0..64).map(|index| Rect::new(index % 8 * 40, index / 8 * 40, 1, 1));
    let comparison =
        blank_image.compare_with(&dots.fold(blank_image.clone(), |image, dot| image.with_rect(dot, DARK_GRAY)));
    assert_eq!(comparison.changed_pixel_count, 64);
    assert_eq!(comparison.regions.len(), 50);
    assert_eq!(comparison.omitted_region_count, 14);
}

#[test]
fn checkerboard_change_is_one_region() {
    let mut checkerboard = create_blank_image();
    for (x, y, pixel) in checkerboard.pixels.enumerate_pixels_mut() {
        if (x + y) % 2 == 0 {
            pixel.0 = DARK_GRAY;
        }
    }
    let comparison = create_blank_image().compare_with(&checkerboard);
    assert_eq!(comparison.changed_pixel_count, 160 * 96 / 2);
    assert_eq!(comparison.regions.len(), 1);
}

#[test]
fn size_change_is_a_difference_even_if_masked_and_has_a_diff_image() {
    let options = CompareOptions { masks: &[Rect::new(0, 0, u32::MAX, u32::MAX)], render_diff_image: true };
    let output = compare_pngs(&TestImage::new(50, 40).to_png(), &TestImage::new(40, 110).to_png(), options).unwrap();
    let regions: Vec<_> = output.comparison.regions.iter().map(|region| (region.rect, region.change)).collect();
    let expected =
        [(Rect::new(0, 40, 40, 70), ChangeType::Appeared), (Rect::new(40, 0, 10, 40), ChangeType::Disappeared)];
    assert_eq!(regions, expected);
    assert_eq!(output.comparison.new_size, Size { width: 40, height: 110 });
    assert!(output.comparison.to_string().starts_with("size changed from 50x40 to 40x110; 3200 pixels"));
    let diff_image = image::load_from_memory(&output.diff_png.unwrap()).unwrap();
    assert_eq!((diff_image.width(), diff_image.height()), (50, 110));
}

#[test]
fn diff_image_has_changes_in_red_and_masks_in_blue() {
    let new = draw_button(BUTTON, BLUE).with_rect(ICON, DARK_GRAY);
    let options = CompareOptions { masks: &[BUTTON], render_diff_image: true };
    let output = compare_pngs(&create_blank_image().to_png(), &new.to_png(), options).unwrap();
    assert_eq!(output.comparison.changed_pixel_count, 64);
    let diff_image = image::load_from_memory(&output.diff_png.unwrap()).unwrap().into_rgb8();
    assert_eq!(diff_image[ICON.get_center()].0, [230, 0, 40]);
    assert_eq!(diff_image[(BUTTON.x, BUTTON.y)].0, [170, 200, 255]);
    assert_eq!(diff_image[(150, 90)].0, WHITE);
}

#[test]
fn comparison_round_trips_through_json() {
    let comparison = draw_button(BUTTON, BLUE).compare_with(&draw_button(Rect { x: 19, y: 22, ..BUTTON }, BLUE));
    let json = serde_json::to_string(&comparison).unwrap();
    assert!(json.contains(r#""change":{"kind":"moved","dx":-1,"dy":2}"#), "{json}");
    assert_eq!(serde_json::from_str::<Comparison>(&json).unwrap(), comparison);
    assert!(comparison.to_string().ends_with("moved 1 px left and 2 px down"));
}
