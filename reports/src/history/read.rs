//! Reads batches and runs from their rows.

use rusqlite::{Connection, OptionalExtension, Result, Row};
use serde::de::DeserializeOwned;
use soakd_probes::{LatencyStats, Reason, ReasonCode, RunStart, TransportStats, Verdict, WalkStats, WindowGrowthLimit};

use super::{
    columns::{INCONCLUSIVE_KIND, Json, NOTE_KIND, Text},
    downsample,
    statements::query_column,
};
use crate::{Batch, BatchId, Run, RunId, SkippedState};

const INTERRUPTED_MESSAGE: &str = "The run was interrupted before it finished.";

pub(super) fn read_batch(db: &Connection, id: BatchId) -> Result<Option<Batch>> {
    if !db.prepare("SELECT 1 FROM batches WHERE id = ?")?.exists([id.0])? {
        return Ok(None);
    }
    let mut batch =
        Batch { id, runs: Vec::new(), skipped: Vec::new(), unstarted_runs: Vec::new(), missing_shard_count: 0 };
    let mut statement = db.prepare("SELECT * FROM runs WHERE batch = ? ORDER BY id")?;
    let mut rows = statement.query([id.0])?;
    while let Some(row) = rows.next()? {
        match (row.get("state")?, row.get("skipped")?) {
            (None, _) => batch.unstarted_runs.push(RunId(row.get("id")?)),
            (Some(state), Some(reason)) => batch.skipped.push(SkippedState { state, reason }),
            (Some(_), None) => batch.runs.push(read_run(db, row)?),
        }
    }
    Ok(Some(batch))
}

pub(super) fn read_run(db: &Connection, row: &Row<'_>) -> Result<Run> {
    let id: i64 = row.get("id")?;
    let read_reasons = |kind| -> Result<Vec<Reason>> {
        db.prepare_cached("SELECT code, text FROM remarks WHERE run = ? AND kind = ? ORDER BY id")?
            .query_map((id, kind), |row| Ok(Reason { code: row.get::<_, Text<_>>("code")?.0, text: row.get("text")? }))?
            .collect()
    };
    let mut inconclusive_reasons = read_reasons(INCONCLUSIVE_KIND)?;
    let verdict = match row.get("verdict")? {
        Some(Text(verdict)) => verdict,
        None => {
            inconclusive_reasons.push(Reason::new(ReasonCode::Interrupted, INTERRUPTED_MESSAGE));
            Verdict::Inconclusive
        }
    };
    Ok(Run {
        id: RunId(id),
        start: read_run_start(row)?,
        verdict,
        duration_seconds: row.get("seconds")?,
        walk: db
            .query_row("SELECT * FROM walks LEFT JOIN transports USING (run) WHERE run = ?", [id], read_walk)
            .optional()?,
        counter_windows: downsample::read_counter_windows(db, id, downsample::MAX_BUCKET_COUNT)?,
        value_series: downsample::read_value_series(db, id)?,
        findings: query_json_column(db, "SELECT finding FROM findings WHERE run = ? ORDER BY id", id)?,
        screenshots: query_json_column(db, "SELECT picture FROM pictures WHERE run = ? ORDER BY id", id)?,
        model_annotations: query_json_column(db, "SELECT flag FROM flags WHERE run = ? ORDER BY id", id)?,
        notes: read_reasons(NOTE_KIND)?,
        inconclusive_reasons,
    })
}

pub(super) fn read_run_start(row: &Row<'_>) -> Result<RunStart> {
    let get_unsigned = |column| row.get(column).map(i64::cast_unsigned);
    Ok(RunStart {
        state: row.get("state")?,
        url: row.get("url")?,
        seed: get_unsigned("seed")?,
        started_at: row.get::<_, Text<_>>("started_at")?.0,
        trail_path: row.get::<_, Text<_>>("trail")?.0,
        command: row.get("command")?,
        config_flag: row.get("config_flag")?,
        node_limit: WindowGrowthLimit {
            max_growth: get_unsigned("node_growth")?,
            window_ms: get_unsigned("node_within_ms")?,
        },
        listener_limit: WindowGrowthLimit {
            max_growth: get_unsigned("listener_growth")?,
            window_ms: get_unsigned("listener_within_ms")?,
        },
        unchecked_kinds: row.get::<_, Json<_>>("unchecked_kinds")?.0,
    })
}

fn read_walk(row: &Row<'_>) -> Result<WalkStats> {
    let latency = match (row.get("median_latency")?, row.get("p95_latency")?, row.get("worst_latency")?) {
        (Some(median_ms), Some(p95_ms), Some(max_ms)) => Some(LatencyStats { median_ms, p95_ms, max_ms }),
        _ => None,
    };
    let transport = match (row.get("most_ticks")?, row.get("starts")?) {
        (Some(max_ticks), Some(start_count)) => {
            Some(TransportStats { max_active_tick_count: max_ticks, playback_start_count: start_count, latency })
        }
        _ => None,
    };
    Ok(WalkStats {
        browser: row.get("browser")?,
        step_count: row.get("steps")?,
        seconds: row.get("seconds")?,
        sampling_seconds: row.get("sampling_seconds")?,
        screen_count: row.get("screens")?,
        coverage: row.get::<_, Json<_>>("coverage")?.0,
        transport,
    })
}

fn query_json_column<T: DeserializeOwned>(db: &Connection, sql: &str, run: i64) -> Result<Vec<T>> {
    Ok(query_column(db, sql, [run])?.into_iter().map(|Json(item)| item).collect())
}
