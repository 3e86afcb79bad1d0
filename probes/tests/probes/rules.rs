//! Evaluation of rules, initial values and the identity.

use proptest::{collection::vec, prelude::*};
use soakd_probes::{
    RuleId,
    protocol::calls::Observation,
    rules::{
        evaluator::{DeadlineStatus, RuleEvaluator, Violation},
        expressions::Expressions,
    },
};

use crate::support::{
    ZERO_COUNTS, create_observation, create_proptest_config, from_millis, parse_state, with_evaluator,
};

const ALWAYS_TOML: &str = "observe = { notes = 'a', bars = 'b' }
rules = [{ name = 'notes are conserved', always = 'now.notes === before.notes' }]";
const EVENTUALLY_TOML: &str = "rules = [{ name = 'idle', eventually = 'idle()', within = '8s' }]";
const TRIGGERED_TOML: &str = "rules = [{ name = 'saved', eventually = 'saved()', after = 'edited()', within = '8s' }]";

/// Evaluates one observation per second, and returns the first violation with its time in seconds.
fn find_first_violation(
    state_toml: &str,
    observations: impl IntoIterator<Item = Observation>,
) -> Option<(u64, Violation)> {
    with_evaluator(state_toml, |evaluator| {
        (0..).zip(observations).find_map(|(second, observation)| {
            let violation = evaluator.evaluate(&observation, ZERO_COUNTS, from_millis(second * 1000)).unwrap().pop()?;
            Some((second, violation))
        })
    })
}

/// Returns the time in seconds of the first violation. `get_conditions` returns the values of the rule's condition
/// and trigger at each second.
fn find_violation_time<const N: usize>(state_toml: &str, get_conditions: impl Fn(u64) -> [bool; N]) -> Option<u64> {
    let observations = (0..40).map(|second| create_observation(&[], &get_conditions(second)));
    find_first_violation(state_toml, observations).map(|(second, _)| second)
}

#[test]
fn an_always_rule_is_violated_immediately_and_reports_the_values_that_it_references() {
    let observations = [
        create_observation(&["6", "8"], &[true]),
        create_observation(&["6", "9"], &[true]),
        create_observation(&["5", "9"], &[false]),
    ];
    let (second, violation) = find_first_violation(ALWAYS_TOML, observations).unwrap();
    assert_eq!(second, 2);
    assert_eq!(violation.rule_id, RuleId::Named("notes are conserved".into()));
    assert_eq!(violation.summary, "The rule \"notes are conserved\" is broken: now.notes = 5, before.notes = 6.");
}

#[test]
fn a_rule_that_calls_a_script_reports_all_values_truncated() {
    let state_toml = "observe = { notes = 'a', title = 'b' }\nrules = [{ name = 'valid', always = 'isValid(now)' }]";
    let long_title = format!("\"{}\"", "é".repeat(9000));
    let (_, violation) = find_first_violation(state_toml, [create_observation(&["6", &long_title], &[false])]).unwrap();
    assert_eq!(violation.values.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["now.notes", "now.title"]);
    assert!(violation.summary.chars().count() < 250);
    assert!(violation.values[1].1.chars().count() < 400);
}

#[test]
fn a_violation_reports_a_referenced_built_in_count() {
    with_evaluator("rules = [{ name = 'no errors', always = 'now.consoleErrors === 0' }]", |evaluator| {
        let violations = evaluator.evaluate(&create_observation(&[], &[false]), [1, 2, 3], from_millis(0)).unwrap();
        assert_eq!(violations[0].values, [("now.consoleErrors".into(), "3".into())]);
    });
}

#[test]
fn without_a_trigger_a_condition_may_be_false_for_less_than_its_timeout() {
    assert_eq!(find_violation_time(EVENTUALLY_TOML, |second| [second < 3]), Some(11));
    assert_eq!(find_violation_time(EVENTUALLY_TOML, |second| [second % 9 == 0]), None);
}

#[test]
fn with_a_trigger_the_deadline_starts_when_the_trigger_is_true() {
    assert_eq!(find_violation_time(TRIGGERED_TOML, |_| [false, false]), None);
    assert_eq!(find_violation_time(TRIGGERED_TOML, |second| [false, second == 20]), Some(28));
    assert_eq!(find_violation_time(TRIGGERED_TOML, |second| [second == 25, second == 20]), None);
}

#[test]
fn later_triggers_do_not_restart_a_deadline() {
    assert_eq!(find_violation_time(TRIGGERED_TOML, |second| [false, second >= 2]), Some(10));
}

