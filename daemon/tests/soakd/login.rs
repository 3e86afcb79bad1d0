//! Logging in, session expiry, and the redaction of credentials.

use axum::{
    http::{Method, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde_json::json;

use crate::harness::{FixtureServer, Project, RecordedRequest};

const PASSWORD: &str = "correct-horse";
/// Longer than the maximum length of a control's label.
const TOKEN: &str = "token-0123456789-0123456789-0123456789-0123456789-0123456789-0123456789";
const STORED_TOKEN: &str = "stored-9876543210";
const LOGIN_SCENARIO: &str = r#"{"soakd_scenario": 1, "state": "login"}
{"do": "fill", "target": {"name": "Password"}, "env": "PASSWORD"}
{"do": "click", "target": {"name": "Sign in"}}"#;

/// An app that requires [`TOKEN`] or the cookie of the latest session.
#[derive(Default)]
struct AuthApp {
    login_count: u32,
    /// The number of API calls after which the first session expires.
    remaining_api_calls: Option<u32>,
}

impl AuthApp {
    fn start_server(mut self) -> FixtureServer {
        FixtureServer::start_with_handler(move |request| Some(self.handle_request(request)))
    }

    fn format_session_id(&self) -> String {
        format!("session-{:08}", self.login_count)
    }

    /// Returns the valid credential in any header of `request`.
    fn find_credential(&self, request: &RecordedRequest) -> Option<String> {
        let headers = format!("{:?}", request.headers);
        if headers.contains(TOKEN) {
            return Some(TOKEN.to_owned());
        }
        let is_expired = self.login_count == 1 && self.remaining_api_calls == Some(0);
        Some(self.format_session_id()).filter(|session_id| headers.contains(session_id) && !is_expired)
    }

    fn handle_request(&mut self, request: &RecordedRequest) -> Response {
        match (request.uri.path(), self.find_credential(request)) {
            ("/redirect", _) => {
                let other_host = request.get_header("host").replace("127.0.0.1", "localhost");
                Redirect::to(&format!("//{other_host}/outside")).into_response()
            }
            ("/login", _) if request.method == Method::POST && request.body.contains(PASSWORD) => {
                self.login_count += 1;
                let cookie = format!("id={}; HttpOnly", self.format_session_id());
                ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
            }
            ("/login", _) => Html(include_str!("../pages/login/login.html")).into_response(),
            ("/", Some(credential)) => {
                Html(include_str!("../pages/login/app.html").replace("CREDENTIAL", &credential)).into_response()
            }
            ("/", None) => Redirect::to("/login").into_response(),
            ("/api" | "/protected.js", None) => StatusCode::UNAUTHORIZED.into_response(),
            ("/api", Some(_)) => {
                self.remaining_api_calls = self.remaining_api_calls.map(|count| count.saturating_sub(1));
                StatusCode::OK.into_response()
            }
            _ => StatusCode::OK.into_response(),
        }
    }
}

#[test]
fn a_run_that_is_redirected_to_a_login_page_is_inconclusive_and_takes_no_screenshot() {
    let server = AuthApp::default().start_server();
    let project = Project::new().with_visual_check();
    project.walk_url(&server.get_url("/"), 20).assert_inconclusive("login_required");
    assert!(project.list_files(".soakd", ".png").is_empty());
}

#[test]
fn a_run_with_an_invalid_credential_is_inconclusive() {
    let server = AuthApp::default().start_server();
    let project =
        Project::for_page(&server, "/", "[login]\ncookies.id = '${TOKEN}'").with_env("TOKEN", "expired-token");
    project.run_walk(20).assert_inconclusive("login_required").assert_reason_contains("login_required", "`[login]`");
}

/// Asserts that the credential in `login_setting` reaches the app, and is in no file and no request to another host.
#[track_caller]
fn assert_credential_confined(login_setting: &str, expected_message: &str) {
    let server = AuthApp::default().start_server();
    let storage_state = json!({
        "cookies": [{"name": "id", "value": TOKEN, "domain": "127.0.0.1", "path": "/", "expires": -1}],
        "origins": [{"origin": server.get_origin(), "localStorage": [{"name": "token", "value": STORED_TOKEN}]}],
    });
    let project = Project::for_click_only_page(&server, "/?throw", &format!("[login]\n{login_setting}"))
        .with_configured_checks()
        .with_env("TOKEN", TOKEN);
    project.write_file("state.json", &storage_state.to_string());

    let output = project.run_walk(8);
    output.assert_single_finding("error").assert_summary_contains(expected_message);
    let reproduced = &output.get_first_run()["findings"][0]["reproduced"];
    assert_eq!(reproduced["times"], reproduced["of"]);
    project.assert_files_omit(".soakd", &[&TOKEN[..16], STORED_TOKEN]);

    let mut outside_requests = server.list_requests();
    outside_requests.retain(|request| request.uri == "/outside");
    assert!(!outside_requests.is_empty());
    assert!(!format!("{outside_requests:?}").contains(TOKEN), "{outside_requests:?}");
}

#[test]
fn a_login_header_reaches_only_the_app() {
    assert_credential_confined("headers.Authorization = 'Bearer ${TOKEN}'", "cannot copy [secret] ");
}

#[test]
fn a_login_cookie_reaches_only_the_app() {
    assert_credential_confined("cookies.id = '${TOKEN}'", "cannot copy [secret] ");
}

#[test]
fn a_storage_state_reaches_only_the_app() {
    assert_credential_confined("storage_state = 'state.json'", "cannot copy [secret] [secret]");
}

#[test]
fn a_login_scenario_runs_once_and_again_when_the_session_expires() {
    let server = AuthApp { remaining_api_calls: Some(5), ..AuthApp::default() }.start_server();
    let project = Project::for_click_only_page(&server, "/", "[login]\nscenario = 'log-in'")
        .with_visual_check()
        .with_env("PASSWORD", PASSWORD);
    project.write_scenario("log-in", &[LOGIN_SCENARIO]);
    project.run_walk(40).assert_passed().assert_note("login_renewed");
    assert_eq!(server.list_log("POST /login").len(), 2);
    project.assert_files_omit(".soakd", &[PASSWORD, "session-0"]);
}
