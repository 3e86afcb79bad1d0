//! The events and findings that a run emits.

pub mod event;
pub mod finding;
pub mod finding_id;
pub mod hash;
pub mod metric;
pub mod reason;
pub mod rule_id;
