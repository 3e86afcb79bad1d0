//! Runs `app.start` while the app is unavailable, restarting it with exponential backoff.

use std::{
    mem,
    path::Path,
    time::{Duration, Instant},
};

use tracing::{info, warn};

use crate::{
    project::app::{SERVER_START_TIMEOUT, ServerProcess},
    support::terminal::sanitize_text,
};

const MIN_RESTART_DELAY: Duration = Duration::from_secs(1);
const MAX_RESTART_DELAY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct ServerSupervisor {
    server: Option<ServerProcess>,
    /// The start of the outage, or the last start of the server if that is later.
    unavailable_since: Option<Instant>,
    /// The number of server starts since the app last responded.
    start_count: u32,
    next_start_at: Option<Instant>,
    /// How the previous server process failed during this outage.
    last_failure: Option<String>,
    /// If true, the start command itself may have produced the next build, so that build needs no restart.
    has_started_since_last_build: bool,
}

impl ServerSupervisor {
    /// Call while the app is unavailable. Returns the description of the last server failure, if there was one.
    pub fn ensure_running(&mut self, command: &str, working_directory: &Path) -> Option<&str> {
        let now = Instant::now();
        let has_timed_out = now - *self.unavailable_since.get_or_insert(now) > SERVER_START_TIMEOUT;
        if let Some(server) = &mut self.server {
            let failure = match server.get_exit_status() {
                Some(status) if !status.success() || server.has_fully_exited() => {
                    format!("`{command}` ended with {status}")
                }
                _ if has_timed_out => {
                    format!("`{command}` did not respond within {} s", SERVER_START_TIMEOUT.as_secs())
                }
                _ => return self.last_failure.as_deref(),
            };
            warn!("{failure}{}", sanitize_text(&server.format_output_tail()));
            self.last_failure = Some(failure);
            self.server = None;
        }
        if self.next_start_at.is_none_or(|next_start_at| now >= next_start_at) {
            self.start_server(command, working_directory, now);
        }
        self.last_failure.as_deref()
    }

    /// Call when the app responds.
    pub fn reset_backoff(&mut self) {
        self.unavailable_since = None;
        self.start_count = 0;
        self.last_failure = None;
    }

    /// Stops a server that was started before a new build, because it may still serve the old build. Returns whether
    /// a server was stopped.
    pub fn stop_if_stale(&mut self, is_new_build: bool) -> bool {
        let has_just_started = mem::take(&mut self.has_started_since_last_build);
        if has_just_started || !is_new_build {
            return false;
        }
        self.server.take().is_some()
    }

    fn start_server(&mut self, command: &str, working_directory: &Path, now: Instant) {
        info!(command, "starting the app's server");
        match ServerProcess::start(command, working_directory) {
            Ok(server) => self.server = Some(server),
            Err(error) => self.last_failure = Some(error.to_string()),
        }
        let restart_delay = MIN_RESTART_DELAY.saturating_mul(2_u32.saturating_pow(self.start_count));
        self.next_start_at = Some(now + restart_delay.min(MAX_RESTART_DELAY));
        self.start_count += 1;
        self.unavailable_since = Some(now);
        self.has_started_since_last_build = true;
    }
}
