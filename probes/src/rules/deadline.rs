//! Tracks conditions that must become true within a timeout. Times are durations since the page was opened.

use std::time::Duration;

/// Input stops once a condition has been pending this long, or for a quarter of its timeout, so that continuous input
/// is never what makes the app miss the deadline.
const MAX_TIME_UNTIL_URGENT: Duration = Duration::from_secs(1);

/// How urgently a condition is being waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeadlineStatus {
    /// No condition is pending.
    Idle,
    Pending,
    /// Input should stop until the condition is satisfied or its deadline expires.
    Urgent,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    timeout: Duration,
    pending_since: Option<Duration>,
}

impl Deadline {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, pending_since: None }
    }

    /// Starts the deadline if `is_triggered`, and cancels it if `is_satisfied`. A trigger does not restart a running
    /// deadline. Returns true, and resets, if it has expired at `now`.
    pub fn update_and_check_expired(&mut self, is_triggered: bool, is_satisfied: bool, now: Duration) -> bool {
        if is_satisfied {
            self.pending_since = None;
        } else if is_triggered {
            self.pending_since.get_or_insert(now);
        }
        self.pending_since.take_if(|since| now - *since >= self.timeout).is_some()
    }

    pub fn get_status(&self, now: Duration) -> DeadlineStatus {
        match self.pending_since {
            None => DeadlineStatus::Idle,
            Some(since) if now - since >= MAX_TIME_UNTIL_URGENT.min(self.timeout / 4) => DeadlineStatus::Urgent,
            Some(_) => DeadlineStatus::Pending,
        }
    }

    /// Whether the deadline was started at or before `time`, and is still running.
    pub fn is_pending_since(&self, time: Duration) -> bool {
        self.pending_since.is_some_and(|since| since <= time)
    }
}
