//! JavaScript stack traces: parsing, source maps, and keys that are stable across builds.

mod error_key;
mod frame;
pub(crate) mod normalization;
mod source_map;
mod trace;

pub use error_key::compute_error_key;
pub use frame::StackFrame;
pub use source_map::SourceMap;
pub use trace::{describe_stack, parse_overflow_stack, parse_stack, select_responsible_frames};
