//! Records a walk's most recent steps and their effects, so that loops can be detected after the walk.

use std::{
    collections::{HashSet, VecDeque},
    ops::Range,
    rc::Rc,
};

use soakd_config::{Action, Viewport};
use soakd_probes::{Metric, Sample, protocol::calls::Observation};

use super::{prefixes::PrefixIndex, routes::RouteTable};

const MAX_STEP_COUNT: usize = 10_000;
const MAX_PREFIX_COUNT: usize = 20_000;
const DEFAULT_MAX_PREFIX_LENGTH: usize = 8;

pub(super) struct StepRecord {
    pub action: Action,
    /// The wrapping difference of the screen hash. It is zero for no change, and negated for a reversed change.
    pub screen_hash_delta: u32,
    /// The wrapping difference of the structure hash.
    pub structure_hash_delta: u32,
    /// The steps that made this step's target appear. It is empty if the target is on the initial screen.
    pub prefix: Rc<[Action]>,
    /// Whether the page had its initial structure before the step.
    pub is_from_initial_structure: bool,
    /// The viewport before the step.
    pub viewport: Viewport,
}

pub struct StepHistory {
    pub route_table: RouteTable,
    pub prefix_index: PrefixIndex,
    pub(super) records: VecDeque<StepRecord>,
    pub(super) samples: VecDeque<Sample>,
    /// The state's viewports, starting with the initial one.
    pub(super) viewports: Vec<Viewport>,
    /// The number of steps that precede the first record.
    evicted_step_count: u64,
    current_viewport: Viewport,
    current_screen_hash: u32,
    current_structure_hash: u32,
    current_labels: HashSet<String>,
    initial_structure_hash: u32,
    initial_labels: HashSet<String>,
    /// The labels whose prefix was set by [`Self::pin_prefix`], and is never replaced or evicted.
    pinned_labels: HashSet<String>,
    max_prefix_length: usize,
}

impl StepHistory {
    pub fn new(viewports: &[Viewport], initial_observation: &Observation) -> Self {
        Self {
            route_table: RouteTable::default(),
            prefix_index: PrefixIndex::default(),
            records: VecDeque::new(),
            samples: VecDeque::new(),
            viewports: viewports.to_vec(),
            evicted_step_count: 0,
            current_viewport: viewports[0],
            current_screen_hash: initial_observation.screen_hash,
            current_structure_hash: initial_observation.structure_hash,
            current_labels: list_labels(initial_observation),
            initial_structure_hash: initial_observation.structure_hash,
            initial_labels: list_labels(initial_observation),
            pinned_labels: HashSet::new(),
            max_prefix_length: DEFAULT_MAX_PREFIX_LENGTH,
        }
    }

    /// Records that `action` resulted in `observation`. `control_label` is the label of the control that it targeted.
    pub fn record_step(&mut self, action: &Action, control_label: Option<&str>, observation: &Observation) {
        let prefix = self.prefix_index.get_prefix(action, control_label);
        let screen_hash_delta = observation.screen_hash.wrapping_sub(self.current_screen_hash);
        let structure_hash_delta = observation.structure_hash.wrapping_sub(self.current_structure_hash);
        if screen_hash_delta != 0 {
            self.route_table.record_change(&prefix, action, structure_hash_delta);
        }
        self.records.push_back(StepRecord {
            action: action.clone(),
            screen_hash_delta,
            structure_hash_delta,
            prefix: Rc::clone(&prefix),
            is_from_initial_structure: self.current_structure_hash == self.initial_structure_hash,
            viewport: self.current_viewport,
        });
        self.current_screen_hash = observation.screen_hash;
        self.current_structure_hash = observation.structure_hash;
        self.current_viewport = action.list_viewports().last().unwrap_or(self.current_viewport);

        // On a page with many controls, each observation lists a different subset. The labels are therefore compared
        // only if the structure changed, or if the targeted control was renamed, as from Start to Pause.
        let is_renamed =
            |label: &str| observation.controls.iter().all(|control| !is_equal_ignoring_digits(&control.label, label));
        if structure_hash_delta != 0 || (screen_hash_delta != 0 && control_label.is_some_and(is_renamed)) {
            let labels = list_labels(observation);
            self.record_removed_controls(action, &labels);
            self.record_added_controls(&prefix, action, &labels);
            self.current_labels = labels;
        }
        if self.records.len() > MAX_STEP_COUNT {
            self.evict_oldest_record();
        }
    }

