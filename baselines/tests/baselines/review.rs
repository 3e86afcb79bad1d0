//! The operations that the review page uses: candidate details, undo and diff hashes.

use std::{assert_matches, fs};

use proptest::prelude::*;
use soakd_baselines::{
    CandidateMetadata, CandidateSelection, CheckResult, Rect, ReviewedCandidate, StoreError, compute_diff_hash,
};

use crate::{
    seeded_config::create_seeded_config,
    test_image::{DARK_GRAY, TestImage},
    test_project::{BROWSER, TestProject, create_key, create_screenshot, select_reviewed},
};

#[test]
fn details_compare_with_the_current_baseline_and_keep_the_recorded_elements() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let CheckResult::Differs(mismatch) = project.check_screenshot(&key, 2) else { panic!("expected a mismatch") };
    let mut regions = mismatch.comparison.regions;
    regions[0].element = Some("button Save".into());
    let metadata = CandidateMetadata { regions, ..CandidateMetadata::default() };
    let candidate = project.store.save_candidate(&key, &create_screenshot(2), BROWSER, &metadata).unwrap();
    let load_details = || project.store.load_candidate_details(&candidate.name, &candidate.get_fingerprint());
    let get_regions = || load_details().unwrap().compare_with_baseline(false).unwrap().unwrap().comparison.regions;
    assert_eq!(get_regions(), metadata.regions);

    fs::write(project.store.get_baseline_path(&key), create_screenshot(9)).unwrap();
    assert_eq!(get_regions()[0].element, None);
    fs::write(&candidate.path, create_screenshot(3)).unwrap();
    assert_matches!(load_details().err(), Some(StoreError::CandidateChanged { .. }));
}

#[test]
fn undo_approval_fails_while_a_later_approval_exists() {
    let project = TestProject::new();
    let key = create_key("a");
    let candidate = project.save_candidate(&key, 1);
    project.store.approve_candidates(&select_reviewed(&candidate)).unwrap();
    project.install_baseline(&key, 2);
    let reviewed_candidates =
        [ReviewedCandidate { name: candidate.name.clone(), fingerprint: candidate.get_fingerprint() }];
    assert_matches!(project.store.undo_approval(&reviewed_candidates), Err(StoreError::ApprovalNotLatest));
    project.store.undo_last_change().unwrap();
    project.store.undo_approval(&reviewed_candidates).unwrap();
    assert_eq!(project.read_baseline(&key), None);
}

#[test]
fn undo_rejection_restores_a_candidate_unless_a_newer_one_exists() {
    let project = TestProject::new();
    let first = project.save_candidate(&create_key("a"), 1);
    let second = project.save_candidate(&create_key("b"), 1);
    let rejected_candidates = project.store.reject_candidates(&CandidateSelection::All).unwrap();
    assert_eq!(rejected_candidates, [first.clone(), second.clone()]);
    assert_eq!(project.list_candidate_keys(), []);
    let newer_second = project.save_candidate(&second.key, 2);
    project.store.undo_rejection(&[first.name.clone(), second.name]).unwrap();
    assert_eq!(project.store.list_candidates().unwrap(), [first, newer_second]);
}

#[test]
fn metadata_with_a_byte_order_mark_and_crlf_is_read() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let metadata_path = project.store.get_baseline_path(&key).with_extension("json");
    let json = fs::read_to_string(&metadata_path).unwrap();
    fs::write(&metadata_path, format!("\u{feff}{}", json.replace('\n', "\r\n"))).unwrap();
    assert_eq!(project.store.list_baselines().unwrap()[0].browser.as_deref(), Some(BROWSER));
}

#[test]
fn diff_hash_includes_the_pixels_that_a_larger_image_adds() {
    let original = TestImage::new(40, 40);
    let draw_taller_image = |color| TestImage::new(40, 50).with_rect(Rect::new(5, 44, 4, 4), color);
    let hash_change = |new: &TestImage| compute_diff_hash(&original.to_png(), &new.to_png(), &[]).unwrap();
    assert_eq!(hash_change(&draw_taller_image(DARK_GRAY)), hash_change(&draw_taller_image(DARK_GRAY)));
    assert_ne!(hash_change(&draw_taller_image(DARK_GRAY)), hash_change(&draw_taller_image([9, 9, 200])));
    assert_eq!(hash_change(&original), None);
}

proptest! {
    #![proptest_config(create_seeded_config(24))]

    #[test]
    fn diff_hash_ignores_position_and_masked_pixels_but_no_other_difference(
        x in 0..90_u32,
        y in 0..70_u32,
        extra_pixel_x in 0..100_u32,
    ) {
        let draw_square = |width, x, y, color| TestImage::new(width, 100).with_rect(Rect::new(x, y, 10, 10), color);
        let hash_change = |old: &TestImage, new: &TestImage, masks: &[Rect]| {
            compute_diff_hash(&old.to_png(), &new.to_png(), masks).unwrap().unwrap()
        };
        let blue = [0, 0, 200];
        let expected = hash_change(&draw_square(60, 3, 3, DARK_GRAY), &draw_square(60, 3, 3, blue), &[]);

        let old = draw_square(100, x, y, DARK_GRAY);
        prop_assert_eq!(expected, hash_change(&old, &draw_square(100, x, y, blue), &[]));
        prop_assert_ne!(expected, hash_change(&old, &draw_square(100, x, y, [0, 0, 201]), &[]));
        let extra_pixel = Rect::new(extra_pixel_x, 90, 1, 1);
        let with_extra_pixel = draw_square(100, x, y, blue).with_rect(extra_pixel, DARK_GRAY);
        prop_assert_ne!(expected, hash_change(&old, &with_extra_pixel, &[]));
        prop_assert_eq!(expected, hash_change(&old, &with_extra_pixel, &[extra_pixel]));
    }
}
