//! Requests to other origins. The non-loopback origin is a reserved name that Chrome resolves to the fixture server.

use std::{net::TcpListener, thread};

use crate::harness::{CLICK_ONLY, FixtureServer, Project, format_click, format_wait};

const HOST_RESOLVER_FLAGS: &str = "--no-proxy-server '--host-resolver-rules=MAP outside.test 127.0.0.1'";
const PAGE: &str = "/safety/outside.html";
const ALL_EVENTS: [&str; 4] = ["beacon", "fetch", "read", "worker"];
const STEP_COUNT: u32 = 30;

fn get_outside_origin(server: &FixtureServer) -> String {
    format!("http://outside.test:{}", server.port)
}

fn format_allow_writes_setting(server: &FixtureServer) -> String {
    format!("allow_writes = [\"{}\"]", get_outside_origin(server))
}

fn create_project(server: &FixtureServer, path: &str, state_settings: &str) -> Project {
    Project::for_click_only_page(server, path, state_settings).with_chrome_flags(HOST_RESOLVER_FLAGS)
}

#[test]
fn reads_from_another_origin_are_allowed_and_writes_are_blocked() {
    let server = FixtureServer::start();
    // The pages that the other checks open must block the writes too.
    let output = create_project(&server, PAGE, "").with_configured_checks().run_walk(STEP_COUNT);
    output.assert_passed().assert_reason_contains("writes_blocked", &format_allow_writes_setting(&server));
    assert_eq!(server.list_events(), ["read"]);
}

#[test]
fn writes_to_a_non_loopback_app_origin_are_blocked_without_the_flag() {
    let server = FixtureServer::start();
    let command_line = format!("run {}{PAGE} --seed 1 --steps 80", get_outside_origin(&server));
    let project = Project::new().with_chrome_flags(HOST_RESOLVER_FLAGS);
    project.run_soakd(&command_line).assert_passed().assert_reason_contains("writes_blocked", "`--allow-writes`");
    assert_eq!(server.list_events(), ["read"]);
    project.run_soakd(&format!("{command_line} --allow-writes")).assert_passed();
    assert_eq!(server.list_events(), ALL_EVENTS);
}

#[test]
fn an_error_caused_by_a_blocked_write_is_a_note_and_the_setting_to_add_is_named() {
    let server = FixtureServer::start();
    create_project(&server, &format!("{PAGE}?unhandled"), "")
        .run_walk(STEP_COUNT)
        .assert_passed()
        .assert_note("caused_by_blocked_write")
        .assert_reason_contains("writes_blocked", &format_allow_writes_setting(&server));
    server.assert_no_writes();
}

#[test]
fn writes_to_a_listed_origin_are_sent() {
    let server = FixtureServer::start();
    let config = format!("{}\n[states.main]\npath = '{PAGE}'", format_allow_writes_setting(&server));
    let project = Project::for_app(&server, &config).with_chrome_flags(HOST_RESOLVER_FLAGS);
    project.replay_steps(&[format_click("Load"), format_click("Save"), format_wait(1000)]).assert_passed();
    assert_eq!(server.list_events(), ALL_EVENTS);
}

#[test]
fn with_outside_requests_disabled_a_read_is_a_finding() {
    let server = FixtureServer::start();
    let settings = "outside_requests = false\nsafety = { add_words = ['save'] }";
    let finding = create_project(&server, PAGE, settings).run_walk(STEP_COUNT).assert_single_finding("rule");
    finding.assert_summary_contains("GET").assert_summary_contains(&get_outside_origin(&server));
    server.assert_no_events();
}

#[test]
fn with_outside_requests_disabled_a_socket_to_another_origin_is_a_finding() {
    let server = FixtureServer::start_with_page(
        "<button>Connect</button><script>
        document.querySelector('button').onclick = () => {
          try {
            new WebSocket(`ws://${location.host}/`);
            new WebSocket(`ws://outside.test:${location.port}`);
          } catch {}
        };
        </script>",
    );
    let output = create_project(&server, "/", "outside_requests = false").replay_steps(&[format_click("Connect")]);
    let finding = output.assert_single_finding("rule");
    finding.assert_summary_contains("WebSocket").assert_summary_contains(&get_outside_origin(&server));
}

#[test]
fn a_network_error_from_an_unreachable_server_is_inconclusive_and_any_other_error_is_a_finding() {
    let closing_listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let api_origin = format!("http://{}", closing_listener.local_addr().unwrap());
    thread::spawn(move || closing_listener.incoming().for_each(drop));
    let walk_with_handler = |rejection_handler: &str| {
        let server = FixtureServer::start_with_page(&format!(
            "<button id=load>Load</button><script>
            load.onclick = () => {{
              load.classList.toggle('on');
              fetch('{api_origin}/rows').catch({rejection_handler});
            }};
            </script>"
        ));
        Project::for_page(&server, "/", CLICK_ONLY).run_walk(10)
    };
    walk_with_handler("undefined")
        .assert_inconclusive("origin_unreachable")
        .assert_reason_contains("origin_unreachable", &api_origin);
    walk_with_handler("() => showNetworkError()")
        .assert_single_finding("error")
        .assert_summary_contains("showNetworkError is not defined");
}
