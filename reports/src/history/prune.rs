//! Removes runs and their files.

use std::{fs, io, path::PathBuf};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::{
    columns::Json,
    database::History,
    error::HistoryError,
    statements::{execute, query_column},
    writer_locks,
};
use crate::{
    BatchId, RunId,
    paths::{RUNS_DIRECTORY, get_report_path},
};

const BYTES_PER_SUMMARY: u64 = 200;
const MIN_RETAINED_ROWS: u64 = 1000;

impl History {
    /// Removes a run, its summary and its directory, and returns whether it did. A finished run that changed a
    /// finding's status is not removed, since a notification may have been sent.
    pub fn discard_run(&self, run: RunId) -> Result<bool, HistoryError> {
        let is_discarded = self.with_connection(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if transaction
                .prepare("SELECT 1 FROM tracked WHERE run = ?1 UNION ALL SELECT 1 FROM changes WHERE run = ?1")?
                .exists([run.0])?
            {
                return Ok(false);
            }
            transaction.execute(
                "UPDATE totals SET runs = runs - 1, steps = totals.steps - outcomes.steps FROM outcomes
                 WHERE run = ? AND (totals.state, totals.verdict) = (outcomes.state, outcomes.verdict)",
                [run.0],
            )?;
            transaction.execute("DELETE FROM outcomes WHERE run = ?", [run.0])?;
            transaction.execute("DELETE FROM runs WHERE id = ?", [run.0])?;
            transaction.commit().map(|()| true)
        })?;
        if is_discarded {
            remove_path(self.get_run_directory(run))?;
        }
        Ok(is_discarded)
    }

    pub(super) fn get_run_directory(&self, run: RunId) -> PathBuf {
        self.directory.join(RUNS_DIRECTORY).join(run.to_string())
    }

    /// The runs that may be pruned, in pruning order: passed and inconclusive runs, then failed runs, then the evidence
    /// of fixed findings. Within each group, the oldest first.
    pub(super) fn list_prunable_runs(&self) -> Result<Vec<RunId>, HistoryError> {
        // Read before the writers, so that every run up to this id has registered its writer.
        let newest_run: Option<i64> =
            self.with_connection(|db| db.query_row("SELECT max(id) FROM runs", [], |row| row.get(0)))?;
        let live_writers = writer_locks::list_live_writers(&self.directory);
        let own_writer = self.writer.get().map(writer_locks::WriterLock::get_name);
        // Another live command still needs its finished runs to compute its verdict.
        let sql = "SELECT runs.id FROM runs
                   WHERE runs.id <= ?3 AND runs.id NOT IN (SELECT run FROM tracked WHERE status != 'fixed')
                       AND NOT (coalesce(writer, '') IN (SELECT value FROM json_each(?1))
                           AND (verdict IS NULL AND skipped IS NULL OR writer IS NOT ?2))
                   ORDER BY runs.id IN (SELECT run FROM tracked), verdict IS 'fail', runs.id";
        Ok(self
            .with_connection(|db| query_column(db, sql, (Json(live_writers), own_writer, newest_run)))?
            .into_iter()
            .map(RunId)
            .collect())
    }

    /// Returns the bytes freed outside the database. Files are removed first: a kill then leaves rows that are pruned
    /// again, not orphaned files.
    pub(super) fn prune_run(&self, run: RunId) -> Result<u64, HistoryError> {
        let mut freed_bytes = remove_path(self.get_run_directory(run))?;
        let batch = self.with_connection(|db| {
            db.query_row("SELECT batch FROM runs WHERE id = ?", [run.0], |row| row.get(0).map(BatchId)).optional()
        })?;
        // The report of a command that holds an open finding's evidence is part of that evidence.
        if let Some(batch) = batch
            && self.with_connection(|db| has_single_run(db, batch))?
        {
            freed_bytes += remove_path(get_report_path(&self.directory, batch))?;
        }
        self.with_connection(|db| execute(db, "DELETE FROM runs WHERE id = ?", [run.0]))?;
        Ok(freed_bytes)
    }
}

/// Limits the summaries of pruned runs to about a tenth of `max_bytes`.
pub(super) fn delete_oldest_summaries(db: &Connection, max_bytes: u64) -> rusqlite::Result<()> {
    let retained_count = (max_bytes / 10 / BYTES_PER_SUMMARY).max(MIN_RETAINED_ROWS);
    db.execute(
        "DELETE FROM outcomes WHERE run IN (
             SELECT run FROM outcomes WHERE run NOT IN (SELECT id FROM runs) ORDER BY run DESC LIMIT 5000 OFFSET ?)",
        [retained_count],
    )?;
    // The daemon may still begin a run in a recent batch that is empty now.
    db.execute(
        "DELETE FROM batches WHERE id IN (
             SELECT id FROM batches WHERE build IS NOT NULL AND id NOT IN (SELECT batch FROM runs)
             ORDER BY id DESC LIMIT 5000 OFFSET ?)",
        [MIN_RETAINED_ROWS],
    )
    .map(drop)
}

fn has_single_run(db: &Connection, batch: BatchId) -> rusqlite::Result<bool> {
    db.query_row("SELECT count(*) = 1 FROM (SELECT 1 FROM runs WHERE batch = ? LIMIT 2)", [batch.0], |row| row.get(0))
}

/// Removes a file or a directory if it exists, and returns its size in bytes.
fn remove_path(path: PathBuf) -> Result<u64, HistoryError> {
    let bytes = measure_path_bytes(&path);
    let result = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(HistoryError::Remove { path, cause }),
        _ => Ok(bytes),
    }
}

/// The size of a file or a directory tree. Symbolic links are not followed, and entries that are deleted meanwhile
/// count as 0.
pub(super) fn measure_path_bytes(path: &std::path::Path) -> u64 {
    let Ok(metadata) = path.symlink_metadata() else { return 0 };
    let entries = metadata.is_dir().then(|| fs::read_dir(path).ok()).flatten();
    metadata.len() + entries.into_iter().flatten().flatten().map(|entry| measure_path_bytes(&entry.path())).sum::<u64>()
}
