//! The credentials that pages share, and the detection of an expired login.

pub(super) mod cache;
pub(super) mod monitor;
mod token_rotation;
