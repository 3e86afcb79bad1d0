//! The loopback HTTP server, and what it serves: the dashboard, the monitoring endpoints and the review page.

mod auth_middleware;
mod dashboard;
mod dashboard_state;
mod diff_hash_cache;
mod metrics;
pub mod review;
mod server;
mod shared_status;
mod status_api;
mod status_snapshot;

pub use dashboard::start_dashboard;
pub use dashboard_state::ControlCommand;
pub use server::HttpServer;
pub use shared_status::SharedStatus;
