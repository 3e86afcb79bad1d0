//! Shrinking, with a predicate in place of a replay.

use std::{
    collections::HashSet,
    pin::pin,
    task::{Context, Poll, Waker},
};

use proptest::{collection::vec, prelude::*};
use soakd_config::{Action, ClickKind, Interruption, Key};
use soakd_search::{AttemptResult, shrink_steps};

use crate::support::{create_click, create_key_press, create_proptest_config, create_target};

/// More attempts than any test needs.
const LARGE_BUDGET: usize = 2000;

struct ShrinkResult {
    failing_steps: Option<Vec<Action>>,
    attempts: Vec<Vec<Action>>,
}

/// `target_names` are separated by spaces.
fn create_clicks(target_names: &str) -> Vec<Action> {
    target_names.split(' ').map(create_click).collect()
}

/// Returns steps that no failure depends on.
fn create_filler(step_count: usize) -> Vec<Action> {
    let create_step =
        |index| if index % 3 == 0 { create_key_press("Tab") } else { create_click(&format!("Filler {index}")) };
    (0..step_count).map(create_step).collect()
}

/// `has_failed` is called after each step of an attempt, with the steps executed so far.
fn shrink_with_budget(max_attempts: usize, steps: Vec<Action>, has_failed: impl Fn(&[Action]) -> bool) -> ShrinkResult {
    let mut attempts = Vec::new();
    let run_attempt = async |steps: &[Action]| {
        attempts.push(steps.to_vec());
        if attempts.len() > max_attempts {
            return Ok::<_, ()>(AttemptResult::OutOfBudget);
        }
        let failing_prefix = (0..=steps.len()).map(|length| &steps[..length]).find(|prefix| has_failed(prefix));
        Ok(failing_prefix.map_or(AttemptResult::Passed, |prefix| AttemptResult::Failed(prefix.to_vec())))
    };
    let poll = pin!(shrink_steps(steps, false, run_attempt)).poll(&mut Context::from_waker(Waker::noop()));
    let Poll::Ready(Ok(failing_steps)) = poll else { panic!("expected `shrink_steps` to succeed without waiting") };
    ShrinkResult { failing_steps, attempts }
}

fn shrink_fully(steps: Vec<Action>, has_failed: impl Fn(&[Action]) -> bool) -> Vec<Action> {
    shrink_with_budget(LARGE_BUDGET, steps, has_failed).failing_steps.unwrap()
}

/// Whether the inputs of `steps` include `required_inputs` in order.
fn has_subsequence(steps: &[Action], required_inputs: &[Action]) -> bool {
    let mut inputs = steps.iter().flat_map(Action::as_atomic_actions);
    required_inputs.iter().all(|required| inputs.any(|input| input == required))
}

#[test]
fn a_failure_of_the_last_step_takes_three_attempts() {
    let required = create_clicks("Play");
    let result = shrink_with_budget(99, [create_filler(500), required.clone()].concat(), |steps| {
        has_subsequence(steps, &required)
    });
    assert_eq!(result.failing_steps, Some(required));
    assert_eq!(result.attempts.len(), 3);
}

#[test]
fn two_distant_steps_are_found_in_few_attempts_without_duplicates() {
    let required = create_clicks("Open Play");
    let steps = [create_filler(100), create_clicks("Open"), create_filler(300), create_clicks("Play")].concat();
    let ShrinkResult { failing_steps, attempts } =
        shrink_with_budget(LARGE_BUDGET, steps, |steps| has_subsequence(steps, &required));
    assert_eq!(failing_steps, Some(required));
    assert!(attempts.len() <= 40, "{} attempts", attempts.len());
    assert_eq!(attempts.iter().collect::<HashSet<_>>().len(), attempts.len());
}

#[test]
fn a_failure_that_needs_no_step_shrinks_to_an_empty_trail() {
    assert_eq!(shrink_fully(create_filler(20), |_| true), []);
}

