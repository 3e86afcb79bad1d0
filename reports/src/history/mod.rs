//! The SQLite history: events are recorded one at a time, and read as whole batches.

mod aggregate_queries;
mod columns;
mod database;
mod downsample;
mod error;
mod finding_queries;
mod maintenance;
mod open;
mod prune;
mod read;
mod record;
mod rollup;
mod statements;
mod status_updates;
mod writer_locks;

pub use database::History;
pub use error::HistoryError;
pub use maintenance::MaintenanceResult;
