//! The seeded random walk, in which a language model may select some of the steps.

mod limit;
mod llm;
mod result;
mod walker;

pub use limit::WalkLimit;
pub use llm::{DiscoveredScreen, ScreenKey};
pub use result::{MAX_EXPLORATION_CHECK_STEPS, WalkData, WalkResult};
pub use walker::execute_walk;
