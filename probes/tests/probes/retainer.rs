//! Selection and description of retainers.

use soakd_probes::{Metric, leak::retainer::Retainer, protocol::calls::LiveAllocation};

use crate::support::{create_allocation, create_collection_retainer, create_variable_name};

const STACK: &str = "Error\n    at open (http://localhost:5173/panel.js:12:5)";

fn describe_retainers(allocations: &[LiveAllocation], iteration_count: u32, growing_metrics: &[Metric]) -> Vec<String> {
    let growth = growing_metrics.iter().map(|metric| (*metric, 1.0)).collect();
    Retainer::find_in_allocations(allocations, iteration_count, &growth).iter().map(Retainer::describe).collect()
}

#[test]
fn a_retainer_needs_a_growing_metric_and_an_allocation_for_every_second_iteration() {
    let allocations = vec![create_allocation("listener", "`resize` listener on window", "", STACK); 2];
    let expected = ["the `resize` listener on window, added at panel.js:12"];
    assert_eq!(describe_retainers(&allocations, 4, &[Metric::Listeners]), expected);
    assert!(describe_retainers(&allocations, 5, &[Metric::Listeners]).is_empty());
    assert!(describe_retainers(&allocations, 4, &[Metric::Heap]).is_empty());
}

#[test]
fn short_timers_with_different_delays_at_one_location_are_one_retainer() {
    let allocations = ["40", "55", "70"].map(|delay_ms| create_allocation("timeout", delay_ms, "", STACK));
    assert_eq!(describe_retainers(&allocations, 6, &[]), ["a chain of `setTimeout` calls, set at panel.js:12"]);
}

#[test]
fn a_hidden_element_ranks_above_an_interval() {
    let allocations = [create_allocation("interval", "250", "", ""), create_allocation("element", "div.tip", "", "")];
    assert_eq!(describe_retainers(&allocations, 1, &Metric::ALL), ["the hidden div.tip", "a 250 ms `setInterval`"]);
}

#[test]
fn the_cause_of_a_collection_has_its_description_stack_and_retainer_path() {
    let name = create_variable_name("Set", "store.subscribers");
    let cause = create_collection_retainer(name, &["Window", "store: Store"], STACK).to_cause();
    assert_eq!(cause.retainer, "the Set `store.subscribers`, filled at panel.js:12");
    assert_eq!(cause.stack, ["open (http://localhost:5173/panel.js:12:5)"]);
    assert_eq!(cause.retainer_path, ["Window", "store: Store"]);
}
