//! Runs `[app] reset`, so that each page opens on the same data.

use std::{
    cell::Cell,
    fs::{File, TryLockError},
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    process::Stdio,
    rc::Rc,
    time::Duration,
};

use soakd_browser::secrets;
use soakd_config::Webhook;
use tokio::{process::Command, time::timeout};

use super::error::{OutputTail, ResetError, Result};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_OUTPUT_BYTES: u64 = 500;

pub struct DataReset {
    command: String,
    working_directory: PathBuf,
    lock_path: PathBuf,
    is_locked: Cell<bool>,
    /// The number of writes that the run had sent at the last reset. `None` forces the next reset.
    write_count_at_reset: Cell<Option<u64>>,
}

/// While this guard exists, no other run or process of the project has a page open, and opening a page resets the data.
pub struct DataLock {
    _lock_file: File,
    data_reset: Rc<DataReset>,
}

impl Drop for DataLock {
    fn drop(&mut self) {
        self.data_reset.is_locked.set(false);
    }
}

impl DataReset {
    pub fn new(command: String, working_directory: PathBuf, lock_path: PathBuf) -> Self {
        Self {
            command,
            working_directory,
            lock_path,
            is_locked: Cell::new(false),
            write_count_at_reset: Cell::new(None),
        }
    }

    /// Waits for the lock file. Calls `on_wait` after each failed attempt to lock it.
    pub(super) async fn acquire_lock(self: &Rc<Self>, on_wait: impl Fn()) -> io::Result<DataLock> {
        let lock_file = File::create(&self.lock_path)?;
        loop {
            match lock_file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => on_wait(),
                Err(TryLockError::Error(error)) => return Err(error),
            }
            tokio::time::sleep(LOCK_POLL_INTERVAL).await;
        }
        self.is_locked.set(true);
        self.schedule_reset();
        Ok(DataLock { _lock_file: lock_file, data_reset: Rc::clone(self) })
    }

    pub(super) fn schedule_reset(&self) {
        self.write_count_at_reset.set(None);
    }

    /// Runs the command if the lock is held, and a reset is scheduled or `sent_write_count` has changed since the last
    /// one. Returns whether the command ran.
    pub(super) async fn reset_if_needed(&self, sent_write_count: u64) -> Result<bool> {
        if !self.is_locked.get() || self.write_count_at_reset.get() == Some(sent_write_count) {
            return Ok(false);
        }
        self.run_command().await?;
        self.write_count_at_reset.set(Some(sent_write_count));
        Ok(true)
    }

    async fn run_command(&self) -> Result<()> {
        // A server that the command restarts would keep a pipe open, so the output goes to a file.
        let output_file = tempfile::tempfile()?;
        let mut child = Command::new("/bin/sh")
            .args(["-c", &self.command])
            .current_dir(&self.working_directory)
            .env_remove(Webhook::ENVIRONMENT_VARIABLE)
            .stdin(Stdio::null())
            .stdout(output_file.try_clone()?)
            .stderr(output_file.try_clone()?)
            .kill_on_drop(true)
            .spawn()
            .map_err(ResetError::Spawn)?;
        let error = match timeout(COMMAND_TIMEOUT, child.wait()).await {
            Ok(Ok(status)) if status.success() => return Ok(()),
            Ok(status) => ResetError::Failed { status: status?, output: read_output_tail(output_file)? },
            Err(_) => ResetError::Timeout { timeout: COMMAND_TIMEOUT, output: read_output_tail(output_file)? },
        };
        Err(error.into())
    }
}

fn read_output_tail(mut output_file: File) -> io::Result<OutputTail> {
    let start_offset = output_file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES);
    output_file.seek(SeekFrom::Start(start_offset))?;
    let mut bytes = Vec::new();
    output_file.read_to_end(&mut bytes)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    secrets::redact_message(&mut text);
    Ok(OutputTail(text))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn create_reset(command: &str, directory: &TempDir) -> Rc<DataReset> {
        Rc::new(DataReset::new(command.into(), directory.path().into(), directory.path().join("lock")))
    }

    #[tokio::test]
    async fn command_runs_under_the_lock_when_scheduled_or_after_a_write() {
        let directory = TempDir::new().unwrap();
        let data_reset = create_reset("true", &directory);
        let lock = data_reset.acquire_lock(|| ()).await.unwrap();
        assert!(data_reset.reset_if_needed(0).await.unwrap());
        assert!(!data_reset.reset_if_needed(0).await.unwrap());
        assert!(data_reset.reset_if_needed(1).await.unwrap());
        data_reset.schedule_reset();
        assert!(data_reset.reset_if_needed(1).await.unwrap());
        drop(lock);
        assert!(!data_reset.reset_if_needed(2).await.unwrap());
    }

    #[tokio::test]
    async fn error_has_the_exit_status_and_the_output() {
        let directory = TempDir::new().unwrap();
        let error = create_reset("echo No database. >&2; exit 3", &directory).run_command().await.unwrap_err();
        assert_eq!(error.to_string(), "`[app] reset` failed with exit status: 3. No database");
    }
}
