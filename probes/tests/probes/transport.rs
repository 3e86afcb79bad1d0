//! Checks of a playback transport.

use serde_json::{Value, json};
use soakd_probes::{
    Evidence, LatencyStats, RuleId, TransportCheck,
    protocol::calls::{Observation, RecurringTimerGroup},
    rules::transport::{TransportChecker, build_rest_condition, build_transport_expression, get_recorded_latency},
};

use crate::support::{ZERO_COUNTS, create_observation, from_millis, parse_state, with_evaluator};

const DEFAULT_TRANSPORT_TOML: &str = "transport = { read = 'read()' }";
const CLOCK_TIMER: &str = "25 ms:tick";
const POLL_TIMER: &str = "50 ms:poll";

fn create_status_observation(mut status: Value, overrides: Value) -> Observation {
    status.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    create_observation(&[&status.to_string()], &[])
}

fn create_idle_with(overrides: Value) -> Observation {
    let status =
        json!({ "status": "idle", "wantsToPlay": false, "activeTicks": 0, "subscriptions": 0, "audioRunning": false });
    create_status_observation(status, overrides)
}

fn create_playing_with(overrides: Value) -> Observation {
    let status =
        json!({ "status": "playing", "wantsToPlay": true, "activeTicks": 1, "subscriptions": 1, "audioRunning": true });
    create_status_observation(status, overrides)
}

fn create_idle() -> Observation {
    create_idle_with(json!({}))
}

fn create_playing() -> Observation {
    create_playing_with(json!({}))
}

/// Each timer is `(name, instance count)`.
fn with_timers(observation: Observation, timers: &[(&str, u32)]) -> Observation {
    let recurring_timers = timers
        .iter()
        .map(|&(name, instance_count)| RecurringTimerGroup { name: name.to_owned(), instance_count })
        .collect();
    Observation { recurring_timers, ..observation }
}

/// Evaluates one observation per second, repeating the last, and returns the first violated check with its time in
/// seconds. `settings_toml` has additional keys of the `transport` table.
fn find_first_violation(settings_toml: &str, observations: &[Observation]) -> Option<(u64, TransportCheck)> {
    with_evaluator(&format!("transport = {{ read = 'read()', {settings_toml} }}"), |evaluator| {
        let timeline = observations.iter().chain(observations.last().into_iter().cycle());
        (0..30).zip(timeline).find_map(|(second, observation)| {
            let violation = evaluator.evaluate(observation, ZERO_COUNTS, from_millis(second * 1000)).unwrap().pop()?;
            let RuleId::Transport(check) = violation.rule_id else { panic!("not a transport check: {violation:?}") };
            Some((second, check))
        })
    })
}

/// Evaluates `observations`, which must have no violation, and then calls `query`.
fn query_checker<T>(
    observations: impl IntoIterator<Item = Observation>,
    query: impl FnOnce(&TransportChecker) -> T,
) -> T {
    with_evaluator(DEFAULT_TRANSPORT_TOML, |evaluator| {
        for observation in observations {
            assert_eq!(evaluator.evaluate(&observation, ZERO_COUNTS, from_millis(0)), Ok(Vec::new()));
        }
        query(evaluator.transport.as_ref().unwrap())
    })
}

#[test]
fn a_transport_that_starts_plays_and_stops_passes() {
    let starting = create_playing_with(json!({ "status": "starting", "activeTicks": 0 }));
    let playing = create_playing_with(json!({ "status": "Playing" }));
    assert_eq!(find_first_violation("", &[create_idle(), starting, playing]), None);
    assert_eq!(find_first_violation("", &[create_playing(), create_idle_with(json!({ "audioRunning": true }))]), None);
}

#[test]
fn a_second_tick_or_subscription_fails_immediately_unless_the_limit_is_raised() {
    for (overrides, check, raised_limit_toml) in [
        (json!({ "activeTicks": 2 }), TransportCheck::Ticks, "max_ticks = 2"),
        (json!({ "subscriptions": 2 }), TransportCheck::Subscriptions, "max_subscriptions = 2"),
    ] {
        let observations = [create_idle(), create_playing_with(overrides)];
        assert_eq!(find_first_violation("", &observations), Some((1, check)));
        assert_eq!(find_first_violation(raised_limit_toml, &observations), None);
    }
}

#[test]
fn a_status_that_does_not_match_wants_to_play_fails_at_the_deadline() {
    for mismatch in [
        create_playing_with(json!({ "status": "starting" })),
        create_playing_with(json!({ "activeTicks": 0 })),
        create_playing_with(json!({ "audioRunning": false })),
        create_idle_with(json!({ "status": "playing" })),
        create_idle_with(json!({ "activeTicks": 1 })),
    ] {
        let observations = [create_idle(), mismatch];
        assert_eq!(find_first_violation("", &observations), Some((11, TransportCheck::Rest)));
        assert_eq!(find_first_violation("rest_within = '2s'", &observations), Some((3, TransportCheck::Rest)));
    }
}

