//! Executes recorded steps in a fresh page, and collects what is needed to display the result.

mod replayer;
mod source_maps;
mod trace;

pub use replayer::{ReplayResult, Replayer, TARGET_TIMEOUT, record_trace};
pub use source_maps::SourceMapCache;
pub use trace::TraceWriter;
