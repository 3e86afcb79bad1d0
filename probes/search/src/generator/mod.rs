//! Generates the actions of a walk.
//!
//! A reported seed must produce the same actions in every release, so the order of calls to the random number generator
//! in these modules must not change.

mod action_generator;
mod novelty;
mod planned_action;
mod pointer_model;
mod rng;
mod text_generator;
mod write_tracker;

pub use action_generator::{ActionGenerator, Heuristics};
pub use planned_action::PlannedAction;
pub use write_tracker::{WriteTracker, is_field_edit};
