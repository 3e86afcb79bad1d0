//! `soakd watch` and `[app] start`. `scripts/endurance` covers kills and full disks.

use std::{
    fs,
    net::{Ipv4Addr, TcpListener, TcpStream},
};

use axum::{http::StatusCode, response::IntoResponse};
use rustix::process::Signal;
use serde_json::Value;

use crate::harness::{FixtureServer, Project, RecordedRequest, WatchDaemon, wait_until};

/// Short runs with no pause between them. Ends inside the `[watch]` table.
const FAST_CONFIG: &str = "[defaults]\nwalk = '300ms'\nviewports = ['400x300']\nmix = { click = 1 }\n\
                           checks = ['errors', 'visual']\n\
                           [watch]\ncpu = '100%'\nquiet = '100ms'\nlong_walk = false\ncanary = false\n";
const WATCH_COMMAND: &str = "watch --jobs 1";
const PASSING_PAGE: &str =
    "<button onclick='this.value = this.textContent = this.value === `On` ? `Off` : `On`'>Off</button>";
/// Its error message contains a Slack mention and a shell substitution.
const THROWING_PAGE: &str = "<button onclick='throw Error(`\\x3c!channel> $(touch injected)`)'>Off</button>";

/// Replaces the file by renaming, as editors do.
fn replace_file(project: &Project, relative_path: &str, contents: &str) {
    fs::rename(project.write_file(".saving", contents), project.resolve_path(relative_path)).unwrap();
}

/// Starts a webhook receiver that responds to its first request with 503.
fn start_flaky_webhook() -> FixtureServer {
    let mut first_status = Some(StatusCode::SERVICE_UNAVAILABLE);
    FixtureServer::start_with_handler(move |_| Some(first_status.take().unwrap_or(StatusCode::OK).into_response()))
}

/// Lists the bodies of the requests that the webhook accepted.
fn list_notifications(webhook: &FixtureServer) -> Vec<Value> {
    webhook.list_requests().iter().skip(1).map(RecordedRequest::parse_json).collect()
}

