//! Exported tests, run by the real `@playwright/test`.

use std::{collections::BTreeMap, os::unix::fs::symlink, path::Path, process::Command};

use serde_json::{Value, json};

use crate::harness::{FixtureServer, Project, install_npm_packages};

const PLAYWRIGHT_PACKAGE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/playwright");
const BUGS_CONFIG: &str = r#"
[app]
serve = "site"
[defaults]
viewports = ["800x600"]
mix = { click = 1 }
budget = "20s"
checks = ["errors", "rules"]
[states.rule]
path = "/record/bugs.html?rule"
ready = "document.querySelector('button') !== null"
observe = { notes = "notes // `${process.exit(7)}`" }
rules = [{ name = "notes \"stay\" */", always = "action.kind !== 'click' || now.notes === before.notes" }]
[states.error]
path = "/record/bugs.html?error"
[states.leak]
path = "/record/bugs.html?leak"
checks = ["leaks"]
"#;

/// Runs every test in the project's `tests` directory. Maps `FILE PLAYWRIGHT_PROJECT` to `passed` or the test's errors.
fn run_playwright(project: &Project, playwright_projects: Value) -> BTreeMap<String, String> {
    let package_directory = Path::new(PLAYWRIGHT_PACKAGE_DIRECTORY);
    install_npm_packages(package_directory);
    let modules_directory = package_directory.join("node_modules");
    symlink(&modules_directory, project.resolve_path("node_modules")).unwrap();
    let config = json!({
        "testDir": "tests", "reporter": "json", "workers": 2, "updateSnapshots": "all", "projects": playwright_projects,
        "use": { "launchOptions": { "executablePath": soakd_browser::find_chrome(None).unwrap() } },
    });
    project.write_file("playwright.config.mjs", &format!("export default {config};"));
    let output = Command::new(modules_directory.join(".bin/playwright"))
        .arg("test")
        .current_dir(project.get_directory())
        .env("SOAKD_REPEATS", "20")
        .env("FORM_KEY", "12345678")
        .env_remove("SOAKD_URL")
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["errors"], json!([]));

    let list_children = |parent: &Value, key: &str| parent[key].as_array().cloned().unwrap_or_default();
    let mut results = BTreeMap::new();
    for spec in list_children(&report, "suites").iter().flat_map(|suite| list_children(suite, "specs")) {
        for test in list_children(&spec, "tests") {
            let test_name = format!("{} {}", spec["file"].as_str().unwrap(), test["projectName"].as_str().unwrap());
            let result = &test["results"][0];
            let result_text = if result["status"] == "passed" { "passed".into() } else { result["errors"].to_string() };
            results.insert(test_name, result_text);
        }
    }
    results
}

fn start_server_for_build(build_name: &str) -> FixtureServer {
    let server = FixtureServer::start();
    server.set_file("/record/build.js", &format!("const BUILD = '{build_name}';"));
    server
}

