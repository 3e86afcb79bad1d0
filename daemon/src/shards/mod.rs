//! Splits the runs of one command between independent machines, and merges their results.
//!
//! Each [`Shard`] writes a [`ShardManifest`] to its data directory. [`merge_shards`] finds the manifests, and copies
//! their runs into one history.

mod discovery;
mod manifest;
mod merge;
mod run_import;
mod shard;

pub use manifest::ShardManifest;
pub use merge::{MergeResult, merge_shards};
pub use shard::Shard;
