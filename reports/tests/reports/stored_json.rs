//! The JSON inside the history's columns. Users' databases contain it, so its keys must never change.

use rusqlite::Connection;
use serde_json::{Map, Value};
use soakd_probes::{Event, Evidence, Finding, ModelAnnotation, ScreenshotStatus};

use crate::{fixtures::*, golden::assert_matches_golden_file};

const JSON_COLUMNS: [(&str, &str); 6] = [
    ("findings", "finding"),
    ("pictures", "picture"),
    ("flags", "flag"),
    ("walks", "coverage"),
    ("tracked", "tracked"),
    ("changes", "tracked"),
];

#[test]
fn the_stored_json_matches_the_golden_file() {
    let data_directory = DataDirectory::new();
    let Evidence::Leak(mut evidence) = create_leak().evidence else { panic!("the example leak has no leak evidence") };
    evidence.samples.truncate(1);
    let short_leak = Finding { evidence: Evidence::Leak(evidence), trace: Vec::new(), ..create_leak() };
    let annotation = ModelAnnotation { text: "Save overlaps the form.".into(), screenshot_path: "after.png".into() };
    let findings = [short_leak, create_rule_violation(), mute_finding(create_error())]
        .map(|finding| Event::Finding(finding.into()));
    let visual_events = create_visual_run("mixer").into_iter().filter(|event| matches!(event, Event::Finding(_)));
    let other_events =
        [Event::Screenshot(create_screenshot("mixer", ScreenshotStatus::Differs)), Event::Annotation(annotation)];
    data_directory.record_walk("a", 0, findings.into_iter().chain(visual_events).chain(other_events));
    // A recurrence and then a pass give the flakiness counters values other than their defaults.
    data_directory.record_walk("a", 1, [Event::FindingNotReproduced(create_error().id)]);
    data_directory.record_walk("a", 2, [Event::Finding(create_error().into())]);
    data_directory.record_walk("a", 3, [Event::FindingNotReproduced(create_error().id)]);

    let connection = Connection::open(data_directory.get_path().join("history.sqlite")).unwrap();
    let mut json_by_column = Map::new();
    for (table, column) in JSON_COLUMNS {
        let sql = format!(
            "SELECT json_group_array(json(value)) FROM (SELECT DISTINCT {column} AS value FROM {table} ORDER BY 1)"
        );
        let rows: String = connection.query_row(&sql, [], |row| row.get(0)).unwrap();
        json_by_column.insert(format!("{table}.{column}"), serde_json::from_str(&rows).unwrap());
    }

    assert_matches_golden_file("stored.json", &Value::Object(json_by_column));
}
