//! Generation of actions for a static page.

use std::collections::BTreeSet;

use proptest::{prelude::*, sample::subsequence};
use soakd_config::{Action, ActionKind, ClickKind, Interruption, State, Target};
use soakd_probes::{
    protocol::calls::{Control, Field, Observation, TargetSpec},
    rules::evaluator::DeadlineStatus,
};
use soakd_search::{ActionGenerator, Heuristics, PlannedAction};

use crate::{
    simulation::{create_button, is_inside},
    support::{create_proptest_config, create_target, parse_state},
};

const WITHHELD_CONTROL_INDEX: usize = 2;

fn create_page() -> Observation {
    let controls = vec![
        create_button("Play", 0),
        Control { field: Some(Field::default()), ..create_button("Title", 1) },
        Control { is_withheld: true, ..create_button("Delete", WITHHELD_CONTROL_INDEX) },
        Control { is_draggable: true, ..create_button("Note", 30) },
    ];
    Observation { controls, ..Observation::default() }
}

fn generate_actions_with(
    state: &State,
    seed: u64,
    step_count: usize,
    menu_condition_results: &[bool],
    rule_urgency: DeadlineStatus,
) -> Vec<PlannedAction> {
    let mut generator = ActionGenerator::new(state, seed, Heuristics::ALL);
    let page = create_page();
    let run_step = |_| {
        let planned = generator.generate_action(&page, menu_condition_results, rule_urgency);
        let control_key = planned.get_control_index().map(|index| page.controls[index].key);
        generator.record_step(&planned.action, control_key, &page);
        planned
    };
    (0..step_count).map(run_step).collect()
}

fn generate_actions(state: &State, seed: u64, step_count: usize) -> Vec<PlannedAction> {
    generate_actions_with(state, seed, step_count, &[], DeadlineStatus::Idle)
}

/// Includes the inputs of bursts and the interruptions of drags.
fn list_input_kinds(planned_actions: &[PlannedAction]) -> BTreeSet<ActionKind> {
    let mut kinds = BTreeSet::new();
    for input in planned_actions.iter().flat_map(|planned| planned.action.as_atomic_actions()) {
        kinds.insert(input.get_kind());
        if let Action::Drag { interruption: Some(interruption), .. } = input {
            kinds.insert(match interruption {
                Interruption::Key(_) => ActionKind::Key,
                Interruption::Scroll(_) => ActionKind::Scroll,
                Interruption::Resize(_) => ActionKind::Resize,
            });
        }
    }
    kinds
}

/// Formats `planned` as a line of `seed-7.txt`.
fn format_golden_line(planned: &PlannedAction) -> String {
    let mut columns = vec![planned.action.stable_key()];
    if let Some(offset_percent) = planned.action.get_target().and_then(|target| target.offset_percent) {
        columns.push(format!("{offset_percent:?}"));
    }
    for target_spec in planned.target_specs.iter().flatten() {
        columns.push(match target_spec {
            TargetSpec::Target(_) => "again".to_owned(),
            _ => format!("{target_spec:?}"),
        });
    }
    columns.join(" | ")
}

/// A reported seed must give the same walk in every release, so `seed-7.txt` must not change.
#[test]
fn the_actions_of_a_seed_are_stable() {
    let planned_actions = generate_actions(&State::default(), 7, 40);
    let lines: Vec<_> = planned_actions.iter().map(format_golden_line).collect();
    assert_eq!(lines, include_str!("seed-7.txt").lines().collect::<Vec<_>>(), "\n{}\n", lines.join("\n"));
    assert_ne!(planned_actions, generate_actions(&State::default(), 8, 40));
}

#[test]
fn a_walk_has_bursts_interrupted_drags_and_double_and_right_clicks() {
    let planned_actions = generate_actions(&State::default(), 1, 2000);
    let has_action = |predicate: fn(&Action) -> bool| planned_actions.iter().any(|planned| predicate(&planned.action));
    assert!(has_action(|action| matches!(action, Action::Burst { .. })));
    assert!(has_action(|action| matches!(action, Action::Drag { interruption: Some(Interruption::Key(_)), .. })));
    assert!(has_action(|action| matches!(action, Action::Drag { interruption: Some(Interruption::Scroll(_)), .. })));
    assert!(has_action(|action| matches!(action, Action::Drag { interruption: Some(Interruption::Resize(_)), .. })));
    assert!(has_action(|action| matches!(action, Action::Click { kind: ClickKind::Double, .. })));
    assert!(has_action(|action| matches!(action, Action::Click { kind: ClickKind::Right, .. })));
}

#[test]
fn a_scroll_is_often_repeated_and_a_right_click_rarely() {
    let target = Target { viewport_point: Some([5, 5]), ..create_target("Note") };
    let state = State::default();
    let page = create_page();
    let count_repetitions = |action: Action| {
        let mut generator = ActionGenerator::new(&state, 1, Heuristics::ALL);
        let is_repeated = |_: &u32| {
            generator.record_step(&action, None, &page);
            generator.generate_action(&page, &[], DeadlineStatus::Idle).action == action
        };
        (0..1000).filter(is_repeated).count()
    };
    assert!(count_repetitions(Action::Scroll { target: target.clone(), delta: [0, 120] }) > 600);
    assert!(count_repetitions(Action::Click { target, kind: ClickKind::Right }) < 20);
}

