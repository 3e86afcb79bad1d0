//! The properties of the app's traffic, accumulated over all pages of one run.

use std::sync::MutexGuard;

use super::{heartbeats::Heartbeats, write_log::WriteCounts};
use crate::shared::Shared;

#[derive(Default)]
pub struct TrafficProfile {
    pub write_counts: WriteCounts,
    pub uses_sockets: bool,
    pub has_learned_heartbeats: bool,
    /// A page has used `crypto` randomness and then sent a write, so that randomness must not be seeded.
    pub needs_real_crypto: bool,
    pub(super) heartbeats: Heartbeats,
}

#[derive(Clone, Default)]
pub struct SharedTrafficProfile(Shared<TrafficProfile>);

impl SharedTrafficProfile {
    pub fn lock(&self) -> MutexGuard<'_, TrafficProfile> {
        self.0.lock()
    }
}
