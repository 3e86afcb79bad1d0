//! The app under test: making it reachable, and identifying its build.

mod asset_urls;
mod build_detection;
mod connection;
mod error;
mod file_fingerprint;
pub mod http;
mod mutex;
mod resource_fetch;
mod server_process;
mod static_server;
mod url_fingerprint;

pub use connection::App;
pub use error::AppUnavailableError;
pub use file_fingerprint::{FileSet, to_absolute_path};
pub use server_process::{SERVER_START_TIMEOUT, ServerProcess};
