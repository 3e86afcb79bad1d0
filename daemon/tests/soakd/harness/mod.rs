//! Shared test support: the fixture server, temporary projects, and clients for soakd's servers.

mod browser_page;
mod command_output;
mod fixture_server;
mod http_client;
mod process;
mod project;
mod review_server;
mod steps;
mod table_tests;
mod wait;
mod watch_daemon;

pub use browser_page::{BrowserPage, with_browser_page};
pub use command_output::{CommandOutput, Finding};
pub use fixture_server::{FixtureServer, RecordedRequest, create_stalled_response};
pub use http_client::fetch_text;
pub use process::{ChildGuard, SoakdProcess, install_npm_packages, run_checked};
pub use project::{CLICK_ONLY, LONG_BUDGET, Project};
pub use review_server::ReviewServer;
pub use steps::{SCENARIO_HEADER, format_click, format_wait};
pub(crate) use table_tests::define_table_tests;
pub use table_tests::{assert_tests_match_table, parse_table};
pub use wait::wait_until;
pub use watch_daemon::WatchDaemon;