#[test]
fn toggling_wants_to_play_does_not_restart_the_deadline() {
    let observations: Vec<_> = (0..30)
        .map(|second| create_idle_with(json!({ "status": "starting", "wantsToPlay": second % 2 == 0 })))
        .collect();
    assert_eq!(find_first_violation("", &observations), Some((10, TransportCheck::Rest)));
}

#[test]
fn an_unreported_second_clock_fails_unless_the_overlap_is_brief() {
    let [one_clock, two_clocks] = [1, 2].map(|count| with_timers(create_playing(), &[(CLOCK_TIMER, count)]));
    let observations = [create_idle(), one_clock.clone(), two_clocks, one_clock];
    assert_eq!(find_first_violation("", &observations[..3]), Some((3, TransportCheck::UnreportedClock)));
    assert_eq!(find_first_violation("", &observations), None);
}

#[test]
fn a_clock_that_keeps_running_after_a_stop_is_detected_at_the_next_start() {
    let observations = [
        create_idle(),
        with_timers(create_playing(), &[(CLOCK_TIMER, 1)]),
        with_timers(create_idle(), &[(CLOCK_TIMER, 1)]),
        with_timers(create_playing(), &[(CLOCK_TIMER, 2)]),
    ];
    assert_eq!(find_first_violation("", &observations), Some((4, TransportCheck::UnreportedClock)));
}

#[test]
fn timers_that_ran_before_the_first_start_are_not_clocks() {
    let observations = [
        with_timers(create_idle(), &[(POLL_TIMER, 3)]),
        with_timers(create_playing(), &[(POLL_TIMER, 3), (CLOCK_TIMER, 1)]),
    ];
    assert_eq!(find_first_violation("", &observations), None);
}

#[test]
fn only_a_latency_above_the_limit_is_a_violation() {
    let check_latency = |latency_ms| {
        query_checker([create_playing_with(json!({ "latencyMs": latency_ms }))], |checker| checker.check_latency())
    };
    assert_eq!(check_latency(150), None);
    let violation = check_latency(151).unwrap();
    assert_eq!(violation.rule_id, RuleId::Transport(TransportCheck::Latency));
    assert_eq!(violation.summary, "The transport starts with a latency of 151 ms, over the limit of 150 ms.");
    let evidence = Evidence::Rule { condition: violation.condition, values: violation.values };
    assert_eq!(get_recorded_latency(&evidence), Some(from_millis(151)));
}

#[test]
fn a_latency_is_awaited_only_while_playing_without_one() {
    let is_awaiting_latency = |observation| query_checker([observation], |checker| checker.is_awaiting_latency());
    assert!(!is_awaiting_latency(create_idle()));
    assert!(is_awaiting_latency(create_playing()));
    assert!(!is_awaiting_latency(create_playing_with(json!({ "latencyMs": 9 }))));
}

#[test]
fn latency_percentiles_count_each_start_once() {
    let create_playback = |start_index: u32| {
        // A permutation of 1 to 100.
        let latency = json!({ "latencyMs": start_index * 37 % 100 + 1 });
        [create_playing_with(latency.clone()), create_playing_with(latency.clone()), create_idle_with(latency)]
    };
    let stats = query_checker((0..100).flat_map(create_playback), |checker| checker.get_stats());
    assert_eq!(stats.playback_start_count, 100);
    assert_eq!(stats.max_active_tick_count, 1);
    assert_eq!(stats.latency, Some(LatencyStats { median_ms: 50.0, p95_ms: 95.0, max_ms: 100.0 }));
    assert_eq!(query_checker([create_idle()], |checker| checker.get_stats()).latency, None);
}

#[test]
fn a_status_with_a_missing_field_is_an_expression_error() {
    let observation = create_observation(&[r#"{"status":"idle"}"#], &[]);
    let error = with_evaluator(DEFAULT_TRANSPORT_TOML, |evaluator| {
        evaluator.evaluate(&observation, ZERO_COUNTS, from_millis(0)).unwrap_err()
    });
    assert!(error.message.contains("wantsToPlay") && error.config_offset.is_some(), "{error:?}");
}

#[test]
fn the_transport_expression_prefers_a_field_expression_to_the_read_object() {
    let config = parse_state("transport = { read = 'read()', latency_ms = 'null' }").transport.unwrap();
    let source = build_transport_expression(&config).source;
    assert!(source.contains("status: soakdRead.status,") && source.contains("latencyMs: (null\n)"), "{source}");
    assert!(source.ends_with("((read()\n))"), "{source}");
}

#[test]
fn the_rest_condition_tests_the_state_that_wants_to_play_requests() {
    assert_eq!(
        build_rest_condition("now.transport"),
        "(({ wantsToPlay, status, activeTicks, audioRunning }) => wantsToPlay \
         ? /^playing$/i.test(status) && activeTicks >= 1 && audioRunning \
         : /^idle$/i.test(status) && activeTicks === 0)(now.transport)"
    );
}