#[test]
fn a_failure_that_is_never_reproduced_returns_none_after_few_attempts() {
    let result = shrink_with_budget(99, create_filler(500), |_| false);
    assert_eq!(result.failing_steps, None);
    assert!(result.attempts.len() < 10);
}

#[test]
fn a_step_and_its_inverse_are_removed_together() {
    let required = create_clicks("Open Seek Play");
    let has_failed = |steps: &[Action]| {
        let count_clicks = |name| steps.iter().filter(|step| **step == create_click(name)).count();
        has_subsequence(steps, &required)
            && count_clicks("Mute") % 2 == 0
            && count_clicks("Menu") == count_clicks("Dismiss")
    };
    for trail in [
        "Open Mute Seek Mute Play",
        "Mute Open Seek Mute Play",
        "Open Seek Menu Dismiss Play",
        "Open Menu Dismiss Seek Play",
    ] {
        assert_eq!(shrink_fully(create_clicks(trail), has_failed), required, "{trail}");
    }
}

#[test]
fn a_complex_step_is_replaced_by_a_simpler_one_that_also_fails() {
    let escape = Some(Interruption::Key(Key::new("Escape")));
    let create_drag = |interruption| Action::Drag { target: create_target("Note"), delta: [9, 9], interruption };
    let create_typing = |text: &str| Action::Type { target: create_target("Title"), text: text.into() };
    let intermediate = create_typing("café map");
    for (complex, simple) in [
        (Action::Burst { actions: create_clicks("Stop Play Seek") }, create_click("Play")),
        (Action::Click { target: create_target("Play"), kind: ClickKind::Double }, create_click("Play")),
        (Action::Key { key: Key::new("Enter"), target: Some(create_target("Play")) }, create_click("Play")),
        (create_drag(escape.clone()), create_key_press("Escape")),
        (create_drag(escape), create_drag(None)),
        (create_typing("red café map"), create_typing("café")),
    ] {
        let has_failed = |steps: &[Action]| steps.iter().any(|step| [&complex, &intermediate, &simple].contains(&step));
        assert_eq!(shrink_fully(vec![complex.clone()], has_failed), [simple]);
    }
}

#[test]
fn a_race_condition_shrinks_to_a_burst_of_the_required_inputs() {
    let required = create_clicks("Play Stop");
    let has_failed = |steps: &[Action]| steps.iter().any(|step| has_subsequence(step.as_atomic_actions(), &required));
    let steps = [create_filler(9), vec![Action::Burst { actions: create_clicks("Play Seek Stop") }]].concat();
    assert_eq!(shrink_fully(steps, has_failed), [Action::Burst { actions: required }]);
}

#[test]
fn an_exhausted_budget_returns_the_best_failure_so_far() {
    let required = create_clicks("Open Play");
    let has_failed = |steps: &[Action]| has_subsequence(steps, &required);
    let mut previous_length = None;
    for max_attempts in 0..40 {
        let steps = [create_filler(30), create_clicks("Open"), create_filler(60), create_clicks("Play")].concat();
        let ShrinkResult { failing_steps, attempts } = shrink_with_budget(max_attempts, steps, has_failed);
        assert!(attempts.len() <= max_attempts + 1);
        assert!(failing_steps.as_deref().is_none_or(has_failed));
        let length = failing_steps.map(|steps| steps.len());
        if let Some(previous_length) = previous_length {
            assert!(length.is_some_and(|length| length <= previous_length), "{max_attempts} attempts");
        }
        previous_length = length;
    }
    assert_eq!(previous_length, Some(2));
}

proptest! {
    #![proptest_config(create_proptest_config(64))]

    #[test]
    fn only_the_required_steps_remain(segments in vec(("[A-C]", 0..25usize), 1..6)) {
        let required: Vec<_> = segments.iter().map(|(name, _)| create_click(name)).collect();
        let steps = segments
            .iter()
            .flat_map(|(name, filler_length)| [create_filler(*filler_length), create_clicks(name)].concat())
            .collect();
        prop_assert_eq!(&shrink_fully(steps, |steps| has_subsequence(steps, &required)), &required);
    }
}
