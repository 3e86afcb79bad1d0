//! Lets a language model select some of the steps of a walk.

mod action_space;
mod client;
mod policy;
mod prompt;
mod screen_graph;

pub use policy::{DiscoveredScreen, LlmPolicy, PolicyDecision};
pub use screen_graph::ScreenKey;
