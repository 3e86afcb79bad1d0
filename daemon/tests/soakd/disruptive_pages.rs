//! Pages that obstruct a walk, given as a URL on the command line.

use std::fs;

use crate::harness::{CommandOutput, FixtureServer, Project};

const FORBIDDEN_PATH: &str = "/must-not-be-requested";

fn walk_page(project: &Project, server: &FixtureServer, page_name: &str, step_count: u32) -> CommandOutput {
    project.walk_url(&server.get_url(&format!("/disruptive/{page_name}.html")), step_count)
}

/// Asserts that each of `expected_labels` is part of a label under `coverage_key`.
#[track_caller]
fn assert_controls_listed(output: &CommandOutput, coverage_key: &str, expected_labels: &[&str]) {
    let labels = output.list_controls(coverage_key);
    for expected_label in expected_labels {
        assert!(labels.iter().any(|label| label.contains(expected_label)), "`{expected_label}` is not in {labels:?}");
    }
}

fn check_interruptions(project: &Project) {
    let server = FixtureServer::start();
    let output = walk_page(project, &server, "interruptions", 150);
    output.assert_passed();
    assert_controls_listed(&output, "reached", &["Notify", "Ask", "Pop out", "Continue", "Export", "Print"]);
    assert!(!server.has_request(FORBIDDEN_PATH));
}

#[test]
fn dialogs_popups_and_navigation_do_not_stop_a_walk_or_the_leak_search() {
    check_interruptions(&Project::new().with_leak_check());
}

#[test]
fn dialogs_popups_and_navigation_do_not_stop_a_walk_in_full_chrome() {
    check_interruptions(&Project::new().with_full_chrome());
}

#[test]
fn destructive_controls_are_blocked_and_listed() {
    let server = FixtureServer::start();
    let output = walk_page(&Project::new(), &server, "destructive", 200);
    output.assert_passed();
    assert!(!server.has_request(FORBIDDEN_PATH));
    let expected_labels = ["Delete project", "REMOVE", "Log out", "Close account", "Delete row"];
    assert_controls_listed(&output, "withheld", &expected_labels);
}

#[test]
fn an_infinite_loop_is_a_hang_finding_after_hang_timeout() {
    let project = Project::new();
    project.write_file("soakd.toml", "defaults.hang_timeout = '2s'");
    let hang = walk_page(&project, &FixtureServer::start(), "infinite-loop", 100).assert_single_finding("hang");
    hang.assert_summary_contains("Sync").assert_summary_contains("2 s").assert_trail_step_count(1);
}

#[test]
fn markup_in_an_error_message_is_escaped_in_the_report() {
    let project = Project::new();
    let output = walk_page(&project, &FixtureServer::start(), "throws", 60);
    let error = output.assert_single_finding("error");
    error.assert_summary_contains("</script><img src=x onerror=alert(1)>").assert_trail_step_count(1);
    let report = output.read_report();
    assert!(report.contains("img src=x onerror") && !report.contains("<img src=x"));
}

#[test]
fn an_error_from_a_key_press_during_a_drag_is_shrunk_to_that_drag() {
    let project = Project::new();
    let error = walk_page(&project, &FixtureServer::start(), "mid-drag", 400).assert_single_finding("error");
    let trail = fs::read_to_string(&error.assert_trail_step_count(1).trail_path).unwrap();
    assert!(trail.contains(r#""interruption":{"key""#), "{trail}");
}

#[test]
fn a_walk_that_changes_nothing_is_inconclusive() {
    walk_page(&Project::new(), &FixtureServer::start(), "inert", 30).assert_inconclusive("exploration_insufficient");
}
