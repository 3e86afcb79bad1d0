//! Screenshots and baselines, residual UI state, and proposed scenarios.

use std::fs;

use soakd_config::Scenario;

use crate::harness::{CLICK_ONLY, FixtureServer, Project};

const INVOICE_PAGE: &str = "/visual/invoice.html";
const DIALOGS_PAGE: &str = "/visual/dialogs.html";

/// Takes the project's only screenshot, and approves it as the baseline.
#[track_caller]
fn create_baseline(project: &Project) {
    let output = project.run_without_walk();
    output.assert_passed().assert_output_contains("soakd approve --all");
    assert_eq!(output.list_screenshot_statuses(), ["new"]);
    assert!(project.list_files("soak/baselines", ".png").is_empty());
    project.approve_all();
    assert_eq!(project.list_files("soak/baselines", ".png").len(), 1);
}

#[track_caller]
fn assert_baseline_matches(project: &Project) {
    let output = project.run_without_walk();
    output.assert_passed().assert_no_reason("screenshot_unsettled");
    assert_eq!(output.list_screenshot_statuses(), ["matches"], "{output}");
}

#[test]
fn every_small_change_is_a_finding_until_it_is_approved() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, INVOICE_PAGE, "");
    create_baseline(&project);
    assert_baseline_matches(&project);
    for change in ["shift", "tint", "hue", "icon", "weight", "corner", "digit"] {
        project.configure_page(&server, &format!("{INVOICE_PAGE}?change={change}"), "");
        let output = project.run_without_walk();
        output.assert_single_finding("visual");
        assert_eq!(output.list_screenshot_statuses(), ["differs"], "{change}");
    }
    project.run_soakd("approve main").assert_exit_code(0);
    assert_baseline_matches(&project);
}

#[test]
fn an_animated_page_matches_its_baseline() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/visual/animated.html", "");
    create_baseline(&project);
    assert_baseline_matches(&project);
    assert_baseline_matches(&project);
}

#[test]
fn an_animated_page_matches_its_baseline_in_full_chrome() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/visual/animated.html", "").with_full_chrome();
    create_baseline(&project);
    assert_baseline_matches(&project);
}

#[test]
fn cross_origin_frames_closed_shadow_roots_and_slow_responses_are_deterministic() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/visual/nested.html", "");
    create_baseline(&project);
    project.configure_page(&server, "/visual/nested.html?slow", "");
    assert_baseline_matches(&project);
}

#[test]
fn baselines_of_another_platform_produce_one_reason_and_candidates_even_in_ci() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, INVOICE_PAGE, "viewports = ['800x600', '400x600']");
    project.run_without_walk().assert_passed();
    project.approve_all();
    let baselines_directory = project.resolve_path("soak/baselines");
    let platform_directory = baselines_directory.join(soakd_baselines::get_current_platform());
    fs::rename(platform_directory, baselines_directory.join("plan9-mips")).unwrap();

    let project = project.with_env("CI", "true");
    let output = project.run_without_walk();
    output
        .assert_inconclusive("screenshot_not_comparable")
        .assert_reason_contains("screenshot_not_comparable", "plan9-mips");
    assert_eq!(output.get_first_run()["inconclusive"].as_array().unwrap().len(), 1);
    assert_eq!(project.list_files(".soakd/candidates", ".png").len(), 2);
}

#[test]
fn ui_state_that_remains_after_a_dialog_closes_is_a_note() {
    let server = FixtureServer::start();
    for (bug_name, expected_text) in [("lock", "scrolling is locked"), ("overlay", "`div.backdrop`")] {
        Project::for_page(&server, &format!("{DIALOGS_PAGE}?{bug_name}"), CLICK_ONLY)
            .with_leak_check()
            .run_walk(20)
            .assert_reason_contains("residual_state", "click Done")
            .assert_reason_contains("residual_state", expected_text);
    }
}

#[test]
fn a_dialog_that_cleans_up_after_a_delay_produces_no_note() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, DIALOGS_PAGE, CLICK_ONLY).with_leak_check().run_walk(20);
    output.assert_passed().assert_no_reason("residual_state");
}

#[test]
fn proposed_scenarios_are_minimal_and_distinct_and_are_saved_on_approval() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, DIALOGS_PAGE, CLICK_ONLY).with_visual_check();
    let first_output = project.run_soakd("run --seed 1 --steps 60 --propose");
    first_output.assert_passed();
    assert!(project.list_files("soak", "").is_empty());
    project.approve_all();
    let scenario_paths = project.list_files("soak/scenarios", ".jsonl");
    let scenarios: Vec<_> = scenario_paths.iter().map(|path| Scenario::load(path).unwrap()).collect();
    let step_counts: Vec<_> = scenarios.iter().map(|scenario| (scenario.name.as_str(), scenario.steps.len())).collect();
    assert_eq!(step_counts, [("main-help", 1), ("main-settings", 1)], "{first_output}");

    let second_output = project.run_soakd("run --seed 2 --steps 60 --propose");
    second_output.assert_passed().assert_note("nothing_to_propose");
    assert_eq!(second_output.list_screenshot_statuses(), ["matches"; 3], "{second_output}");
}

#[test]
fn a_masked_element_may_shrink() {
    let server = FixtureServer::start_with_page("<p>Now <span>1,024.50</span>");
    let project = Project::for_page(&server, "/", "mask = ['span']");
    create_baseline(&project);
    server.set_file("/", "<p>Now <span>9</span>");
    assert_baseline_matches(&project);
    project.configure_page(&server, "/", "");
    project.run_without_walk().assert_single_finding("visual");
}

#[test]
fn a_reused_tab_carries_no_storage_from_one_screenshot_to_the_next() {
    let server = FixtureServer::start_with_page(
        "<p>Hello<script>
        const markers = [localStorage.marker, sessionStorage.marker, document.cookie, name];
        fetch(markers.some(Boolean) ? '/events/marker-found' : '/count');
        localStorage.marker = sessionStorage.marker = document.cookie = name = 'marker';
        </script>",
    );
    let project = Project::for_page(&server, "/", "viewports = ['400x300', '500x300', '600x300']");
    project.run_without_walk().assert_passed();
    project.approve_all();
    project.run_without_walk().assert_passed();
    assert_eq!(server.list_log("GET /count").len(), 6);
    server.assert_no_events();
}

#[test]
fn a_missing_baseline_is_a_finding_in_ci() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, INVOICE_PAGE, "").with_env("CI", "true").run_without_walk();
    output.assert_single_finding("visual").assert_summary_contains("no baseline");
}

#[test]
fn diff_exits_0_for_equal_images_and_otherwise_exits_1_and_writes_a_diff_image() {
    let server = FixtureServer::start();
    // With these minimums, a walk of zero steps passes.
    let no_exploration = "explore = { actions = 0, screens = 1 }";
    let settings = format!("{no_exploration}\n[states.tinted]\npath = '{INVOICE_PAGE}?change=tint'\n{no_exploration}");
    let project = Project::for_page(&server, INVOICE_PAGE, &settings).with_visual_check();
    project.run_walk(0).assert_passed();
    project.approve_all();
    let baseline_paths = project.list_files("soak/baselines", ".png");
    let [plain_path, tinted_path] = [0, 1].map(|index| baseline_paths[index].display());

    project.run_soakd(&format!("diff '{plain_path}' '{plain_path}'")).assert_exit_code(0);
    project.run_soakd(&format!("diff '{plain_path}' '{tinted_path}' --output difference.png")).assert_exit_code(1);
    assert!(fs::read(project.resolve_path("difference.png")).unwrap().starts_with(b"\x89PNG"));
}
