//! Limits the size of the data directory, in short steps, since other commands use the history concurrently.

use std::{
    collections::HashMap,
    fs,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use rusqlite::Connection;

use super::{
    database::{DATABASE_FILE, History},
    error::HistoryError,
    prune::{delete_oldest_summaries, measure_path_bytes},
    rollup,
    statements::execute,
};
use crate::{RunId, paths::RUNS_DIRECTORY};

/// The time limit that applies separately to the rollup, the pruning and the vacuum.
const TASK_TIME_LIMIT: Duration = Duration::from_millis(400);
const PAGES_PER_TRANSACTION: u32 = 1000;

/// What one call of [`History::run_maintenance`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaintenanceResult {
    pub rolled_up_run_count: u64,
    pub pruned_run_count: u64,
    /// The data directory's size after the call. It exceeds the limit if nothing more may be pruned.
    pub data_directory_bytes: u64,
    /// Whether a task reached its time limit, so that another call should follow soon.
    pub has_remaining_work: bool,
}

impl History {
    /// Rolls old samples up, prunes runs while the data directory exceeds `max_bytes`, and releases free database
    /// pages. It blocks for at most two seconds.
    pub fn run_maintenance(&self, now: Timestamp, max_bytes: u64) -> Result<MaintenanceResult, HistoryError> {
        let mut result = MaintenanceResult::default();
        let pending_rollups = self.with_connection(|db| rollup::list_pending_rollups(db, now))?;
        // This fails on a full disk, so its error is returned only after the pruning.
        let has_remaining_rollups = process_until_time_limit(pending_rollups, |run| {
            result.rolled_up_run_count += 1;
            self.with_connection(|db| rollup::roll_up_run(db, run)).map(|()| true)
        });

        let mut file_bytes = self.measure_bytes_outside_database()?;
        let exceeds_limit =
            |file_bytes| Ok(file_bytes + self.with_connection(|db| get_used_database_bytes(db))? > max_bytes);
        let prunable_runs = if exceeds_limit(file_bytes)? { self.list_prunable_runs()? } else { Vec::new() };
        let has_remaining_pruning = process_until_time_limit(prunable_runs, |run| {
            file_bytes = file_bytes.saturating_sub(self.prune_run(run)?);
            result.pruned_run_count += 1;
            exceeds_limit(file_bytes)
        })?;
        if result.pruned_run_count > 0 {
            self.with_connection(|db| delete_oldest_summaries(db, max_bytes))?;
        }

        let has_remaining_free_pages =
            process_until_time_limit(std::iter::repeat(()), |()| self.with_connection(|db| release_pages(db)))?;
        self.with_connection(|db| checkpoint_log(db))?;
        result.data_directory_bytes = file_bytes + self.with_connection(|db| get_used_database_bytes(db))?;
        result.has_remaining_work = has_remaining_rollups? || has_remaining_pruning || has_remaining_free_pages;
        Ok(result)
    }

    /// The size of a finished run's directory is cached, since a month has tens of thousands of runs.
    fn measure_bytes_outside_database(&self) -> Result<u64, HistoryError> {
        let bytes_by_finished_run: HashMap<i64, Option<u64>> = self.with_connection(|db| {
            db.prepare("SELECT id, bytes FROM runs WHERE verdict IS NOT NULL")?
                .query_map([], |row| row.try_into())?
                .collect()
        })?;
        let list_entries = |directory| fs::read_dir(directory).into_iter().flatten().flatten();
        let is_counted_separately =
            |name: &str| name == RUNS_DIRECTORY || matches!(name.strip_prefix(DATABASE_FILE), Some("" | "-wal"));
        let mut total_bytes: u64 = list_entries(self.directory.clone())
            .filter(|entry| !is_counted_separately(&entry.file_name().to_string_lossy()))
            .map(|entry| measure_path_bytes(&entry.path()))
            .sum();
        let runs_directory = self.directory.join(RUNS_DIRECTORY);
        total_bytes += runs_directory.metadata().map_or(0, |directory| directory.len());
        for entry in list_entries(runs_directory) {
            let run = entry.file_name().to_str().and_then(|name| name.parse().ok());
            total_bytes += match run.and_then(|run| Some((RunId(run), *bytes_by_finished_run.get(&run)?))) {
                Some((_, Some(bytes))) => bytes,
                Some((run, None)) => {
                    let bytes = measure_path_bytes(&entry.path());
                    // The update is only a cache, so its failure on a full disk must not stop the pruning.
                    self.with_connection(|db| execute(db, "UPDATE runs SET bytes = ? WHERE id = ?", (bytes, run.0)))
                        .ok();
                    bytes
                }
                None => measure_path_bytes(&entry.path()),
            };
        }
        Ok(total_bytes)
    }
}

/// Processes `items` until `process` returns false. Returns true if `TASK_TIME_LIMIT` was reached first.
fn process_until_time_limit<T>(
    items: impl IntoIterator<Item = T>,
    mut process: impl FnMut(T) -> Result<bool, HistoryError>,
) -> Result<bool, HistoryError> {
    let start_time = Instant::now();
    for item in items {
        if start_time.elapsed() > TASK_TIME_LIMIT {
            return Ok(true);
        }
        if !process(item)? {
            break;
        }
    }
    Ok(false)
}

fn get_used_database_bytes(db: &Connection) -> rusqlite::Result<u64> {
    db.prepare_cached("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size")?
        .query_row([], |row| row.get(0))
}

/// Returns whether free pages may remain. The pragma frees one page for each row that is read from it.
fn release_pages(db: &Connection) -> rusqlite::Result<bool> {
    let mut released_count = 0;
    db.pragma(None, "incremental_vacuum", PAGES_PER_TRANSACTION, |_| {
        released_count += 1;
        Ok(())
    })?;
    Ok(released_count == PAGES_PER_TRANSACTION)
}

/// The file shrinks only at a checkpoint. Does not wait for a reader that blocks the checkpoint.
fn checkpoint_log(db: &Connection) -> rusqlite::Result<()> {
    db.busy_timeout(Duration::from_millis(100))?;
    let result = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
    db.busy_timeout(super::open::BUSY_TIMEOUT).and(result)
}
