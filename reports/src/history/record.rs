//! Writes each event to its rows, and commits it before the next.

use std::sync::LazyLock;

use rusqlite::{Connection, OptionalExtension, Result, ToSql, TransactionBehavior, params, params_from_iter};
use soakd_probes::{Event, Metric, Reason, RunStart, Sample, SampleWindow, WalkStats};

use super::{
    columns::{INCONCLUSIVE_KIND, Json, NOTE_KIND, Text, format_metric_columns},
    statements::execute,
    status_updates,
};
use crate::RunId;

pub(super) fn record_event(db: &mut Connection, RunId(run): RunId, event: &Event) -> Result<()> {
    match event {
        Event::Started(start) => record_start(db, run, start),
        Event::Skipped { state, reason } => {
            execute(db, "UPDATE runs SET state = ?, skipped = ? WHERE id = ?", (state, reason, run))
        }
        Event::FindingNotReproduced(id) => {
            execute(db, "REPLACE INTO clears SELECT ?, identity FROM tracked WHERE identity = ?", (run, id))
        }
        Event::Annotation(annotation) => {
            execute(db, "INSERT INTO flags (run, flag) VALUES (?, ?)", (run, Json(annotation)))
        }
        Event::Sample(sample) => record_sample(db, run, sample),
        Event::Window(window) => record_window(db, run, window),
        Event::SeriesPoint { value, .. } if !value.is_finite() => Ok(()),
        Event::SeriesPoint { name, at_ms, value } => record_point(db, run, name, *at_ms, *value),
        Event::Screenshot(screenshot) => {
            execute(db, "INSERT INTO pictures (run, picture) VALUES (?, ?)", (run, Json(screenshot)))
        }
        Event::WalkFinished(walk) => record_walk(db, run, walk),
        Event::Finding(finding) => {
            execute(db, "INSERT INTO findings (run, finding) VALUES (?, ?)", (run, Json(finding)))
        }
        Event::Note(reason) => record_reason(db, run, NOTE_KIND, reason),
        Event::Inconclusive(reason) => record_reason(db, run, INCONCLUSIVE_KIND, reason),
        Event::Finished { verdict, seconds } => {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            execute(
                &transaction,
                "UPDATE runs SET verdict = ?, seconds = ? WHERE id = ?",
                (Text(verdict), seconds, run),
            )?;
            let inserted_count = transaction
                .prepare_cached(
                    "INSERT OR IGNORE INTO outcomes
                     SELECT *, (SELECT unchecked_kinds FROM runs WHERE id = ?1) FROM finished_runs WHERE run = ?1",
                )?
                .execute([run])?;
            if inserted_count > 0 {
                status_updates::update_finding_statuses(&transaction, run)?;
            }
            transaction.commit()
        }
    }
}

fn record_start(db: &Connection, run: i64, start: &RunStart) -> Result<()> {
    execute(
        db,
        "UPDATE runs SET state = ?, url = ?, seed = ?, started_at = ?, trail = ?, command = ?, config_flag = ?,
             node_growth = ?, node_within_ms = ?, listener_growth = ?, listener_within_ms = ?, unchecked_kinds = ?
         WHERE id = ?",
        params![
            start.state,
            start.url,
            start.seed.cast_signed(),
            Text(start.started_at),
            Text(&start.trail_path),
            start.command,
            start.config_flag,
            start.node_limit.max_growth.cast_signed(),
            start.node_limit.window_ms.cast_signed(),
            start.listener_limit.max_growth.cast_signed(),
            start.listener_limit.window_ms.cast_signed(),
            Json(&start.unchecked_kinds),
            run,
        ],
    )
}

fn record_sample(db: &Connection, run: i64, sample: &Sample) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!(
            "REPLACE INTO samples (run, at_ms, step, {}) VALUES (?, ?, ?, {})",
            format_metric_columns("$"),
            format_metric_columns("?")
        )
    });
    let key: [&dyn ToSql; _] = [&run, &sample.at_ms, &sample.step];
    let counts = Metric::ALL.map(|metric| &sample.counts[metric] as &dyn ToSql);
    execute(db, &SQL, params_from_iter(key.into_iter().chain(counts)))
}

pub(super) fn record_window(db: &Connection, run: i64, window: &SampleWindow) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        let columns = format_metric_columns("$_low, $_high");
        let placeholders = format_metric_columns("?, ?");
        format!("REPLACE INTO windows (run, from_ms, to_ms, samples, {columns}) VALUES (?, ?, ?, ?, {placeholders})")
    });
    let key: [&dyn ToSql; _] = [&run, &window.from_ms, &window.to_ms, &window.sample_count];
    let counts = Metric::ALL.into_iter().flat_map(|metric| [&window.min[metric] as &dyn ToSql, &window.max[metric]]);
    execute(db, &SQL, params_from_iter(key.into_iter().chain(counts)))
}

fn record_point(db: &Connection, run: i64, name: &str, at_ms: u64, value: f64) -> Result<()> {
    let mut find_series = db.prepare_cached("SELECT id FROM series WHERE run = ? AND name = ?")?;
    let series: i64 = match find_series.query_row((run, name), |row| row.get(0)).optional()? {
        Some(series) => series,
        None => db.prepare("INSERT INTO series (run, name) VALUES (?, ?)")?.insert((run, name))?,
    };
    execute(db, "REPLACE INTO points (series, at_ms, value) VALUES (?, ?, ?)", (series, at_ms, value))
}

fn record_walk(db: &mut Connection, run: i64, walk: &WalkStats) -> Result<()> {
    let transaction = db.transaction()?;
    transaction.execute(
        "REPLACE INTO walks (run, browser, steps, seconds, sampling_seconds, screens, coverage)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            run,
            &walk.browser,
            walk.step_count,
            walk.seconds,
            walk.sampling_seconds,
            walk.screen_count,
            Json(&walk.coverage),
        ),
    )?;
    if let Some(transport) = walk.transport {
        let latency = transport.latency;
        transaction.execute(
            "REPLACE INTO transports (run, most_ticks, starts, median_latency, p95_latency, worst_latency)
             VALUES (?, ?, ?, ?, ?, ?)",
            params![
                run,
                transport.max_active_tick_count,
                transport.playback_start_count,
                latency.map(|latency| latency.median_ms),
                latency.map(|latency| latency.p95_ms),
                latency.map(|latency| latency.max_ms),
            ],
        )?;
    }
    transaction.commit()
}

fn record_reason(db: &Connection, run: i64, kind: &str, reason: &Reason) -> Result<()> {
    execute(
        db,
        "INSERT INTO remarks (run, kind, code, text) VALUES (?, ?, ?, ?)",
        (run, kind, Text(reason.code), &reason.text),
    )
}
