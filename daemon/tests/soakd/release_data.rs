//! What soakd 0.3.0 stored must open, replay and stay muted. See `tests/fixtures/release-0.3.0/README.md`.

use std::{env::consts, fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use soakd_probes::{Coverage, Finding, ScreenshotResult};
use soakd_reports::{BatchId, FindingStatus, History, TrackedFinding, build_json_summary};
use walkdir::WalkDir;

use crate::harness::Project;

const FIXTURE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/release-0.3.0");
const FIXTURE_PLATFORM: &str = "linux-x86_64";

/// Copies the fixture into a new project, with its baselines and candidates assigned to this platform.
fn restore_project() -> Project {
    let project = Project::new();
    let platform = format!("{}-{}", consts::OS, consts::ARCH);
    for entry in WalkDir::new(FIXTURE_DIRECTORY).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let relative_path = entry.path().strip_prefix(FIXTURE_DIRECTORY).unwrap().to_str().unwrap();
            let destination = relative_path.replacen("data/", ".soakd/", 1).replace(FIXTURE_PLATFORM, &platform);
            fs::copy(entry.path(), project.write_file(&destination, "")).unwrap();
        }
    }
    project
}

/// Asserts that `actual` equals `expected`, except that its objects may have additional keys.
#[track_caller]
fn assert_json_includes(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual_fields), Value::Object(expected_fields)) => {
            for (key, expected_value) in expected_fields {
                let actual_value = actual_fields.get(key).unwrap_or_else(|| panic!("{path}.{key} is missing"));
                assert_json_includes(actual_value, expected_value, &format!("{path}.{key}"));
            }
        }
        (Value::Array(actual_items), Value::Array(expected_items)) => {
            assert_eq!(actual_items.len(), expected_items.len(), "the length of {path} differs");
            for (index, (actual_item, expected_item)) in actual_items.iter().zip(expected_items).enumerate() {
                assert_json_includes(actual_item, expected_item, &format!("{path}[{index}]"));
            }
        }
        // `22` and `22.0` are the same JSON number.
        (Value::Number(_), Value::Number(_)) => assert_eq!(actual.as_f64(), expected.as_f64(), "{path} differs"),
        _ => assert_eq!(actual, expected, "{path} differs"),
    }
}

/// Asserts that the column has `expected_row_count` rows, and that no key or value of any is lost in a `T`.
#[track_caller]
fn assert_column_round_trips<T: Serialize + DeserializeOwned>(
    project: &Project,
    table: &str,
    column: &str,
    expected_row_count: usize,
) {
    let connection = project.open_history();
    let mut statement = connection.prepare(&format!("SELECT {column} FROM {table}")).unwrap();
    let rows: Vec<String> = statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    assert_eq!(rows.len(), expected_row_count, "unexpected row count in `{table}`");
    for stored_json in rows {
        let reserialized = serde_json::to_value(serde_json::from_str::<T>(&stored_json).unwrap()).unwrap();
        assert_json_includes(&reserialized, &serde_json::from_str(&stored_json).unwrap(), table);
    }
}

#[test]
fn the_history_is_migrated_without_loss() {
    let project = restore_project();
    let history = History::open(&project.resolve_path(".soakd")).unwrap();

    let batch = history.read_batch(BatchId(2)).unwrap();
    let summary = build_json_summary(&batch, Path::new(".soakd"), Path::new("reports/2.html"));
    assert_json_includes(&summary, &serde_json::from_str(&project.read_file("batch-2.json")).unwrap(), "--json");

    assert_column_round_trips::<Finding>(&project, "findings", "finding", 6);
    assert_column_round_trips::<ScreenshotResult>(&project, "pictures", "picture", 8);
    assert_column_round_trips::<Coverage>(&project, "walks", "coverage", 8);
    assert_column_round_trips::<TrackedFinding>(&project, "tracked", "tracked", 5);
    assert_column_round_trips::<TrackedFinding>(&project, "changes", "tracked", 6);
    let findings = history.list_findings().unwrap();
    let muted_findings = findings.iter().filter(|finding| finding.status == FindingStatus::Muted);
    assert_eq!(Vec::from_iter(muted_findings.map(|finding| finding.id.as_str())), ["error-7804edd86f"]);
}

#[test]
fn the_report_shows_every_finding_with_its_screenshots() {
    let project = restore_project();
    project.run_soakd("report --output site").assert_exit_code(0);

    let finding_pages = project.list_files("site/findings", ".html");
    assert_eq!(finding_pages.len(), 5);
    for path in finding_pages {
        let html = fs::read_to_string(&path).unwrap();
        assert!(html.contains("src=\"data:image/png;base64,"), "{} has no screenshot", path.display());
    }
}

#[test]
fn the_baselines_match_and_a_stored_candidate_can_be_approved() {
    let project = restore_project();
    project.run_soakd("approve visual").assert_exit_code(0);

    let output = project.run_soakd("run --no-walk --state clean --state visual");
    assert_eq!(output.assert_passed().list_screenshot_statuses(), ["matches"; 3]);
}

/// Replays the trail that 0.3.0 stored for `finding_id`, which must produce that id again and so match its mute.
#[track_caller]
fn assert_replay_stays_muted(run_id: u32, finding_id: &str) {
    let output = restore_project().replay_file(&format!(".soakd/runs/{run_id}/{finding_id}.jsonl"));
    assert_eq!(output.assert_passed().get_first_run()["muted"][0]["id"], finding_id, "{output}");
}

#[test]
fn a_listener_leak_stays_muted() {
    assert_replay_stays_muted(3, "leak-8db13755aa");
}

#[test]
fn a_collection_leak_stays_muted() {
    assert_replay_stays_muted(4, "leak-bd70072e67");
}

#[test]
fn an_error_stays_muted() {
    assert_replay_stays_muted(5, "error-7804edd86f");
}

#[test]
fn a_rule_violation_stays_muted() {
    assert_replay_stays_muted(6, "rule-bc8d25a33d");
}

#[test]
fn a_visual_change_stays_muted() {
    assert_replay_stays_muted(7, "visual-357ff51ce5");
}