#[test]
fn exported_rule_error_and_leak_tests_fail_on_the_bug_and_pass_on_its_fix() {
    let project = Project::new().with_configured_checks();
    project.write_file("soakd.toml", BUGS_CONFIG);
    project.write_file("site/record/bugs.html", include_str!("../pages/record/bugs.html"));
    project.write_file("site/record/build.js", "const BUILD = 'broken';");
    for finding in project.run_walk(12).assert_exit_code(1).list_findings() {
        let trail_or_id = if finding.kind == "error" { &finding.trail_path } else { &finding.id };
        let output = project.run_soakd(&format!("export '{trail_or_id}' --output tests/{}.spec.js", finding.kind));
        output.assert_exit_code(0).assert_output_contains("Serve site");
    }

    let servers = ["changed", "broken", "fixed"].map(|build_name| (build_name, start_server_for_build(build_name)));
    let playwright_projects = servers.iter().map(|(build_name, server)| {
        let test_pattern = if *build_name == "changed" { "error.spec.js" } else { "*.spec.js" };
        json!({ "name": build_name, "testMatch": test_pattern, "use": { "baseURL": server.get_url("/") } })
    });
    let results = run_playwright(&project, playwright_projects.collect());
    for (test_name, expected_text) in [
        ("rule.spec.js broken", r#"The rule \"notes \"stay\" */\""#),
        ("error.spec.js broken", "Cannot read properties of undefined"),
        ("leak.spec.js broken", "listeners: 2 "),
        ("rule.spec.js fixed", "passed"),
        ("error.spec.js fixed", "passed"),
        ("leak.spec.js fixed", "passed"),
        ("error.spec.js changed", "locator.click: Timeout"),
    ] {
        let is_expected = results.get(test_name).is_some_and(|result| result.contains(expected_text));
        assert!(is_expected, "expected `{expected_text}` from {test_name} in {results:#?}");
    }
}

#[test]
fn a_scenario_is_exported_with_its_login_its_setup_and_every_kind_of_step() {
    let server = FixtureServer::start();
    let settings = "[states.named]\nsetup = 'name'\nmask = ['#key', [0, 0, 9, 9]]\n[login]\nscenario = 'enter'";
    let project = Project::for_page(&server, "/record/form.html", settings);
    let setup_scenario = r#"{"soakd_scenario": 1, "state": "main"}
        {"do": "type", "target": {"role": "textbox", "name": "Name"}, "text": "Zoe"}"#;
    let main_scenario = r##"{"soakd_scenario": 1, "state": "named"}
        {"do": "fill", "target": {"role": "textbox", "name": "Key"}, "env": "FORM_KEY"}
        {"do": "key", "key": "Tab"}
        {"do": "fill", "target": {"role": "combobox", "name": "Size"}, "text": "Large", "after_ms": 10}
        {"do": "accept"}
        {"do": "click", "target": {"role": "button", "name": "Delete all", "path": "body>button:nth-of-type(2)"}}
        {"do": "hover", "target": {"path": "#menu"}}
        {"do": "click", "target": {"name": "Export"}}
        {"do": "burst", "actions": [{"do": "click", "target": {"path": "#card"}, "how": "double"}, {"do": "key", "key": "a"}]}
        {"do": "drag", "target": {"path": "#card", "at": [10, 50]}, "by": [80, 0], "interruption": {"key": "Escape"}}
        {"do": "click", "target": {"selector": "#card", "at": [70, 50]}, "how": "shift"}
        {"do": "click", "target": {"path": "#host >>> button"}}
        {"do": "click", "target": {"path": "body>iframe >>> body>button"}}
        {"checkpoint": "done", "scheme": "dark"}
        {"do": "open", "path": "next.html"}
        {"do": "back"}
        {"do": "resize", "viewport": "700x600"}
        {"do": "scroll", "target": {"path": "body", "at": [70, 10]}, "by": [0, 300]}"##;
    project.write_scenario("enter", &[&setup_scenario.replace("Zoe", "Guest")]);
    project.write_scenario("name", &[setup_scenario]);
    project.write_scenario("work", &[main_scenario]);
    project.run_soakd("export work --output tests/work.spec.js").assert_exit_code(0);

    assert_eq!(run_playwright(&project, json!([{ "name": "form" }]))["work.spec.js form"], "passed");
    let expected_events = "came-back confirmed-true double-clicked dragged-80 exported frame-clicked key-of-8 name-Guest \
                           name-Zoe resized scrolled shadow-clicked shift-clicked size-Large";
    assert_eq!(server.list_events().join(" "), expected_events);
    assert_eq!(project.list_files("tests", ".png").len(), 1);
}

#[test]
fn an_unsupported_export_is_a_usage_error_that_names_the_cause() {
    let project = Project::new();
    let config = "[app]\nurl = 'http://localhost:3000'\n[states.main]\nviewports = ['390x844 touch']";
    project.write_file("soakd.toml", config);
    let export_trail = |finding_kind: Option<&str>, step: &str| {
        let finding = finding_kind.map(|kind| json!({ "id": format!("{kind}-1"), "kind": kind }));
        let header = json!({ "soakd_trail": 1, "state": "main", "seed": 1, "finding": finding });
        project.write_file("trail.jsonl", &format!("{header}\n{step}\n"));
        project.run_soakd("export trail.jsonl")
    };
    let click = r##"{"do": "click", "target": {"path": "#a"}}"##;
    let drag = r##"{"do": "drag", "target": {"path": "#a"}, "by": [9, 9]}"##;
    let hang_output = export_trail(Some("hang"), click);
    hang_output.assert_exit_code(0).assert_output_contains("main: does not freeze").assert_output_contains(".tap()");
    for (finding_kind, step, expected_cause) in
        [("hang", drag, "touch"), ("leak", click, "loop"), ("rule", click, "rule"), ("visual", click, "checkpoint")]
    {
        export_trail(Some(finding_kind), step).assert_exit_code(2).assert_output_contains(expected_cause);
    }
    project.run_soakd("export leak-0123456789").assert_exit_code(2).assert_output_contains("leak-0123456789");
    export_trail(None, click).assert_exit_code(0);
    project.run_soakd("export trail.jsonl --output soakd.toml").assert_exit_code(2).assert_output_contains("--force");
}
