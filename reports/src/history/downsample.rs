//! Downsamples a walk of any length to a few hundred points, without losing a peak.
//!
//! The walk is divided into equal time buckets, and the minimum and maximum of each are kept.

use rusqlite::{Connection, Result, Row};
use soakd_probes::{Counts, Metric, SampleWindow};

use super::columns::format_metric_columns;
use crate::Series;

/// The max number of time buckets: about one for each pixel across a chart.
pub(super) const MAX_BUCKET_COUNT: u64 = 400;

pub(super) fn read_counter_windows(db: &Connection, run: i64, max_bucket_count: u64) -> Result<Vec<SampleWindow>> {
    let (sample_count, last_ms, window_ms, windows_end_ms): (u64, u64, Option<u64>, Option<i64>) = db.query_row(
        "SELECT (SELECT count(*) FROM (SELECT 1 FROM samples WHERE run = ?1 LIMIT ?2 + 1)),
                max(coalesce((SELECT max(at_ms) FROM samples WHERE run = ?1), 0), coalesce(max(to_ms), 0)),
                max(to_ms - from_ms),
                max(to_ms)
         FROM windows WHERE run = ?1",
        (run, max_bucket_count),
        |row| row.try_into(),
    )?;
    let has_few_samples = (1..=max_bucket_count).contains(&sample_count);
    let bucket_ms = if has_few_samples { 1 } else { last_ms / max_bucket_count + 1 };
    // If the recorded windows are fine enough, they are read instead of the samples that they cover.
    let uses_windows =
        sample_count == 0 || (!has_few_samples && window_ms.is_some_and(|window_ms| window_ms <= bucket_ms));
    let samples_from_ms = windows_end_ms.filter(|_| uses_windows).map_or(0, |end_ms| end_ms + 1);

    let sql = format!(
        "SELECT min(from_ms), max(to_ms), sum(samples), {extremes} FROM (
             SELECT from_ms, to_ms, samples, {window_columns} FROM windows WHERE run = ?1 AND ?2
             UNION ALL
             SELECT at_ms, at_ms, 1, {sample_columns} FROM samples WHERE run = ?1 AND at_ms >= ?3
         ) GROUP BY from_ms / ?4 ORDER BY from_ms / ?4",
        extremes = format_metric_columns("min($_low), max($_high)"),
        window_columns = format_metric_columns("$_low, $_high"),
        sample_columns = format_metric_columns("$, $"),
    );
    db.prepare_cached(&sql)?.query_map((run, uses_windows, samples_from_ms, bucket_ms), read_window)?.collect()
}

fn read_window(row: &Row<'_>) -> Result<SampleWindow> {
    let mut min = Counts::default();
    let mut max = Counts::default();
    for (metric, column) in Metric::ALL.into_iter().zip((3..).step_by(2)) {
        min[metric] = row.get(column)?;
        max[metric] = row.get(column + 1)?;
    }
    Ok(SampleWindow { from_ms: row.get(0)?, to_ms: row.get(1)?, sample_count: row.get(2)?, min, max })
}

pub(super) fn read_value_series(db: &Connection, run: i64) -> Result<Vec<Series>> {
    db.prepare_cached("SELECT id, name FROM series WHERE run = ? ORDER BY id")?
        .query_map([run], |row| {
            Ok(Series { name: row.get(1)?, points: read_points(db, row.get(0)?, MAX_BUCKET_COUNT)? })
        })?
        .collect()
}

pub(super) fn read_points(db: &Connection, series: i64, max_bucket_count: u64) -> Result<Vec<(u64, f64)>> {
    let read_point = |row: &Row<'_>| <(u64, f64)>::try_from(row);
    let first_points: Vec<_> = db
        .prepare_cached("SELECT at_ms, value FROM points WHERE series = ? ORDER BY at_ms LIMIT ?")?
        .query_map((series, 2 * max_bucket_count + 1), read_point)?
        .collect::<Result<_>>()?;
    if first_points.len() as u64 <= 2 * max_bucket_count {
        return Ok(first_points);
    }

    let last_ms: u64 = db.query_row("SELECT max(at_ms) FROM points WHERE series = ?", [series], |row| row.get(0))?;
    let bucket_ms = last_ms / max_bucket_count + 1;
    // One query per bucket uses the primary key, whereas GROUP BY would sort every point. With min() or max(), SQLite
    // takes `at_ms` from the row that holds the extreme.
    let mut extremes = db.prepare_cached(
        "SELECT at_ms, min(value) FROM points WHERE series = ?1 AND at_ms >= ?2 AND at_ms < ?3 HAVING count(*) > 0
         UNION
         SELECT at_ms, max(value) FROM points WHERE series = ?1 AND at_ms >= ?2 AND at_ms < ?3 HAVING count(*) > 0
         ORDER BY at_ms",
    )?;
    let mut points = Vec::new();
    for from_ms in (0..max_bucket_count).map(|bucket_index| bucket_index * bucket_ms) {
        for extreme in extremes.query_map((series, from_ms, from_ms + bucket_ms), read_point)? {
            points.push(extreme?);
        }
    }
    Ok(points)
}
