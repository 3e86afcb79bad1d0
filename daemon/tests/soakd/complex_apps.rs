//! Properties of real apps: large documents, workers, continuous activity, and development servers.

use serde_json::json;

use crate::harness::{CLICK_ONLY, FixtureServer, Project};

#[test]
fn a_page_with_a_worker_and_a_service_worker_passes_every_check() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/complex/workers.html", CLICK_ONLY).with_configured_checks();
    project.run_walk(30).assert_passed();
    assert!(server.has_request("/events/answered"));
}

#[test]
fn an_error_in_a_worker_is_a_finding() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/complex/workers.html?throw", CLICK_ONLY).run_walk(15);
    output.assert_single_finding("error").assert_summary_contains("bad sum");
}

#[test]
fn a_page_that_never_settles_passes_every_check_and_gets_a_screenshot() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/complex/never-idle.html", CLICK_ONLY).with_configured_checks();
    let output = project.run_walk(10);
    assert_eq!(output.assert_passed().assert_note("screenshot_unsettled").list_screenshot_statuses(), ["new"]);
}

#[test]
fn searching_100_000_nodes_for_a_missing_target_is_not_reported_as_a_hang() {
    let server = FixtureServer::start();
    let steps = ["Details", "Done", "Done"].map(|name| {
        json!({"do": "click", "target": {"role": "button", "name": name, "path": "aside>button"}}).to_string()
    });
    let output = Project::for_page(&server, "/complex/table.html", "").replay_steps(&steps);
    output.assert_inconclusive("replay_diverged").assert_reason_contains("replay_diverged", "step 3");
}

#[test]
fn a_page_of_20_000_nodes_passes_every_check() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/complex/table.html?nodes=20000", CLICK_ONLY).with_configured_checks();
    assert!(project.run_walk(30).assert_passed().list_controls("reached").contains(&"Pick".into()));
}

#[test]
fn a_development_build_is_named_in_findings_and_its_hot_reload_messages_are_dropped() {
    let server = FixtureServer::start_with_page(
        "<script src='/@vite/client'></script><button>Save</button><script>
        const openSocket = (protocol) => new WebSocket(`ws://${location.host}/`, protocol);
        const hotReloadSocket = openSocket('vite-hmr');
        const appSocket = openSocket('app');
        hotReloadSocket.onmessage = () => fetch('/events/hot-reload');
        appSocket.onmessage = () => fetch('/events/app-message');
        document.querySelector('button').onclick = () => {
          for (const socket of [hotReloadSocket, appSocket]) socket.dispatchEvent(new MessageEvent('message'));
          throw new Error('not saved');
        };
        </script>",
    );
    server.set_file("/@vite/client", "");
    let error = Project::for_page(&server, "/", CLICK_ONLY).run_walk(10).assert_single_finding("error");
    error.assert_summary_contains("development build").assert_summary_contains("Vite");
    assert_eq!(server.list_events(), ["app-message"]);
}
