//! Spawns and kills a Chrome process.

use std::{
    fs::File,
    io::{self, Read, Seek},
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, Stdio},
    sync::Mutex,
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe;

use crate::{
    chrome_flags::{LaunchMode, build_flags},
    error::LaunchError,
    profile::{ProfileDirectory, remove_stale_profiles},
    shared::lock,
};

/// Runs Chrome (`$@`), then removes the profile directory (`$0`) and kills the rest of the process group.
///
/// When its pipe closes, Chrome stops intercepting requests before it exits, and would send the page's writes. So the
/// supervisor keeps soakd's ends of the pipe open as descriptors 5 and 6, and kills Chrome when soakd's exit closes the
/// supervisor's stdin.
const SUPERVISOR_SCRIPT: &str = r#"exec 7<&0 </dev/null
"$@" 5>&- 6<&- 7<&- &
chrome=$!
exec 3<&- 4>&-
(read -r _ <&7; kill -s KILL "$chrome") &
wait "$chrome"; rm -rf -- "$0"; sleep 1; rm -rf -- "$0"; kill -s KILL 0"#;

const MAX_STDERR_BYTES: u64 = 2000;
const SANDBOX_ERROR_MESSAGES: [&str; 3] =
    ["No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace"];

/// The process group id of each running Chrome.
static PROCESS_GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

pub(crate) fn list_process_groups() -> Vec<u32> {
    lock(&PROCESS_GROUPS).clone()
}

/// Dropping this value kills the process group, and then removes the profile directory.
pub(crate) struct ChromeProcess {
    supervisor: Child,
    _profile: ProfileDirectory,
    stderr: File,
}

impl ChromeProcess {
    /// Returns the process and soakd's two ends of the debugging pipe.
    pub fn spawn(
        executable: &Path,
        mode: LaunchMode,
        has_begin_frame_control: bool,
    ) -> io::Result<(Self, pipe::Sender, pipe::Receiver)> {
        remove_stale_profiles();
        let profile = ProfileDirectory::create()?;
        let stderr = tempfile::tempfile()?;
        let (command_reader, command_writer) = io::pipe()?;
        let (event_reader, event_writer) = io::pipe()?;

        let mut command = Command::new("/bin/sh");
        command.args(["-c", SUPERVISOR_SCRIPT]).arg(profile.as_path()).arg(executable);
        command.args(build_flags(mode, has_begin_frame_control));
        command.arg(format!("--user-data-dir={}", profile.as_path().display()));
        command.env("TMPDIR", profile.as_path()).env("BREAKPAD_DUMP_LOCATION", profile.as_path());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr.try_clone()?).process_group(0);
        let descriptor_mappings = vec![
            FdMapping { parent_fd: command_reader.into(), child_fd: 3 },
            FdMapping { parent_fd: event_writer.into(), child_fd: 4 },
            FdMapping { parent_fd: command_writer.try_clone()?.into(), child_fd: 5 },
            FdMapping { parent_fd: event_reader.try_clone()?.into(), child_fd: 6 },
        ];
        command.fd_mappings(descriptor_mappings).map_err(io::Error::other)?;

        let process = Self { supervisor: command.spawn()?, _profile: profile, stderr };
        lock(&PROCESS_GROUPS).push(process.supervisor.id());
        let sender = pipe::Sender::from_owned_fd(command_writer.into())?;
        let receiver = pipe::Receiver::from_owned_fd(event_reader.into())?;
        Ok((process, sender, receiver))
    }

    /// Determines from Chrome's stderr why `executable` did not reply to its first command.
    pub fn diagnose_launch_failure(&mut self, executable: &Path) -> LaunchError {
        let mut bytes = Vec::new();
        let _ = self.stderr.rewind().and_then(|()| (&self.stderr).take(MAX_STDERR_BYTES).read_to_end(&mut bytes));
        let stderr = String::from_utf8_lossy(&bytes).trim().to_owned();
        let executable = executable.to_owned();
        if SANDBOX_ERROR_MESSAGES.iter().any(|message| stderr.contains(message)) {
            LaunchError::SandboxUnavailable { executable }
        } else {
            LaunchError::NoResponse { executable, stderr }
        }
    }
}

impl Drop for ChromeProcess {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.supervisor), Signal::KILL);
        let _ = self.supervisor.wait();
        lock(&PROCESS_GROUPS).retain(|group_id| *group_id != self.supervisor.id());
    }
}
