//! Search algorithms over actions, as deterministic functions of a seed and the observations.
//!
//! An [`ActionGenerator`] produces a walk's next [`PlannedAction`]. The walk's [`StepHistory`] yields its [`Loop`]s.
//! [`shrink_steps`] minimizes a failing trail. [`safety`] defines the actions that none of them may execute.

mod generator;
mod loops;
pub mod safety;
mod shrink;

pub use generator::{ActionGenerator, Heuristics, PlannedAction, WriteTracker, is_field_edit};
pub use loops::{Loop, MAX_LOOP_LENGTH, PrefixIndex, RouteTable, StepHistory, is_input, select_most_distant};
pub use shrink::{AttemptResult, shrink_steps};
