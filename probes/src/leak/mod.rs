//! Classification of growth, and analysis of heap snapshots.

pub mod heap;
pub mod noise;
pub mod retainer;
mod retainer_kind;
pub mod sample_analysis;
pub mod trend;
