//! The real or virtual time of one page.

use std::time::Duration;

use soakd_probes::protocol::calls::AdvanceClock;
use tokio::time::Instant;

use super::page_options::ClockMode;

/// Recurring timers fire at most this many times per clock advance, plus `TIMER_FIRINGS_PER_SECOND` for each whole
/// second.
const BASE_TIMER_FIRINGS: u32 = 12;
const TIMER_FIRINGS_PER_SECOND: u32 = 5;
const MAX_TIMER_FIRINGS: u32 = 40_000;

pub(super) struct Clock {
    mode: ClockMode,
    started_at: Instant,
    virtual_elapsed: Duration,
}

impl Clock {
    pub fn start(mode: ClockMode) -> Self {
        Self { mode, started_at: Instant::now(), virtual_elapsed: Duration::ZERO }
    }

    pub fn get_mode(&self) -> ClockMode {
        self.mode
    }

    pub fn is_real(&self) -> bool {
        self.mode == ClockMode::Real
    }

    /// The real time at which the clock started, in either mode.
    pub fn get_start_time(&self) -> Instant {
        self.started_at
    }

    pub fn get_elapsed(&self) -> Duration {
        match self.mode {
            ClockMode::Real => self.started_at.elapsed(),
            ClockMode::Virtual { .. } => self.virtual_elapsed,
        }
    }

    /// Adds `duration` to the virtual time, and returns the probe call that does the same in the page.
    pub fn advance_virtual_time(&mut self, duration: Duration) -> AdvanceClock {
        self.virtual_elapsed += duration;
        let firing_count = BASE_TIMER_FIRINGS + duration.as_secs() as u32 * TIMER_FIRINGS_PER_SECOND;
        AdvanceClock { ms: duration.as_millis() as u64, max_firings: firing_count.min(MAX_TIMER_FIRINGS) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIRTUAL_MODE: ClockMode = ClockMode::Virtual { step_delay: Duration::ZERO };

    #[test]
    fn virtual_elapsed_time_is_the_sum_of_the_advances() {
        let mut clock = Clock::start(VIRTUAL_MODE);
        assert_eq!(clock.advance_virtual_time(Duration::from_millis(500)).ms, 500);
        clock.advance_virtual_time(Duration::from_secs(2));
        assert_eq!(clock.get_elapsed(), Duration::from_millis(2500));
    }

    #[test]
    fn timer_firings_grow_with_the_duration_up_to_the_max() {
        let get_firings = |duration| Clock::start(VIRTUAL_MODE).advance_virtual_time(duration).max_firings;
        assert_eq!(get_firings(Duration::from_millis(999)), 12);
        assert_eq!(get_firings(Duration::from_secs(10)), 62);
        assert_eq!(get_firings(Duration::from_hours(24)), MAX_TIMER_FIRINGS);
    }
}
