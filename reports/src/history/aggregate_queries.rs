//! Queries over many runs. Each is bounded, and none reads the samples.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row};
use soakd_probes::ModelAnnotation;

use super::{
    columns::{Json, Text, UnixMillis, read_build},
    database::History,
    error::HistoryError,
    finding_queries::query_changes,
    read,
};
use crate::{
    Build, Run, RunId, RunStats, RunSummary, RunTotals, StatusChange,
    model::run_summary::{BuildSummary, HourlyTotals, RECENT_HOURS},
};

/// Limits the runs of one state that one chart reads.
const MAX_RUNS_PER_QUERY: u32 = 20_000;

impl History {
    /// The totals of each state over the whole history, including pruned runs.
    pub fn get_totals(&self) -> Result<BTreeMap<String, RunTotals>, HistoryError> {
        self.with_connection(|db| {
            let mut totals = BTreeMap::<_, RunTotals>::new();
            let mut statement = db.prepare_cached("SELECT state, verdict, runs, steps FROM totals WHERE runs > 0")?;
            for row in statement.query_map([], |row| row.try_into())? {
                let (state, Text(verdict), run_count, step_count) = row?;
                totals.entry(state).or_default().add(verdict, run_count, step_count);
            }
            Ok(totals)
        })
    }

    /// A state's last finished runs, the latest first.
    pub fn list_latest_runs(&self, state: &str, limit: usize) -> Result<Vec<RunSummary>, HistoryError> {
        self.with_connection(|db| {
            query_run_summaries(db, "WHERE state = ? ORDER BY at DESC, run DESC LIMIT ?", (state, limit))
        })
    }

    pub(crate) fn list_runs_since(&self, state: &str, since: Timestamp) -> Result<Vec<RunSummary>, HistoryError> {
        let clauses = "WHERE state = ? AND at >= ? ORDER BY at DESC LIMIT ?";
        self.with_connection(|db| query_run_summaries(db, clauses, (state, UnixMillis(since), MAX_RUNS_PER_QUERY)))
    }

    /// Each state's totals for each hour from `since`, and the number of builds that were tested.
    pub(crate) fn get_hourly_totals(
        &self,
        since: Timestamp,
    ) -> Result<(BTreeMap<String, HourlyTotals>, u64), HistoryError> {
        self.with_connection(|db| {
            let mut totals_by_state = BTreeMap::<_, HourlyTotals>::new();
            let mut statement = db.prepare_cached(
                "SELECT state, min((at - ?1) / 3600000, ?2 - 1), verdict, count(*), sum(steps)
                 FROM outcomes INDEXED BY outcomes_by_time WHERE at >= ?1 GROUP BY 1, 2, 3",
            )?;
            for row in statement.query_map((UnixMillis(since), RECENT_HOURS), |row| row.try_into())? {
                let (state, hour, Text(verdict), run_count, step_count): (_, usize, _, _, _) = row?;
                totals_by_state.entry(state).or_default()[hour].add(verdict, run_count, step_count);
            }
            let build_count_sql = "SELECT count(DISTINCT build) FROM outcomes WHERE at >= ?";
            Ok((totals_by_state, db.query_row(build_count_sql, [UnixMillis(since)], |row| row.get(0))?))
        })
    }

