//! Every documented command line is accepted by its program.

use std::{fs, process::Command};

use serde_json::Value;

use super::{
    markdown::{find_examples, get_repository_root, read_pages},
    shell::parse_commands,
};
use crate::harness::{FixtureServer, Project, run_checked};

/// `outputs` checks the jq filters, and the `export` tests run Playwright.
const THIRD_PARTY_PROGRAMS: [&str; 3] = ["jq", "npx", "llama-server"];
const PLAYWRIGHT_FLAGS: [&str; 1] = ["--update-snapshots"];
/// The text before the arguments of a soakd command in the files of `deploy/`.
const DEPLOY_COMMAND_PREFIXES: [&str; 5] = ["run: soakd ", "exec soakd ", "bin/soakd ", "CMD soakd ", "`soakd "];

/// Runs commands in a project where soakd fails immediately after it has parsed its arguments.
struct ArgumentChecker {
    project: Project,
    server: FixtureServer,
}

impl ArgumentChecker {
    fn new() -> Self {
        let project = Project::new();
        project.write_file("soakd.toml", "not a config");
        project.write_file(".soakd", "not a directory");
        Self { project, server: FixtureServer::start() }
    }

    fn substitute_placeholder(&self, argument: &str) -> String {
        match argument {
            "N" => "1".into(),
            "TIME" => "1s".into(),
            "FILE" => "soakd.toml".into(),
            "ADDR" => "127.0.0.1:0".into(),
            "SHELL" => "bash".into(),
            "CHECKS" => "errors,rules".into(),
            "URL" => self.server.get_url("/"),
            _ => argument.replace("localhost:3000", &format!("127.0.0.1:{}", self.server.port)),
        }
    }

    /// Returns the error of soakd's argument parser, if it rejects `arguments`.
    fn find_parse_error(&self, arguments: &[String]) -> Option<String> {
        let arguments = arguments.iter().map(|argument| self.substitute_placeholder(argument));
        let stderr = String::from_utf8(self.project.create_command().args(arguments).output().unwrap().stderr).unwrap();
        (stderr.contains("try '--help'") || stderr.contains("Usage:")).then_some(stderr)
    }

    /// `location` prefixes each failure message.
    fn check_command(&self, words: &[String], location: &str) {
        let (program, arguments) = words.split_first().unwrap();
        match program.as_str() {
            "soakd" => {
                if let Some(error) = self.find_parse_error(arguments) {
                    panic!("{location}: `{}` is rejected:\n{error}", words.join(" "));
                }
            }
            "cargo" => check_cargo_command(arguments, location),
            "node" => run_with_help_flag("node", arguments, location),
            script if is_repository_script(script) => {
                let script_path = get_repository_root().join(script);
                assert!(script_path.exists(), "{location}: {script} does not exist");
                // These scripts validate all their arguments before they handle `--help`.
                if !arguments.is_empty() {
                    run_with_help_flag(script_path.to_str().unwrap(), arguments, location);
                }
            }
            _ => assert!(THIRD_PARTY_PROGRAMS.contains(&program.as_str()), "{location}: no test checks `{program}`"),
        }
    }
}

fn is_repository_script(command: &str) -> bool {
    command.starts_with("scripts/") || command.starts_with(".ci/")
}

/// Asserts that `program` accepts the `arguments` before any `--`, followed by `--help`.
fn run_with_help_flag(program: &str, arguments: &[String], location: &str) {
    let own_arguments = arguments.iter().take_while(|argument| *argument != "--");
    run_checked(Command::new(program).args(own_arguments).arg("--help").current_dir(get_repository_root()), location);
}

