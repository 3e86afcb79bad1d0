//! Scenarios: checkpoints, the permissions of each author, loops, and use as a state's setup.

use std::{fs, path::PathBuf};

use crate::harness::{FixtureServer, Project, SCENARIO_HEADER, format_click};

const SHOP_PAGE: &str = "/scenarios/shop.html";
const OPEN_PANEL: &str = r#"{"do": "click", "target": {"name": "Details"}}"#;
const CLOSE_PANEL: &str = r##"{"do": "click", "target": {"selector": "#panel button"}}"##;
const DELETE_ALL: &str = r#"{"do": "click", "target": {"role": "button", "name": "Delete all"}}"#;
const CHECKOUT_STEPS: &str = r##"{"do": "fill", "target": {"selector": "#size"}, "text": "Large"}
{"do": "fill", "target": {"role": "textbox", "name": "Name"}, "text": "Zoë", "after_ms": 20}
{"do": "fill", "target": {"selector": "#password"}, "env": "SHOP_PASSWORD"}
{"do": "click", "target": {"name": "Pay"}}"##;

fn find_baseline(project: &Project, checkpoint_name: &str) -> PathBuf {
    project.list_files("soak/baselines", &format!("{checkpoint_name}.800x600.png")).remove(0)
}

/// Reads the width and height from the PNG's IHDR chunk.
fn read_baseline_size(project: &Project, checkpoint_name: &str) -> [u32; 2] {
    let png = fs::read(find_baseline(project, checkpoint_name)).unwrap();
    [16, 20].map(|offset| u32::from_be_bytes(png[offset..offset + 4].try_into().unwrap()))
}

#[test]
fn each_kind_of_checkpoint_captures_exactly_its_area() {
    let server = FixtureServer::start();
    let settings = "checkpoints = [{ name = 'whole', full_page = true }, { name = 'dark', scheme = 'dark' }]";
    let project = Project::for_page(&server, SHOP_PAGE, settings);
    let panel_checkpoint = r##"{"checkpoint": "panel", "element": "#panel"}"##;
    project.write_scenario("details", &[SCENARIO_HEADER, OPEN_PANEL, panel_checkpoint]);
    project.run_without_walk().assert_passed();
    project.approve_all();
    assert_eq!(read_baseline_size(&project, "details.panel"), [200, 100]);
    let [_, full_page_height] = read_baseline_size(&project, "whole");
    assert!(full_page_height > 1500);
    let [light_path, dark_path] = ["opening", "dark"].map(|name| find_baseline(&project, name));
    let diff_output = project.run_soakd(&format!("diff '{}' '{}'", light_path.display(), dark_path.display()));
    diff_output.assert_exit_code(1).assert_output_contains("800x600 at 0,0");
    project.run_soakd("baselines prune").assert_exit_code(0);
    assert_eq!(project.list_files("soak/baselines", ".png").len(), 4, "pruning must keep baselines that are in use");

    project.configure_page(&server, &format!("{SHOP_PAGE}?tint"), settings);
    let panel_finding = project.run_without_walk().assert_single_finding("visual");
    panel_finding.assert_summary_contains("`details/panel`").assert_summary_contains("#panel recoloured");

    let footer_path = format!("{SHOP_PAGE}?footer");
    project.configure_page(&server, &footer_path, settings);
    project.replay_file(&panel_finding.trail_path).assert_passed();
    let footer_finding = project.run_without_walk().assert_single_finding("visual");
    footer_finding.assert_summary_contains("`whole`").assert_summary_contains("The finish changed");
    project.configure_page(&server, &footer_path, &format!("{settings}\nmask = [[0, 1400, 800, 600]]"));
    project.run_without_walk().assert_passed();
}

