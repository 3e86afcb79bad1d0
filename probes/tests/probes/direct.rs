//! States built from a Hraness Direct manifest.

use std::assert_matches;

use serde_json::{Value, json};
use soakd_config::{RuleCondition, State};
use soakd_probes::rules::direct::{self, DirectError};

use crate::support::parse_state;

fn create_bridge() -> Value {
    json!({
        "schema": "direct.browser-bridge/v2",
        "manifest": {
            "schema": "direct.session-manifest/v1",
            "defaultScenario": "song.empty",
            "scenarios": [
                { "id": "song.empty", "title": "Empty song", "description": null, "route": "/song" },
                { "id": "mixer/loud", "title": "Loud mixer", "description": "Clipping.", "route": "/mixer" },
            ],
        },
    })
}

fn build_states(entry_path: &str, configured_states: &[State]) -> Vec<State> {
    let defaults = parse_state("walk = '20s'");
    direct::build_states(&create_bridge().to_string(), entry_path, &defaults, configured_states).unwrap()
}

/// Returns the error for a bridge in which the value at `json_pointer` is replaced with `value`.
fn get_error_with(json_pointer: &str, value: Value) -> DirectError {
    let mut bridge = create_bridge();
    *bridge.pointer_mut(json_pointer).unwrap() = value;
    direct::build_states(&bridge.to_string(), "/", &State::default(), &[]).unwrap_err()
}

#[test]
fn each_scenario_becomes_a_state_whose_path_has_the_scenario_id() {
    let states = build_states("/direct/", &[]);
    let names_and_paths: Vec<_> = states.iter().map(|state| (state.name.as_str(), state.path.as_str())).collect();
    assert_eq!(
        names_and_paths,
        [
            ("song.empty", "/direct/?__direct_scenario=song.empty"),
            ("mixer/loud", "/direct/?__direct_scenario=mixer%2Floud")
        ]
    );
}

#[test]
fn the_query_and_fragment_of_the_entry_path_are_preserved() {
    assert_eq!(build_states("/?dark=1#top", &[])[0].path, "/?dark=1&__direct_scenario=song.empty#top");
    assert_eq!(build_states("/#/a?b", &[])[0].path, "/?__direct_scenario=song.empty#/a?b");
}

#[test]
fn a_state_checks_its_scenario_violation_counters_and_quiescence() {
    let state = build_states("/", &[]).remove(1);
    assert_eq!(state.initial_values["directScenario"], "scenario mixer/loud /mixer");
    assert!(state.ready_condition.is_some());
    assert!(!state.follows_links());
    let get_condition = |name| &state.rules.iter().find(|rule| rule.name == name).unwrap().condition;
    assert_matches!(get_condition("Direct's probe is valid"), RuleCondition::Always(_));
    assert_matches!(get_condition("Direct's violation counters stay zero"), RuleCondition::Always(_));
    assert_matches!(
        get_condition("Direct returns to quiet"),
        RuleCondition::Eventually { timeout, trigger: None, .. } if timeout.as_secs() == 10
    );
}

#[test]
fn a_configured_state_extends_the_scenario_of_its_name_or_is_appended() {
    let configured = parse_state("walk = '5s'\nready = 'mixer.loaded'\nrules = [{ name = 'own', always = 'true' }]");
    let states = build_states("/", &[configured.clone(), State { name: "mixer/loud".into(), ..configured.clone() }]);
    assert_eq!(states.iter().map(|state| state.walk_duration.as_secs()).collect::<Vec<_>>(), [20, 5, 5]);
    assert_eq!(states[1].rules.len(), states[0].rules.len() + 1);
    let [default_ready, extended_ready] = [0, 1].map(|index| &states[index].ready_condition.as_ref().unwrap().source);
    assert!(extended_ready.starts_with(default_ready) && extended_ready.contains("mixer.loaded"), "{extended_ready}");
    assert_eq!(states[2], configured);
}

#[test]
fn an_invalid_bridge_is_rejected_with_the_reason() {
    let scenario = json!({ "id": "a", "route": "/" });
    assert_matches!(
        get_error_with("/schema", json!("direct.browser-bridge/v1")),
        DirectError::UnsupportedBridge { .. }
    );
    assert_matches!(get_error_with("/manifest", Value::Null), DirectError::Json(_));
    assert_matches!(
        get_error_with("/manifest/schema", json!("direct.session-manifest/v2")),
        DirectError::UnsupportedManifest { scenario_count: 2, .. }
    );
    assert_matches!(
        get_error_with("/manifest/scenarios", json!([])),
        DirectError::UnsupportedManifest { scenario_count: 0, .. }
    );
    assert_matches!(
        get_error_with("/manifest/scenarios", vec![scenario; 257].into()),
        DirectError::UnsupportedManifest { scenario_count: 257, .. }
    );
    assert_matches!(
        get_error_with("/manifest/scenarios/1/id", json!("song.empty")),
        DirectError::DuplicateScenario { id } if id == "song.empty"
    );
}
