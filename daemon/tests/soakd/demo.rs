//! The built-in piano roll and its injectable bugs. `leak_corpus` walks each state without a bug.

use std::assert_matches;

use crate::harness::{Project, assert_tests_match_table, define_table_tests, parse_table};

const BUGS_TSV: &str = include_str!("../../demo/bugs.tsv");
/// Has one trail for each bug, which triggers it.
const TRAILS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trails/demo");
/// The bug that `soakd demo` injects by default.
const DEFAULT_BUG: &str = "leak";

struct DemoBug {
    name: &'static str,
    state: &'static str,
    finding_kind: &'static str,
    /// A substring of the finding's summary.
    summary_text: &'static str,
}

fn list_bugs() -> Vec<DemoBug> {
    let rows = parse_table(BUGS_TSV, ["bug", "state", "kind", "trips", "what"]).into_iter();
    rows.map(|[name, state, finding_kind, summary_text, _]| DemoBug { name, state, finding_kind, summary_text })
        .collect()
}

/// Replays the bug's trail, and asserts that it produces the finding in the bug's row and no other.
fn check_bug(bug_name: &str) {
    let bug = list_bugs().into_iter().find(|bug| bug.name == bug_name).unwrap();
    let project = Project::new();
    // A run of zero steps unpacks the app and a config that enables the bug.
    let unpack_output = project.run_soakd(&format!("demo --bug {bug_name} --steps 0 --checks errors"));
    assert_eq!(unpack_output.get_first_run()["state"], bug.state);

    let config_path = format!(".soakd/demo/{bug_name}.toml");
    let output = project.run_soakd(&format!("replay '{TRAILS_DIRECTORY}/{bug_name}.jsonl' --config {config_path}"));
    output.assert_single_finding(bug.finding_kind).assert_summary_contains(bug.summary_text);
    assert_eq!(output.get_first_run()["state"], bug.state);
}

mod bugs {
    super::define_table_tests!(super::check_bug:
        double_count, double_tick, empty_undo, leftover_tick, lost_note, noisy_tempo, overlap, renamed_id, resubscribe,
        second_clock, stuck_key, uncounted_edit, wrong_tempo,
    );
}

mod exclusive {
    super::define_table_tests!(super::check_bug: slow_start);
}

#[test]
fn every_bug_has_a_test() {
    let test_names = [bugs::TEST_NAMES, exclusive::TEST_NAMES, &[DEFAULT_BUG]].concat();
    assert_tests_match_table(&test_names, list_bugs().iter().map(|bug| bug.name));
}

#[test]
fn the_default_demo_finds_its_injected_leak_and_exits_0() {
    let project = Project::new();
    let output = project.run_soakd("demo --state details --seed 1");
    let findings = output.assert_exit_code(0).list_findings();
    assert_matches!(&findings[..], [leak] if leak.kind == "leak" && leak.summary.contains("panel.js"), "{output}");
    assert!(output.read_report().contains("panel.js"));
}

#[test]
fn the_default_demo_has_three_states_and_is_inconclusive_if_it_misses_its_leak() {
    let output = Project::new().run_soakd("demo --steps 0 --checks errors");
    let state_names: Vec<_> = output.assert_exit_code(3).get_runs().iter().map(|run| &run["state"]).collect();
    assert_eq!(state_names, ["pointer-editing", "details", "playback"]);
}

#[test]
fn a_walk_finds_an_injected_bug_and_exits_1() {
    let output = Project::new().run_soakd("demo --bug lost-note --seed 1 --steps 200 --checks errors,rules");
    output.assert_single_finding("rule").assert_summary_contains("notes are conserved").assert_trail_step_count(2);
}