    /// Sets `route` as the prefix of the controls that its last step has just added. This is for controls that need
    /// more steps than can be inferred, such as filling in a form before submitting it.
    pub fn pin_prefix(&mut self, route: &[Action]) {
        for (label, prefix) in &mut self.prefix_index.by_label {
            let is_added_by_route = prefix.last() == route.last() && self.current_labels.contains(label);
            if is_added_by_route && self.pinned_labels.insert(label.clone()) {
                *prefix = route.into();
            }
        }
        self.max_prefix_length = self.max_prefix_length.max(route.len() + DEFAULT_MAX_PREFIX_LENGTH);
    }

    pub fn iter_actions(&self) -> impl Iterator<Item = &Action> {
        self.records.iter().map(|record| &record.action)
    }

    /// Returns the increase of `metric` from the oldest stored sample to the newest.
    pub fn get_growth(&self, metric: Metric) -> i64 {
        match (self.samples.front(), self.samples.back()) {
            (Some(oldest), Some(newest)) => newest.counts[metric] - oldest.counts[metric],
            _ => 0,
        }
    }

    pub fn add_sample(&mut self, sample: Sample) {
        self.samples.push_back(sample);
    }

    /// Returns the indexes in `records` of the steps between two samples.
    pub(super) fn get_record_range(&self, earlier: &Sample, later: &Sample) -> Range<usize> {
        (earlier.step - self.evicted_step_count) as usize..(later.step - self.evicted_step_count) as usize
    }

    /// Returns the steps that restore the viewport and the target of the record at `record_index` in a fresh page.
    pub(super) fn build_prefix(&self, record_index: usize) -> Vec<Action> {
        let StepRecord { prefix, viewport, .. } = &self.records[record_index];
        let resize = (*viewport != self.viewports[0]).then_some(Action::Resize { viewport: *viewport });
        resize.into_iter().chain(prefix.iter().cloned()).collect()
    }

    /// If `action` removed controls that have a prefix, records the shortest such prefix and `action` as a loop.
    fn record_removed_controls(&mut self, action: &Action, labels: &HashSet<String>) {
        let removed_labels = self.current_labels.difference(labels);
        let prefixes_and_labels =
            removed_labels.filter_map(|label| Some((self.prefix_index.by_label.get(label)?, label)));
        if let Some((prefix, _)) = prefixes_and_labels.min_by_key(|(prefix, label)| (prefix.len(), *label)) {
            self.route_table.record_open_close_loop(prefix, action);
        }
    }

    /// Offers `action_prefix` followed by `action` as the prefix of each control that `action` added.
    fn record_added_controls(&mut self, action_prefix: &[Action], action: &Action, labels: &HashSet<String>) {
        let prefixes = &mut self.prefix_index.by_label;
        if prefixes.len() > MAX_PREFIX_COUNT {
            prefixes.retain(|label, _| self.pinned_labels.contains(label));
        }
        let new_prefix: Rc<[Action]> =
            action_prefix.iter().take(self.max_prefix_length - 1).chain([action]).cloned().collect();
        for label in labels.difference(&self.current_labels) {
            if self.initial_labels.contains(label) || self.pinned_labels.contains(label) {
                continue;
            }
            // The prefix with the fewest inputs is the most likely to work in a replay.
            if prefixes.get(label).is_none_or(|known_prefix| count_inputs(&new_prefix) <= count_inputs(known_prefix)) {
                prefixes.insert(label.clone(), Rc::clone(&new_prefix));
            }
        }
    }

    fn evict_oldest_record(&mut self) {
        self.records.pop_front();
        self.evicted_step_count += 1;
        while self.samples.front().is_some_and(|sample| sample.step < self.evicted_step_count) {
            self.samples.pop_front();
        }
    }
}

fn list_labels(observation: &Observation) -> HashSet<String> {
    observation.controls.iter().map(|control| control.label.clone()).collect()
}

fn count_inputs(steps: &[Action]) -> usize {
    steps.iter().map(|step| step.as_atomic_actions().len()).sum()
}

/// A replay finds a control regardless of the numbers in its label.
fn is_equal_ignoring_digits(left: &str, right: &str) -> bool {
    let [left, right] = [left, right].map(|label| label.chars().filter(|character| !character.is_ascii_digit()));
    left.eq(right)
}
