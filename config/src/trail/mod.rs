//! Actions, and the two JSON Lines formats that store them: trails and scenarios.

pub(crate) mod action;
pub(crate) mod checkpoint;
pub(crate) mod error;
pub(crate) mod scenario;
mod scenario_file;
mod scenario_format;
mod stable_key;
pub(crate) mod target;
pub(crate) mod trail_file;
mod validation;
