//! Weights controls to prefer those that were used least, and those that led to rarely visited screens.

use std::collections::{HashMap, HashSet};

use soakd_config::ActionKind;
use soakd_probes::protocol::calls::{Control, Observation};

/// All counts are reset above this many entries, which bounds the memory use of an endless walk.
const MAX_ENTRY_COUNT: usize = 100_000;
/// Multiplies the weight of a control that has just appeared, since it may disappear at the next step.
const NEW_CONTROL_WEIGHT_FACTOR: f64 = 3.0;
/// 2^64 divided by the golden ratio.
const FIBONACCI_HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Default)]
pub struct NoveltyModel {
    seed: u64,
    /// The use counts by action kind and counter key. Each control has its own counter, and shares one with its group.
    use_counts: HashMap<(ActionKind, u32), f64>,
    /// How often each screen was observed, by structure hash.
    visit_counts: HashMap<u32, u32>,
    /// By control key: the reciprocal of the visit count of the screen that the control last led to.
    rewards: HashMap<u32, f64>,
    current_control_keys: HashSet<u32>,
    /// The keys that were added when `current_control_keys` last changed.
    new_control_keys: HashSet<u32>,
}

impl NoveltyModel {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Returns the weight of each of the `controls` for an action of this `kind`.
    pub fn compute_weights(&self, kind: ActionKind, controls: &[Control]) -> Vec<f64> {
        let mut instance_counts: HashMap<u32, f64> = HashMap::new();
        for control in controls {
            *instance_counts.entry(control.key).or_default() += 1.0;
        }
        let get_smoothed_use_count =
            |counter_key| 1.0 + self.use_counts.get(&(kind, counter_key)).copied().unwrap_or(0.0);
        let compute_weight = |control: &Control| {
            let recency_factor =
                if self.new_control_keys.contains(&control.key) { NEW_CONTROL_WEIGHT_FACTOR } else { 1.0 };
            let reward_factor = 1.0 + 2.0 * self.rewards.get(&control.key).copied().unwrap_or(1.0);
            let [control_use_count, group_use_count] = get_counter_keys(control).map(get_smoothed_use_count);
            let penalty = control_use_count * group_use_count.sqrt().sqrt() * instance_counts[&control.key];
            recency_factor * reward_factor * self.compute_seed_factor(control.key) / penalty
        };
        controls.iter().map(compute_weight).collect()
    }

    pub fn record_use(&mut self, kind: ActionKind, control: &Control) {
        for counter_key in get_counter_keys(control) {
            *self.use_counts.entry((kind, counter_key)).or_default() += 1.0;
        }
    }

    /// `control_key` identifies the control whose use resulted in `observation`.
    pub fn record_observation(&mut self, control_key: Option<u32>, observation: &Observation) {
        if self.use_counts.len() + self.visit_counts.len() > MAX_ENTRY_COUNT {
            *self = Self::new(self.seed);
        }
        let visit_count = self.visit_counts.entry(observation.structure_hash).or_default();
        *visit_count += 1;
        if let Some(control_key) = control_key {
            self.rewards.insert(control_key, 1.0 / f64::from(*visit_count));
        }
        let control_keys: HashSet<_> = observation.controls.iter().map(|control| control.key).collect();
        if control_keys != self.current_control_keys {
            self.new_control_keys = control_keys.difference(&self.current_control_keys).copied().collect();
        }
        self.current_control_keys = control_keys;
    }

    /// Returns a pseudorandom factor from 0.5 to 1.5 that is constant for one seed and `control_key`.
    fn compute_seed_factor(&self, control_key: u32) -> f64 {
        let ten_bit_hash = (self.seed ^ u64::from(control_key)).wrapping_mul(FIBONACCI_HASH_MULTIPLIER) >> 54;
        0.5 + ten_bit_hash as f64 / 1024.0
    }
}

/// Returns the keys of the control's own counter and of its group's. The group key is inverted so that they differ.
fn get_counter_keys(control: &Control) -> [u32; 2] {
    [control.key, !control.group_key]
}
