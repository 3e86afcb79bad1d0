//! The object that `--json` prints.

use std::path::Path;

use serde_json::{Value, json};
use soakd_probes::{Event, ModelAnnotation, Verdict};
use soakd_reports::build_json_summary;

use crate::{fixtures::*, golden::assert_matches_golden_file};

fn build_summary(runs: impl IntoIterator<Item = Vec<Event>>) -> Value {
    build_json_summary(
        &DataDirectory::new().record_batch(runs),
        Path::new("/app/.soakd"),
        Path::new("/app/.soakd/reports/1.html"),
    )
}

#[test]
fn findings_muted_findings_and_skipped_states_are_listed_separately() {
    let summary = build_summary([
        create_failing_run("mixer", [create_leak(), mute_finding(create_error())]),
        create_skipped_run("recording"),
    ]);

    assert_eq!(summary["verdict"], "fail");
    assert_eq!(summary["report"], "/app/.soakd/reports/1.html");
    assert_eq!(summary["skipped"], json!([{"state": "recording", "reason": "Needs a MIDI device"}]));
    let [run] = summary["runs"].as_array().unwrap().as_slice() else { panic!("{summary}") };
    assert_eq!(
        json!(["state", "seed", "steps", "walk_seconds", "trail"].map(|key| &run[key])),
        json!(["mixer", 7, 8812, 60.0, "/app/.soakd/runs/1/trail.jsonl"])
    );
    assert_eq!(
        run["findings"],
        json!([{
            "id": "leak-3fa9c01b7e",
            "kind": "leak",
            "summary": create_leak().summary,
            "trail": "/app/.soakd/runs/1/leak.jsonl",
            "trail_steps": 3,
            "steps": ["Click Mixer", "Click Details", "Click Close"],
            "reproduced": {"times": 3, "of": 3},
            "loop_from": 1,
            "growth": {"nodes": 28.0, "listeners": 2.0, "heap": 3500.0},
            "repeats": 600,
            "holder": "the `resize` listener on window, added at panel.js:12",
        }])
    );
    assert_eq!(run["muted"][0]["reason"], "Fixed in the next release of the grid");
}

#[test]
fn a_run_that_never_walked_has_the_same_keys() {
    let summary = build_summary([create_playback_run(), create_unreachable_run("sharing")]);

    let [run_with_walk, run_without_walk] = [0, 1].map(|index| summary["runs"][index].as_object().unwrap());
    assert!(run_with_walk.keys().eq(run_without_walk.keys()));
    assert_eq!(run_with_walk["transport"]["latency"]["p95_ms"], 71.0);
    assert_eq!(run_with_walk["pictures"], json!([{"name": "playback/start@1024x768", "status": "new"}]));
    assert_eq!(run_without_walk["steps"], 0);
    assert_eq!(run_without_walk["inconclusive"], json!(["Nothing answers at `http://localhost:4173`."]));
}

#[test]
fn only_the_rerun_command_of_a_nonempty_walk_has_a_step_count() {
    let mut batch = DataDirectory::new().record_batch([create_passing_run("home")]);
    let run = &mut batch.runs[0];
    assert_eq!(run.get_rerun_command(), "soakd run --config app/soakd.toml --state home --seed 7 --steps 8812");
    run.start.command = "soakd replay run".into();
    assert_eq!(run.get_rerun_command(), "soakd replay run");
    run.start.command = "soakd run --seed 7 --no-walk".into();
    assert_eq!(run.get_rerun_command(), "soakd run --seed 7 --no-walk");
    run.start.command = "soakd run".into();
    run.walk.as_mut().unwrap().step_count = 0;
    assert_eq!(run.get_rerun_command(), "soakd run");
}

/// Scripts read this object, so a key may be added to the golden file but never renamed or removed.
#[test]
fn the_summary_matches_the_golden_file() {
    let annotation = ModelAnnotation { text: "Save overlaps the form.".into(), screenshot_path: "after.png".into() };
    let annotated_run = create_run_events("settings", Verdict::Pass, [Event::Annotation(annotation)]);
    let summary = build_summary(create_mixed_runs().into_iter().take(7).chain([annotated_run]));

    assert_matches_golden_file("summary.json", &summary);
}
