//! Tests of the config, trail and scenario formats.

mod agents;
mod docs;
mod encodings;
mod errors;
mod helpers;
mod layering;
mod login;
mod mutes;
mod scenarios;
mod schema;
mod schema_tables;
mod secret_detection;
mod stable_keys;
mod trails;
mod values;
mod watch;
