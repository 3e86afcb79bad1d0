//! Records a walk's steps, and derives loops, prefixes and routes from them.

mod action_classes;
mod action_loop;
mod detection;
mod prefixes;
mod ranking;
mod routes;
mod step_history;

pub use action_loop::{Loop, MAX_LOOP_LENGTH};
pub use prefixes::PrefixIndex;
pub use routes::{RouteTable, is_input, select_most_distant};
pub use step_history::StepHistory;
