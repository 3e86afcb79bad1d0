//! Reads tracked findings and their status changes.

use rusqlite::{Connection, OptionalExtension, Params, Result};
use soakd_probes::{Finding, RunStart};

use super::{
    columns::{Json, Text, UnixMillis, read_build},
    database::History,
    error::HistoryError,
    read,
    statements::{execute, query_column},
};
use crate::{StatusChange, TrackedFinding};

impl History {
    /// Every finding of a finished run, ordered by the urgency of its status, then by its latest change.
    pub fn list_findings(&self) -> Result<Vec<TrackedFinding>, HistoryError> {
        let findings =
            self.with_connection(|db| query_column(db, "SELECT tracked FROM tracked ORDER BY identity", []))?;
        let mut findings: Vec<TrackedFinding> = findings.into_iter().map(|Json(tracked)| tracked).collect();
        findings.sort_by_key(|tracked| (tracked.status, std::cmp::Reverse(tracked.changed_at)));
        Ok(findings)
    }

    /// The findings that are new, open or regressed.
    pub fn list_open_findings(&self) -> Result<Vec<TrackedFinding>, HistoryError> {
        Ok(self.list_findings()?.into_iter().filter(|tracked| tracked.status.is_open()).collect())
    }

    /// The latest occurrence of a finding, with the start of its run. Absent if `id` is unknown, or fixed and pruned.
    pub fn read_finding(&self, id: &str) -> Result<Option<(Finding, RunStart)>, HistoryError> {
        self.with_connection(|db| {
            db.prepare_cached(
                "SELECT finding, runs.* FROM findings JOIN runs ON runs.id = run WHERE identity = ?1
                 ORDER BY run = (SELECT run FROM tracked WHERE identity = ?1) DESC, findings.id DESC LIMIT 1",
            )?
            .query_row([id], |row| Ok((row.get::<_, Json<_>>("finding")?.0, read::read_run_start(row)?)))
            .optional()
        })
    }

    /// The changes that have not been passed to [`Self::mark_notified`], oldest first.
    pub fn list_unnotified_changes(&self) -> Result<Vec<StatusChange>, HistoryError> {
        self.with_connection(|db| query_changes(db, "WHERE NOT announced ORDER BY seq", []))
    }

    pub fn mark_notified(&self, sequence_number: i64) -> Result<(), HistoryError> {
        self.with_connection(|db| execute(db, "UPDATE changes SET announced = 1 WHERE seq = ?", [sequence_number]))
    }
}

pub(super) fn query_changes(db: &Connection, clauses: &str, params: impl Params) -> Result<Vec<StatusChange>> {
    db.prepare_cached(&format!(
        "SELECT seq, kind, at, tracked, build, git_commit FROM changes LEFT JOIN builds ON builds.id = build {clauses}"
    ))?
    .query_map(params, |row| {
        let (sequence_number, Text(kind), UnixMillis(changed_at), Json(finding)) = row.try_into()?;
        Ok(StatusChange { sequence_number, kind, changed_at, finding, build: read_build(row)? })
    })?
    .collect()
}
