//! Finds the growing collections of a page from two heap snapshots that are some iterations apart.
//!
//! [`Snapshot`] parses V8's format. [`RetainerTree`] assigns each object one retainer path and merges equivalent paths,
//! so that two trees can be compared path by path.

mod collection;
mod diff;
mod retainer_tree;
mod snapshot;

pub use collection::{Collection, CollectionName, CollectionOrigin};
pub use diff::find_growing_collections;
pub use retainer_tree::RetainerTree;
pub use snapshot::{Snapshot, SnapshotError};
