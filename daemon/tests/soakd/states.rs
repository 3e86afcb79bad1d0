//! The settings of a state: its rules, and the keys that constrain its walk.

use crate::harness::{Finding, FixtureServer, LONG_BUDGET, Project};

const EDITOR_PAGE: &str = "/states/editor.html";
/// Makes most steps click the editor's Add button.
const ADD_MENU: &str = "mix = { click = 1 }\nmenu = [{ click = '#add' }]";

/// Walks the editor with `query`, and asserts that it produces one rule finding.
#[track_caller]
fn find_rule_violation(query: &str, state_settings: &str) -> Finding {
    let server = FixtureServer::start();
    let project =
        Project::for_page(&server, &format!("{EDITOR_PAGE}{query}"), &format!("{ADD_MENU}\n{state_settings}"));
    project.run_walk(6).assert_single_finding("rule")
}

#[test]
fn a_violation_that_needs_four_steps_is_shrunk_to_them_and_shows_the_values() {
    let server = FixtureServer::start();
    let settings = "viewports = ['1024x768', '390x844']\n\
                    observe = { notes = 'document.querySelectorAll(\".note\").length' }\n\
                    rules = [{ name = 'notes are conserved', always = 'now.notes === before.notes' }]";
    Project::for_page(&server, "/rules/lost-note.html", &format!("{LONG_BUDGET}\n{settings}"))
        .run_walk(2000)
        .assert_single_finding("rule")
        .assert_trail_step_count(4)
        .assert_summary_contains("notes are conserved")
        .assert_summary_contains("now.notes = 5")
        .assert_summary_contains("before.notes = 6");
}

#[test]
fn the_walk_and_the_start_check_wait_for_ready() {
    let server = FixtureServer::start();
    let settings = "ready = 'window.isLoaded'\nobserve = { loaded = 'window.isLoaded' }\nstart = { loaded = true }";
    Project::for_page(&server, EDITOR_PAGE, &format!("{ADD_MENU}\n{settings}")).run_walk(10).assert_passed();
    assert!(server.has_request("/events/add"));
    assert!(!server.has_request("too-early"));
}

#[test]
fn a_state_that_is_not_ready_within_ready_timeout_is_a_finding() {
    let finding = find_rule_violation("", "ready = 'false'\nready_timeout = '3s'");
    finding.assert_summary_contains("`ready`").assert_summary_contains("3 s").assert_trail_step_count(0);
}

#[test]
fn a_wrong_start_value_is_a_finding_even_if_a_click_would_correct_it() {
    let finding = find_rule_violation("", "observe = { notes = 'editor.notes' }\nstart = { notes = 1 }");
    finding.assert_summary_contains("`notes` is 0").assert_trail_step_count(0);
}

#[test]
fn a_changed_identity_is_a_finding() {
    let finding = find_rule_violation("?renames", "identity = 'editor.id'");
    finding.assert_summary_contains("\"first\"").assert_summary_contains("\"second\"").assert_trail_step_count(1);
}

#[test]
fn a_rule_can_read_the_console_error_count() {
    let finding = find_rule_violation("?logs", "rules = [{ name = 'no errors', always = 'now.consoleErrors === 0' }]");
    finding.assert_summary_contains("consoleErrors").assert_trail_step_count(1);
}

#[test]
fn a_rule_can_read_the_failed_response_count() {
    let finding = find_rule_violation("?fails", "rules = [{ name = 'all ok', always = 'now.failedResponses === 0' }]");
    finding.assert_summary_contains("failedResponses").assert_trail_step_count(1);
}

#[test]
fn a_count_that_a_rule_reads_through_a_script_includes_the_animation_frame_of_the_step() {
    let server = FixtureServer::start();
    let rule = "rules = [{ name = 'no errors', always = 'hasNoErrors(now)' }]";
    let settings = format!("{ADD_MENU}\nscript = 'helpers.js'\n{rule}");
    let project = Project::for_page(&server, &format!("{EDITOR_PAGE}?logs"), &settings);
    project.write_file("helpers.js", "const hasNoErrors = (values) => values.consoleErrors === 0;");
    project.run_walk(6).assert_single_finding("rule").assert_trail_step_count(1);
}

#[test]
fn an_eventually_rule_that_is_pending_when_the_walk_ends_is_still_evaluated() {
    let settings = "observe = { saving = 'editor.isSaving' }\nexplore = { actions = 1 }\n\
                    rules = [{ name = 'saves', eventually = '!now.saving', within = '1s' }]";
    let finding = find_rule_violation("?never-saves", settings);
    finding.assert_summary_contains("\"saves\"").assert_summary_contains("1 s").assert_trail_step_count(1);

    let server = FixtureServer::start();
    Project::for_page(&server, EDITOR_PAGE, &format!("{ADD_MENU}\n{settings}")).run_walk(6).assert_passed();
}

#[test]
fn a_resize_to_an_unlisted_viewport_is_a_finding() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, EDITOR_PAGE, "").replay_steps(&[r#"{"do":"resize","viewport":"500x400"}"#]);
    output.assert_single_finding("rule").assert_summary_contains("500x400");
}

#[test]
fn a_skipped_state_is_not_opened_and_its_reason_is_reported() {
    let server = FixtureServer::start();
    let settings = format!("{ADD_MENU}\n[states.later]\npath = '/events/later'\nskip = 'Waits for the new grid'");
    let project = Project::for_page(&server, EDITOR_PAGE, &settings);
    let output = project.run_walk(10);
    assert_eq!(output.assert_passed().get_runs().len(), 1);
    assert_eq!(output.json["skipped"][0]["state"], "later");
    assert!(output.read_report().contains("Waits for the new grid"));
    assert!(!server.has_request("later"));
}

#[test]
fn a_when_guard_applies_to_its_menu_entry_and_to_the_built_in_mix() {
    let server = FixtureServer::start();
    let settings = "ready = 'window.isLoaded'\nmix = { click = 1, key = 1 }\nmenu = [{ click = '#draw' }, \
                    { click = '#grid', when = '!editor.isDrawing' }, \
                    { keys = ['q', 'ArrowUp'], when = 'document.activeElement.id === \"grid\"' }]\n\
                    rules = [{ name = 'guarded', always = '!reportedEvents.has(\"grid-while-drawing\")' }]";
    Project::for_page(&server, EDITOR_PAGE, settings).with_leak_check().run_walk(250).assert_passed();
    // The rule covers only the walk. The server also receives the events of the leak search.
    assert_eq!(server.list_events(), ["ArrowUp-in-grid", "add", "grid", "q-in-grid", "toolbar"]);
}

#[test]
fn input_stays_inside_the_confine_element() {
    let server = FixtureServer::start();
    let settings = "confine = '#inside'\nmix = { click = 1, drag = 1, key = 2 }";
    Project::for_page(&server, EDITOR_PAGE, settings).run_walk(150).assert_passed();
    assert!(server.has_request("/events/add") && !server.has_request("toolbar"), "{:?}", server.list_events());
}
