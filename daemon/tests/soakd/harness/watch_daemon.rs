//! A running `soakd watch` and a client for its HTTP endpoints.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;
use url::Url;

use super::{
    command_output::CommandOutput,
    http_client::{create_agent, fetch_text},
    process::SoakdProcess,
    project::Project,
    wait::wait_until,
};

pub struct WatchDaemon {
    pub process: SoakdProcess,
    /// Its path contains the access token.
    pub dashboard_url: Url,
}

impl WatchDaemon {
    /// Runs `command_line` with the dashboard on a free port, and waits until the dashboard listens.
    pub fn start(project: &Project, command_line: &str) -> Self {
        let process = project.spawn_soakd(&format!("{command_line} --listen 127.0.0.1:0"));
        let read_url_file = || fs::read_to_string(project.resolve_path(".soakd/dashboard.url")).unwrap_or_default();
        wait_until("the daemon has written dashboard.url", || read_url_file().ends_with('\n'));
        Self { process, dashboard_url: read_url_file().parse().unwrap() }
    }

    /// Resolves `path` against the dashboard URL, and returns the response body.
    pub fn fetch_path(&self, path: &str) -> Result<String, ureq::Error> {
        fetch_text(&self.dashboard_url.join(path).unwrap())
    }

    pub fn fetch_status(&self) -> Value {
        serde_json::from_str(&self.fetch_path("/api/status").unwrap()).unwrap()
    }

    /// Submits the dashboard's control form with `action`, such as `pause`.
    pub fn send_control(&self, action: &str) {
        create_agent()
            .post(self.dashboard_url.join("control").unwrap().as_str())
            .header("Origin", self.dashboard_url.origin().ascii_serialization())
            .send_form([("action", action)])
            .unwrap();
    }

    /// Sends SIGTERM, and asserts that the daemon exits with code 0.
    #[track_caller]
    pub fn stop(self) -> CommandOutput {
        self.process.send_signal(Signal::TERM);
        let output = self.process.wait_for_exit();
        output.assert_exit_code(0);
        output
    }
}
