//! Conversions between Rust types and SQLite columns.

use jiff::Timestamp;
use rusqlite::{
    Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use soakd_probes::Metric;

use crate::Build;

/// The values of `remarks.kind`.
pub(super) const NOTE_KIND: &str = "note";
pub(super) const INCONCLUSIVE_KIND: &str = "inconclusive";

/// `pattern` once for each metric in the order of [`Metric::ALL`], with its column in place of `$`, joined by commas.
pub(super) fn format_metric_columns(pattern: &str) -> String {
    Metric::ALL.map(|metric| pattern.replace('$', get_column_name(metric))).join(", ")
}

fn get_column_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Nodes => "nodes",
        Metric::VisibleNodes => "shown",
        Metric::HiddenNodes => "hidden",
        Metric::Listeners => "listeners",
        Metric::Documents => "documents",
        Metric::Heap => "heap",
        Metric::Buffers => "buffers",
        Metric::Intervals => "intervals",
        Metric::FrameLoops => "frame_loops",
        Metric::Observers => "observers",
        Metric::Workers => "workers",
        Metric::Sockets => "sockets",
        Metric::AudioContexts => "audio_contexts",
    }
}

/// A value stored as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0).map(ToSqlOutput::from).map_err(to_conversion_error)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A value that serializes as one string, such as a verdict, a time or a path, stored as that string.
pub(super) struct Text<T>(pub T);

impl<T: Serialize> ToSql for Text<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_value(&self.0).and_then(serde_json::from_value::<String>);
        text.map(ToSqlOutput::from).map_err(to_conversion_error)
    }
}

impl<T: DeserializeOwned> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map(Self).map_err(FromSqlError::other)
    }
}

fn to_conversion_error(cause: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(cause.into())
}

/// A time stored as milliseconds since the Unix epoch.
pub(super) struct UnixMillis(pub Timestamp);

impl ToSql for UnixMillis {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.as_millisecond().into())
    }
}

impl FromSql for UnixMillis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// The build of a row that has the columns `build` and `git_commit`.
pub(super) fn read_build(row: &Row<'_>) -> rusqlite::Result<Option<Build>> {
    let commit = row.get("git_commit")?;
    Ok(row.get::<_, Option<String>>("build")?.map(|id| Build { id, commit }))
}
