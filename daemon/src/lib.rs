//! The `soakd` program.
//!
//! The front ends ([`cli`], `watch`, `mcp`) turn a request into jobs on the states of a `project`. Below them, each of
//! these modules imports only those after it:
//!
//! - `run` orders the stages of a job, and folds their results into a verdict.
//! - `analysis` finds leaks and visual differences, and turns failures into findings.
//! - `walk` executes seeded random steps.
//! - `replay` executes recorded steps.
//! - `recording` writes a run's events, files and progress.
//! - `project` loads the config and connects to the app.
//! - `engine` opens a page and executes one step in it.
//! - `support` has the error type, terminal output and other utilities.

mod analysis;
pub mod cli;
mod engine;
mod export;
mod http;
mod mcp;
mod project;
mod record;
mod recording;
mod replay;
mod run;
mod shards;
mod state_discovery;
mod support;
mod walk;
mod watch;
