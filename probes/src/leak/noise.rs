//! Thresholds below which heap-only growth may come from the JavaScript engine instead of the app.

use super::trend::{GrowthRates, MIN_ITERATIONS, get_min_growth_rate};
use crate::model::metric::Metric;

/// The most that compiling the app's code adds to the heap per step.
const WARM_UP_BYTES_PER_STEP: f64 = 2000.0;
/// Heap growth with no known retainer may be warm-up for this many iterations.
const MAX_WARM_UP_ITERATIONS: u32 = 200;
/// In a longer loop, the engine's overhead per step alone can add up to the minimum growth rate.
const MAX_SHORT_LOOP_LENGTH: usize = 4;
const ENGINE_BYTES_PER_STEP: f64 = 100.0;

/// Whether `growth` is heap-only, and less than warm-up plus the overhead of counting a page of `node_count` nodes.
/// `step_count` is the length of the loop.
pub fn is_below_noise_threshold(growth: &GrowthRates, step_count: usize, node_count: i64) -> bool {
    get_heap_only_bytes_per_step(growth, step_count)
        .is_some_and(|bytes_per_step| bytes_per_step < WARM_UP_BYTES_PER_STEP + node_count as f64)
}

/// Whether `growth` is heap-only, and too small to report however many iterations it lasts.
pub fn is_negligible(growth: &GrowthRates, step_count: usize, has_retainer: bool) -> bool {
    let min_bytes_per_step = if !has_retainer {
        get_min_growth_rate(Metric::Heap)
    } else if step_count <= MAX_SHORT_LOOP_LENGTH {
        0.0
    } else {
        ENGINE_BYTES_PER_STEP
    };
    get_heap_only_bytes_per_step(growth, step_count).is_some_and(|bytes_per_step| bytes_per_step < min_bytes_per_step)
}

/// Returns how many iterations of steady `growth` make a finding, if the budget ends before confirmation does.
pub fn get_min_iteration_count(growth: &GrowthRates, has_retainer: bool) -> u32 {
    if !has_retainer && is_heap_only(growth) { MAX_WARM_UP_ITERATIONS } else { MIN_ITERATIONS }
}

pub fn is_heap_only(growth: &GrowthRates) -> bool {
    matches!(growth[..], [(Metric::Heap, _)])
}

fn get_heap_only_bytes_per_step(growth: &GrowthRates, step_count: usize) -> Option<f64> {
    let [(Metric::Heap, bytes_per_iteration)] = growth[..] else { return None };
    Some(bytes_per_iteration / step_count as f64)
}
