//! A sequence of steps that can be repeated.

use soakd_config::Action;

/// The maximum number of steps in a detected cycle. A longer loop is a batch of unrelated actions, or a walk segment.
pub const MAX_LOOP_LENGTH: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loop {
    /// The steps from the state's initial screen to the start of the loop.
    pub prefix: Vec<Action>,
    /// One iteration.
    pub steps: Vec<Action>,
}