#[test]
fn enabled_menu_entries_are_chosen_by_weight_alongside_the_mix() {
    let state =
        parse_state("menu = [{ hover = '.note', weight = 3 }, { hover = '.bar' }, { hover = '.tool', when = 'a' }]");
    let planned_actions = generate_actions_with(&state, 1, 2000, &[true, true, false], DeadlineStatus::Idle);
    let [note_count, bar_count, tool_count] = [".note", ".bar", ".tool"].map(|expected_selector| {
        let has_selector = |planned: &&PlannedAction| {
            matches!(&planned.target_specs[0], Some(TargetSpec::Selector(selector, _)) if selector == expected_selector)
        };
        planned_actions.iter().filter(has_selector).count()
    });
    assert_eq!(tool_count, 0);
    assert!((bar_count * 2..bar_count * 4).contains(&note_count), "{note_count} and {bar_count}");
    assert!((1000..1800).contains(&(note_count + bar_count)));
    let has_burst = planned_actions.iter().any(|planned| planned.action.as_atomic_actions().len() > 1);
    assert!(!has_burst, "a state with menu conditions must have no bursts");
}

#[test]
fn input_pauses_while_a_rule_is_urgent_even_if_the_mix_has_no_waits() {
    let planned_actions =
        generate_actions_with(&parse_state("mix = { click = 1 }"), 1, 200, &[], DeadlineStatus::Urgent);
    assert_eq!(list_input_kinds(&planned_actions), [ActionKind::Wait].into());
}

#[test]
fn a_pause_continues_for_as_long_as_a_rule_is_pending() {
    let planned_actions =
        generate_actions_with(&parse_state("mix = { click = 1 }"), 1, 200, &[], DeadlineStatus::Pending);
    let first_wait_index =
        planned_actions.iter().position(|planned| planned.action.get_kind() == ActionKind::Wait).unwrap();
    assert_eq!(list_input_kinds(&planned_actions[first_wait_index..]), [ActionKind::Wait].into());
}

#[test]
fn a_covered_control_is_not_targeted() {
    let state = parse_state("mix = { click = 1 }");
    let mut page = create_page();
    page.controls[0].is_covered = true;
    let mut generator = ActionGenerator::new(&state, 1, Heuristics::ALL);
    let targeted_indexes: BTreeSet<_> = (0..200)
        .filter_map(|_| generator.generate_action(&page, &[], DeadlineStatus::Idle).get_control_index())
        .collect();
    assert_eq!(targeted_indexes, [1, 3].into());
}

#[test]
fn the_action_is_a_wait_if_no_kind_in_the_mix_applies_to_the_page() {
    let state = parse_state("mix = { type = 1, resize = 1 }\nviewports = ['800x600']");
    let mut generator = ActionGenerator::new(&state, 1, Heuristics::ALL);
    let planned = generator.generate_action(&Observation::default(), &[], DeadlineStatus::Idle);
    assert_eq!(planned.action.get_kind(), ActionKind::Wait);
}

proptest! {
    #![proptest_config(create_proptest_config(16))]

    #[test]
    fn every_seed_generates_every_kind(seed: u64) {
        prop_assert_eq!(list_input_kinds(&generate_actions(&State::default(), seed, 1500)).len(), 8);
    }

    #[test]
    fn only_the_kinds_in_the_mix_are_generated(
        seed: u64,
        kind_names in subsequence(vec!["click", "drag", "key", "type", "scroll", "hover", "resize"], 1..5),
    ) {
        let state = parse_state(&format!("mix = {{ {} = 1 }}", kind_names.join(" = 1, ")));
        let expected_kinds = state.action_kind_weights.iter().map(|(kind, _)| kind).collect();
        prop_assert_eq!(list_input_kinds(&generate_actions(&state, seed, 400)), expected_kinds);
    }

    #[test]
    fn targets_are_inside_the_viewport_and_never_a_withheld_control(seed: u64) {
        let state = parse_state("viewports = ['1024x768', '320x480']");
        let mut viewport = state.viewports[0];
        for planned in generate_actions(&state, seed, 400) {
            for target_spec in planned.target_specs.iter().flatten() {
                prop_assert_ne!(target_spec, &TargetSpec::Control(WITHHELD_CONTROL_INDEX));
                if let TargetSpec::Point(point) = target_spec {
                    prop_assert!(is_inside(*point, [0, 0, viewport.width as i32, viewport.height as i32]));
                }
            }
            viewport = planned.action.list_viewports().last().unwrap_or(viewport);
            prop_assert!(state.viewports.contains(&viewport));
        }
    }
}
