//! Records a user's input in a visible Chrome as a scenario.
//!
//! [`session`] opens the page and receives its input events. [`event_coalescer`] combines those into steps, and
//! [`scenario_builder`] minimizes their targets, inserts waits and replaces secrets. The last two do no I/O.

mod event_coalescer;
mod scenario_builder;
mod session;
#[cfg(test)]
mod tests;

pub use scenario_builder::Recording;
pub use session::{StopReason, has_display, record_scenario};
