//! Schedules a walk's samples so that they take a bounded fraction of its time.

use std::time::Duration;

/// The initial period has a larger time budget, since even a short walk needs several samples.
const INITIAL_PERIOD: Duration = Duration::from_secs(5);
const INITIAL_TIME_FRACTION: f64 = 0.07;
const STEADY_TIME_FRACTION: f64 = 0.03;
/// However cheap samples are, the interval is at least the elapsed time divided by this, clamped to the range below.
const INTERVAL_DIVISOR: u32 = 200;
const MIN_INTERVAL: Duration = Duration::from_millis(80);
const MAX_INTERVAL: Duration = Duration::from_secs(1);

/// Returns the time of the next sample, since the walk started. `total_cost` is the duration of all samples, including
/// the next one.
pub fn compute_next_sample_time(elapsed: Duration, total_cost: Duration) -> Duration {
    let initial_cost = total_cost.min(INITIAL_PERIOD.mul_f64(INITIAL_TIME_FRACTION));
    let earliest_within_budget =
        initial_cost.div_f64(INITIAL_TIME_FRACTION) + (total_cost - initial_cost).div_f64(STEADY_TIME_FRACTION);
    let interval = (elapsed / INTERVAL_DIVISOR).clamp(MIN_INTERVAL, MAX_INTERVAL);
    earliest_within_budget.max(elapsed + interval)
}
