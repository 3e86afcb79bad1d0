use std::time::Duration;

use proptest::prelude::*;
use soakd_config::{Action, ClickKind, Scenario, Target, Viewport};
use soakd_probes::protocol::recorder::{NavigationType, RecordedElement, RecorderEvent};

use super::{
    event_coalescer::RecordingBuilder,
    scenario_builder::{MAX_PAUSE, Recording},
};

const PASSWORD: &str = "§¶ µ&\"ß";

/// The events that one user input produces.
type Gesture = Vec<RecorderEvent>;

fn create_element(id: u64, role: &str, name: &str) -> RecordedElement {
    let target = Target { role: role.into(), name: name.into(), css_path: format!("#e{id}"), ..Target::default() };
    RecordedElement { id, target, is_unique: true }
}

fn click_element(element: &RecordedElement) -> Gesture {
    drag_element(element, 1)
}

fn drag_element(element: &RecordedElement, distance_px: i32) -> Gesture {
    vec![
        RecorderEvent::PointerDown { element: element.clone(), click_kind: ClickKind::Single, point: [10, 10] },
        RecorderEvent::PointerUp { point: [10 + distance_px, 10] },
    ]
}

fn press_key(element: &RecordedElement, key_name: &str) -> Gesture {
    vec![RecorderEvent::Key { element: Some(element.clone()), key: key_name.replace(' ', "Space") }]
}

/// A key event and an edit event for each character.
fn type_text(field: &RecordedElement, text: &str) -> Gesture {
    let mut events = Vec::new();
    for (index, character) in text.char_indices() {
        events.extend(press_key(field, &character.to_string()));
        events.push(RecorderEvent::Edit {
            element: field.clone(),
            value: text[..index + character.len_utf8()].to_owned(),
            is_secret: false,
            is_from_key: true,
            was_cleared: false,
        });
    }
    events
}

/// An edit event for each character from `start_index` on. The page sends no key events for a password field.
fn type_secret(field: &RecordedElement, text: &str, start_index: usize) -> Gesture {
    let create_edit = |(index, character): (usize, char)| RecorderEvent::Edit {
        element: field.clone(),
        value: text[..index + character.len_utf8()].to_owned(),
        is_secret: true,
        is_from_key: false,
        was_cleared: false,
    };
    text.char_indices().skip(start_index).map(create_edit).collect()
}

fn scroll_list(delta_y: i32) -> Gesture {
    vec![RecorderEvent::Wheel { element: create_element(9, "", "List"), scroller_id: 9, delta: [0, delta_y] }]
}

fn resize_window(width: u32) -> Gesture {
    vec![RecorderEvent::Resize { width, height: 600 }]
}

fn finish_navigation(navigation_type: NavigationType, path: &str, history_delta: i32) -> Gesture {
    vec![RecorderEvent::NavigationFinished { navigation_type, path: path.into(), history_delta }]
}

/// Each gesture is paired with the pause before it, in milliseconds.
fn record_gestures(gestures: impl IntoIterator<Item = (u64, Gesture)>) -> Recording {
    let mut builder = RecordingBuilder::new(Some(Viewport::new(800, 600)));
    let mut event_time = Duration::ZERO;
    for (pause_ms, events) in gestures {
        event_time += Duration::from_millis(pause_ms);
        for event in events {
            builder.handle_event(event_time, event).unwrap();
        }
    }
    builder.build_recording(Scenario { name: "log-in".into(), ..Scenario::default() })
}

#[track_caller]
fn assert_recorded_steps(gestures: impl IntoIterator<Item = Gesture>, expected_steps: &str) {
    let recording = record_gestures(gestures.into_iter().map(|gesture| (10, gesture)));
    assert_eq!(Action::format_sequence(&recording.scenario.steps), expected_steps);
}

#[test]
fn events_are_coalesced_into_steps() {
    let field = create_element(1, "textbox", "Name");
    let card = create_element(2, "", "Card");
    assert_recorded_steps(
        [click_element(&field), type_text(&field, "Zoë"), press_key(&field, "Enter")],
        "Fill Name with \"Zoë\", press Enter",
    );
    assert_recorded_steps(
        [click_element(&card), click_element(&card), vec![RecorderEvent::DoubleClick], drag_element(&card, 40)],
        "Double-click Card, drag Card",
    );
    let [pointer_down, pointer_up] = drag_element(&card, 40).try_into().unwrap();
    assert_recorded_steps(
        [vec![pointer_down], press_key(&card, "Escape"), vec![pointer_up]],
        "Drag Card and press Escape midway",
    );
    assert_recorded_steps([scroll_list(50), scroll_list(50), scroll_list(-50)], "Scroll List, scroll List");
    assert_recorded_steps(
        [resize_window(800), click_element(&card), resize_window(810), resize_window(900)],
        "Click Card, resize to 900x600",
    );
}

#[test]
fn edit_after_the_app_clears_a_field_is_a_new_fill_step() {
    let edit_tags = |value: &str, was_cleared| {
        let element = create_element(1, "textbox", "Tags");
        vec![RecorderEvent::Edit { element, value: value.into(), is_secret: false, is_from_key: false, was_cleared }]
    };
    assert_recorded_steps(
        [edit_tags("a,", false), edit_tags("b", true)],
        "Fill Tags with \"a,\", fill Tags with \"b\"",
    );
}

