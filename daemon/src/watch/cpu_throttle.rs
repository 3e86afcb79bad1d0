//! Limits the CPU usage of soakd and its Chrome processes to `watch.cpu`.
//!
//! A token bucket: CPU time used beyond the limit accumulates as an excess, and pages sleep between steps until the
//! excess is 0 again.

use std::{
    cell::Cell,
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use soakd_browser::Browser;

use super::cpu_usage::{ProcessGroupUsage, read_own_cpu_seconds};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);
/// Without this limit, a page that uses CPU with no input could delay its run indefinitely.
const MAX_SLEEP_PER_STEP: Duration = Duration::from_secs(1);
/// Unused allowance is carried over for at most this many seconds of wall-clock time.
const MAX_BURST_SECONDS: f64 = 0.5;
/// The excess is capped at the allowance of this many seconds of wall-clock time.
const MAX_EXCESS_SECONDS: f64 = 60.0;
/// The CPU usage of one unthrottled run.
const CORES_PER_JOB: f64 = 1.3;
const BROWSERS_PER_JOB: usize = 2;

#[derive(Default)]
pub struct CpuThrottle {
    allowed_cores: Cell<f64>,
    /// CPU time used beyond the allowance. Negative while some allowance is unused.
    excess_cpu_seconds: Cell<f64>,
}

impl CpuThrottle {
    /// `fraction` is relative to all cores of the machine.
    pub fn set_cpu_share(&self, fraction: f64) {
        let core_count = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.allowed_cores.set(fraction * core_count as f64);
    }

    pub fn is_over_budget(&self) -> bool {
        self.excess_cpu_seconds.get() > 0.0
    }

    /// Whether a page that has slept for `slept_duration` since its last step must sleep longer.
    pub fn should_throttle(&self, slept_duration: Duration) -> bool {
        self.is_over_budget() && slept_duration < MAX_SLEEP_PER_STEP
    }

    /// The factor by which throttling lengthens a run when `job_count` runs are concurrent.
    pub fn get_slowdown_factor(&self, job_count: usize) -> f64 {
        (job_count as f64 * CORES_PER_JOB / self.allowed_cores.get()).max(1.0)
    }

    /// Samples the CPU usage periodically. Never returns.
    pub async fn track_usage(&self) {
        let mut browser_usage = ProcessGroupUsage::default();
        let mut previous_sample_at = Instant::now();
        let mut previous_own_seconds = read_own_cpu_seconds();
        loop {
            tokio::time::sleep(SAMPLE_INTERVAL).await;
            let now = Instant::now();
            let elapsed_seconds = (now - previous_sample_at).as_secs_f64();
            let group_ids = Browser::list_process_groups();
            let browser_seconds = if cfg!(target_os = "linux") {
                browser_usage.sample_cpu_seconds(&group_ids)
            } else {
                self.estimate_browser_cores(group_ids.len()) * elapsed_seconds
            };
            let own_seconds = read_own_cpu_seconds();
            self.record_usage(browser_seconds + own_seconds - previous_own_seconds, elapsed_seconds);
            previous_sample_at = now;
            previous_own_seconds = own_seconds;
        }
    }

    /// For systems without `/proc`: assumes that a browser is busy whenever it is not throttled.
    fn estimate_browser_cores(&self, browser_count: usize) -> f64 {
        if self.is_over_budget() { 0.0 } else { CORES_PER_JOB * browser_count.div_ceil(BROWSERS_PER_JOB) as f64 }
    }

    fn record_usage(&self, cpu_seconds: f64, elapsed_seconds: f64) {
        let allowed_cores = self.allowed_cores.get();
        let excess = self.excess_cpu_seconds.get() + cpu_seconds - allowed_cores * elapsed_seconds;
        self.excess_cpu_seconds
            .set(excess.clamp(-MAX_BURST_SECONDS * allowed_cores, MAX_EXCESS_SECONDS * allowed_cores));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throttles_until_the_excess_is_offset_and_carries_over_little_unused_allowance() {
        let throttle = CpuThrottle { allowed_cores: Cell::new(0.5), ..CpuThrottle::default() };
        throttle.record_usage(0.0, 3600.0);
        throttle.record_usage(1.5, 1.0);
        assert!(throttle.should_throttle(Duration::ZERO));
        assert!(!throttle.should_throttle(MAX_SLEEP_PER_STEP));
        throttle.record_usage(0.0, 1.0);
        assert!(throttle.is_over_budget());
        throttle.record_usage(0.0, 0.5);
        assert!(!throttle.is_over_budget());
    }
}
