//! Turns the failures of a walk or a replay into findings.
//!
//! `reproduction` shrinks and replays the trail of one failure, `classification` decides what the replays mean, and
//! `queue` orders the failures and divides the time between them.

mod classification;
mod cpu_probe;
mod queue;
mod reproduction;

pub use queue::{TriageQueue, describe_replay_problems};
