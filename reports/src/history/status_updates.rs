//! Updates the statuses of findings when a run finishes.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};
use soakd_probes::{Finding, FindingKind};

use super::{
    columns::{Json, Text, UnixMillis, read_build},
    statements::{execute, query_column},
};
use crate::{Build, FindingStatus, RunId, StatusChangeKind, TrackedFinding, model::finding_status::RunContext};

/// Applies the findings that a finished run reported and cleared. A finding in both sets counts as reported.
pub(super) fn update_finding_statuses(db: &Connection, run: i64) -> Result<()> {
    let context = db
        .prepare_cached(
            "SELECT state, at, build, git_commit FROM outcomes LEFT JOIN builds ON builds.id = build WHERE run = ?",
        )?
        .query_row([run], |row| {
            let (state, UnixMillis(finished_at)) = row.try_into()?;
            Ok(RunContext { run: RunId(run), state, finished_at, build: read_build(row)? })
        })?;
    for Json::<Finding>(finding) in
        query_column(db, "SELECT finding FROM findings WHERE run = ? GROUP BY identity ORDER BY id", [run])?
    {
        let (tracked, change) = match read_tracked_finding(db, &finding.id)? {
            Some(mut existing_finding) => {
                let fixed_at = (existing_finding.status == FindingStatus::Fixed).then_some(existing_finding.changed_at);
                let last_tested_build =
                    fixed_at.map(|since| find_last_tested_build(db, &context, finding.kind, since)).transpose()?;
                let change = existing_finding.record_occurrence(&finding, &context, last_tested_build.flatten());
                (existing_finding, change)
            }
            None => {
                let (new_finding, change) = TrackedFinding::from_first_occurrence(
                    &finding,
                    &context,
                    find_last_tested_build(db, &context, finding.kind, Timestamp::MIN)?,
                );
                (new_finding, Some(change))
            }
        };
        save_finding(db, &tracked, change, &context)?;
    }
    let cleared_sql = "SELECT tracked FROM clears JOIN tracked USING (identity)
                   WHERE clears.run = ?1 AND identity NOT IN (SELECT identity FROM findings WHERE run = ?1)";
    for Json::<TrackedFinding>(mut tracked) in query_column(db, cleared_sql, [run])? {
        let change = tracked.record_pass(&context);
        save_finding(db, &tracked, change, &context)?;
    }
    execute(db, "DELETE FROM clears WHERE run = ?", [run])
}

fn read_tracked_finding(db: &Connection, id: &str) -> Result<Option<TrackedFinding>> {
    Ok(query_column(db, "SELECT tracked FROM tracked WHERE identity = ?", [id])?.pop().map(|Json(tracked)| tracked))
}

/// The last other build on which a run of the state could have detected a finding of `kind`: a walk, or for a visual
/// finding any run that passed.
fn find_last_tested_build(
    db: &Connection,
    context: &RunContext,
    kind: FindingKind,
    since: Timestamp,
) -> Result<Option<Build>> {
    let Some(failing_build) = &context.build else { return Ok(None) };
    db.prepare_cached(
        "SELECT build, git_commit FROM outcomes JOIN builds ON builds.id = build
         WHERE state = ? AND at >= ? AND build != ? AND verdict != 'inconclusive'
             AND (screens > 0 OR ? AND steps = 0 AND verdict = 'pass')
             AND ? NOT IN (SELECT value FROM json_each(unchecked_kinds))
         ORDER BY at DESC LIMIT 1",
    )?
    .query_row(
        (&context.state, UnixMillis(since), &failing_build.id, kind == FindingKind::Visual, Text(kind)),
        read_build,
    )
    .optional()
    .map(Option::flatten)
}

fn save_finding(
    db: &Connection,
    tracked: &TrackedFinding,
    change: Option<StatusChangeKind>,
    context: &RunContext,
) -> Result<()> {
    execute(db, "REPLACE INTO tracked (tracked) VALUES (?)", [Json(tracked)])?;
    let Some(kind) = change else { return Ok(()) };
    execute(
        db,
        "INSERT INTO changes (run, at, kind, build, tracked) VALUES (?, ?, ?, ?, ?)",
        (
            context.run.0,
            UnixMillis(context.finished_at),
            Text(kind),
            context.build.as_ref().map(|build| &build.id),
            Json(tracked),
        ),
    )
}
