//! The stop condition of a walk.

use std::time::Duration;

/// The walk that follows a session expiry is the one that is searched for leaks, so it has a minimum length.
const MIN_RESUMED_DURATION: Duration = Duration::from_secs(5);
const MIN_RESUMED_STEPS: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkLimit {
    Duration(Duration),
    Steps(u64),
}

impl WalkLimit {
    pub fn is_reached(self, elapsed: Duration, step_count: u64) -> bool {
        match self {
            Self::Duration(max_duration) => elapsed >= max_duration,
            Self::Steps(max_steps) => step_count >= max_steps,
        }
    }

    /// Whether [`Self::compute_remainder`] can return a smaller limit.
    pub fn exceeds_min_remainder(self) -> bool {
        match self {
            Self::Duration(max_duration) => max_duration > MIN_RESUMED_DURATION,
            Self::Steps(max_steps) => max_steps > MIN_RESUMED_STEPS,
        }
    }

    /// Returns the limit for resuming a walk that was interrupted after `elapsed` and `step_count`.
    pub fn compute_remainder(self, elapsed: Duration, step_count: u64) -> Self {
        match self {
            Self::Duration(max_duration) => {
                Self::Duration(max_duration.saturating_sub(elapsed).max(max_duration.min(MIN_RESUMED_DURATION)))
            }
            Self::Steps(max_steps) => {
                Self::Steps(max_steps.saturating_sub(step_count).max(max_steps.min(MIN_RESUMED_STEPS)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remainder_is_at_least_the_minimum_and_at_most_the_original_limit() {
        let compute_steps = |limit, step_count| WalkLimit::Steps(limit).compute_remainder(Duration::ZERO, step_count);
        assert_eq!(compute_steps(1000, 300), WalkLimit::Steps(700));
        assert_eq!(compute_steps(1000, 990), WalkLimit::Steps(MIN_RESUMED_STEPS));
        assert_eq!(compute_steps(50, 40), WalkLimit::Steps(50));

        let limit = WalkLimit::Duration(Duration::from_secs(20));
        assert_eq!(limit.compute_remainder(Duration::from_secs(30), 0), WalkLimit::Duration(MIN_RESUMED_DURATION));
    }
}
