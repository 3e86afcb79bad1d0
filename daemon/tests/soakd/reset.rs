//! `[app] reset`, and the drift of server data when writes are allowed.

use std::fs;

use axum::response::{Html, IntoResponse};

use crate::harness::{FixtureServer, Project};

const PAGE_TEMPLATE: &str =
    "<h1>COUNT</h1><button onclick=\"this.title ^= 1; fetch('/count', { method: 'POST' })\">Add</button>";
const STATES: &str = "[defaults]\nviewports = ['800x600']\nmix = { click = 1 }\n\
                      [states.main]\n[states.second]\npath = '/second'";
const RUN_COMMAND: &str = "run --allow-writes --seed 1 --steps 8";
/// Holds one byte for each write.
const DATABASE_FILE: &str = "database";

/// Starts an app that displays its number of writes, and approves baselines that show zero.
fn start_counter_app(project: &Project, app_settings: &str) -> FixtureServer {
    let database_path = project.write_file(DATABASE_FILE, "");
    let server = FixtureServer::start_with_handler(move |request| {
        let rows = fs::read_to_string(&database_path).unwrap();
        if request.method == "POST" {
            fs::write(&database_path, format!("{rows}x")).unwrap();
        }
        Some(Html(PAGE_TEMPLATE.replace("COUNT", &rows.len().to_string())).into_response())
    });
    project.configure_app(&server, &format!("{app_settings}\n{STATES}"));
    project.run_without_walk().assert_passed();
    project.approve_all();
    server
}

#[test]
fn the_reset_command_restores_the_data_before_each_page_and_serializes_runs() {
    let project = Project::new().with_visual_check();
    let _server = start_counter_app(&project, &format!("reset = ': > {DATABASE_FILE}'"));
    project.write_file(DATABASE_FILE, "left by an earlier run");
    let output = project.run_soakd(&format!("{RUN_COMMAND} --jobs 2"));
    output.assert_passed().assert_output_contains("waiting for another run").assert_no_reason("data_drifted");
    assert_eq!(output.list_screenshot_statuses(), ["matches", "matches"]);
}

#[test]
fn without_a_reset_command_drift_is_a_note_and_not_a_visual_finding() {
    let project = Project::new().with_visual_check();
    let _server = start_counter_app(&project, "");
    let output = project.run_soakd(&format!("{RUN_COMMAND} --jobs 1"));
    output.assert_passed().assert_reason_contains("data_drifted", "`[app] reset`");
    assert_ne!(project.read_file(DATABASE_FILE), "");
}

#[test]
fn a_failing_reset_command_is_inconclusive_and_no_page_opens() {
    let server = FixtureServer::start();
    let config = "reset = 'echo no database >&2; exit 4'\n[states.main]\npath = '/writes/channels.html'";
    let output = Project::for_app(&server, config).run_soakd(RUN_COMMAND);
    output.assert_inconclusive("run_aborted");
    for expected_text in ["`[app] reset`", "exit status: 4", "no database"] {
        output.assert_reason_contains("run_aborted", expected_text);
    }
    server.assert_no_writes();
}
