//! Comparison of a screenshot with its stored baseline.

use std::fs;

use soakd_baselines::{CheckResult, Rect};

use crate::test_project::{BROWSER, TestProject, create_key, create_other_platform_key, create_screenshot};

#[test]
fn missing_baseline_is_distinguished_from_one_on_another_platform() {
    let project = TestProject::new();
    let other_key = create_other_platform_key("home");
    project.install_baseline(&other_key, 1);
    assert_eq!(project.check_screenshot(&create_key("editor"), 1), CheckResult::NoBaseline);
    let expected = CheckResult::NoBaselineOnPlatform { other_platforms: vec![other_key.platform] };
    assert_eq!(project.check_screenshot(&create_key("home"), 1), expected);
}

#[test]
fn mismatch_returns_the_baseline_and_diff_images_and_saves_no_candidate() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let CheckResult::Differs(mismatch) = project.check_screenshot(&key, 2) else { panic!("expected a mismatch") };
    assert_eq!(mismatch.comparison.changed_pixel_count, 8);
    assert_eq!(mismatch.baseline_browser, None);
    assert_eq!(mismatch.baseline_png, create_screenshot(1));
    assert_eq!(image::load_from_memory(&mismatch.diff_png).unwrap().width(), 16);
    assert_eq!(project.list_candidate_keys(), []);
}

#[test]
fn masked_difference_matches() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let result = project.store.check_screenshot(&key, &create_screenshot(2), &[Rect::new(1, 0, 2, 4)], BROWSER);
    assert_eq!(result.unwrap(), CheckResult::Matches);
}

#[test]
fn match_removes_the_stale_candidate() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    project.save_candidate(&key, 2);
    assert_eq!(project.check_screenshot(&key, 1), CheckResult::Matches);
    assert_eq!(project.list_candidate_keys(), []);
}

#[test]
fn browser_change_is_reported_until_the_new_browser_has_matched_the_baseline() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let original_baselines = project.store.list_baselines().unwrap();
    let check_with_new_browser =
        |version| project.store.check_screenshot(&key, &create_screenshot(version), &[], "Chrome/157").unwrap();
    let get_reported_browser = || match check_with_new_browser(2) {
        CheckResult::Differs(mismatch) => mismatch.baseline_browser,
        other => panic!("expected a mismatch, got {other:?}"),
    };
    assert_eq!(get_reported_browser().as_deref(), Some(BROWSER));
    assert_eq!(check_with_new_browser(1), CheckResult::Matches);
    assert_eq!(get_reported_browser(), None);
    assert_eq!(project.store.list_baselines().unwrap(), original_baselines);

    project.install_baseline(&key, 3);
    assert_eq!(get_reported_browser().as_deref(), Some(BROWSER));
}

#[test]
fn malformed_metadata_is_ignored_and_an_invalid_png_is_an_error_with_its_path() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let path = project.store.get_baseline_path(&key);
    fs::write(path.with_extension("json"), "<<<<<<< HEAD").unwrap();
    assert_eq!(project.check_screenshot(&key, 1), CheckResult::Matches);
    assert_eq!(project.store.list_baselines().unwrap()[0].browser, None);

    fs::write(&path, "a Git LFS pointer").unwrap();
    let error = project.store.check_screenshot(&key, &create_screenshot(1), &[], BROWSER).unwrap_err();
    assert_eq!(error.to_string(), format!("{} is not a PNG file", path.display()));
}
