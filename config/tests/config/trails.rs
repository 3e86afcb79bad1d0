//! The trail format.

use std::fs;

use proptest::{collection::vec, option, prelude::*};
use soakd_config::{Action, ClickKind, Interruption, Key, Target, Trail, TrailHeader, TrailWriter, Viewport};

use crate::helpers::{FORMAT_1_TRAIL, create_proptest_config, create_temp_file};

const HEADER: &str = r#"{"soakd_trail":1,"state":"home","seed":7}"#;

fn get_load_error(text: &str) -> String {
    Trail::load(create_temp_file(text).path()).expect_err(text).to_string()
}

fn create_header(seed: u64) -> TrailHeader {
    TrailHeader { state: "home".into(), url: None, seed, scenario: None, finding: None }
}

#[test]
fn format_1_trail_loads_with_every_kind_of_action() {
    let Trail { header, actions } = Trail::load(create_temp_file(FORMAT_1_TRAIL).path()).unwrap();
    assert_eq!((header.state.as_str(), header.seed), ("editor", u64::MAX));
    assert_eq!(header.finding.unwrap().loop_start_index, Some(1));
    assert_eq!(
        actions.iter().map(Action::to_string).collect::<Vec<_>>(),
        [
            "click Détails",
            "double-click Note",
            "right-click Note",
            "hover over help",
            "drag canvas",
            "drag Note and press Escape midway",
            "drag Note and scroll midway",
            "drag Note and resize to 1280x800 midway",
            "scroll the page",
            "press Control+Shift+z",
            "press Enter",
            "type \"café 東京\" into Title",
            "resize to 390x844@2.5 touch",
            "wait 1s 500ms",
            "click Play + press Space in one frame",
        ]
    );
}

#[test]
fn format_1_trail_round_trips_byte_for_byte() {
    let file = create_temp_file(FORMAT_1_TRAIL);
    Trail::load(file.path()).unwrap().save(file.path()).unwrap();
    assert_eq!(fs::read_to_string(file).unwrap(), FORMAT_1_TRAIL);
}

#[test]
fn appended_step_is_readable_before_the_writer_is_dropped() {
    let file = create_temp_file("");
    let mut writer = TrailWriter::create(file.path(), &create_header(7)).unwrap();
    writer.append(&Action::Wait { ms: 5 }).unwrap();
    assert_eq!(Trail::load(file.path()).unwrap().actions, [Action::Wait { ms: 5 }]);
}

#[test]
fn trail_truncated_at_any_byte_keeps_its_complete_steps() {
    let text = format!("{HEADER}\n{}", FORMAT_1_TRAIL.split_once('\n').unwrap().1);
    let all_steps = Trail::load(create_temp_file(&text).path()).unwrap().actions;
    for end in HEADER.len()..text.len() {
        // A step that lacks only its line break is complete.
        let complete_count = text.as_bytes()[..=end].iter().filter(|byte| **byte == b'\n').count() - 1;
        let trail = Trail::load(create_temp_file(&text.as_bytes()[..end]).path())
            .unwrap_or_else(|error| panic!("{end}: {error}"));
        assert_eq!(trail.actions, all_steps[..complete_count], "truncated at {end}");
    }
}

#[test]
fn newer_format_version_is_rejected_regardless_of_header_fields() {
    assert!(get_load_error(r#"{"soakd_trail":2,"stages":[]}"#).contains("format 2, which needs a newer soakd"));
}

#[test]
fn file_without_a_trail_header_is_rejected() {
    assert!(get_load_error("\n").contains("empty"));
    for text in ["[app]", r#"{"do":"wait","ms":1}"#] {
        assert!(get_load_error(text).contains(":1: this is not the first line of a trail"));
    }
}

#[test]
fn invalid_step_error_names_only_the_file_line() {
    for (step, expected_message) in [
        (r#"{"do":"wait","#, "not a step"),
        (r#"{"do":"clik","target":{}}"#, "clik"),
        (r#"{"do":"click","target":{"nmae":"Play"}}"#, "nmae"),
        (r#"{"do":"wait","ms":86400001}"#, "at most a day"),
        (r#"{"do":"burst","actions":[]}"#, "a burst holds"),
        (r#"{"do":"burst","actions":[{"do":"wait","ms":1}]}"#, "a burst holds"),
    ] {
        let error = get_load_error(&format!("{HEADER}\n\n{step}\n"));
        assert!(error.contains(":3: ") && error.contains(expected_message) && !error.contains("at line"), "{error}");
    }
}

#[test]
fn empty_loop_is_rejected() {
    let header_and_prefix: String = FORMAT_1_TRAIL.split_inclusive('\n').take(2).collect();
    assert!(get_load_error(&header_and_prefix).contains("the loop starts after"));
}

fn generate_target() -> impl Strategy<Value = Target> {
    let text = || "(?s).{0,6}";
    (text(), text(), text(), text(), any::<Option<[i32; 2]>>(), any::<Option<[i32; 2]>>()).prop_map(
        |(test_id, role, name, path, offset_percent, viewport_point)| Target {
            test_id,
            role,
            name,
            css_path: path,
            offset_percent,
            viewport_point,
            ..Target::default()
        },
    )
}

fn generate_key() -> impl Strategy<Value = Key> {
    ("[!-~é]|Space|F5|ArrowUp", any::<[bool; 4]>()).prop_map(|(name, [control, alt, meta, shift])| Key {
        name,
        control,
        alt,
        meta,
        shift,
    })
}

fn generate_viewport() -> impl Strategy<Value = Viewport> {
    (100..=8192u32, 100..=8192u32, 50..=400u32, any::<bool>())
        .prop_map(|(width, height, scale_percent, has_touch)| Viewport { width, height, scale_percent, has_touch })
}

fn generate_burst_part() -> impl Strategy<Value = Action> {
    let click_kind = proptest::sample::select(&[ClickKind::Single, ClickKind::Double, ClickKind::Right][..]);
    prop_oneof![
        (generate_target(), click_kind).prop_map(|(target, click_kind)| Action::Click { target, kind: click_kind }),
        generate_target().prop_map(|target| Action::Hover { target }),
        (generate_target(), any::<[i32; 2]>()).prop_map(|(target, delta)| Action::Scroll { target, delta }),
        (generate_key(), option::of(generate_target())).prop_map(|(key, target)| Action::Key { key, target }),
    ]
}

fn generate_action() -> impl Strategy<Value = Action> {
    let interruption =
        prop_oneof![generate_key().prop_map(Interruption::Key), generate_viewport().prop_map(Interruption::Resize)];
    prop_oneof![
        generate_burst_part(),
        vec(generate_burst_part(), 1..3).prop_map(|actions| Action::Burst { actions }),
        (generate_target(), any::<[i32; 2]>(), option::of(interruption))
            .prop_map(|(target, delta, interruption)| Action::Drag { target, delta, interruption }),
        (generate_target(), "(?s).{0,9}").prop_map(|(target, text)| Action::Type { target, text }),
        generate_viewport().prop_map(|viewport| Action::Resize { viewport }),
        (0..=86_400_000u32).prop_map(|ms| Action::Wait { ms }),
    ]
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn any_trail_round_trips(seed: u64, actions in vec(generate_action(), 0..5)) {
        let file = create_temp_file("");
        let trail = Trail { header: create_header(seed), actions };
        trail.save(file.path()).unwrap();
        prop_assert_eq!(Trail::load(file.path()).unwrap(), trail);
    }
}
