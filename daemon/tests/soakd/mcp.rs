//! `soakd mcp`, through the official npm client and through plain JSON-RPC on its stdio.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};

use crate::harness::{
    ChildGuard, FixtureServer, Project, SCENARIO_HEADER, install_npm_packages, run_checked, wait_until,
};

const CLIENT_PACKAGE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/agents");
const FORM_PAGE: &str = "/agents/form.html";

/// A JSON-RPC client that owns a `soakd mcp` process.
struct McpClient {
    server: ChildGuard,
    response_lines: Lines<BufReader<ChildStdout>>,
    last_request_id: u32,
}

impl McpClient {
    /// The server's Chrome profiles go into the project's `tmp` directory.
    fn start(project: &Project, flags: &[&str]) -> Self {
        let temp_directory = project.resolve_path("tmp");
        fs::create_dir(&temp_directory).unwrap();
        let mut command = project.create_command();
        command.arg("mcp").args(flags).env("TMPDIR", temp_directory).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = ChildGuard(command.spawn().unwrap());
        let response_lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let mut client = Self { server, response_lines, last_request_id: 0 };
        let client_info = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client_info});
        client.send_request("initialize", params);
        client.send_message(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send_message(&mut self, message: Value) {
        writeln!(self.server.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Returns the response's `result`.
    fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.last_request_id += 1;
        self.send_message(json!({"jsonrpc": "2.0", "id": self.last_request_id, "method": method, "params": params}));
        let mut response: Value = serde_json::from_str(&self.response_lines.next().unwrap().unwrap()).unwrap();
        assert!(response["result"].is_object(), "{response}");
        response["result"].take()
    }

    /// Calls a tool, and returns its text. The text is an `Err` if the result has `isError`.
    fn call_tool(&mut self, tool_name: &str, arguments: Value) -> Result<String, String> {
        let result = self.send_request("tools/call", json!({"name": tool_name, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Closes the server's stdin, and asserts that it exits successfully.
    fn close(mut self) {
        drop(self.server.0.stdin.take());
        assert!(self.server.0.wait().unwrap().success());
    }
}

#[track_caller]
fn assert_contains(text: &str, expected_text: &str) {
    assert!(text.contains(expected_text), "expected `{expected_text}` in:\n{text}");
}

#[test]
fn the_test_suite_of_the_official_client_passes() {
    install_npm_packages(Path::new(CLIENT_PACKAGE_DIRECTORY));
    let mut node = Command::new("node");
    node.args(["--test", "mcp.test.js"])
        .current_dir(CLIENT_PACKAGE_DIRECTORY)
        .env("SOAKD", env!("CARGO_BIN_EXE_soakd"));
    run_checked(&mut node, "mcp.test.js");
}

#[test]
fn the_server_opens_a_url_without_a_config_and_cleans_up_when_stdin_closes() {
    let server = FixtureServer::start();
    let project = Project::new();
    let mut client = McpClient::start(&project, &[]);
    let ui_tree = client.call_tool("open_state", json!({"url": server.get_url(FORM_PAGE)})).unwrap();
    assert_contains(&ui_tree, "heading \"Form\"");
    let count_profiles = || {
        let entries = fs::read_dir(project.resolve_path("tmp")).unwrap().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("soakd")).count()
    };
    assert_eq!(count_profiles(), 1);
    client.close();
    assert_eq!(count_profiles(), 0);
}

#[test]
fn an_agent_cannot_replace_a_user_authored_login_scenario() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, FORM_PAGE, "login = false\n[login]\nscenario = 'log-in'");
    project.write_scenario("log-in", &[SCENARIO_HEADER]);
    let mut client = McpClient::start(&project, &[]);
    assert_contains(&client.call_tool("open_state", json!({})).unwrap(), "`main`");
    let error = client.call_tool("save_scenario", json!({"name": "log-in", "replace": true})).unwrap_err();
    assert_contains(&error, "agent");
    client.close();
    assert_eq!(project.read_file("soak/scenarios/log-in.jsonl"), SCENARIO_HEADER);
}

#[test]
fn a_url_in_a_scenario_header_does_not_redirect_the_login_away_from_the_configured_app() {
    let server = FixtureServer::start();
    let other_server = FixtureServer::start();
    let project = Project::for_page(&server, FORM_PAGE, "[login]\nheaders.X-Key = 'key-12345'");
    let header = json!({"soakd_scenario": 1, "state": "main", "url": other_server.get_url(FORM_PAGE)});
    project.write_scenario("away", &[&header.to_string(), r#"{"checkpoint": "end"}"#]);
    let mut client = McpClient::start(&project, &["--config", "soakd.toml"]);
    assert_contains(&client.call_tool("run_scenario", json!({"name": "away"})).unwrap(), "Verdict: pass");
    client.close();
    other_server.assert_no_requests();
}

#[test]
fn a_run_that_resets_the_app_data_first_closes_the_agents_page() {
    let server = FixtureServer::start();
    let config = "reset = 'echo >> resets'\n[states.main]\npath = '/walk/dice.html'\nchecks = ['errors']";
    let project = Project::for_app(&server, config);
    let count_resets = || project.read_file("resets").lines().count();
    let mut client = McpClient::start(&project, &[]);
    client.call_tool("open_state", json!({})).unwrap();
    assert_eq!(count_resets(), 1);
    client.call_tool("soak", json!({"steps": 5})).unwrap();
    wait_until("the run has reset the data", || count_resets() > 1);
    assert_contains(&client.call_tool("ui_tree", json!({})).unwrap_err(), "closed");
    client.close();
}