/// Asserts that cargo accepts `arguments`, and that each package, example and path in them is in the workspace.
fn check_cargo_command(arguments: &[String], location: &str) {
    run_with_help_flag("cargo", arguments, location);
    let mut metadata_command = Command::new("cargo");
    metadata_command.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(get_repository_root());
    let metadata: Value = serde_json::from_str(&run_checked(&mut metadata_command, location)).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    for [flag, value] in arguments.array_windows() {
        let exists = match flag.as_str() {
            "-p" | "--package" => packages.iter().any(|package| package["name"] == *value),
            "--example" => packages
                .iter()
                .flat_map(|package| package["targets"].as_array().unwrap())
                .any(|target| target["kind"][0] == "example" && target["name"] == *value),
            "--path" => {
                let manifest_path = get_repository_root().join(value).join("Cargo.toml");
                let package = packages.iter().find(|package| package["name"] == "soakd").unwrap();
                package["manifest_path"].as_str() == manifest_path.to_str()
            }
            _ => continue,
        };
        assert!(exists, "{location}: `{flag} {value}` is not in the workspace");
    }
}

#[test]
fn the_checker_detects_invalid_arguments() {
    let checker = ArgumentChecker::new();
    for line in ["walk", "run --four 2m", "run --for soon", "run --no-walk --steps 3", "replay", "baselines"] {
        assert!(checker.find_parse_error(&parse_commands(line)[0]).is_some(), "{line}");
    }
}

#[test]
fn commands_in_code_blocks_are_accepted() {
    let checker = ArgumentChecker::new();
    for block in find_examples("sh") {
        for words in block.text.lines().flat_map(parse_commands) {
            checker.check_command(&words, &block.location);
        }
    }
}

#[test]
fn commands_in_inline_code_are_accepted() {
    let checker = ArgumentChecker::new();
    for page in read_pages() {
        for code in &page.inline_code {
            // The command that registers an MCP server ends with the soakd command to start.
            let line = code.rfind(" soakd ").map_or(code.as_str(), |index| &code[index + 1..]);
            if !(line.starts_with("soakd ") || line.starts_with("cargo ") || is_repository_script(line)) {
                continue;
            }
            for mut words in parse_commands(line) {
                // Prose may name a subcommand without its required arguments.
                if words.len() == 2 && words[0] == "soakd" {
                    words.push("--help".into());
                }
                checker.check_command(&words, page.path.to_str().unwrap());
            }
        }
    }
}

#[test]
fn flags_in_inline_code_exist() {
    let completions = Project::new().run_soakd("completions bash").stdout;
    let known_words: Vec<_> = completions.split([' ', '"']).chain(PLAYWRIGHT_FLAGS).collect();
    for page in read_pages() {
        for code in page.inline_code.iter().filter(|code| code.starts_with("--")) {
            let flag = code.split([' ', '=', '[']).next().unwrap();
            assert!(known_words.contains(&flag), "{}: no command has the flag {flag}", page.path.display());
        }
    }
}

/// Extracts the soakd command lines from a workflow, a service definition or a Dockerfile.
fn extract_deploy_commands(file_contents: &str) -> Vec<String> {
    let mut contents = file_contents.to_owned();
    for numeric_variable in ["${{ matrix.shard }}", "$GITHUB_RUN_NUMBER", "$shard"] {
        contents = contents.replace(numeric_variable, "1");
    }
    // A Dockerfile's command is a JSON array.
    let contents = contents.replace("[\"", "").replace("\", \"", " ").replace("\"]", "");
    contents
        .lines()
        .filter(|line| !line.starts_with("COPY "))
        .filter_map(|line| DEPLOY_COMMAND_PREFIXES.iter().find_map(|prefix| line.split_once(prefix)))
        .map(|(_, arguments)| format!("soakd {}", arguments.split('`').next().unwrap()))
        .collect()
}

#[test]
fn commands_in_deploy_files_are_accepted() {
    let checker = ArgumentChecker::new();
    let paths = fs::read_dir(get_repository_root().join("deploy")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_none_or(|extension| extension != "dockerignore")) {
        let location = path.to_str().unwrap();
        let command_lines = extract_deploy_commands(&fs::read_to_string(&path).unwrap());
        assert!(!command_lines.is_empty(), "{location} has no soakd command");
        for words in command_lines.iter().flat_map(|line| parse_commands(line)) {
            checker.check_command(&words, location);
        }
    }
}