#[test]
fn a_pending_condition_becomes_urgent_and_is_cleared_when_satisfied() {
    with_evaluator(EVENTUALLY_TOML, |evaluator| {
        evaluator.evaluate(&create_observation(&[], &[false]), ZERO_COUNTS, from_millis(500)).unwrap();
        assert_eq!(evaluator.get_deadline_status(from_millis(600)), DeadlineStatus::Pending);
        assert_eq!(evaluator.get_deadline_status(from_millis(4000)), DeadlineStatus::Urgent);
        assert!(!evaluator.is_pending_since(from_millis(499)));
        assert!(evaluator.is_pending_since(from_millis(500)));
        evaluator.evaluate(&create_observation(&[], &[true]), ZERO_COUNTS, from_millis(5000)).unwrap();
        assert_eq!(evaluator.get_deadline_status(from_millis(5000)), DeadlineStatus::Idle);
    });
}

#[test]
fn max_timeout_caps_the_timeout_of_a_rule() {
    let state = parse_state(EVENTUALLY_TOML);
    let expressions = Expressions::from_state(&state);
    let mut evaluator = RuleEvaluator::new(&state, &expressions, from_millis(300));
    let violation_counts = [0, 299, 300].map(|now_ms| {
        evaluator.evaluate(&create_observation(&[], &[false]), ZERO_COUNTS, from_millis(now_ms)).unwrap().len()
    });
    assert_eq!(violation_counts, [0, 0, 1]);
}

#[test]
fn initial_values_are_checked_only_in_the_first_observation() {
    let find_violation = |values: [&str; 2]| {
        let observations = values.map(|value| create_observation(&[value], &[]));
        find_first_violation("observe = { notes = 'a' }\nstart = { notes = 6 }", observations)
    };
    assert_eq!(find_violation(["6", "5"]), None);
    let (_, violation) = find_violation(["5", "6"]).unwrap();
    assert_eq!(violation.rule_id, RuleId::InitialValue("notes".into()));
    assert_eq!(violation.summary, "The start is wrong: `notes` is 5, not 6.");
}

#[test]
fn initial_values_are_compared_by_deep_equality() {
    for (expected_toml, actual_json, is_equal) in [
        ("6.0", "6", true),
        ("{ a = 1, b = [2.0] }", r#"{"b":[2],"a":1}"#, true),
        ("6", "\"6\"", false),
        ("[1]", "[1,2]", false),
        ("{ a = 1 }", r#"{"a":1,"b":2}"#, false),
        // An unpaired surrogate is a valid string in JavaScript, but not in Rust.
        ("'Song'", r#""\ud83c""#, false),
    ] {
        let state_toml = format!("observe = {{ value = 'a' }}\nstart = {{ value = {expected_toml} }}");
        let violation = find_first_violation(&state_toml, [create_observation(&[actual_json], &[])]);
        assert_eq!(violation.is_none(), is_equal, "{expected_toml} and {actual_json}");
    }
}

#[test]
fn a_change_of_identity_is_a_violation() {
    let observations = [["1", "7"], ["2", "7"], ["2", "8"]].map(|values| create_observation(&values, &[]));
    let (second, violation) =
        find_first_violation("observe = { notes = 'a' }\nidentity = 'song.id'", observations).unwrap();
    assert_eq!(second, 2);
    assert_eq!(violation.rule_id, RuleId::Identity);
    assert_eq!(violation.summary, "The state's identity changed from 7 to 8.");
}

#[test]
fn an_observation_without_rule_results_is_an_error_unless_the_state_has_no_expressions() {
    let evaluate = |state_toml| {
        with_evaluator(state_toml, |evaluator| evaluator.evaluate(&Observation::default(), ZERO_COUNTS, from_millis(0)))
    };
    assert_eq!(evaluate(""), Ok(Vec::new()));
    assert!(evaluate(ALWAYS_TOML).is_err());
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn a_rule_is_violated_when_the_first_unsatisfied_trigger_times_out(
        timeline in vec((proptest::bool::weighted(0.2), proptest::bool::weighted(0.2)), 40),
    ) {
        let times_out = |start: usize| {
            let (_, is_triggered) = timeline[start];
            is_triggered && timeline[start..=start + 8].iter().all(|(is_satisfied, _)| !is_satisfied)
        };
        let expected = (0..32).find(|start| times_out(*start)).map(|start| start as u64 + 8);
        let actual = find_violation_time(TRIGGERED_TOML, |second| <[bool; 2]>::from(timeline[second as usize]));
        prop_assert_eq!(actual, expected);
    }
}
