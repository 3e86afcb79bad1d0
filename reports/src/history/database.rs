//! The connection to the history, and the recording and reading of whole runs.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rusqlite::Connection;
use soakd_probes::Event;

use super::{error::HistoryError, open, read, record, writer_locks::WriterLock};
use crate::{Batch, BatchId, Build, RunId};

pub(super) const DATABASE_FILE: &str = "history.sqlite";

/// `history.sqlite` in a data directory. Any number of threads and processes may use it concurrently.
///
/// Dropping the last connection checkpoints the write-ahead log.
#[derive(Debug)]
pub struct History {
    pub(super) directory: PathBuf,
    database_path: PathBuf,
    connection: Mutex<Connection>,
    /// The lock that shows that this process is alive. The first call of `begin_run` acquires it.
    pub(super) writer: Arc<OnceLock<WriterLock>>,
}

impl History {
    pub fn exists_in(data_directory: &Path) -> bool {
        data_directory.join(DATABASE_FILE).exists()
    }

    /// Opens or creates the history in `data_directory`, which must exist.
    pub fn open(data_directory: &Path) -> Result<Self, HistoryError> {
        let database_path = data_directory.join(DATABASE_FILE);
        Ok(Self {
            connection: Mutex::new(open::connect(&database_path)?),
            database_path,
            directory: data_directory.to_owned(),
            writer: Arc::default(),
        })
    }

    /// A second connection for the same command, which may prune that command's finished runs.
    pub fn reopen(&self) -> Result<Self, HistoryError> {
        Ok(Self { writer: Arc::clone(&self.writer), ..Self::open(&self.directory)? })
    }

    /// A build keeps the first commit that it was labelled with, since that commit produced it.
    pub fn begin_batch(&self, build: Option<&Build>) -> Result<BatchId, HistoryError> {
        self.with_connection(|db| {
            if let Some(Build { id, commit }) = build {
                db.execute(
                    "INSERT INTO builds VALUES (?1, ?2) ON CONFLICT DO UPDATE SET git_commit = coalesce(git_commit, ?2)",
                    (id, commit),
                )?;
            }
            db.prepare("INSERT INTO batches (build) VALUES (?)")?.insert([build.map(|build| &build.id)]).map(BatchId)
        })
    }

    pub fn begin_run(&self, batch: BatchId) -> Result<RunId, HistoryError> {
        let writer = match self.writer.get() {
            Some(writer) => writer,
            None => {
                let writer = WriterLock::register(&self.directory)?;
                self.writer.get_or_init(|| writer)
            }
        };
        self.with_connection(|db| {
            db.prepare("INSERT INTO runs (batch, writer) VALUES (?, ?)")?.insert((batch.0, writer.get_name()))
        })
        .map(RunId)
    }

    /// Once this returns, the event survives a process kill. Non-finite values are not stored.
    pub fn record_event(&self, run: RunId, event: &Event) -> Result<(), HistoryError> {
        self.with_connection(|db| record::record_event(db, run, event))
    }

    pub fn read_batch(&self, batch: BatchId) -> Result<Batch, HistoryError> {
        // One transaction gives a consistent snapshot of a run that is still being written.
        self.with_connection(|db| read::read_batch(&*db.transaction()?, batch))?
            .ok_or_else(|| HistoryError::NoSuchBatch { file: self.database_path.clone(), batch })
    }

    pub(super) fn with_connection<T>(
        &self,
        operation: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, HistoryError> {
        // A panic rolls its transaction back, so a poisoned connection is still valid.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        operation(&mut connection).map_err(|cause| HistoryError::from_sqlite(&self.database_path, cause))
    }
}
