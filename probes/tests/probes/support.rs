//! Constructors that several test modules share.

use std::{collections::BTreeMap, time::Duration};

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use soakd_config::{Config, State};
use soakd_probes::{
    Counts, Metric,
    leak::{
        heap::{Collection, CollectionName, CollectionOrigin},
        retainer::Retainer,
    },
    protocol::calls::{LiveAllocation, Observation, RuleResults},
    rules::{evaluator::RuleEvaluator, expressions::Expressions},
};

/// The `built_in_counts` of a page with no errors or blocked requests.
pub const ZERO_COUNTS: [u64; 3] = [0; 3];

/// Parses `state_toml` as the body of a `[states.NAME]` table.
pub fn parse_state(state_toml: &str) -> State {
    Config::parse("soakd.toml".as_ref(), &format!("[states.a]\n{state_toml}")).unwrap().states.remove(0)
}

/// Calls `callback` with an evaluator for the state `state_toml`, with uncapped timeouts.
pub fn with_evaluator<T>(state_toml: &str, callback: impl FnOnce(&mut RuleEvaluator) -> T) -> T {
    let state = parse_state(state_toml);
    callback(&mut RuleEvaluator::new(&state, &Expressions::from_state(&state), Duration::MAX))
}

/// Metrics that are not in `values` are zero.
pub fn create_counts(values: &[(Metric, i64)]) -> Counts {
    values.iter().copied().collect::<BTreeMap<_, _>>().into()
}

/// Returns an observation in which a state's expressions have the JSON `values` and the results `conditions`.
pub fn create_observation(values: &[&str], conditions: &[bool]) -> Observation {
    let values = values.iter().map(ToString::to_string).collect();
    let results = RuleResults { values, conditions: conditions.into(), exception: None };
    Observation { rule_results: Some(results), ..Observation::default() }
}

/// Returns the retainer for one live allocation with these fields.
pub fn create_traced_retainer(kind: &str, label: &str, source: &str, stack: &str) -> Retainer {
    let growth = Metric::ALL.map(|metric| (metric, 1.0)).into();
    Retainer::find_in_allocations(&[create_allocation(kind, label, source, stack)], 1, &growth).remove(0)
}

pub fn create_collection_retainer(name: CollectionName, retainer_path: &[&str], insertion_stack: &str) -> Retainer {
    let collection = Collection {
        name,
        retainer_path: retainer_path.iter().map(ToString::to_string).collect(),
        object_id: None,
        bytes_per_iteration: 900.0,
        origin: CollectionOrigin::App,
    };
    Retainer::from_collection(&collection, &[create_allocation("collection", "", "", insertion_stack)])
}

pub fn create_variable_name(class: &str, variable: &str) -> CollectionName {
    CollectionName::Variable { class: class.into(), variable: variable.into() }
}

pub fn create_allocation(kind: &str, label: &str, source: &str, stack: &str) -> LiveAllocation {
    LiveAllocation {
        kind: kind.into(),
        label: label.into(),
        source: source.into(),
        stack: stack.into(),
        is_rooted: true,
    }
}

pub fn from_millis(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Has a fixed seed, so that property tests are deterministic.
pub fn create_proptest_config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
