//! The process group that runs `app.start`.

use std::{
    io::{self, PipeReader, Read},
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group};
use soakd_config::Webhook;

use super::{error::AppStartError, mutex::lock_ignoring_poison};

/// The timeout is long, because the start command may build the app before serving it.
pub const SERVER_START_TIMEOUT: Duration = Duration::from_secs(120);

/// Runs the command `$0` together with a watchdog subshell. The watchdog blocks on a pipe from soakd, and kills the
/// process group when the pipe closes, so the server stops even if soakd receives SIGKILL.
const WATCHDOG_SCRIPT: &str = r#"exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep 2; kill -s KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$0" 3<&-"#;
/// The time between SIGTERM and SIGKILL.
const TERMINATION_TIMEOUT: Duration = Duration::from_secs(2);
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_OUTPUT_TAIL_BYTES: usize = 2000;

/// A running start command. Dropping this value terminates its whole process group.
pub struct ServerProcess {
    child: Child,
    /// The end of the combined stdout and stderr.
    output_tail: Arc<Mutex<Vec<u8>>>,
    /// The thread that reads the output. It finishes when the last process that inherited the output pipe exits.
    output_thread: JoinHandle<()>,
}

impl ServerProcess {
    pub fn start(command: &str, working_directory: &Path) -> Result<Self, AppStartError> {
        Self::spawn(command, working_directory)
            .map_err(|cause| AppStartError::Spawn { command: command.to_owned(), cause })
    }

    fn spawn(command: &str, working_directory: &Path) -> io::Result<Self> {
        let (output_reader, output_writer) = io::pipe()?;
        let child = Command::new("/bin/sh")
            .args(["-c", WATCHDOG_SCRIPT, command])
            .current_dir(Path::new(".").join(working_directory))
            .env_remove(Webhook::ENVIRONMENT_VARIABLE)
            .stdin(Stdio::piped())
            .stdout(output_writer.try_clone()?)
            .stderr(output_writer)
            .process_group(0)
            .spawn()?;
        let output_tail = Arc::default();
        let output_thread = thread::spawn({
            let output_tail = Arc::clone(&output_tail);
            move || capture_output_tail(output_reader, &output_tail)
        });
        Ok(Self { child, output_tail, output_thread })
    }

    /// Returns `None` while the command is running.
    pub fn get_exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Whether the command and all of its background processes have exited.
    pub fn has_fully_exited(&mut self) -> bool {
        self.get_exit_status().is_some() && self.output_thread.is_finished()
    }

    /// Formats the output as a suffix for an error message. The suffix is empty if the command printed nothing.
    pub fn format_output_tail(&self) -> String {
        match String::from_utf8_lossy(&lock_ignoring_poison(&self.output_tail)).trim() {
            "" => String::new(),
            text => format!(". Output:\n{text}"),
        }
    }
}

fn capture_output_tail(mut output_reader: PipeReader, output_tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = output_reader.read(&mut buffer) {
        let mut output_tail = lock_ignoring_poison(output_tail);
        output_tail.extend(&buffer[..length]);
        let excess_bytes = output_tail.len().saturating_sub(MAX_OUTPUT_TAIL_BYTES);
        output_tail.drain(..excess_bytes);
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        // The watchdog outlives the command, so the group id cannot have been reused by an unrelated process.
        let group_id = Pid::from_child(&self.child);
        let _ = kill_process_group(group_id, Signal::TERM);
        let deadline = Instant::now() + TERMINATION_TIMEOUT;
        while !self.has_fully_exited() && Instant::now() < deadline {
            thread::sleep(EXIT_POLL_INTERVAL);
        }
        let _ = kill_process_group(group_id, Signal::KILL);
        let _ = self.child.wait();
    }
}
