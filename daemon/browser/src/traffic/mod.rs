//! Classifies a page's requests and WebSocket messages as reads or writes, and authorizes and records them. No I/O.
//!
//! Anything that is not positively identified as a read is a write.

pub(crate) mod authorizer;
mod graphql;
mod heartbeats;
pub(crate) mod http;
pub(crate) mod profile;
pub(crate) mod socket;
pub(crate) mod write_log;
