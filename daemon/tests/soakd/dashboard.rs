//! The dashboard of a running daemon in a real browser, its endpoints, and `soakd report`.

use std::assert_matches;

use serde_json::json;

use crate::harness::{BrowserPage, FixtureServer, Project, WatchDaemon, with_browser_page};

/// `errors/wizard.html` throws this at its second step.
const ERROR_MESSAGE: &str = "Nothing to finish";
/// Requires escaping in URLs, HTML and metric labels.
const STATE_NAME: &str = "Wizard / \"new\"";
const MISSPELLED_KEY: &str = "viewprots";
const MAX_TAB_PRESSES: usize = 30;
const CONFIG: &str = r#"
[watch]
cpu = "100%"
first_pass = "1s"
long_walk = false
canary = false
[states.'Wizard / "new"']
path = "/errors/wizard.html"
viewports = ["800x600"]
checks = ["errors", "visual"]
walk = "1s"
mix = { click = 1 }
"#;

/// Opens the target of the first link that matches `selector`, and asserts that it fits the viewport's width.
#[track_caller]
fn follow_link(page: &BrowserPage, selector: &str) {
    let href = page.evaluate_expression(&format!("document.querySelector({}).href", json!(selector)));
    page.navigate_to(&href.parse().unwrap());
    let fits_viewport = page.evaluate_expression("document.documentElement.scrollWidth <= innerWidth");
    assert_eq!(fits_viewport, "true", "{href} overflows horizontally");
}

#[track_caller]
fn focus_by_tabbing(page: &BrowserPage, selector: &str) {
    for _ in 0..MAX_TAB_PRESSES {
        page.press_key("Tab");
        if page.evaluate_expression(&format!("document.activeElement.matches({})", json!(selector))) == "true" {
            return;
        }
    }
    panic!("{MAX_TAB_PRESSES} presses of Tab did not focus `{selector}`");
}

#[test]
fn the_dashboard_updates_live_and_is_operable_by_keyboard_in_a_narrow_viewport() {
    let server = FixtureServer::start();
    let project = Project::for_app(&server, CONFIG);
    let daemon = WatchDaemon::start(&project, "watch");
    with_browser_page(&daemon.dashboard_url.clone(), "390x800", |page| {
        // Live updates must preserve the focus.
        focus_by_tabbing(page, "button[value=pause]");
        page.evaluate_expression("window.pauseButton = document.activeElement");
        page.wait_for_text("1 error");
        page.wait_for_text(ERROR_MESSAGE);
        page.press_key("Enter");
        page.wait_for_condition("document.getElementById('phase').textContent === 'Paused'");
        project.run_soakd("report --output site").assert_exit_code(0).assert_output_contains("site/index.html");
        assert!(project.read_file("site/index.html").contains(ERROR_MESSAGE));
        project.configure_app(&server, &format!("{CONFIG}\n{MISSPELLED_KEY} = []"));
        page.wait_for_text(MISSPELLED_KEY);
        let focused_label =
            page.evaluate_expression("document.activeElement === pauseButton && pauseButton.textContent");
        assert_eq!(focused_label, "Resume");

        check_endpoints(&daemon);
        check_history_pages(page);

        follow_link(page, "nav a[href$='index.html']");
        follow_link(page, "#states tbody a");
        focus_by_tabbing(page, "button[value=soak]");
        page.press_key("Enter");
        page.wait_for_condition("document.getElementById('phase').textContent === 'Soaking'");

        let page_events = page.tab.take_page_events();
        assert_eq!(page_events.exceptions, []);
        assert_eq!(page_events.failed_request_count, 0);
        assert_eq!(page.tab.read_write_log(|log| log.blocked_request_counts.len()), 0);
        daemon.stop();
        page.wait_for_text("soakd is not answering");
    });
}

/// Visits the pages of a state, a run, a finding and the review queue.
fn check_history_pages(page: &BrowserPage) {
    follow_link(page, "#states tbody a");
    page.wait_for_text("Nodes gained in a run");
    follow_link(page, "#runs tbody a");
    page.wait_for_text("GROWTH OVER THE WALK");

    follow_link(page, "nav a[href$='findings.html']");
    follow_link(page, ".findings a");
    page.wait_for_text("soakd replay");
    focus_by_tabbing(page, ".inspector input");
    page.wait_for_text("step 2 of 2");
    page.press_key("ArrowUp");
    page.wait_for_text("step 1 of 2");
    page.wait_for_condition("document.querySelector('label:has(:checked) + .frame img').naturalWidth > 0");

    follow_link(page, "nav a[href$='review/']");
    page.wait_for_condition("[...document.images].some((candidate) => candidate.naturalWidth === 800)");
}

/// The endpoints that require no token report counts, and expose no text of the page or the config.
fn check_endpoints(daemon: &WatchDaemon) {
    assert_eq!(daemon.fetch_path("/healthz").unwrap(), "ok\n");
    let status = daemon.fetch_status();
    let metrics = daemon.fetch_path("/metrics").unwrap();
    for body in [&status.to_string(), &metrics] {
        for private_text in [ERROR_MESSAGE, MISSPELLED_KEY, daemon.dashboard_url.path()] {
            assert!(!body.contains(private_text), "`{private_text}` is in {body}");
        }
    }
    assert!(status["runs_finished"].as_u64() >= Some(1), "{status}");
    assert_eq!(status["phase"], "paused");
    assert_eq!(status["config_ok"], false);
    assert_eq!(status["states"][0]["name"], STATE_NAME);
    assert_eq!(status["findings"]["new"], 1);
    for expected_line in [
        r#"soakd_runs_finished_total{state="Wizard / \"new\"",verdict="fail"} "#,
        "soakd_findings{status=\"new\"} 1\n",
        "soakd_phase{phase=\"paused\"} 1\n",
    ] {
        assert!(metrics.contains(expected_line), "`{expected_line}` is not in {metrics}");
    }
    for (path, expected_code) in [("/index.html", 403), ("/progress", 403), ("runs/999999.html", 404)] {
        assert_matches!(daemon.fetch_path(path), Err(ureq::Error::StatusCode(code)) if code == expected_code, "{path}");
    }
}

#[test]
fn report_without_a_history_is_a_usage_error_and_creates_no_files() {
    let project = Project::new();
    project.run_soakd("report").assert_exit_code(2).assert_output_contains("no history");
    assert!(!project.resolve_path(".soakd").exists());
}
