//! The file names that are derived from screenshot keys.

use std::collections::HashSet;

use proptest::prelude::*;
use soakd_baselines::ScreenshotKey;

use crate::{
    seeded_config::create_seeded_config,
    test_project::{TestProject, create_key, create_screenshot},
};

#[test]
fn names_are_readable_and_stable() {
    let get_name = |state_name, viewport: &str| {
        let viewport = viewport.parse().unwrap();
        ScreenshotKey { platform: "linux-x86_64".into(), viewport, ..create_key(state_name) }.get_name()
    };
    assert_eq!(get_name("note-editor", "1280x800"), "linux-x86_64/note-editor/opening.1280x800");
    assert_eq!(
        get_name("/Shop/cart.html", "390x844@1.5 touch"),
        "linux-x86_64/shop-cart-html+af1c3e0db4aa/opening.390x844@1.5-touch"
    );
}

#[test]
fn states_with_non_portable_names_have_separate_baselines() {
    let long_names = ["x".repeat(400), "x".repeat(401)];
    let mut state_names = vec!["home", "Home", "a/b", "a-b", "..", "../../up", "", "caf\u{e9}", "cafe\u{301}", "nul"];
    state_names.extend(long_names.iter().map(String::as_str));
    let project = TestProject::new();
    for (state_name, version) in state_names.iter().zip(0..) {
        project.install_baseline(&create_key(state_name), version);
    }
    for (state_name, version) in state_names.iter().zip(0..) {
        assert_eq!(project.read_baseline(&create_key(state_name)), Some(create_screenshot(version)), "{state_name}");
    }
    assert_eq!(project.store.list_baselines().unwrap().len(), state_names.len());
}

proptest! {
    #![proptest_config(create_seeded_config(64))]

    #[test]
    fn names_are_unique_and_stay_inside_the_directory(
        key_fields in prop::collection::hash_set(prop::array::uniform3(r"[aAé./\\+ -]{0,3}|\PC{0,90}"), 1..20),
    ) {
        let get_name = |[platform, state, checkpoint]: [String; 3]| {
            ScreenshotKey { platform, checkpoint, ..create_key(&state) }.get_name()
        };
        let is_allowed = |character| matches!(character, 'a'..='z' | '0'..='9' | '_' | '-' | '+' | '.' | '/');
        let is_valid_segment = |segment: &str| (1..160).contains(&segment.len()) && !segment.starts_with(['.', '-']);
        let names: HashSet<_> = key_fields.iter().cloned().map(get_name).collect();
        prop_assert_eq!(names.len(), key_fields.len());
        for name in &names {
            prop_assert!(name.chars().all(is_allowed));
            prop_assert_eq!(name.split('/').count(), 3);
            prop_assert!(name.split('/').all(is_valid_segment));
        }
    }
}
