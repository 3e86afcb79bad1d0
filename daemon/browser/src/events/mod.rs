//! Handles the CDP events of the open tab. Each CDP domain has a module with its event type and its handler.
//!
//! The event types declare only the fields that are read, and most have defaults. chromiumoxide's generated types
//! would reject a whole event because of one enum value that is newer than they are.

mod cdp_event;
pub(crate) mod dispatcher;
mod fetch;
mod frame_origins;
mod heap_profiler;
mod log;
mod network;
mod page;
mod params;
mod request_throttle;
mod runtime;
mod target;
