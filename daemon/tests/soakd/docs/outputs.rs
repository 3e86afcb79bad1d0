//! Compares the documented JSON, SQL, jq filters and metrics with the output of a real daemon and a real run.

use std::{collections::BTreeSet, fs};

use rusqlite::Connection;
use serde::Deserialize;
use serde_json::Value;
use soakd_config::Action;
use soakd_probes::ReasonCode;

use super::{
    markdown::{CodeBlock, find_examples, get_repository_root, read_pages},
    shell::parse_commands,
};
use crate::harness::{FixtureServer, Project, WatchDaemon, wait_until};

const SETTINGS: &str = "walk = '200ms'\nbudget = '1ms'\nchecks = ['errors', 'visual']\n\
                        [watch]\ncpu = '100%'\nlong_walk = false\ncanary = '1h'\ncommand = 'cat >> notifications.jsonl'";

#[test]
fn examples_match_the_real_output() {
    // The error puts a finding into every output.
    let server = FixtureServer::start_with_page("<button onclick='throw Error(`broken`)'>Go</button>");
    let project = Project::for_click_only_page(&server, "/", SETTINGS);
    let daemon = WatchDaemon::start(&project, "watch --jobs 1");
    wait_until("the status has a canary result and a finding", || {
        let status = daemon.fetch_status();
        status["canary"].is_object() && status["findings"]["new"] == 1
    });
    let status = daemon.fetch_status();
    assert_eq!(status["canary"]["ok"], true, "{status}");
    let find_notification = || {
        let log = fs::read_to_string(project.resolve_path("notifications.jsonl")).ok()?;
        log.lines().flat_map(serde_json::from_str::<Value>).find(|entry| entry["soakd"]["change"] == "appeared")
    };
    wait_until("the finding is notified", || find_notification().is_some());
    check_metric_names(&daemon.fetch_path("/metrics").unwrap());
    daemon.stop();

    let run_json = project.run_walk(5).assert_exit_code(1).json.clone();
    check_jq_filters(&run_json);
    check_json_examples(&[status, find_notification().unwrap(), run_json]);
    check_sql_examples(&project.open_history());
}

/// Lists the path of every key in `value`, in jq syntax.
fn list_key_paths(value: &Value) -> BTreeSet<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (format!(".{key}"), child)).collect(),
        Value::Array(items) => items.iter().map(|child| ("[]".to_owned(), child)).collect(),
        _ => Vec::new(),
    };
    let mut paths = BTreeSet::new();
    for (prefix, child) in children {
        paths.extend(list_key_paths(child).iter().map(|suffix| format!("{prefix}{suffix}")));
        paths.insert(prefix);
    }
    paths
}

/// Each example is a valid step, or has only keys that one of `real_outputs` has.
fn check_json_examples(real_outputs: &[Value]) {
    for CodeBlock { location, text, .. } in find_examples("json") {
        let example: Value = serde_json::from_str(&text).unwrap_or_else(|error| panic!("{location}: {error}"));
        if example.get("do").is_some() {
            Action::deserialize(example).unwrap_or_else(|error| panic!("{location}: {error}"));
            continue;
        }
        let example_paths = list_key_paths(&example);
        let differences = real_outputs.iter().map(|output| &example_paths - &list_key_paths(output));
        let unknown_paths = differences.min_by_key(BTreeSet::len).unwrap();
        assert!(unknown_paths.is_empty(), "{location}: the closest real output lacks {unknown_paths:?}");
    }
}

fn check_sql_examples(history: &Connection) {
    for block in find_examples("sql") {
        let has_rows = history.prepare(&block.text).and_then(|mut query| query.exists([]));
        assert_eq!(has_rows, Ok(true), "{}", block.location);
    }
}

fn check_jq_filters(run_json: &Value) {
    let key_paths = list_key_paths(run_json);
    for block in find_examples("sh") {
        for words in block.text.lines().flat_map(parse_commands).filter(|words| words[0] == "jq") {
            let filter = words.last().unwrap();
            assert!(key_paths.contains(filter), "{}: `{filter}` matches nothing in {run_json}", block.location);
        }
    }
}

fn check_metric_names(metrics: &str) {
    let samples = metrics.lines().filter(|line| !line.starts_with('#'));
    let real_names: BTreeSet<_> = samples.map(|line| line.split(['{', ' ']).next().unwrap().to_owned()).collect();
    let page = read_pages().find(|page| page.path.ends_with("dashboard.md")).unwrap();
    let documented_names: BTreeSet<_> =
        page.inline_code.into_iter().filter(|code| code.starts_with("soakd_")).collect();
    assert_eq!(documented_names, real_names);
}

#[test]
fn json_in_inline_code_parses() {
    for page in read_pages() {
        for code in page.inline_code.iter().filter(|code| code.starts_with("{\"")) {
            assert!(serde_json::from_str::<Value>(code).is_ok(), "{}: invalid JSON: {code}", page.path.display());
        }
    }
}

/// The codes are stored in the history and read by scripts, so this also pins their spelling.
#[test]
fn every_documented_reason_code_exists() {
    let page = fs::read_to_string(get_repository_root().join("docs/commands.md")).unwrap();
    let section = page.split_once("### Reason codes").unwrap().1.split_once("\n## ").unwrap().0;
    let table_rows = section.lines().filter(|line| line.starts_with('|'));
    let codes: Vec<_> = table_rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    assert!(!codes.is_empty(), "the section lists no code");
    for code in codes {
        let round_trip = serde_json::to_value(ReasonCode::deserialize(Value::from(code)).unwrap()).unwrap();
        assert_eq!(round_trip, code);
    }
}
