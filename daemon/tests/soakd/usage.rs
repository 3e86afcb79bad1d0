//! Exit code 2 for usage errors, and 3 for environment errors.

use std::net::Ipv4Addr;

use tokio::net::TcpSocket;

use crate::harness::{CommandOutput, FixtureServer, Project};

const EDITOR_PAGE: &str = "/states/editor.html";
/// Where `Project::for_page` writes the first of its `state_settings`.
const SETTINGS_LOCATION: &str = "soakd.toml:7";

#[track_caller]
fn assert_usage_error(output: &CommandOutput, expected_texts: &[&str]) {
    output.assert_exit_code(2);
    for expected_text in expected_texts {
        output.assert_output_contains(expected_text);
    }
}

#[test]
fn invalid_arguments_exit_2_and_are_named() {
    for (command_line, expected_text) in [
        ("run", "URL"),
        ("run --for 1s --steps 1", "--steps"),
        ("run --for soon", "soon"),
        ("run --config absent.toml", "absent.toml"),
        ("replay absent.jsonl", "absent.jsonl"),
        ("approve", "--all"),
        ("diff old.png new.png", ".png"),
        ("demo --bug absent", "lost-note"),
    ] {
        assert_usage_error(&Project::new().run_soakd(command_line), &[expected_text]);
    }
}

#[test]
fn a_misspelled_key_or_state_name_gets_the_closest_match() {
    let server = FixtureServer::start();
    let key_output = Project::for_page(&server, EDITOR_PAGE, "viewprots = []").run_walk(1);
    assert_usage_error(&key_output, &[SETTINGS_LOCATION, "`viewports`"]);
    assert_usage_error(&Project::for_page(&server, EDITOR_PAGE, "").run_soakd("run --state mian"), &["`main`"]);
    server.assert_no_requests();
}

#[test]
fn an_expression_with_a_syntax_error_is_a_config_error_that_names_its_rule() {
    let server = FixtureServer::start();
    let output =
        Project::for_page(&server, EDITOR_PAGE, "rules = [{ name = 'malformed', always = '1 +' }]").run_walk(5);
    assert_usage_error(&output, &["\"malformed\"", "parse", SETTINGS_LOCATION]);
}

#[test]
fn an_expression_that_throws_during_the_walk_is_a_config_error_that_names_its_rule() {
    let server = FixtureServer::start();
    let rule = "rules = [{ name = 'throwing', always = 'editor.notes === 0 || now.no.such' }]";
    let output = Project::for_click_only_page(&server, EDITOR_PAGE, rule).run_walk(60);
    assert_usage_error(&output, &["\"throwing\"", "threw"]);
}

#[test]
fn a_browser_that_is_missing_or_fails_to_start_exits_3() {
    let server = FixtureServer::start();
    for (chrome_path, expected_text) in [("./absent", "SOAKD_CHROME"), ("false", "Chrome")] {
        let project = Project::for_page(&server, EDITOR_PAGE, "").with_env("SOAKD_CHROME", chrome_path);
        project.run_walk(5).assert_exit_code(3).assert_output_contains(expected_text);
    }
}

#[test]
fn an_app_that_refuses_the_connection_exits_3() {
    // A socket that is bound but not listening reserves its port and refuses connections.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let output = Project::new().run_soakd(&format!("run http://{}/", socket.local_addr().unwrap()));
    output.assert_inconclusive("cannot_open").assert_reason_contains("cannot_open", "ERR_CONNECTION_REFUSED");
}

#[test]
fn an_app_that_responds_with_an_error_status_exits_3() {
    let server = FixtureServer::start();
    let output = Project::new().run_soakd(&format!("run {}", server.get_url("/absent.html")));
    output.assert_inconclusive("cannot_open").assert_reason_contains("cannot_open", "404");
}
