//! The whole history as linked pages: served by the daemon as the dashboard, and written to disk by `soakd report`.
//!
//! Every link is relative. No page reads more than one run's samples, so rendering time does not grow with the history.

mod context;
mod layout;
mod live;
mod overview;
mod pages;
mod render;
mod route;
mod state;
mod write;

pub use context::{Site, SiteError};
pub use route::Route;
