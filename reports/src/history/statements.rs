//! Shorthands for cached SQL statements.

use rusqlite::{Connection, Params, Result, types::FromSql};

pub(super) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params).map(drop)
}

/// The first column of every row.
pub(super) fn query_column<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, |row| row.get(0))?.collect()
}
