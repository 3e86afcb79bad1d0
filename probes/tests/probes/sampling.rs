//! The schedule of a walk's samples.

use std::time::Duration;

use soakd_probes::page::sampling::compute_next_sample_time;

#[test]
fn samples_of_any_cost_have_bounded_intervals_and_stay_within_the_time_budget() {
    for sample_cost in [1, 5, 60, 300, 900].map(Duration::from_millis) {
        let max_interval = (sample_cost * 34).max(Duration::from_secs(1));
        let mut elapsed = Duration::ZERO;
        let mut total_cost = Duration::ZERO;
        while elapsed < Duration::from_secs(600) {
            total_cost += sample_cost;
            let next_time = compute_next_sample_time(elapsed, total_cost);
            assert!(next_time > elapsed && next_time - elapsed <= max_interval, "{sample_cost:?} at {elapsed:?}");
            assert!(total_cost <= next_time.mul_f64(0.0701), "{sample_cost:?} at {elapsed:?}");
            elapsed = next_time;
        }
        assert!(total_cost <= elapsed.mul_f64(0.031), "{sample_cost:?}");
    }
}
