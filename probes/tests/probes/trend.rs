//! Classification of a loop's samples, for synthetic growth curves.

use proptest::{collection::vec, prelude::*};
use soakd_probes::{
    Counts, IterationSample,
    Metric::{self, Buffers, Heap, HiddenNodes, Listeners, Nodes, VisibleNodes},
    leak::trend::{
        SAMPLE_SCHEDULE, SCREENING_SAMPLE_COUNT, Trend, classify_trend, describe_growth, get_rate, is_explained_by,
    },
};

use crate::support::{create_counts, create_proptest_config};

/// Typical sizes of one cache entry.
const ENTRY_SIZES: [(Metric, i64); 4] = [(Listeners, 1), (Nodes, 28), (Heap, 600), (Buffers, 65_536)];

/// Samples `get_counts` on the schedule until the trend is decided. Returns the trend and the iteration count.
fn sample_until_decided(get_counts: impl Fn(i64) -> Counts) -> (Trend, u32) {
    let mut samples = Vec::new();
    for iteration_count in SAMPLE_SCHEDULE {
        samples.push(IterationSample { iteration_count, counts: get_counts(iteration_count.into()) });
        let trend = classify_trend(&samples);
        if samples.len() >= SCREENING_SAMPLE_COUNT && !matches!(trend, Trend::Rising { .. }) {
            return (trend, iteration_count);
        }
    }
    panic!("the trend is undecided at the end of the schedule: {samples:?}")
}

/// `curve` maps an iteration count to the growth of `metric`.
fn classify_curve(metric: Metric, curve: impl Fn(i64) -> i64) -> Trend {
    let (trend, _) = sample_until_decided(|iterations| create_counts(&[(metric, 1_000_000 + curve(iterations))]));
    trend
}

fn find_leak_rate(metric: Metric, curve: impl Fn(i64) -> i64) -> Option<f64> {
    match classify_curve(metric, curve) {
        Trend::Leak(growth) => Some(get_rate(&growth, metric)),
        _ => None,
    }
}

#[test]
fn one_listener_per_iteration_is_confirmed_as_a_leak_at_about_600_iterations() {
    let (trend, iteration_count) =
        sample_until_decided(|iterations| create_counts(&[(Listeners, 40 + iterations), (Nodes, 300)]));
    assert_eq!(trend, Trend::Leak(vec![(Listeners, 1.0)]));
    assert!((550..=700).contains(&iteration_count));
}

#[test]
fn one_listener_per_two_iterations_is_a_leak() {
    assert_eq!(find_leak_rate(Listeners, |iterations| iterations / 2), Some(0.5));
}

#[test]
fn constant_counts_are_flat_after_screening() {
    let result = sample_until_decided(|_| create_counts(&[(Nodes, 300), (Heap, 2_000_000)]));
    assert_eq!(result, (Trend::Flat, SAMPLE_SCHEDULE[SCREENING_SAMPLE_COUNT - 1]));
}

#[test]
fn one_time_initialization_is_flat_at_any_iteration() {
    for (metric, size) in [(Nodes, 5000), (Heap, 3_000_000)] {
        for start in 1..=900 {
            let trend = classify_curve(metric, |iterations| if iterations >= start { size } else { 0 });
            assert_eq!(trend, Trend::Flat, "{metric:?} at iteration {start}");
        }
    }
}

#[test]
fn a_cache_of_up_to_500_entries_is_a_plateau() {
    for (metric, entry_size) in ENTRY_SIZES {
        for capacity in 1..=500 {
            let trend = classify_curve(metric, |iterations| iterations.min(capacity) * entry_size);
            let is_expected = matches!(trend, Trend::Plateau { .. }) || (capacity < 20 && trend == Trend::Flat);
            assert!(is_expected, "{metric:?} with capacity {capacity}: {trend:?}");
        }
    }
}

#[test]
fn a_cache_that_is_cleared_when_full_is_not_a_leak() {
    for (metric, entry_size) in ENTRY_SIZES {
        for capacity in 1..=500 {
            let rate = find_leak_rate(metric, |iterations| iterations % capacity * entry_size);
            assert_eq!(rate, None, "{metric:?} with capacity {capacity}");
        }
    }
}

