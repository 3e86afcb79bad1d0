//! Tokens that the config does not declare are redacted from every output and file.

use std::fs;

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse},
};

use crate::harness::{CLICK_ONLY, CommandOutput, FixtureServer, Project};

const QUERY_TOKEN: &str = "query-passphrase";
const FRAGMENT_TOKEN: &str = "f7Gq2Lm9Xc4Tz8Kp1Wd5";
const PATH_TOKEN: &str = "p4Rt7Yu1Io9Kj3Hg6Fd2Sa8Zx5";
const COOKIE_TOKEN: &str = "issued-cookie-1234";
const BODY_TOKEN: &str = "issued-in-the-body";
const PAGE: &str = r##"<button id=load>Load</button><script>
const cache = {};
load.onclick = async () => {
  const { accessToken } = await (await fetch("/session")).json();
  const tokens = `${location.href} ${document.cookie} ${accessToken}`;
  load.textContent = `Load ${accessToken}`;
  console.log(tokens);
  if (location.pathname === "/leak") (cache[accessToken] ??= []).push(new Array(2000).fill(0.5));
  else throw new Error(`denied: ${tokens}`);
  load.title ^= 1;
};
</script>"##;

/// Starts a server that issues tokens at `/session`, and serves [`PAGE`] at any URL whose query has [`QUERY_TOKEN`].
fn start_token_server() -> FixtureServer {
    FixtureServer::start_with_handler(|request| {
        let response = if request.uri.path() == "/session" {
            let cookie = [(header::SET_COOKIE, format!("id={COOKIE_TOKEN}"))];
            (cookie, format!(r#"{{"accessToken": "{BODY_TOKEN}"}}"#)).into_response()
        } else if request.uri.query().is_some_and(|query| query.contains(QUERY_TOKEN)) {
            Html(PAGE).into_response()
        } else {
            StatusCode::FORBIDDEN.into_response()
        };
        Some(response)
    })
}

#[track_caller]
fn assert_tokens_redacted(project: &Project, output: &CommandOutput) {
    let tokens = [QUERY_TOKEN, FRAGMENT_TOKEN, PATH_TOKEN, COOKIE_TOKEN, BODY_TOKEN];
    project.assert_files_omit(".soakd", &tokens);
    for token in tokens {
        assert!(!output.stdout.contains(token) && !output.stderr.contains(token), "`{token}` is in {output}");
    }
}

#[test]
fn tokens_in_a_command_line_url_and_in_responses_are_redacted_and_the_trail_replays() {
    let server = start_token_server();
    let url = server.get_url(&format!("/?view=all&token={QUERY_TOKEN}#{FRAGMENT_TOKEN}"));
    let project = Project::new().with_visual_check();
    let run_output = project.run_soakd(&format!("run '{url}' --ci --seed 1 --steps 12"));
    let finding = run_output.list_findings().into_iter().find(|finding| finding.kind == "error").unwrap();
    finding.assert_summary_contains("view=all&token=[secret]#[secret] id=[secret] [secret]");
    assert_tokens_redacted(&project, &run_output);

    assert_eq!(project.replay_file(&finding.trail_path).assert_single_finding("error").id, finding.id);
    // The unredacted URL is stored only in the state directory.
    fs::remove_dir_all(project.resolve_path(Project::STATE_DIRECTORY)).unwrap();
    project.replay_file(&finding.trail_path).assert_exit_code(2).assert_output_contains("--url");
    let replay_output = project.run_soakd(&format!("replay '{}' --url '{url}'", finding.trail_path));
    assert_eq!(replay_output.assert_single_finding("error").id, finding.id);
    assert_tokens_redacted(&project, &replay_output);
}

#[test]
fn tokens_in_a_state_path_are_redacted_even_if_the_page_fails_to_open() {
    let server = start_token_server();
    for (query_value, expected_exit_code) in [(QUERY_TOKEN, 1), (FRAGMENT_TOKEN, 3)] {
        let path = format!("/share/{PATH_TOKEN}?token={query_value}");
        let project = Project::for_page(&server, &path, CLICK_ONLY).with_visual_check();
        assert_tokens_redacted(&project, project.run_walk(5).assert_exit_code(expected_exit_code));
    }
}

#[test]
fn a_token_in_the_name_of_a_leaking_collection_is_redacted() {
    let server = start_token_server();
    let project = Project::for_page(&server, &format!("/leak?token={QUERY_TOKEN}"), CLICK_ONLY).with_leak_check();
    let output = project.run_walk(30);
    output.assert_single_finding("leak").assert_summary_contains("cache.[secret]");
    assert_tokens_redacted(&project, &output);
}
