//! Decides which of a step's timers and requests to wait for before the page counts as settled.
//!
//! A timer that adds controls is part of the app's response. One that ends an animation or sends telemetry is not, and
//! waiting for it at every step would slow the walk by a factor of 100. Each delay is awaited a few times to classify it.

use std::{collections::HashMap, time::Duration};

use crate::protocol::calls::{PendingTimer, PendingWork};

/// After this many waits without a result, a timer delay is no longer awaited, and the request timeout is shortened.
const MAX_INEFFECTIVE_WAITS: u32 = 2;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(3);
const SHORT_REQUEST_TIMEOUT: Duration = Duration::from_millis(100);
/// Waiting for a timer with at most this delay has a negligible cost.
const MAX_ALWAYS_AWAITED_DELAY_MS: u32 = 4;

#[derive(Default)]
pub struct SettlePolicy {
    /// By delay bucket: how many consecutive waits did not change the page's structure.
    ineffective_wait_counts: HashMap<u32, u32>,
    /// A saturating counter that increases when a wait for requests times out, and decreases when one completes.
    request_timeout_count: u32,
}

impl SettlePolicy {
    /// Returns the delay in milliseconds of the next timer to wait for, and the time until it fires.
    pub fn find_next_timer(&self, pending_work: &PendingWork) -> Option<(u32, Duration)> {
        let awaited_timers = pending_work.timers.iter().filter(|timer| self.should_await(timer.delay_ms));
        let &PendingTimer { delay_ms, remaining_ms } = awaited_timers.min_by_key(|timer| timer.remaining_ms)?;
        Some((delay_ms, Duration::from_millis(remaining_ms.into())))
    }

    /// Returns how long to wait for a step's requests. Requests that never complete, such as long polls, shorten it.
    pub fn get_request_timeout(&self) -> Duration {
        if self.request_timeout_count < MAX_INEFFECTIVE_WAITS { REQUEST_TIMEOUT } else { SHORT_REQUEST_TIMEOUT }
    }

    pub fn record_request_wait(&mut self, did_complete: bool) {
        self.request_timeout_count = if did_complete {
            self.request_timeout_count.saturating_sub(1)
        } else {
            MAX_INEFFECTIVE_WAITS.min(self.request_timeout_count + 1)
        };
    }

    pub fn record_timer_wait(&mut self, delay_ms: u32, did_change_structure: bool) {
        let wait_count = self.ineffective_wait_counts.entry(get_delay_bucket(delay_ms)).or_default();
        *wait_count = if did_change_structure { 0 } else { *wait_count + 1 };
    }

    fn should_await(&self, delay_ms: u32) -> bool {
        let wait_count = self.ineffective_wait_counts.get(&get_delay_bucket(delay_ms)).copied().unwrap_or(0);
        delay_ms <= MAX_ALWAYS_AWAITED_DELAY_MS || wait_count < MAX_INEFFECTIVE_WAITS
    }
}

/// Groups delays by powers of two, so that a randomized delay is not classified again for each value.
fn get_delay_bucket(delay_ms: u32) -> u32 {
    delay_ms.max(1).ilog2()
}