#[test]
fn the_rate_of_a_leak_excludes_a_larger_cache_in_the_same_metric() {
    assert_eq!(find_leak_rate(Nodes, |iterations| iterations.min(500) * 50 + iterations * 2), Some(2.0));
}

#[test]
fn a_leak_excludes_a_cache_in_another_metric() {
    let (trend, _) =
        sample_until_decided(|iterations| create_counts(&[(Listeners, iterations), (Nodes, iterations.min(500) * 50)]));
    assert_eq!(trend, Trend::Leak(vec![(Listeners, 1.0)]));
}

#[test]
fn an_array_whose_capacity_grows_in_steps_is_a_leak() {
    // V8's growth policy for a backing store, which has 8 bytes per number.
    let get_backing_store_bytes = |length| {
        let mut capacities = std::iter::successors(Some(17), |capacity| Some(capacity + capacity / 2 + 16));
        capacities.find(|capacity| *capacity >= length).unwrap() * 8
    };
    for pushes_per_iteration in 64..=1000 {
        let rate = find_leak_rate(Heap, |iterations| get_backing_store_bytes(iterations * pushes_per_iteration));
        assert!(rate.is_some(), "{pushes_per_iteration} pushes per iteration");
    }
}

#[test]
fn growth_of_visible_nodes_is_content() {
    let (trend, _) = sample_until_decided(|iterations| {
        create_counts(&[(VisibleNodes, iterations * 3), (Nodes, iterations * 5), (Listeners, iterations)])
    });
    assert_eq!(trend, Trend::Content);
}

#[test]
fn steady_growth_with_too_few_samples_is_rising() {
    let create_sample = |iteration_count: u32| IterationSample {
        iteration_count,
        counts: create_counts(&[(Nodes, i64::from(iteration_count) * 28)]),
    };
    let samples: Vec<_> =
        SAMPLE_SCHEDULE.into_iter().take_while(|iterations| *iterations <= 500).map(create_sample).collect();
    assert_eq!(classify_trend(&samples), Trend::Rising { steady_rates: vec![(Nodes, 28.0)] });
    assert_eq!(classify_trend(&[]), Trend::Rising { steady_rates: Vec::new() });
}

#[test]
fn describe_growth_lists_each_metric_and_counts_hidden_nodes_once() {
    assert_eq!(
        describe_growth(&vec![(Nodes, 28.0), (Listeners, 2.0), (Heap, 3500.0)]),
        "28 nodes, 2 listeners and 3.5 kB"
    );
    assert_eq!(describe_growth(&vec![(Nodes, 4.0), (HiddenNodes, 4.0)]), "4 hidden nodes");
}

#[test]
fn known_rates_are_summed_per_metric() {
    let known_growth = vec![(Listeners, 1.0), (Listeners, 2.0)];
    assert!(is_explained_by(&vec![(Listeners, 3.0)], &known_growth));
    assert!(!is_explained_by(&vec![(Listeners, 6.0)], &known_growth));
    assert!(!is_explained_by(&vec![(Nodes, 1.0)], &known_growth));
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn five_hundred_bytes_per_iteration_is_a_leak_despite_noise(noise in vec(-500..500i64, 97)) {
        let rate = find_leak_rate(Heap, |iterations| iterations * 500 + noise[iterations as usize % 97]);
        prop_assert!(rate.is_some_and(|rate| (450.0..550.0).contains(&rate)), "{:?}", rate);
    }

    #[test]
    fn a_cache_that_is_cleared_when_full_is_not_a_leak_at_any_initial_size(
        capacity in 1..=500i64, initial_size in 0..500i64,
    ) {
        for (metric, entry_size) in ENTRY_SIZES {
            let rate = find_leak_rate(metric, |iterations| (initial_size + iterations) % capacity * entry_size);
            prop_assert_eq!(rate, None, "{:?}", metric);
        }
    }

    #[test]
    fn noise_on_a_full_cache_is_not_a_leak(capacity in 0..=500i64, noise in vec(-5000..5000i64, 97)) {
        let rate = find_leak_rate(Heap, |iterations| iterations.min(capacity) * 4000 + noise[iterations as usize % 97]);
        prop_assert_eq!(rate, None);
    }
}
