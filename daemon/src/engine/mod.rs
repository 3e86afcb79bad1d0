//! The step engine. Walks, replays, scenarios and agents differ only in who selects the next action.
//!
//! A [`RunContext`] has the inputs of a run: a [`PageSpec`], [`RunOptions`] and [`RunResources`]. [`open_page`] opens
//! the spec's state as a [`Page`]. A step is [`Page::resolve_action`] followed by [`Page::execute_action`].
//!
//! A page has three components: `PageDriver` sends commands to the tab, `PageObserver` records what the page did and
//! evaluates the rules, and `AuthMonitor` detects an expired login.

mod activity_log;
mod auth;
mod capture;
mod clock;
mod data_reset;
mod error;
mod failure;
mod failure_log;
mod input_dispatch;
mod lazy_browser;
mod login;
mod navigation;
mod opening_screens;
mod page;
mod page_driver;
mod page_load;
mod page_observer;
mod page_opener;
mod page_options;
mod page_spec;
mod page_startup;
mod phase;
mod probe_client;
mod rule_monitor;
mod run_context;
mod settle;
mod step_outcome;
mod target_resolution;

pub use auth::cache::AuthCache;
pub use capture::{Capture, CaptureError, CaptureOutcome};
pub use data_reset::{DataLock, DataReset};
pub use error::{LoggedOut, PageError, Result};
pub use failure::{Failure, FailureOccurrence};
pub use lazy_browser::LazyBrowser;
pub use login::load_credentials;
pub use opening_screens::OpeningScreens;
pub use page::Page;
pub use page_opener::open_page;
pub use page_options::{ObservationLevel, PageOptions, SCREENSHOT_TIME, STEP_DELAY};
pub use page_spec::{LoginSpec, PageSpec};
pub use page_startup::MAX_SETUP_WAIT;
pub use run_context::{BrowserPool, RunContext, RunInputs, RunOptions, RunResources};
pub use step_outcome::{ActionResolution, Divergence, ReplayOutcome, StepOutcome, TargetError};