#[test]
fn a_finding_is_tracked_across_builds_and_each_status_change_is_notified_once() {
    let webhook = start_flaky_webhook();
    let project = Project::new().with_env("SOAKD_WEBHOOK", webhook.get_url("/SECRET"));
    let config = format!("[app]\nserve = '.'\n{FAST_CONFIG}command = 'cat >> notifications.log'\n[states.main]\n");
    project.write_file("soakd.toml", &config);
    project.write_file("index.html", THROWING_PAGE);
    let daemon = WatchDaemon::start(&project, WATCH_COMMAND);
    let count_notifications = || list_notifications(&webhook).len();
    wait_until("the error is notified and recurs", || count_notifications() == 1 && project.count_rows("findings") > 1);
    let second_daemon_output = project.run_soakd("watch --listen 127.0.0.1:0");
    second_daemon_output.assert_exit_code(2).assert_output_contains("another `soakd watch`");

    // The last valid config stays in effect, and detects the next build.
    replace_file(&project, "soakd.toml", &config.replace("quiet", "quite"));
    replace_file(&project, "index.html", PASSING_PAGE);
    wait_until("the fix is notified", || count_notifications() == 2);
    replace_file(&project, "soakd.toml", &format!("{config}[states.added]"));
    wait_until("the added state passes", || project.count_rows("runs WHERE state = 'added' AND verdict = 'pass'") > 0);
    replace_file(&project, "soakd.toml", &config);
    wait_until("the added state is removed", || daemon.fetch_status()["states"].as_array().unwrap().len() == 1);
    replace_file(&project, "index.html", THROWING_PAGE);
    wait_until("the regression is notified", || count_notifications() == 3);

    let token = daemon.dashboard_url.path().to_owned();
    let output = daemon.stop();
    output.assert_output_contains("`quiet`").assert_output_contains("webhook failed");
    assert_eq!(project.count_rows("builds"), 2, "files that soakd and its command write must not count as a build");
    assert_eq!(project.count_rows("runs WHERE verdict IS NULL"), 0, "interrupted runs must be discarded");

    let notifications = list_notifications(&webhook);
    let changes: Vec<_> = notifications.iter().map(|notification| &notification["soakd"]["change"]).collect();
    assert_eq!(changes, ["appeared", "fixed", "regressed"]);
    let command_log = project.read_file("notifications.log");
    let command_inputs: Vec<Value> = command_log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(command_inputs, notifications);
    assert!(notifications[0]["text"].as_str().unwrap().contains("&lt;!channel&gt; $(touch injected)"));
    assert!(!project.resolve_path("injected").exists());

    assert!(output.stdout.contains(&token), "{output}");
    assert!(!output.stderr.contains(&token) && !output.stderr.contains("SECRET"), "{output}");
    assert!(output.stderr.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{output}");
}

#[test]
fn a_long_walk_survives_a_pause_and_is_discarded_when_a_command_line_url_is_rebuilt() {
    let server = FixtureServer::start_with_page(&format!("{PASSING_PAGE}<script src='app.js'></script>"));
    server.set_file("/app.js", "// one");
    let project = Project::new();
    project.write_file("soakd.toml", &FAST_CONFIG.replace("long_walk = false", "long_walk = '1h'"));
    let daemon = WatchDaemon::start(&project, &format!("{WATCH_COMMAND} {}", server.get_url("/")));
    // The long walk is the run after the first passing one.
    let long_walk_id = "(SELECT min(id) + 1 FROM runs WHERE verdict = 'pass')";
    wait_until("the long walk has started", || project.count_rows(&format!("samples WHERE run = {long_walk_id}")) > 0);

    daemon.send_control("pause");
    wait_until("the daemon is paused", || daemon.fetch_status()["phase"] == "paused");
    daemon.send_control("soak");
    wait_until("another run passes although `--jobs` is 1", || {
        project.count_rows(&format!("runs WHERE id > {long_walk_id} AND verdict = 'pass'")) > 0
    });
    let unfinished_count = project.count_rows(&format!("runs WHERE id = {long_walk_id} AND verdict IS NULL"));
    assert_eq!(unfinished_count, 1, "the long walk must still be in progress");

    server.set_file("/app.js", "// two");
    wait_until("the new build passes", || project.count_rows("runs WHERE verdict = 'pass' AND batch > 1") > 0);
    assert_eq!(project.count_rows("builds"), 2);
    assert_eq!(project.count_rows(&format!("runs WHERE id = {long_walk_id}")), 0);
    daemon.stop().assert_output_contains("run discarded");
}

fn find_free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

fn is_listening(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
}

fn create_project_with_start_command(port: u16, start_command: &str) -> Project {
    let project = Project::new();
    let config = format!("[app]\nurl = 'http://127.0.0.1:{port}'\nstart = \"{start_command}\"\n{FAST_CONFIG}");
    project.write_file("soakd.toml", &config);
    project
}

#[test]
fn the_server_of_the_start_command_exits_with_soakd_even_after_sigkill() {
    let port = find_free_port();
    // The server ignores SIGTERM, and is not the command's first process.
    let start_command = format!("trap '' TERM; sleep 0.3; python3 -m http.server -d www -b 127.0.0.1 {port} & wait");
    let project = create_project_with_start_command(port, &start_command);
    project.write_file("www/index.html", PASSING_PAGE);
    project.run_without_walk().assert_passed();
    wait_until("the server has exited with the run", || !is_listening(port));

    let daemon = WatchDaemon::start(&project, WATCH_COMMAND);
    wait_until("the server listens", || is_listening(port));
    daemon.process.send_signal(Signal::KILL);
    wait_until("the server has exited with the daemon", || !is_listening(port));
}

#[test]
fn a_failing_start_command_is_reported_with_its_output_and_the_daemon_starts_no_run() {
    let project =
        create_project_with_start_command(find_free_port(), "echo >> starts; echo no such script >&2; exit 7");
    let output = project.run_soakd("run");
    output.assert_exit_code(3).assert_output_contains("exit status: 7").assert_output_contains("\nno such script");

    let daemon = WatchDaemon::start(&project, WATCH_COMMAND);
    wait_until("the daemon has restarted the server", || project.read_file("starts").lines().count() >= 3);
    assert_eq!(daemon.fetch_status()["phase"], "waiting_for_app");
    assert_eq!(project.count_rows("runs"), 0);
    daemon.stop().assert_output_contains("no such script");
}

#[test]
fn watch_with_no_runnable_state_or_a_non_loopback_address_is_a_usage_error() {
    let project = Project::new();
    project.run_soakd("watch --listen 127.0.0.1:0").assert_exit_code(2).assert_output_contains("URL");
    project.run_soakd("watch --listen 0.0.0.0:0").assert_exit_code(2).assert_output_contains("loopback");
    project.write_file("soakd.toml", "[app]\nserve = '.'\n[states.main]\nskip = 'not yet'");
    project.run_soakd("watch --listen 127.0.0.1:0").assert_exit_code(2).assert_output_contains("skip");
}
