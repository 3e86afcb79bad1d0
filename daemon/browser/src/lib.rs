//! A Chrome client over the debugging pipe. This is the only crate that uses the Chrome DevTools Protocol (CDP).
//!
//! A [`Browser`] owns one Chrome process and its profile. It opens one [`Tab`] at a time, each in a fresh browser
//! context. A tab dispatches [`Input`], runs rendering frames and evaluates scripts. Errors, console messages and
//! request statistics are buffered as [`PageEvents`]. A [`RequestPolicy`] decides which requests the page may send, and
//! [`secrets`] redacts the text that the page returns.
//!
//! Internally, the modules that send commands (`navigation`, `capture`, `memory` and so on) and the handlers in
//! `events` communicate only through the types in `state`.

mod auto_attach;
mod browser;
mod capture;
mod child_frames;
mod chrome_flags;
mod connection;
mod constants;
mod context;
mod credentials;
mod download;
mod emulation;
mod error;
mod evaluation;
mod events;
mod executable;
mod frame_scheduler;
mod input;
mod input_dispatch;
mod interactive;
mod memory;
mod navigation;
mod page_events;
mod page_text;
mod performance_metrics;
mod process;
mod profile;
mod realm_script;
mod redaction;
mod remote_object;
mod request_policy;
pub mod secrets;
mod session;
mod shared;
mod state;
mod tab;
mod tab_options;
mod tab_setup;
mod traffic;
mod version;

pub use browser::Browser;
pub use chrome_flags::LaunchMode;
pub use constants::FRAME_INTERVAL;
pub use error::{Error, ExecutableError, HeapSnapshotError, LaunchError, Result};
pub use executable::{find_chrome, find_headed_chrome};
pub use input::{Button, Input, Modifier};
pub use memory::MemoryCounters;
pub use page_events::{CallFrame, Exception, LoggedError, PageEvents};
pub use request_policy::{BlockedRequest, BlockedResponse, InputPhase, RequestPolicy};
pub use state::{navigation::NavigationPolicy, user_events::UserEvent};
pub use tab::Tab;
pub use tab_options::TabOptions;
pub use traffic::{
    profile::{SharedTrafficProfile, TrafficProfile},
    write_log::{BlockedRequestCounts, BlockedWriteExposure, WriteCounts, WriteLog},
};
