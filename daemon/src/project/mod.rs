//! A config with its data directory and its app, from which the inputs of runs are created.

pub mod app;
mod configured_project;
mod direct_states;
mod login_resolution;
mod trail_resolution;
mod url_argument;

pub use configured_project::{CONFIG_FILE, DATA_DIRECTORY, Project, is_ci};
pub use trail_resolution::enable_finding_check;
pub use url_argument::{parse_trail_url, parse_url_argument};
