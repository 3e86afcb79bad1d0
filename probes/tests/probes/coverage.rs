//! Coverage of a walk, and the `explore` requirements.

use soakd_config::{Action, Interruption, Key, Target, Viewport};
use soakd_probes::{
    page::coverage::CoverageTracker,
    protocol::calls::{Control, Observation},
};

use crate::support::{create_observation, parse_state};

const RESIZE: Action = Action::Resize { viewport: Viewport::new(800, 600) };

/// An action, and the observation after it.
type Step = (Action, Observation);

fn create_screen(screen_hash: u32) -> Observation {
    Observation { screen_hash, ..Observation::default() }
}

fn create_click(name: &str) -> Action {
    Action::new_click(Target { name: name.into(), ..Target::default() })
}

fn create_key_press(key_name: &str) -> Action {
    Action::Key { key: Key::new(key_name), target: None }
}

fn create_drag(interruption: Option<Interruption>) -> Action {
    Action::Drag { target: Target::default(), delta: [9, 9], interruption }
}

fn track_steps(initial_observation: Observation, steps: &[Step]) -> CoverageTracker {
    let mut tracker = CoverageTracker::new(&initial_observation);
    let mut before = &initial_observation;
    for (action, after) in steps {
        tracker.record_step(before, action, None, after);
        before = after;
    }
    tracker
}

/// `explore_toml` is the body of the `explore` table. Returns the messages joined by spaces.
fn describe_unmet_requirements(explore_toml: &str, initial_observation: Observation, steps: &[Step]) -> String {
    let tracker = track_steps(initial_observation, steps);
    let requirements = parse_state(&format!("explore = {{ {explore_toml} }}")).exploration;
    tracker.list_unmet_requirements(&requirements, tracker.get_screen_count()).join(" ")
}

#[test]
fn the_default_requirements_are_two_screens_and_three_actions_other_than_waits() {
    let check_with_last_action = |last_action| {
        let steps = [
            (create_click("A"), create_screen(1)),
            (create_click("A"), create_screen(0)),
            (last_action, create_screen(0)),
        ];
        describe_unmet_requirements("", create_screen(0), &steps)
    };
    assert_eq!(check_with_last_action(create_click("B")), "");
    assert_eq!(
        check_with_last_action(Action::Wait { ms: 9 }),
        "The walk took 2 actions other than waits, and needs 3."
    );
}

#[test]
fn a_screen_that_results_from_a_resize_is_not_counted() {
    let resizing_drag = create_drag(Some(Interruption::Resize(Viewport::new(640, 480))));
    let steps = [(RESIZE, create_screen(1)), (create_click("A"), create_screen(1)), (resizing_drag, create_screen(2))];
    assert!(describe_unmet_requirements("", create_screen(0), &steps).starts_with("The walk changed nothing"));
}

#[test]
fn a_change_of_observed_values_is_a_new_screen() {
    let steps = [(create_click("A"), create_observation(&["2", "1"], &[]))];
    assert_eq!(track_steps(create_observation(&["1", "2"], &[]), &steps).get_screen_count(), 2);
}

#[test]
fn change_after_is_met_only_by_a_single_input_that_changes_the_screen() {
    for (gesture, action, screen_hash, is_met) in [
        ("arrow", create_key_press("ArrowUp"), 1, true),
        ("arrow", create_key_press("ArrowUp"), 0, false),
        ("arrow", create_key_press("Enter"), 1, false),
        ("key", create_key_press("ArrowUp"), 1, true),
        ("drag", create_drag(None), 1, true),
        ("drag", create_drag(Some(Interruption::Key(Key::new("Enter")))), 1, false),
        ("click", Action::Burst { actions: vec![create_click("A"), create_key_press("Enter")] }, 1, false),
    ] {
        let explore_toml = format!("actions = 0, screens = 0, change_after = ['{gesture}']");
        let message =
            describe_unmet_requirements(&explore_toml, create_screen(0), &[(action, create_screen(screen_hash))]);
        assert_eq!(!message.contains(gesture), is_met, "{gesture}: {message}");
    }
}

#[test]
fn the_resize_requirement_is_met_by_a_resize_that_moves_a_control() {
    let create_page = |left| Observation {
        controls: vec![Control { bounds: [left, 0, 9, 9], ..Control::default() }],
        ..create_screen(0)
    };
    let check_step = |action, left| {
        describe_unmet_requirements(
            "actions = 0, screens = 0, resize = true",
            create_page(0),
            &[(action, create_page(left))],
        )
    };
    assert_eq!(check_step(RESIZE, 50), "");
    assert!(check_step(RESIZE, 0).starts_with("No resize"));
    assert!(check_step(create_click("A"), 50).starts_with("No resize"));
}

#[test]
fn controls_are_classified_as_reached_never_reached_or_withheld() {
    let create_control =
        |label: &str| Control { label: label.into(), is_withheld: label == "Delete", ..Control::default() };
    let page = Observation { controls: ["Play", "Help", "Delete"].map(create_control).into(), ..create_screen(0) };
    let hover = Action::Hover { target: Target { name: "Help".into(), ..Target::default() } };
    let coverage = track_steps(page.clone(), &[(create_click("Play"), page.clone()), (hover, page)]).get_coverage(&[]);
    assert_eq!(coverage.reached_labels, ["Play"]);
    assert_eq!(coverage.never_reached_labels, ["Help"]);
    assert_eq!(coverage.withheld_labels, ["Delete"]);
}
