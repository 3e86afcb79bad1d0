//! From a walk to proven, explained leaks.
//!
//! The walk's loops are *screened* with a few repeats each. One that grows is shrunk, *explained* by tracing or heap
//! snapshots, and *proven* over about 600 repeats. All of it runs on the virtual clock, at a person's pace.

mod blocked_writes;
mod browsers;
mod cases;
mod examine;
mod explain;
mod hunt;
mod idle;
mod limits;
mod repeat;
mod replay;
mod report;

pub use browsers::LeakBrowsers;
pub use hunt::find_leaks;
pub use replay::replay_leak_trail;
