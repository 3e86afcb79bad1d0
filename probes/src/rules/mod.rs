//! Evaluation of the rules and the playback transport of a state.

mod deadline;
pub mod direct;
pub mod evaluator;
pub mod expressions;
pub mod transport;
mod violation;
