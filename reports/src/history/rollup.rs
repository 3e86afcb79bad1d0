//! Rolls an old run's samples up into coarser windows, which keep the minimum and maximum of each time bucket.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Result, TransactionBehavior};

use super::{
    columns::UnixMillis,
    downsample, record,
    statements::{execute, query_column},
};

/// The age at which a run is rolled up, and into how many windows. `runs.rolled` counts the stages passed.
const STAGES: [(SignedDuration, u64); 2] =
    [(SignedDuration::from_hours(48), 60), (SignedDuration::from_hours(14 * 24), 12)];

/// A run that is old enough to be rolled up, with its target stage.
pub(super) struct PendingRollup {
    run: i64,
    stage: usize,
}

/// Returns the runs that are due for a rollup, oldest first. Excludes the evidence of findings that are not fixed.
pub(super) fn list_pending_rollups(db: &Connection, now: Timestamp) -> Result<Vec<PendingRollup>> {
    let [first_cutoff, second_cutoff] =
        STAGES.map(|(age, _)| UnixMillis(now.checked_sub(age).unwrap_or(Timestamp::MIN)));
    db.prepare_cached(
        "SELECT id, (at <= ?) + (at <= ?) AS stage FROM runs JOIN outcomes ON run = id
         WHERE rolled < 2 AND rolled < stage AND id NOT IN (SELECT run FROM tracked WHERE status != 'fixed')
         ORDER BY id",
    )?
    .query_map((first_cutoff, second_cutoff), |row| Ok(PendingRollup { run: row.get(0)?, stage: row.get(1)? }))?
    .collect()
}

pub(super) fn roll_up_run(db: &mut Connection, PendingRollup { run, stage }: PendingRollup) -> Result<()> {
    let (_, bucket_count) = STAGES[stage - 1];
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let windows = downsample::read_counter_windows(&transaction, run, bucket_count)?;
    execute(&transaction, "DELETE FROM samples WHERE run = ?", [run])?;
    execute(&transaction, "DELETE FROM windows WHERE run = ?", [run])?;
    windows.iter().try_for_each(|window| record::record_window(&transaction, run, window))?;
    for series in query_column::<i64>(&transaction, "SELECT id FROM series WHERE run = ?", [run])? {
        let points = downsample::read_points(&transaction, series, bucket_count)?;
        execute(&transaction, "DELETE FROM points WHERE series = ?", [series])?;
        for (at_ms, value) in points {
            execute(&transaction, "INSERT INTO points VALUES (?, ?, ?)", (series, at_ms, value))?;
        }
    }
    execute(&transaction, "UPDATE runs SET rolled = ? WHERE id = ?", (stage, run))?;
    transaction.commit()
}
