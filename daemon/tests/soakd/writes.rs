//! A run sends no write until the user allows it, and a blocked write causes no finding.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{CLICK_ONLY, CommandOutput, FixtureServer, Project, SCENARIO_HEADER, wait_until};

const CHANNELS_PAGE: &str = "/writes/channels.html";
const SERVICE_WORKER_READY: &str = "ready = 'serviceWorker'";
const CLICK_SAVE: &str = r#"{"do": "click", "target": {"name": "Save"}}"#;
/// Longer than the debounce delay of [`CHANNELS_PAGE`].
const WAIT_FOR_WRITES: &str = r#"{"do": "wait", "ms": 1500}"#;

/// Lists the log entries that a click on Save in [`CHANNELS_PAGE`] causes.
fn list_expected_writes() -> Vec<String> {
    let mut writes: Vec<_> = ["POST /beacon", "POST /form", "DELETE /xhr", "PATCH /debounced"].map(String::from).into();
    for realm in ["window", "dedicated", "nested", "shared", "service"] {
        writes.push(format!("PUT /fetch/{realm}"));
        writes.extend(["socket", "binary", "stream"].map(|channel| format!("MESSAGE {channel} {realm}")));
    }
    writes
}

#[test]
fn every_channel_of_every_realm_is_blocked_without_the_flag() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, CHANNELS_PAGE, SERVICE_WORKER_READY);
    project
        .replay_steps(&[CLICK_SAVE, WAIT_FOR_WRITES])
        .assert_passed()
        .assert_reason_contains("writes_blocked", "24 writes")
        .assert_reason_contains("writes_blocked", "`--allow-writes`");
    assert_eq!(server.list_log("GET /events/").len(), 5);
    assert_eq!(server.list_writes(), ["POST /on-load"]);

    let output = project.run_soakd("replay trail.jsonl --allow-writes");
    output.assert_passed().assert_reason_contains("writes_sent", "25 writes");
    let writes = server.list_writes();
    assert!(list_expected_writes().iter().all(|expected_write| writes.contains(expected_write)), "{writes:?}");
}

#[test]
fn a_walk_avoids_and_lists_the_controls_that_need_writes() {
    let server = FixtureServer::start_with_page(
        "<body><script src=/shell.js></script><script>button('save', 'Save', () => fetch('/', { method: 'PUT' }))</script>",
    );
    let project = Project::for_page(&server, "/", CLICK_ONLY);
    let output = project.run_walk(150);
    output.assert_passed().assert_reason_contains("controls_need_writes", "Save");
    assert_eq!(output.list_controls("needs_writes"), ["Save"]);
    assert!(!output.list_controls("reached").contains(&"Save".into()));
    assert!(output.read_report().contains("Writes blocked"));
    let steps = output.read_trail_steps();
    let count_clicks = |name: &str| steps.iter().filter(|step| step["target"]["name"] == name).count();
    assert!(count_clicks("Save") * 4 < count_clicks("Inbox"), "{output}");
    server.assert_no_writes();
}

#[test]
fn a_user_scenario_writes_to_loopback_and_an_agent_scenario_does_not() {
    for (author, expected_count) in [("agent", 0), ("person", 1)] {
        let server = FixtureServer::start();
        let project = Project::for_page(&server, CHANNELS_PAGE, SERVICE_WORKER_READY);
        let header = json!({"soakd_scenario": 1, "state": "main", "by": author}).to_string();
        project.write_scenario("save", &[&header, CLICK_SAVE, WAIT_FOR_WRITES]);
        project.replay_file("soak/scenarios/save.jsonl").assert_passed();
        assert_eq!(server.list_log("DELETE /xhr").len(), expected_count, "{author}");
    }
}

#[test]
fn an_app_that_reads_by_post_and_sends_socket_heartbeats_is_searched_for_leaks() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/writes/reads.html", CLICK_ONLY).with_leak_check().run_walk(60);
    output.assert_single_finding("leak").assert_summary_contains("`resize` listener");
    assert_eq!(output.list_controls("needs_writes"), ["Rename"]);
    output.assert_reason_contains("writes_blocked", "POST");
    assert!(!output.list_reason_texts("writes_blocked").concat().contains("WebSocket"), "{output}");
    let writes = server.list_writes().join("\n");
    assert!(writes.contains("subscribe") && writes.contains("alive 30"), "{writes}");
    assert!(!writes.contains("mutation"), "{writes}");
}

/// Walks a page whose retry queue grows only because its writes are blocked, and asserts a pass.
#[track_caller]
fn walk_retry_queue(variant: &str, state_settings: &str) -> CommandOutput {
    let server = FixtureServer::start();
    let project = Project::for_click_only_page(&server, &format!("/writes/retry-queue.html?{variant}"), state_settings);
    let output = project.with_leak_check().run_walk(30);
    output.assert_passed();
    server.assert_no_writes();
    output
}

#[test]
fn a_retry_queue_that_exceeds_a_limit_because_of_a_blocked_write_is_a_note() {
    let settings =
        "menu = [{ click = '#edit' }]\nlimits = { nodes = { growth = 120, within = '30s' }, absolute = true }";
    walk_retry_queue("status", settings).assert_note("caused_by_blocked_write");
}

