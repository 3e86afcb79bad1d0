//! Windows, limit violations and growth in a walk's samples.

use proptest::{collection::vec, prelude::*};
use soakd_config::{GrowthLimit, GrowthLimits};
use soakd_probes::{
    Counts,
    Metric::{self, Heap, Listeners, Nodes, VisibleNodes},
    Sample,
    leak::sample_analysis::SampleAnalyzer,
};

use crate::support::{create_counts, create_proptest_config, from_millis};

/// Each sample is `(time in milliseconds, counts)`. The walk executes one step per millisecond.
fn analyze_samples(samples: impl IntoIterator<Item = (u64, Counts)>) -> SampleAnalyzer {
    let mut analyzer = SampleAnalyzer::new(&GrowthLimits::default());
    for (at_ms, counts) in samples {
        analyzer.add_sample(Sample { at_ms, step: at_ms, counts });
    }
    analyzer
}

/// `curve` maps the index of a sample to the value of `metric`.
fn list_rising_metrics(metric: Metric, sample_count: i64, curve: impl Fn(i64) -> i64) -> Vec<Metric> {
    let samples = (0..sample_count).map(|index| (index as u64 * 100, create_counts(&[(metric, curve(index))])));
    analyze_samples(samples).list_rising_metrics()
}

#[test]
fn a_limit_is_violated_only_by_greater_growth_within_its_window() {
    for (metric, max_growth, window_ms) in [(Nodes, 2000, 30_000), (Listeners, 500, 5000)] {
        let count_violations = |at_ms, growth| {
            let samples = [(0, create_counts(&[])), (at_ms, create_counts(&[(metric, growth)]))];
            analyze_samples(samples).list_limit_violations().len()
        };
        assert_eq!(count_violations(window_ms, max_growth + 1), 1);
        assert_eq!(count_violations(window_ms, max_growth), 0);
        assert_eq!(count_violations(window_ms + 1, max_growth + 1), 0);
    }
}

#[test]
fn the_description_of_a_violation_has_its_growth_and_duration() {
    let samples = [(1000, create_counts(&[(Listeners, 10)])), (3500, create_counts(&[(Listeners, 700)]))];
    let violation = analyze_samples(samples).list_limit_violations()[0];
    assert_eq!(violation.describe(), "The count of listeners grew by 690 in 2.5 s, over the limit of 500 in 5 s");
}

#[test]
fn a_retained_violation_takes_precedence_over_a_released_one() {
    for (listener_counts, expected_growth, is_released) in [
        (&[0, 900, 100][..], 900, true),
        (&[0, 900, 400], 900, false),
        (&[0, 900, 0, 600], 600, false),
        (&[0, 600, 600, 1500, 600], 600, false),
    ] {
        let samples =
            (0..).step_by(4000).zip(listener_counts.iter().map(|count| create_counts(&[(Listeners, *count)])));
        let violation = analyze_samples(samples).list_limit_violations()[0];
        assert_eq!(violation.get_growth(Listeners), expected_growth, "{listener_counts:?}");
        assert_eq!(violation.is_released, is_released, "{listener_counts:?}");
    }
}

#[test]
fn node_growth_is_content_only_if_the_nodes_are_visible() {
    for (visible_count, is_content) in [(4000, true), (100, false)] {
        let analyzer = analyze_samples([
            (0, create_counts(&[])),
            (1000, create_counts(&[(Nodes, 5000), (VisibleNodes, visible_count)])),
        ]);
        assert_eq!(analyzer.list_limit_violations()[0].is_content(), is_content);
        assert_eq!(analyzer.is_mostly_content(), is_content);
    }
}

#[test]
fn small_growth_under_an_oscillation_is_detected_in_a_walk_of_any_length() {
    for sample_count in [30, 511, 512, 20_000] {
        let curve = |index: i64| index * 10 / sample_count + if index % 3 == 1 { 40 } else { 0 };
        assert_eq!(list_rising_metrics(Listeners, sample_count, curve), [Listeners], "{sample_count} samples");
    }
}

#[test]
fn an_oscillation_a_single_increase_and_visible_nodes_are_not_rising() {
    assert_eq!(list_rising_metrics(Nodes, 90, |index| index % 7 * 100), []);
    assert_eq!(list_rising_metrics(Nodes, 90, |index| if index < 20 { 0 } else { 900 }), []);
    assert_eq!(list_rising_metrics(VisibleNodes, 90, |index| index), []);
    assert_eq!(list_rising_metrics(Nodes, 0, |index| index), []);
}

#[test]
fn the_heap_is_rising_only_above_the_warm_up_threshold() {
    assert_eq!(list_rising_metrics(Heap, 90, |index| index * 500), []);
    assert_eq!(list_rising_metrics(Heap, 90, |index| index * 5000), [Heap]);
}

