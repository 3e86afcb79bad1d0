//! Apps that publish a Direct bridge, configured with `[app] direct`.

use crate::harness::{FixtureServer, Project};

fn create_project(server: &FixtureServer, entry_path: &str) -> Project {
    let config = format!("direct = '{entry_path}'\n[defaults]\nviewports = ['800x600']\nmix = {{ click = 1 }}");
    Project::for_app(server, &config)
}

/// Asserts that one click in the page's `variant` violates the built-in rule whose name contains `rule_text`.
#[track_caller]
fn assert_rule_violated(variant: &str, rule_text: &str) {
    let server = FixtureServer::start();
    let project = create_project(&server, &format!("/direct/cart.html?{variant}"));
    let trail = r#"{"soakd_trail": 1, "state": "cart.empty", "seed": 1}
        {"do": "click", "target": {"name": "Add"}}"#;
    project.write_file("trail.jsonl", trail);
    project.replay_file("trail.jsonl").assert_single_finding("rule").assert_summary_contains(rule_text);
}

#[test]
fn every_scenario_in_the_manifest_is_walked_as_a_state() {
    let server = FixtureServer::start();
    let output = create_project(&server, "/direct/cart.html").run_walk(20);
    let state_names: Vec<_> = output.assert_passed().get_runs().iter().map(|run| &run["state"]).collect();
    assert_eq!(state_names, ["cart.empty", "cart/full"]);
    assert_eq!(server.list_events(), ["cart.empty", "cart/full"]);
}

#[test]
fn a_violation_counter_above_zero_is_a_finding_with_a_one_step_trail() {
    let server = FixtureServer::start();
    let project = create_project(&server, "/direct/cart.html?violates");
    let finding = project.run_soakd("run --state cart.empty --seed 1 --steps 10").assert_single_finding("rule");
    finding.assert_summary_contains("violation counters").assert_trail_step_count(1);
}

#[test]
fn a_bridge_that_changes_its_scenario_is_a_finding() {
    assert_rule_violated("drifts", "identity");
}

#[test]
fn work_that_never_settles_is_a_finding() {
    assert_rule_violated("never-quiet", "returns to quiet");
}
