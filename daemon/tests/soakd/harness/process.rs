//! Child processes of a test.

use std::{
    fs::{self, File},
    io::{Read, Seek},
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use super::command_output::CommandOutput;

/// Kills its process when dropped.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

/// A running soakd command whose output is captured in temporary files.
pub struct SoakdProcess {
    command_line: String,
    child: ChildGuard,
    stdout_file: File,
    stderr_file: File,
}

impl SoakdProcess {
    /// `command_line` is used only in failure messages.
    pub(super) fn spawn(command: &mut Command, command_line: &str) -> Self {
        let stdout_file = tempfile::tempfile().unwrap();
        let stderr_file = tempfile::tempfile().unwrap();
        command.stdin(Stdio::null()).stdout(stdout_file.try_clone().unwrap()).stderr(stderr_file.try_clone().unwrap());
        let child = ChildGuard(command.spawn().unwrap());
        Self { command_line: command_line.to_owned(), child, stdout_file, stderr_file }
    }

    pub fn get_pid(&self) -> u32 {
        self.child.0.id()
    }

    pub fn send_signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child.0), signal).unwrap();
    }

    /// Has no timeout of its own: `slow-timeout` in `.config/nextest.toml` terminates a test that hangs.
    pub fn wait_for_exit(mut self) -> CommandOutput {
        let exit_code = self.child.0.wait().unwrap().code();
        let stdout = read_from_start(&self.stdout_file);
        let stderr = read_from_start(&self.stderr_file);
        let json = serde_json::from_str(&stdout).unwrap_or_default();
        CommandOutput { command_line: self.command_line, exit_code, json, stdout, stderr }
    }
}

fn read_from_start(mut file: &File) -> String {
    let mut contents = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut contents).unwrap();
    contents
}

/// Runs `command`, asserts that it succeeds, and returns its stdout. `context` prefixes the failure message.
#[track_caller]
pub fn run_checked(command: &mut Command, context: &str) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{context}: cannot run {command:?}: {error}"));
    let stdout = String::from_utf8_lossy_owned(output.stdout);
    let stderr = String::from_utf8_lossy_owned(output.stderr);
    assert!(output.status.success(), "{context}: {command:?} failed:\n{stdout}\n{stderr}");
    stdout
}

/// Runs `npm ci` in `package_directory` if its `node_modules` is missing or older than its lock file.
pub fn install_npm_packages(package_directory: &Path) {
    // Tests in other processes may install the same packages concurrently.
    let manifest = File::open(package_directory.join("package.json")).unwrap();
    manifest.lock().unwrap();
    let get_modified_time = |path| fs::metadata(package_directory.join(path)).and_then(|file| file.modified()).ok();
    if get_modified_time("node_modules/.package-lock.json") < get_modified_time("package-lock.json") {
        let mut npm = Command::new("npm");
        run_checked(npm.args(["ci", "--no-audit", "--no-fund"]).current_dir(package_directory), "installing packages");
    }
}
