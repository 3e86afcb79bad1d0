//! Opens the database: rejects a foreign, newer or damaged file, then migrates it.

use std::{fs::File, path::Path, time::Duration};

use rusqlite::{Connection, config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE};
use rusqlite_migration::{M, Migrations};

use super::error::HistoryError;

const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("../../migrations/01-runs.sql")),
    M::up(include_str!("../../migrations/02-findings.sql")),
    M::up(include_str!("../../migrations/03-reasons-and-checks.sql")),
];
/// SQLite's `application_id`, which the first migration sets.
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"soak");
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// The integrity check reads the whole file. In a larger file, damage is reported by the query that encounters it.
const MAX_INTEGRITY_CHECK_BYTES: u64 = 16 << 20;

pub(super) fn connect(file: &Path) -> Result<Connection, HistoryError> {
    let convert_error = |cause| HistoryError::from_sqlite(file, cause);
    // Neither the switch to WAL nor a migration waits for another process that is doing the same.
    let _open_lock = lock_file(&file.with_extension("lock"))?;

    let mut db = Connection::open(file).map_err(convert_error)?;
    db.busy_timeout(BUSY_TIMEOUT).map_err(convert_error)?;
    // Closing a rejected database must not checkpoint its write-ahead log.
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(convert_error)?;
    if let Some(error) = find_incompatibility(&db, file).map_err(convert_error)? {
        return Err(error);
    }
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(convert_error)?;

    // Without auto-vacuum the file never shrinks. Enabling it rewrites the file once.
    if db.query_row("PRAGMA auto_vacuum", [], |row| row.get(0)) == Ok(0) {
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").map_err(convert_error)?;
    }
    // With NORMAL a commit does not wait for the disk. It survives a kill, and a power cut loses only the last ones.
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        .map_err(convert_error)?;
    // A deferred transaction that reads and then writes fails, without waiting, if another process writes in between.
    db.set_transaction_behavior(rusqlite::TransactionBehavior::Immediate);
    Migrations::from_slice(MIGRATIONS)
        .to_latest(&mut db)
        .map_err(|cause| HistoryError::Migration { file: file.to_owned(), cause: Box::new(cause) })?;
    db.set_transaction_behavior(rusqlite::TransactionBehavior::Deferred);
    Ok(db)
}

fn lock_file(file: &Path) -> Result<File, HistoryError> {
    File::create(file)
        .and_then(|handle| handle.lock().map(|()| handle))
        .map_err(|cause| HistoryError::Lock { file: file.to_owned(), cause })
}

/// The error for a database that must not be modified.
fn find_incompatibility(db: &Connection, file: &Path) -> rusqlite::Result<Option<HistoryError>> {
    let (application_id, format_version, size_bytes, table_count): (i64, i64, u64, u64) = db.query_row(
        "SELECT application_id, user_version, page_count * page_size, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version, pragma_page_count, pragma_page_size",
        [],
        |row| row.try_into(),
    )?;
    let create_damage_error =
        |cause: &str| Some(HistoryError::Damaged { file: file.to_owned(), cause: cause.replace('\n', " ") });
    if format_version == 0 && table_count == 0 {
        return Ok(None);
    }
    let found_version = usize::try_from(format_version).unwrap_or(0);
    if application_id != i64::from(APPLICATION_ID) || found_version == 0 {
        return Ok(create_damage_error("it is not a history of soakd"));
    }
    if found_version > MIGRATIONS.len() {
        return Ok(Some(HistoryError::Newer { file: file.to_owned(), found: found_version, known: MIGRATIONS.len() }));
    }
    if size_bytes > MAX_INTEGRITY_CHECK_BYTES {
        return Ok(None);
    }
    let check_result: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    Ok(if check_result == "ok" { None } else { create_damage_error(&check_result) })
}