#[test]
fn growth_is_retained_only_if_it_continues_in_the_second_half_of_the_walk() {
    let get_growth = |steps: &[u64], node_curve: fn(i64) -> i64, visible_per_step: i64| {
        let samples = steps.iter().map(|&step| {
            (step, create_counts(&[(Nodes, node_curve(step as i64)), (VisibleNodes, visible_per_step * step as i64)]))
        });
        analyze_samples(samples).get_retained_growth(Nodes)
    };
    let steps: Vec<u64> = (0..=1000).step_by(10).collect();
    assert_eq!(get_growth(&steps, |step| step, 0), Some(500));
    assert_eq!(
        get_growth(&steps, |step| if step < 50 { 0 } else { 9000 + step }, 0),
        Some(500),
        "large initialization"
    );
    assert_eq!(get_growth(&[0, 100, 1000], |step| step, 0), Some(900), "no sample in the third quarter");
    assert_eq!(get_growth(&steps, |step| (step * 5).min(2000) + step / 20, 0), None, "plateau");
    assert_eq!(get_growth(&steps, |step| if step < 600 { 0 } else { 60 }, 0), None, "late initialization");
    assert_eq!(get_growth(&steps, |step| step, 1), None, "all nodes are visible");
}

fn generate_samples() -> impl Strategy<Value = Vec<Sample>> {
    vec((0..8u64, 0..100i64, 0..100i64), 1..50).prop_map(|values| {
        let mut at_ms = 0;
        let create_sample = |(half_seconds, node_count, listener_count)| {
            at_ms += half_seconds * 500;
            Sample { at_ms, step: 0, counts: create_counts(&[(Nodes, node_count), (Listeners, listener_count)]) }
        };
        values.into_iter().map(create_sample).collect()
    })
}

fn generate_limit() -> impl Strategy<Value = GrowthLimit> {
    (0..100u64, 1..20u64)
        .prop_map(|(max_growth, half_seconds)| GrowthLimit { max_growth, window: from_millis(half_seconds * 500) })
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn the_reported_violation_is_the_largest_of_all_sample_pairs_unless_that_is_released(
        samples in generate_samples(), nodes in generate_limit(), listeners in generate_limit(),
    ) {
        let mut analyzer = SampleAnalyzer::new(&GrowthLimits { nodes, listeners, is_absolute: false });
        for sample in &samples {
            analyzer.add_sample(*sample);
        }
        for (metric, limit) in [(Nodes, nodes), (Listeners, listeners)] {
            let get_growth = |from: usize, to: usize| samples[to].counts[metric] - samples[from].counts[metric];
            let violating_pairs: Vec<_> = (0..samples.len())
                .flat_map(|to| (0..to).map(move |from| (from, to)))
                .filter(|&(from, to)| from_millis(samples[to].at_ms - samples[from].at_ms) <= limit.window)
                .filter(|&(from, to)| get_growth(from, to) > limit.max_growth as i64)
                .collect();
            let max_growth = violating_pairs.iter().map(|&(from, to)| get_growth(from, to)).max();
            let is_retained = |&(from, to): &(usize, usize)| {
                (to..samples.len()).all(|later| get_growth(from, later) * 4 > get_growth(from, to))
            };
            let reported = analyzer.list_limit_violations().into_iter().find(|violation| violation.metric == metric);
            prop_assert_eq!(reported.is_some(), max_growth.is_some());
            if violating_pairs.iter().filter(|&&(from, to)| Some(get_growth(from, to)) == max_growth).all(is_retained) {
                let retained = reported.filter(|violation| !violation.is_released);
                prop_assert_eq!(retained.map(|violation| violation.get_growth(metric)), max_growth);
            }
        }
    }

    #[test]
    fn windows_partition_the_samples_and_have_their_extremes(samples in generate_samples()) {
        let mut analyzer = SampleAnalyzer::new(&GrowthLimits::default());
        let mut windows: Vec<_> = samples.iter().filter_map(|sample| analyzer.add_sample(*sample)).collect();
        windows.extend(analyzer.close_window());
        let mut remaining_samples = samples.as_slice();
        for window in windows {
            let window_samples = remaining_samples.split_off(..window.sample_count as usize).unwrap();
            let node_counts = window_samples.iter().map(|sample| sample.counts[Nodes]);
            prop_assert_eq!(window.from_ms, window_samples[0].at_ms);
            prop_assert_eq!(window.to_ms, window_samples[window_samples.len() - 1].at_ms);
            prop_assert_eq!(Some(window.min[Nodes]), node_counts.clone().min());
            prop_assert_eq!(Some(window.max[Nodes]), node_counts.max());
            prop_assert!(window.to_ms - window.from_ms < 5000);
        }
        prop_assert!(remaining_samples.is_empty());
    }
}
