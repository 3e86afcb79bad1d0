//! A temporary directory in which soakd runs.

use std::{
    borrow::Borrow,
    env,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use rusqlite::Connection;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{command_output::CommandOutput, fixture_server::FixtureServer, process::SoakdProcess};

/// A state setting that restricts the walk to clicks.
pub const CLICK_ONLY: &str = "mix = { click = 1 }";
/// A state setting for tests that expect a fully shrunk trail. A slow, loaded machine can exhaust the default budget.
pub const LONG_BUDGET: &str = "budget = '5m'";

/// The leak search and the screenshots take most of a run's time, so a test must opt in to them.
const CHEAP_CHECKS: &str = "errors,rules";
const JSON_SUBCOMMANDS: [&str; 4] = ["run", "replay", "demo", "merge"];
const FULL_CHROME_NAMES: [&str; 4] =
    ["chromium", "google-chrome", "chromium-browser", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"];

pub struct Project {
    directory: TempDir,
    environment: Vec<(String, OsString)>,
    /// The value of `--checks` for each `soakd run` that walks. `None` omits the flag.
    checks: Option<&'static str>,
}

impl Project {
    /// The value of `XDG_STATE_HOME`, relative to the project.
    pub const STATE_DIRECTORY: &str = ".state";

    /// Creates a project with no config.
    pub fn new() -> Self {
        Self { directory: TempDir::new().unwrap(), environment: Vec::new(), checks: Some(CHEAP_CHECKS) }
    }

    /// Creates a project and calls [`Self::configure_app`].
    pub fn for_app(server: &FixtureServer, config: &str) -> Self {
        let project = Self::new();
        project.configure_app(server, config);
        project
    }

    /// Creates a project and calls [`Self::configure_page`].
    pub fn for_page(server: &FixtureServer, path: &str, state_settings: &str) -> Self {
        let project = Self::new();
        project.configure_page(server, path, state_settings);
        project
    }

    /// Creates a project as [`Self::for_page`] does, whose state `main` only clicks.
    pub fn for_click_only_page(server: &FixtureServer, path: &str, state_settings: &str) -> Self {
        Self::for_page(server, path, &format!("{CLICK_ONLY}\n{state_settings}"))
    }

    /// Writes a config whose app is `server`. `config` continues the `[app]` table.
    pub fn configure_app(&self, server: &FixtureServer, config: &str) {
        self.write_file("soakd.toml", &format!("[app]\nurl = '{}'\n{config}\n", server.get_origin()));
    }

    /// Writes a config with one viewport and the state `main`, which opens `path`. `state_settings` continues its table.
    pub fn configure_page(&self, server: &FixtureServer, path: &str, state_settings: &str) {
        let config = format!("[defaults]\nviewports = ['800x600']\n[states.main]\npath = '{path}'\n{state_settings}");
        self.configure_app(server, &config);
    }

    /// Adds the leak search to the checks of each walk.
    pub fn with_leak_check(self) -> Self {
        Self { checks: Some("errors,rules,leaks"), ..self }
    }

    /// Adds the screenshots to the checks of each walk.
    pub fn with_visual_check(self) -> Self {
        Self { checks: Some("errors,rules,visual"), ..self }
    }

    /// Omits `--checks`, so that the config selects the checks, which by default are all of them.
    pub fn with_configured_checks(self) -> Self {
        Self { checks: None, ..self }
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.push((name.to_owned(), value.into()));
        self
    }

    /// Selects full Chrome, which unlike the headless shell has no begin-frame control.
    pub fn with_full_chrome(self) -> Self {
        let search_path = env::var_os("PATH").unwrap_or_default();
        let chrome_path = env::split_paths(&search_path)
            .flat_map(|directory| FULL_CHROME_NAMES.map(|name| directory.join(name)))
            .find(|candidate| candidate.is_file())
            .expect("this test requires Chromium or Google Chrome");
        self.with_env("SOAKD_CHROME", chrome_path)
    }

    /// Starts Chrome through a wrapper script that appends `flags`, which the shell splits into words.
    pub fn with_chrome_flags(self, flags: &str) -> Self {
        let selected_path =
            self.environment.iter().find(|(name, _)| name == "SOAKD_CHROME").map(|(_, path)| Path::new(path));
        let chrome_path = soakd_browser::find_chrome(selected_path).unwrap();
        // soakd detects the headless shell by its file name.
        let wrapper_name = format!("wrapped-{}", chrome_path.file_name().unwrap().display());
        let wrapper_path =
            self.write_script(&wrapper_name, &format!("exec '{}' \"$@\" {flags}", chrome_path.display()));
        self.with_env("SOAKD_CHROME", wrapper_path)
    }

    pub fn get_directory(&self) -> &Path {
        self.directory.path()
    }

    pub fn resolve_path(&self, relative_path: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(relative_path)
    }

    #[track_caller]
    pub fn read_file(&self, relative_path: &str) -> String {
        fs::read_to_string(self.resolve_path(relative_path))
            .unwrap_or_else(|error| panic!("cannot read {relative_path}: {error}"))
    }

    /// Creates the parent directories, and returns the absolute path.
    pub fn write_file(&self, relative_path: &str, contents: &str) -> PathBuf {
        let path = self.resolve_path(relative_path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes an executable shell script, and returns the absolute path.
    pub fn write_script(&self, relative_path: &str, commands: &str) -> PathBuf {
        let path = self.write_file(relative_path, &format!("#!/bin/sh\n{commands}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Writes `trail.jsonl`, which executes `steps` in the state `main`.
    pub fn write_trail(&self, steps: &[impl Borrow<str>]) {
        let header = r#"{"soakd_trail": 1, "state": "main", "seed": 1}"#;
        self.write_file("trail.jsonl", &format!("{header}\n{}\n", steps.join("\n")));
    }

    /// The first of `lines` is the scenario's header.
    pub fn write_scenario(&self, name: &str, lines: &[&str]) {
        self.write_file(&format!("soak/scenarios/{name}.jsonl"), &lines.join("\n"));
    }

    /// Recursively lists the files under `relative_path` whose paths end with `suffix`, sorted.
    pub fn list_files(&self, relative_path: &str, suffix: &str) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.resolve_path(relative_path)).sort_by_file_name().into_iter().flatten();
        let paths = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        paths.filter(|path| path.to_string_lossy().ends_with(suffix)).collect()
    }

    /// Asserts that there are files under `relative_path`, and that none contains any of `secrets`.
    #[track_caller]
    pub fn assert_files_omit(&self, relative_path: &str, secrets: &[&str]) {
        let paths = self.list_files(relative_path, "");
        assert!(!paths.is_empty(), "expected files under `{relative_path}`");
        for path in paths {
            let contents = String::from_utf8_lossy_owned(fs::read(&path).unwrap());
            for secret in secrets {
                assert!(!contents.contains(secret), "{} contains `{secret}`", path.display());
            }
        }
    }

    pub fn open_history(&self) -> Connection {
        Connection::open(self.resolve_path(".soakd/history.sqlite")).unwrap()
    }

    /// Counts rows in the history. `from_clause` is a table name, optionally followed by a `WHERE` clause.
    pub fn count_rows(&self, from_clause: &str) -> i64 {
        self.open_history().query_one(&format!("SELECT count(*) FROM {from_clause}"), [], |row| row.get(0)).unwrap()
    }

    /// Creates a soakd command with no arguments. `CI` is unset unless the test sets it.
    pub fn create_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_soakd"));
        command
            .current_dir(self.get_directory())
            .env_remove("CI")
            .env("XDG_STATE_HOME", self.resolve_path(Self::STATE_DIRECTORY))
            .envs(self.environment.iter().cloned());
        command
    }

    /// Splits `command_line` as a shell does. Adds `--json` if the subcommand has it, and `--checks` if it is a walk.
    pub fn spawn_soakd(&self, command_line: &str) -> SoakdProcess {
        let arguments = shlex::split(command_line).unwrap();
        let subcommand = arguments[0].as_str();
        let mut command = self.create_command();
        command.args(&arguments);
        if JSON_SUBCOMMANDS.contains(&subcommand) {
            command.arg("--json");
        }
        let is_walk = subcommand == "run" && !arguments.iter().any(|argument| argument == "--no-walk");
        if is_walk && let Some(checks) = self.checks {
            command.args(["--checks", checks]);
        }
        SoakdProcess::spawn(&mut command, command_line)
    }

    /// Calls [`Self::spawn_soakd`] and waits for the process to exit.
    pub fn run_soakd(&self, command_line: &str) -> CommandOutput {
        self.spawn_soakd(command_line).wait_for_exit()
    }

    /// Walks every configured state with a fixed seed.
    pub fn run_walk(&self, step_count: u32) -> CommandOutput {
        self.run_soakd(&format!("run --seed 1 --steps {step_count}"))
    }

    /// Walks `url`, given on the command line, with a fixed seed.
    pub fn walk_url(&self, url: &str, step_count: u32) -> CommandOutput {
        self.run_soakd(&format!("run '{url}' --seed 1 --steps {step_count}"))
    }

    /// Compares the screenshots and executes the scenarios of every configured state.
    pub fn run_without_walk(&self) -> CommandOutput {
        self.run_soakd("run --no-walk")
    }

    pub fn replay_file(&self, path: &str) -> CommandOutput {
        self.run_soakd(&format!("replay '{path}'"))
    }

    /// Writes `steps` with [`Self::write_trail`] and replays them.
    pub fn replay_steps(&self, steps: &[impl Borrow<str>]) -> CommandOutput {
        self.write_trail(steps);
        self.replay_file("trail.jsonl")
    }

    #[track_caller]
    pub fn approve_all(&self) {
        self.run_soakd("approve --all").assert_exit_code(0);
    }
}