#[test]
fn a_user_scenario_may_use_unsafe_controls_and_navigate_and_its_secret_is_not_stored() {
    let server = FixtureServer::start();
    let project =
        Project::for_page(&server, SHOP_PAGE, "observe = { size = 'document.querySelector(\"#size\").value' }");
    let lines = [SCENARIO_HEADER, CHECKOUT_STEPS, &format_click("Count"), r#"{"checkpoint": "paid"}"#];
    project.write_scenario("checkout", &lines);
    let output = project.run_without_walk();
    output.assert_inconclusive("scenario_aborted").assert_reason_contains("scenario_aborted", "SHOP_PASSWORD");

    let project = project.with_env("SHOP_PASSWORD", "correct horse");
    assert_eq!(project.run_without_walk().assert_passed().list_screenshot_statuses().len(), 2);
    assert_eq!(server.list_events(), ["counted", "password-of-13", "receipt-Zo%C3%AB", "size-l"]);
    project.assert_files_omit("", &["correct horse"]);
}

#[test]
fn rules_apply_in_a_scenario_and_only_a_user_scenario_bypasses_the_safety_filter() {
    let server = FixtureServer::start();
    let settings = "checks = ['rules']\nobserve = { items = 'document.querySelectorAll(\".item\").length' }\n\
                    rules = [{ name = 'items stay', always = 'now.items === 2' }]";
    let project = Project::for_page(&server, SHOP_PAGE, settings);
    project.write_scenario("wipe", &[r#"{"soakd_scenario": 1, "state": "main", "by": "agent"}"#, DELETE_ALL]);
    let agent_output = project.run_without_walk();
    agent_output.assert_inconclusive("replay_diverged");
    for expected_text in ["`wipe`", "step 1", "withheld"] {
        agent_output.assert_reason_contains("replay_diverged", expected_text);
    }
    assert!(!server.has_request("deleted"));

    project.write_scenario("wipe", &[SCENARIO_HEADER, DELETE_ALL]);
    let finding = project.replay_file("soak/scenarios/wipe.jsonl").assert_single_finding("rule");
    assert_eq!(project.replay_file(&finding.trail_path).assert_single_finding("rule").id, finding.id);
}

#[test]
fn a_scenario_with_an_unknown_state_is_a_usage_error_that_suggests_a_state() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, SHOP_PAGE, "");
    project.write_scenario("wipe", &[r#"{"soakd_scenario": 1, "state": "mian"}"#]);
    project.run_without_walk().assert_exit_code(2).assert_output_contains("`wipe`").assert_output_contains("`main`");
}

#[test]
fn an_edited_trail_does_not_inherit_the_permissions_of_its_user_scenario() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, SHOP_PAGE, "");
    project.write_scenario("details", &[SCENARIO_HEADER, OPEN_PANEL]);
    let header = r#"{"soakd_trail": 1, "state": "main", "seed": 0, "scenario": "details"}"#;
    project.write_file("edited.jsonl", &format!("{header}\n{DELETE_ALL}\n"));
    let output = project.replay_file("edited.jsonl");
    assert!(!server.has_request("deleted"));
    assert_eq!(output.assert_passed().read_trail_steps()[0]["target"]["name"], "Details");
}

#[test]
fn a_walk_starts_where_its_setup_scenario_ends() {
    let server = FixtureServer::start();
    let receipt_state =
        "[states.receipt]\nsetup = 'checkout'\nobserve = { title = 'document.title' }\nstart = { title = 'receipt' }";
    let project = Project::for_page(&server, SHOP_PAGE, receipt_state).with_env("SHOP_PASSWORD", "secret");
    project.write_scenario("checkout", &[SCENARIO_HEADER, CHECKOUT_STEPS]);
    let output = project.with_configured_checks().run_soakd("run --state receipt --seed 1 --steps 20");
    assert_eq!(output.assert_passed().list_controls("reached"), ["Count"]);
}

#[test]
fn a_scenario_loop_is_tested_for_leaks() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, &format!("{SHOP_PAGE}?leak"), "checks = ['leaks']");
    project.write_scenario("details", &[SCENARIO_HEADER, r#"{"loop": true}"#, OPEN_PANEL, CLOSE_PANEL]);
    let leak = project.run_without_walk().assert_single_finding("leak");
    leak.assert_summary_contains("`resize` listener").assert_summary_contains("shop.html");
    project.configure_page(&server, SHOP_PAGE, "checks = ['leaks']");
    project.run_without_walk().assert_passed();
}
