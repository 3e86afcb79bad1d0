//! The loop, thresholds and sample schedule of an exported leak test.

use soakd_config::Action;
use soakd_probes::{
    LeakEvidence, Metric,
    leak::trend::{self, CACHE_FILL_ITERATIONS, CONFIRMATION_ITERATIONS, GrowthRates, MIN_ITERATIONS},
};

use super::error::ExportError;

/// The iteration counts at which to sample, before the final one. Each interval is long enough for a growing array to
/// be reallocated, and the last count is beyond the point at which a bounded cache is full.
const SAMPLE_ITERATIONS: [u32; 7] = [10, MIN_ITERATIONS, 40, 80, 160, 320, CACHE_FILL_ITERATIONS];
/// Replaces [`CONFIRMATION_ITERATIONS`] for a metric in bytes, so that the final interval includes a reallocation too.
const BYTE_CONFIRMATION_ITERATIONS: u32 = 850;
/// Playwright's injected scripts allocate on the page's heap, which hides smaller growth.
const HEAP_NOISE_BYTES_PER_STEP: f64 = 200.0;
/// In an idle loop, the ratio of a short interval timer's firing rate on Playwright's clock to its rate on soakd's.
const IDLE_TIMER_RATIO: f64 = 0.19;
/// The test fails at this fraction of the growth that it is expected to measure.
const THRESHOLD_FRACTION: f64 = 0.25;

pub struct LeakCheck {
    pub loop_steps: Vec<Action>,
    /// The growth per iteration at which the test fails, for each metric that it checks.
    pub min_growth_rates: GrowthRates,
    /// The iteration counts at which the test samples the metrics, in ascending order.
    pub sample_iterations: Vec<u32>,
}

impl LeakCheck {
    /// Checks the metrics that grew in `evidence`, or every metric if it is absent.
    pub fn new(loop_steps: Vec<Action>, evidence: Option<&LeakEvidence>) -> Result<Self, ExportError> {
        let mut min_growth_rates = list_measurable_rates(loop_steps.len());
        let mut observed_iterations = None;
        if let Some(evidence) = evidence {
            let is_idle = Action::contains_only_waits(&loop_steps);
            min_growth_rates = select_thresholds(min_growth_rates, &evidence.growth, is_idle)?;
            observed_iterations = evidence.samples.last().map(|sample| sample.iteration_count);
        }
        let checks_bytes = min_growth_rates.iter().any(|(metric, _)| metric.is_bytes());
        let sample_iterations = list_sample_iterations(checks_bytes, observed_iterations);
        Ok(Self { loop_steps, min_growth_rates, sample_iterations })
    }

    pub fn checks_any_metric(&self, predicate: impl Fn(Metric) -> bool) -> bool {
        self.min_growth_rates.iter().any(|&(metric, _)| predicate(metric))
    }

    /// The number of steps that the test executes if the metrics never stop growing.
    pub fn get_max_step_count(&self) -> u64 {
        let max_iterations = self.sample_iterations.last().copied().unwrap_or_default();
        self.loop_steps.len() as u64 * u64::from(max_iterations)
    }
}

/// Returns each metric that Playwright can read, with the minimum growth per iteration that it can measure.
fn list_measurable_rates(loop_step_count: usize) -> GrowthRates {
    let get_min_rate = |metric| match metric {
        Metric::VisibleNodes | Metric::HiddenNodes => None,
        Metric::Heap => Some(HEAP_NOISE_BYTES_PER_STEP * loop_step_count as f64),
        _ => Some(trend::get_min_growth_rate(metric)),
    };
    Metric::ALL.into_iter().filter_map(|metric| Some((metric, get_min_rate(metric)?))).collect()
}

/// Keeps the metrics whose `observed_rates` are measurable, and raises each threshold in proportion to its rate.
fn select_thresholds(
    measurable_rates: GrowthRates,
    observed_rates: &GrowthRates,
    is_idle: bool,
) -> Result<GrowthRates, ExportError> {
    let get_observed_rate = |metric| {
        // The test counts hidden nodes as nodes.
        let hidden_rate =
            if metric == Metric::Nodes { trend::get_rate(observed_rates, Metric::HiddenNodes) } else { 0.0 };
        trend::get_rate(observed_rates, metric).max(hidden_rate)
    };
    let timer_ratio = if is_idle { IDLE_TIMER_RATIO } else { 1.0 };

    let mut thresholds = measurable_rates;
    thresholds.retain(|&(metric, min_rate)| {
        let scale = if metric.is_bytes() { timer_ratio } else { 1.0 };
        get_observed_rate(metric) * scale >= min_rate
    });
    // Object counts are exact, and growth in bytes follows from them, so they take precedence.
    if thresholds.iter().any(|(metric, _)| !metric.is_bytes()) {
        thresholds.retain(|(metric, _)| !metric.is_bytes());
    }
    if thresholds.is_empty() {
        return Err(ExportError::GrowthBelowNoise { growth: trend::describe_growth(observed_rates) });
    }
    for (metric, threshold) in &mut thresholds {
        let proportional_threshold = get_observed_rate(*metric) * (timer_ratio * THRESHOLD_FRACTION);
        *threshold = threshold.max(round_down_to_tenths(proportional_threshold));
    }
    Ok(thresholds)
}

fn round_down_to_tenths(value: f64) -> f64 {
    (value * 10.0).floor() / 10.0
}

/// If soakd stopped early, after `observed_iterations`, the test does not run longer either.
fn list_sample_iterations(checks_bytes: bool, observed_iterations: Option<u32>) -> Vec<u32> {
    let final_iteration = if checks_bytes { BYTE_CONFIRMATION_ITERATIONS } else { CONFIRMATION_ITERATIONS };
    let max_iterations = match observed_iterations {
        Some(count) if count < CONFIRMATION_ITERATIONS => count.max(MIN_ITERATIONS),
        _ => final_iteration,
    };
    SAMPLE_ITERATIONS.into_iter().chain([final_iteration]).filter(|&iteration| iteration <= max_iterations).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedule_ends_where_the_evidence_ends_and_has_at_least_two_samples() {
        assert_eq!(list_sample_iterations(false, Some(7)), [10, 20]);
        assert_eq!(list_sample_iterations(true, Some(120)), [10, 20, 40, 80]);
        assert_eq!(list_sample_iterations(false, None), [10, 20, 40, 80, 160, 320, 520, 600]);
        assert_eq!(list_sample_iterations(true, Some(600)), [10, 20, 40, 80, 160, 320, 520, 850]);
    }

    #[test]
    fn object_counts_take_precedence_and_heap_noise_is_rejected() {
        let select = |observed_rates: GrowthRates| select_thresholds(list_measurable_rates(2), &observed_rates, false);
        let thresholds = select(vec![(Metric::HiddenNodes, 40.0), (Metric::Heap, 9000.0)]).unwrap();
        assert_eq!(thresholds, [(Metric::Nodes, 10.0)]);
        assert!(matches!(select(vec![(Metric::Heap, 399.0)]), Err(ExportError::GrowthBelowNoise { .. })));
    }
}
