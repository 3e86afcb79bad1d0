//! The tables of `soakd.toml`.
//!
//! A `Raw*` type mirrors a table as it is written, and is validated into a public type. The doc comments of the types
//! that derive `JsonSchema`, and of their fields, are the descriptions in `schema.json`, which editors show to users.

pub(crate) mod action_weights;
pub(crate) mod agents;
pub(crate) mod allowed_writes;
pub(crate) mod app;
pub(crate) mod checks;
pub(crate) mod config;
pub(crate) mod exploration;
pub(crate) mod limits;
pub(crate) mod login;
pub(crate) mod mask;
pub(crate) mod mute;
mod raw_config;
mod raw_state;
pub(crate) mod rules;
pub(crate) mod safety;
mod scenario_reference;
#[cfg(test)]
mod schema;
mod setup;
pub(crate) mod state;
pub(crate) mod transport;
pub(crate) mod watch;
pub(crate) mod weighted_actions;
