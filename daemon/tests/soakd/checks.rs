//! Selecting checks with the `checks` key and the `--checks` flag.

use crate::harness::{CommandOutput, FixtureServer, Project, SCENARIO_HEADER, format_click};

/// Each click on Save leaks a node, and each click on Export throws.
const PAGE: &str = "<button id=save>Save</button> <button onclick='null.run()'>Export</button><script>
    const retainedNodes = [];
    save.onclick = () => {
      retainedNodes.push(document.createElement('p'));
      save.classList.toggle('on');
    };
    </script>";
const VIOLATED_RULE: &str = "rules = [{ name = 'never saved', always = '!save.classList.contains(\"on\")' }]";
const STEP_COUNT: u32 = 16;

fn create_project(server: &FixtureServer, state_settings: &str) -> Project {
    Project::for_click_only_page(server, "/", state_settings).with_configured_checks()
}

fn list_finding_kinds(output: &CommandOutput) -> Vec<String> {
    let mut kinds: Vec<_> = output.list_findings().into_iter().map(|finding| finding.kind).collect();
    kinds.sort();
    kinds
}

#[test]
fn every_check_runs_by_default() {
    let server = FixtureServer::start_with_page(PAGE);
    let output = create_project(&server, "").run_walk(STEP_COUNT);
    output.assert_no_reason("checks_disabled");
    assert_eq!(list_finding_kinds(&output), ["error", "leak"], "{output}");
    assert_eq!(output.list_screenshot_statuses(), ["new"]);
}

#[test]
fn the_errors_check_alone_reports_only_the_error() {
    let server = FixtureServer::start_with_page(PAGE);
    let output = create_project(&server, &format!("checks = ['errors']\n{VIOLATED_RULE}")).run_walk(STEP_COUNT);
    output.assert_single_finding("error");
    assert_eq!(output.list_screenshot_statuses(), [""; 0]);
}

#[test]
fn the_rules_check_alone_reports_only_the_rule() {
    let server = FixtureServer::start_with_page(PAGE);
    let project = create_project(&server, &format!("checks = ['rules']\n{VIOLATED_RULE}"));
    project.replay_steps(&["Export", "Save"].map(format_click)).assert_single_finding("rule");
}

#[test]
fn the_leaks_check_alone_only_searches_for_leaks() {
    // An undo history is classified without the long confirmation that a leak requires.
    let server = FixtureServer::start_with_page(&PAGE.replace("retainedNodes", "undoStack"));
    let output = create_project(&server, &format!("checks = ['leaks']\n{VIOLATED_RULE}")).run_walk(STEP_COUNT);
    output.assert_passed().assert_note("growth_undo_history");
    assert_eq!(output.list_screenshot_statuses(), [""; 0]);
}

#[test]
fn the_visual_check_alone_only_takes_screenshots() {
    let server = FixtureServer::start_with_page(PAGE);
    let output = create_project(&server, &format!("checks = ['visual']\n{VIOLATED_RULE}")).run_walk(STEP_COUNT);
    assert_eq!(output.assert_passed().list_screenshot_statuses(), ["new"]);
}

#[test]
fn a_state_overrides_the_defaults_and_the_flag_overrides_both() {
    let server = FixtureServer::start_with_page(PAGE);
    let config = "[defaults]\nviewports = ['400x300']\nchecks = ['rules']\n\
                  [states.inherits]\n[states.overrides]\nchecks = ['visual']";
    let project = Project::for_app(&server, config);
    let count_screenshots = |flags: &str| {
        let output = project.run_soakd(&format!("run --no-walk {flags}"));
        output.assert_passed().list_screenshot_statuses().len()
    };
    assert_eq!(count_screenshots("--state overrides"), 1);
    assert_eq!(count_screenshots("--checks visual"), 2);
    for flags in ["--state inherits", "--state overrides --checks errors,rules"] {
        let output = project.run_soakd(&format!("run --no-walk {flags}"));
        output.assert_inconclusive("nothing_checked").assert_reason_contains("checks_disabled", "visual");
    }
}

#[test]
fn a_scenario_loop_and_checkpoint_are_skipped_without_their_checks() {
    let server = FixtureServer::start_with_page(PAGE);
    let project = create_project(&server, "checks = ['errors']");
    project.write_scenario("save", &[SCENARIO_HEADER, r#"{"loop": true}"#, &format_click("Save")]);
    project.write_scenario("saved", &[SCENARIO_HEADER, &format_click("Save"), r#"{"checkpoint": "end"}"#]);
    assert_eq!(project.run_without_walk().assert_passed().list_screenshot_statuses(), [""; 0]);
}

#[test]
fn the_replay_of_a_finding_ignores_checks() {
    let server = FixtureServer::start_with_page(PAGE);
    let project = create_project(&server, "");
    let error = project.replay_steps(&[format_click("Export")]).assert_single_finding("error");
    project.configure_page(&server, "/", "checks = ['visual']");
    assert_eq!(project.replay_file(&error.trail_path).assert_single_finding("error").id, error.id);
}

#[test]
fn an_unknown_check_is_a_usage_error() {
    let server = FixtureServer::start();
    create_project(&server, "checks = ['leeks']").run_walk(1).assert_exit_code(2).assert_output_contains("leeks");
    create_project(&server, "").run_soakd("run --checks leeks").assert_exit_code(2).assert_output_contains("leeks");
    server.assert_no_requests();
}
