//! CI output files, sharding and merging.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{CommandOutput, FixtureServer, Project};

/// An error message that contains HTML, Markdown and a mention.
const MARKUP_MESSAGE: &str = "<b>x</b> | ![](//x.test/p) @team `private`";
const CONFIG: &str = "[defaults]\nviewports = ['400x300']\nmix = { click = 1 }\n[states]\n\
                      clean.path = '/clean.html'\nthrowing.path = '/throwing.html'\n\
                      later.skip = 'not yet'\nother.path = '/clean.html?other'";

/// Creates a project with two passing states, a failing one and a skipped one.
fn create_project(server: &FixtureServer) -> Project {
    let counter = "<!doctype html><button onclick='this.textContent = this.value++ % 3' value=1>Count</button>";
    let throwing_button = format!("<button onclick='throw new Error({MARKUP_MESSAGE:?})'>Private label</button>");
    server.set_file("/clean.html", counter);
    server.set_file("/throwing.html", &format!("{counter}{throwing_button}"));
    Project::for_app(server, CONFIG).with_visual_check()
}

/// Extracts the parts of `output` that are independent of the project directory, the run order and the timing.
fn normalize_output(output: &CommandOutput) -> Value {
    let read_trail = |owner: &Value| fs::read_to_string(owner["trail"].as_str().unwrap()).unwrap();
    let normalize_finding = |finding: &Value| json!([finding["id"], finding["summary"], read_trail(finding)]);
    let normalize_run = |run: &Value| {
        let findings: Value = run["findings"].as_array().unwrap().iter().map(normalize_finding).collect();
        json!([run["state"], run["seed"], run["verdict"], run["pictures"], read_trail(run), findings]).to_string()
    };
    let mut runs: Vec<_> = output.get_runs().iter().map(normalize_run).collect();
    runs.sort();
    json!([output.exit_code, runs, output.json["skipped"]])
}

#[test]
fn merging_shards_is_idempotent_equals_an_unsharded_run_and_detects_a_missing_shard() {
    let server = FixtureServer::start();
    let unsharded_project = create_project(&server);
    let unsharded_output = unsharded_project.run_walk(10);
    assert_eq!(unsharded_output.assert_exit_code(1).get_runs().len(), 3);
    let shard_projects = [1, 2, 3].map(|shard_number| {
        let project = create_project(&server);
        let output = project.run_soakd(&format!("run --seed 1 --steps 10 --shard {shard_number}/3"));
        assert_eq!(output.get_runs().len(), 1, "{output}");
        project
    });
    let [first, second, third] =
        shard_projects.each_ref().map(|project| format!("'{}'", project.get_directory().display()));

    let merge_project = Project::new();
    let partial_output = merge_project.run_soakd(&format!("merge {first} {third}"));
    partial_output.assert_exit_code(3).assert_output_contains("2/3");
    assert_eq!(partial_output.json["verdict"], "inconclusive");
    for directories in [second.clone(), format!("{first} {second} {third} {first}")] {
        let merged_output = merge_project.run_soakd(&format!("merge {directories}"));
        assert_eq!(normalize_output(&merged_output), normalize_output(&unsharded_output));
        assert!(merged_output.read_report().contains("Private label"));
    }
    assert_eq!(merge_project.count_rows("runs"), 4);
    assert_eq!(merge_project.list_files(".soakd/candidates", ".png").len(), 3);

    shard_projects[1].run_soakd("run --no-walk --shard 2/2");
    let mismatched_output = Project::new().run_soakd(&format!("merge {first} {second}"));
    mismatched_output.assert_exit_code(2).assert_output_contains("different commands");
    merge_project.run_soakd("merge nowhere").assert_exit_code(2).assert_output_contains("nowhere");
}

#[test]
fn ci_mode_fails_on_a_missing_baseline_and_escapes_page_text_in_summaries() {
    let server = FixtureServer::start();
    let project = create_project(&server);
    let output = project.run_soakd("run --ci --state throwing --seed 1 --steps 10 --junit out/junit.xml");
    let kinds: Vec<_> = output.assert_exit_code(1).list_findings().into_iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds, ["visual", "error"], "{output}");
    assert!(project.list_files("soak", "").is_empty());

    let junit = project.read_file("out/junit.xml");
    assert!(junit.contains(r#"tests="3" skipped="0" failures="2""#), "{junit}");
    assert!(junit.contains("&lt;b&gt;") && !junit.contains("<b>"), "{junit}");

    let markdown = project.read_file(".soakd/ci/summary.md");
    assert!(markdown.contains("@team"), "{markdown}");
    let text_outside_code: String = markdown.split('`').step_by(2).collect();
    for markup in ["@team", "<b>", "x.test"] {
        assert!(!text_outside_code.contains(markup), "`{markup}` is unescaped in {markdown}");
    }

    let shareable = project.read_file(".soakd/ci/shareable.json");
    assert_eq!(serde_json::from_str::<Value>(&shareable).unwrap()["runs"][0]["findings"][1]["kind"], "error");
    for private_text in ["Private", "private", "throwing", "/", "127.0"] {
        assert!(!shareable.contains(private_text), "`{private_text}` is in {shareable}");
    }
}

#[test]
fn a_usage_error_clears_the_summaries_of_an_earlier_run() {
    for (config, command_line) in [("[stats]", "run"), ("", "replay missing.jsonl"), ("", "merge nowhere")] {
        let project = Project::new().with_env("CI", "true");
        project.write_file("soakd.toml", config);
        let summary_paths = ["junit.xml", ".soakd/ci/summary.md"];
        for path in summary_paths {
            project.write_file(path, "pass");
        }
        project.run_soakd(&format!("{command_line} --junit junit.xml")).assert_exit_code(2);
        assert_eq!(summary_paths.map(|path| project.read_file(path)), ["", ""], "{command_line}");
    }
}