    /// A state's last builds, the latest first.
    pub(crate) fn list_build_summaries(&self, state: &str, limit: usize) -> Result<Vec<BuildSummary>, HistoryError> {
        let build_rate_sql =
            |column| format!("1000.0 * sum({column}) / sum(steps) FILTER (WHERE {column} IS NOT NULL)");
        let sql = format!(
            "SELECT min(at), sum(verdict = 'pass'), sum(verdict = 'inconclusive'), sum(verdict = 'fail'), sum(steps),
                 {growth}, max(most_ticks), avg(p95_latency), build, (SELECT git_commit FROM builds WHERE id = build) AS git_commit
             FROM (SELECT * FROM outcomes WHERE state = ? ORDER BY at DESC LIMIT ?)
             WHERE build IS NOT NULL GROUP BY build ORDER BY max(at) DESC LIMIT ?",
            growth = ["nodes", "listeners", "heap"].map(build_rate_sql).join(", "),
        );
        let read_row = |row: &Row<'_>| {
            let (UnixMillis(first_run_at), passed, inconclusive, failed, step_count) = row.try_into()?;
            let build = Build { id: row.get("build")?, commit: row.get("git_commit")? };
            Ok(BuildSummary {
                build,
                first_run_at,
                totals: RunTotals {
                    passed_count: passed,
                    inconclusive_count: inconclusive,
                    failed_count: failed,
                    step_count,
                },
                stats: read_stats(row, 5)?,
            })
        };
        self.with_connection(|db| {
            db.prepare_cached(&sql)?.query_map((state, MAX_RUNS_PER_QUERY, limit), read_row)?.collect()
        })
    }

    /// The last changes of one finding or of all, the latest first.
    pub(crate) fn list_changes(&self, id: Option<&str>, limit: usize) -> Result<Vec<StatusChange>, HistoryError> {
        self.with_connection(|db| match id {
            Some(id) => query_changes(db, "WHERE identity = ? ORDER BY seq DESC LIMIT ?", (id, limit)),
            None => query_changes(db, "ORDER BY seq DESC LIMIT ?", [limit]),
        })
    }

    /// The latest model annotations, each with its run and state, the latest first.
    pub(crate) fn list_annotations(&self, limit: usize) -> Result<Vec<(RunId, String, ModelAnnotation)>, HistoryError> {
        self.with_connection(|db| {
            db.prepare_cached("SELECT run, state, flag FROM flags CROSS JOIN runs ON runs.id = run WHERE verdict IS NOT NULL ORDER BY flags.id DESC LIMIT ?")?
                .query_map([limit], |row| row.try_into().map(|(run, state, Json(annotation))| (RunId(run), state, annotation)))?
                .collect()
        })
    }

    /// Returns `None` if the run was pruned, or never started.
    pub(crate) fn read_run(&self, run: RunId) -> Result<Option<Run>, HistoryError> {
        self.with_connection(|db| {
            let db = db.transaction()?;
            db.query_row("SELECT * FROM runs WHERE id = ? AND started_at IS NOT NULL", [run.0], |row| {
                read::read_run(&db, row)
            })
            .optional()
        })
    }

    pub(crate) fn read_run_summary(&self, run: RunId) -> Result<Option<RunSummary>, HistoryError> {
        Ok(self.with_connection(|db| query_run_summaries(db, "WHERE run = ?", [run.0]))?.pop())
    }
}

fn query_run_summaries(db: &Connection, clauses: &str, params: impl Params) -> Result<Vec<RunSummary>> {
    let sql = format!(
        "SELECT run, state, at, verdict, seconds, steps, screens, EXISTS (SELECT 1 FROM runs WHERE runs.id = run),
             nodes, listeners, heap, most_ticks, p95_latency, build, git_commit
         FROM outcomes LEFT JOIN builds ON builds.id = build {clauses}"
    );
    let read_row = |row: &Row<'_>| {
        let (
            run,
            state,
            UnixMillis(finished_at),
            Text(verdict),
            duration_seconds,
            step_count,
            screen_count,
            has_details,
        ) = row.try_into()?;
        Ok(RunSummary {
            run: RunId(run),
            state,
            finished_at,
            verdict,
            duration_seconds,
            step_count,
            screen_count,
            has_details,
            build: read_build(row)?,
            stats: read_stats(row, 8)?,
        })
    };
    db.prepare_cached(&sql)?.query_map(params, read_row)?.collect()
}

fn read_stats(row: &Row<'_>, first_column: usize) -> Result<RunStats> {
    let get_column = |offset| row.get(first_column + offset);
    Ok(RunStats {
        node_growth: get_column(0)?,
        listener_growth: get_column(1)?,
        heap_growth: get_column(2)?,
        max_active_tick_count: get_column(3)?,
        p95_latency_ms: get_column(4)?,
    })
}