#[test]
fn a_retry_queue_that_waits_for_a_response_body_is_a_note() {
    walk_retry_queue("body", "").assert_reason_contains("caused_by_blocked_write", "Edit");
}

#[test]
fn a_retry_queue_that_waits_for_a_socket_reply_is_a_note() {
    walk_retry_queue("socket", "").assert_reason_contains("caused_by_blocked_write", "Edit");
}

#[test]
fn blocked_telemetry_hides_neither_a_leak_nor_an_error() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/writes/telemetry.html", CLICK_ONLY).with_leak_check().run_walk(60);
    let kinds: Vec<_> = output.assert_exit_code(1).list_findings().into_iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds, ["error", "leak"], "{output}");
}

#[test]
fn an_app_that_does_nothing_without_writes_is_inconclusive() {
    let server = FixtureServer::start_with_page(
        "<input aria-label=Title> <button>Add</button> <output></output><script>
        const [button, output] = document.querySelectorAll('button, output');
        button.onclick = () => fetch('/rows', { method: 'POST' })
          .then(() => output.append('row'), () => output.append('failed'));
        </script>",
    );
    let output = Project::for_page(&server, "/", "mix = { click = 1, type = 1 }").run_walk(30);
    output.assert_inconclusive("app_needs_writes").assert_reason_contains("app_needs_writes", "`--allow-writes`");
    server.assert_no_writes();
}

#[test]
fn a_rule_violated_by_a_blocked_write_is_inconclusive() {
    let server = FixtureServer::start_with_page(
        "<button>Save</button><script>
        document.querySelector('button').onclick = ({ target }) => {
          target.title = 'saving';
          fetch('/', { method: 'PUT' }).then(() => (target.title = ''), () => {});
        };
        </script>",
    );
    let rule =
        "rules = [{ name = 'saved', eventually = '!document.querySelector(\"[title=saving]\")', within = '500ms' }]";
    let project = Project::for_page(&server, "/", rule);
    project.replay_steps(&[CLICK_SAVE]).assert_inconclusive("caused_by_blocked_write");
    project.run_soakd("replay trail.jsonl --allow-writes").assert_passed();
}

#[test]
fn a_finding_that_needs_writes_is_not_cleared_by_a_replay_without_them() {
    let server = FixtureServer::start_with_page(
        "<button onclick=\"fetch('/', { method: 'PUT' }).then(() => null.show(), () => {})\">Save",
    );
    let project = Project::for_page(&server, "/", "");
    project.write_trail(&[CLICK_SAVE]);
    let output = project.run_soakd("replay trail.jsonl --allow-writes");
    let finding = output.assert_output_contains(".jsonl --allow-writes").assert_single_finding("error");
    project
        .replay_file(&finding.trail_path)
        .assert_inconclusive("replay_needs_writes")
        .assert_reason_contains("replay_needs_writes", "`--allow-writes`");
}

#[test]
fn random_ids_that_reach_a_server_are_not_seeded() {
    let server = FixtureServer::start_with_page(
        "<button>Save</button><script>
        fetch('/visits', { method: 'POST', body: crypto.randomUUID() });
        document.querySelector('button').onclick = () =>
          fetch('/rows', { method: 'POST', body: crypto.getRandomValues(new Uint32Array(4)).join() });
        </script>",
    );
    let project = Project::for_page(&server, "/", "");
    project.write_scenario("save", &[SCENARIO_HEADER, CLICK_SAVE, r#"{"checkpoint": "end"}"#]);
    assert_eq!(project.run_without_walk().assert_passed().get_first_run()["reasons"], json!([]));
    project.run_without_walk().assert_passed();
    assert_eq!(server.list_log("POST /rows").len(), 4);
    let post_requests = server.list_log("POST");
    assert_eq!(post_requests.len(), server.list_writes().len(), "an id was repeated: {post_requests:?}");
}

#[test]
fn a_killed_run_sends_none_of_its_pending_writes() {
    let server = FixtureServer::start_with_page(
        "<button>Save</button><script>
        document.querySelector('button').onclick = () => {
          fetch('/events/clicked');
          addEventListener('pagehide', () => navigator.sendBeacon('/on-unload'));
          setInterval(() => fetch('/retry', { method: 'POST', keepalive: true }).catch(() => {}), 5);
        };
        </script>",
    );
    let project = Project::for_page(&server, "/", "").with_full_chrome();
    let temp_directory = project.get_directory().to_owned();
    let project = project.with_env("TMPDIR", &temp_directory);
    project.write_trail(&[CLICK_SAVE, r#"{"do": "wait", "ms": 600000}"#]);
    let soakd = project.spawn_soakd("replay trail.jsonl");
    wait_until("the button is clicked", || server.has_request("/events/clicked"));
    soakd.send_signal(Signal::KILL);
    wait_until("Chrome's profile is removed", || {
        let mut entries = fs::read_dir(&temp_directory).unwrap().flatten();
        entries.all(|entry| !entry.file_name().to_string_lossy().starts_with("soakd-profile"))
    });
    server.assert_no_writes();
}
