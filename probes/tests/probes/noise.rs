//! Noise thresholds of heap-only growth.

use soakd_probes::{
    Metric::{Heap, Nodes},
    leak::noise::{get_min_iteration_count, is_below_noise_threshold, is_negligible},
};

#[test]
fn negligible_growth_depends_on_the_loop_length_and_on_having_a_retainer() {
    for (bytes_per_iteration, step_count, has_retainer, expected) in [
        (212.0, 2, true, false),
        (212.0, 2, false, true),
        (450.0, 5, true, true),
        (1500.0, 10, true, false),
        (1000.0, 5, false, false),
    ] {
        let growth = vec![(Heap, bytes_per_iteration)];
        assert_eq!(
            is_negligible(&growth, step_count, has_retainer),
            expected,
            "{growth:?}, {step_count}, {has_retainer}"
        );
    }
}

#[test]
fn the_noise_threshold_increases_with_the_loop_length_and_the_node_count() {
    let growth = vec![(Heap, 5000.0)];
    assert!(!is_below_noise_threshold(&growth, 1, 100));
    assert!(is_below_noise_threshold(&growth, 3, 100));
    assert!(is_below_noise_threshold(&growth, 1, 10_000));
}

#[test]
fn only_heap_only_growth_can_be_noise() {
    let heap_only = vec![(Heap, 210.0)];
    let nodes_and_heap = vec![(Nodes, 1.0), (Heap, 210.0)];
    assert!(!is_below_noise_threshold(&nodes_and_heap, 40, 0));
    assert!(!is_negligible(&nodes_and_heap, 40, false));
    assert_eq!(get_min_iteration_count(&nodes_and_heap, false), 20);
    assert_eq!(get_min_iteration_count(&heap_only, true), 20);
    assert_eq!(get_min_iteration_count(&heap_only, false), 200);
}