#[test]
fn only_navigation_through_the_browser_ui_is_a_step() {
    let link = create_element(1, "link", "Next");
    assert_recorded_steps(
        [
            click_element(&link),
            vec![RecorderEvent::NavigationStarted { navigation_type: NavigationType::Push }],
            finish_navigation(NavigationType::Push, "/next", 1),
            press_key(&link, "Alt+ArrowLeft"),
            finish_navigation(NavigationType::Traverse, "/", -1),
            finish_navigation(NavigationType::Reload, "/", 0),
        ],
        "Click Next, go back, open /",
    );
}

#[test]
fn dialog_answer_precedes_the_step_that_opened_the_dialog() {
    let mut builder = RecordingBuilder::new(None);
    for event in click_element(&create_element(1, "button", "Unlock")) {
        builder.handle_event(Duration::ZERO, event).unwrap();
    }
    builder.record_dialog_answer(Duration::from_secs(5), "Your PIN?", "123".into());
    let Recording { scenario, secrets } =
        builder.build_recording(Scenario { name: "safe".into(), ..Scenario::default() });
    assert_eq!(Action::format_sequence(&scenario.steps), "Accept the next dialog, click Unlock");
    assert_eq!(secrets, [("SOAKD_SAFE_SECRET".into(), "123".into())]);
    assert!(!scenario.to_jsonl().contains("123"));
}

#[test]
fn password_typed_in_parts_and_in_two_fields_has_one_variable() {
    let password_field = create_element(1, "textbox", "Password");
    let show_button = create_element(2, "button", "Show password");
    let confirmation_field = create_element(3, "textbox", "Again");
    assert_recorded_steps(
        [
            type_secret(&password_field, "hunt", 0),
            click_element(&show_button),
            type_secret(&password_field, "hunter2", 4),
            type_text(&confirmation_field, "hunter2"),
        ],
        "Click Show password, fill Password from $SOAKD_LOG_IN_PASSWORD, fill Again from $SOAKD_LOG_IN_PASSWORD",
    );
}

fn generate_gesture() -> impl Strategy<Value = Gesture> {
    let generate_button = || (1..4_u64).prop_map(|id| create_element(id, "button", &format!("Button {id}")));
    let password_events = type_secret(&create_element(5, "textbox", "Password"), PASSWORD, 0);
    let initially_plain_field = create_element(6, "textbox", "Shown at first");
    let encoded_password: String = url::form_urlencoded::byte_serialize(PASSWORD.as_bytes()).collect();
    let path_with_password = format!("/in?p={encoded_password}");
    prop_oneof![
        (generate_button(), -50..50).prop_map(|(button, distance_px)| drag_element(&button, distance_px)),
        (generate_button(), "[a-z]|Enter|Control\\+z").prop_map(|(button, key_name)| press_key(&button, &key_name)),
        "[a-z ]{1,8}".prop_map(|text| type_text(&create_element(4, "textbox", "Name"), &text)),
        (-200..200).prop_map(scroll_list),
        (100..2000_u32).prop_map(resize_window),
        (-2..3).prop_map(|history_delta| finish_navigation(NavigationType::Traverse, "/", history_delta)),
        prop::sample::select(vec![
            vec![RecorderEvent::DoubleClick],
            vec![RecorderEvent::PointerUp { point: [0, 0] }],
            vec![RecorderEvent::Checkpoint],
            vec![RecorderEvent::Loop],
            [password_events.clone(), click_element(&create_element(7, "", &format!("It is {PASSWORD}")))].concat(),
            [password_events.clone(), finish_navigation(NavigationType::Reload, &path_with_password, 0)].concat(),
            [
                type_text(&initially_plain_field, PASSWORD),
                press_key(&initially_plain_field, "§"),
                vec![RecorderEvent::Secret { id: initially_plain_field.id }],
            ]
            .concat(),
            password_events,
        ]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_recording_is_a_valid_scenario_with_bounded_waits_and_no_secret(
        gestures in prop::collection::vec((0..9000_u64, generate_gesture()), 0..30),
    ) {
        let Recording { scenario, secrets } = record_gestures(gestures);
        let jsonl = scenario.to_jsonl();
        prop_assert_eq!(&Scenario::from_jsonl("log-in", &jsonl).unwrap(), &scenario);
        prop_assert!(!jsonl.contains(['§', '¶', 'µ', 'ß', '%']), "{jsonl}");
        for step in &scenario.steps {
            match step {
                Action::Wait { ms } => prop_assert!(u128::from(*ms) <= MAX_PAUSE.as_millis()),
                Action::Fill { variable: Some(name), .. } => {
                    prop_assert!(secrets.contains(&(name.clone(), PASSWORD.into())));
                }
                _ => {}
            }
        }
    }

    #[test]
    fn typing_at_any_speed_is_one_fill_step(text in "[a-zA-Z0-9 é+]{1,20}", pause_ms in 0..5000_u64) {
        let events = type_text(&create_element(1, "textbox", "Name"), &text);
        let recording = record_gestures(events.chunks(2).map(|keystroke| (pause_ms, keystroke.to_vec())));
        prop_assert_eq!(Action::format_sequence(&recording.scenario.steps), format!("Fill Name with \"{text}\""));
    }

    #[test]
    fn scroll_steps_sum_to_the_wheel_deltas(wheel_events in prop::collection::vec((0..900_u64, -120..120), 0..40)) {
        let recording = record_gestures(wheel_events.iter().map(|&(pause_ms, delta_y)| (pause_ms, scroll_list(delta_y))));
        let step_deltas = recording.scenario.steps.iter().map(|step| match step {
            Action::Scroll { delta, .. } => delta[1],
            _ => 0,
        });
        prop_assert_eq!(step_deltas.sum::<i32>(), wheel_events.iter().map(|(_, delta_y)| delta_y).sum::<i32>());
    }
}
