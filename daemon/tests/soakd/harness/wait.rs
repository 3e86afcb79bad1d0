//! Polling for a condition.

use std::{
    thread,
    time::{Duration, Instant},
};

/// `soakd watch` runs at low priority, so its runs are slow on a loaded machine.
const TIMEOUT: Duration = Duration::from_mins(5);
const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Polls `condition` until it returns true. Panics with `description` after [`TIMEOUT`].
#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(Instant::now() < deadline, "timed out after {TIMEOUT:?} waiting until {description}");
        thread::sleep(POLL_INTERVAL);
    }
}
