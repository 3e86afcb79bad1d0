//! Detects the loops in a walk.
//!
//! An action class that changes the screen forms a cycle with the class that reverses the change, or with the classes
//! that must be executed before it can change the screen again. Classes that never change the screen are combined into
//! long loops, the *no-op batches*.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
    ops::Range,
};

use soakd_config::{Action, ClickKind, Key, Target};

use super::{
    action_classes::{ActionClass, ActionClasses, ScreenChange, build_target_key},
    action_loop::{Loop, MAX_LOOP_LENGTH},
    ranking::compute_growth_by_interval,
    step_history::{StepHistory, StepRecord},
};

/// How many later screen changes are searched for the one that reverses a change.
const MAX_INVERSE_DISTANCE: usize = 40;
/// Each class forms cycles with at most this many of its inverse classes.
const MAX_INVERSE_CLASS_COUNT: usize = 2;
const CLASSES_PER_NO_OP_BATCH: usize = 12;
/// No-op batches are inserted among the ranked cycles, at this index and then at this stride.
const FIRST_NO_OP_BATCH_INDEX: usize = 4;
const NO_OP_BATCH_STRIDE: usize = 6;
const MAX_SEGMENT_LENGTH: usize = 80;
/// What each execution of a cycle adds to its score, up to `MAX_SCORED_EXECUTION_COUNT` executions.
const SCORE_PER_EXECUTION: f64 = 0.02;
const MAX_SCORED_EXECUTION_COUNT: usize = 20;
const SCORE_PENALTY_PER_STEP: f64 = 0.15;

/// Class indexes, in execution order.
type Cycle = Vec<usize>;

impl StepHistory {
    /// Returns the walk's loops, starting with the most likely to leak.
    pub fn find_loops(&self) -> Vec<Loop> {
        let detector = LoopDetector::new(self);
        let mut loops: Vec<_> = detector.list_ranked_cycles().iter().map(|cycle| detector.build_loop(cycle)).collect();
        for (batch_index, batch) in detector.build_no_op_batches().into_iter().enumerate() {
            let loop_index = FIRST_NO_OP_BATCH_INDEX + NO_OP_BATCH_STRIDE * batch_index;
            loops.insert(loop_index.min(loops.len()), batch);
        }
        loops
    }

    /// Returns the consecutive steps with the most growth. It is the fallback when no shorter loop explains the growth.
    pub fn find_steepest_segment(&self) -> Option<Loop> {
        let samples: Vec<_> = self.samples.iter().copied().collect();
        let growth_by_interval = compute_growth_by_interval(&samples);
        let find_segment_from = |start: usize| {
            let is_within_max_length =
                |end: &usize| samples[*end].step - samples[start].step <= MAX_SEGMENT_LENGTH as u64;
            start..(start + 1..samples.len()).take_while(is_within_max_length).last().unwrap_or(start + 1)
        };
        let sum_growth = |intervals: &Range<usize>| growth_by_interval[intervals.clone()].iter().sum::<f64>();
        let intervals = (0..growth_by_interval.len())
            .map(find_segment_from)
            .max_by(|left, right| sum_growth(left).total_cmp(&sum_growth(right)))?;
        let record_range = self.get_record_range(&samples[intervals.start], &samples[intervals.end]);
        let records = self.records.range(record_range.clone()).take(MAX_SEGMENT_LENGTH);
        let steps: Vec<_> = records.map(|record| record.action.clone()).collect();
        (!steps.is_empty()).then(|| Loop { prefix: self.build_prefix(record_range.start), steps })
    }

    /// Returns up to `max_count` clicks on named controls that changed the screen, most frequent first. Executing them
    /// visits the app's main views.
    pub fn list_view_actions(&self, max_count: usize) -> Vec<Action> {
        let get_action = |class: &ActionClass| &self.records[class.representative_index].action;
        let mut classes = ActionClasses::from_history(self).classes;
        classes.retain(|class| {
            class.has_changed_screen()
                && matches!(get_action(class), Action::Click { target, .. } if !target.name.is_empty())
        });
        classes.sort_by_key(|class| Reverse(class.change_indexes.len()));
        classes.iter().take(max_count).map(|class| get_action(class).clone()).collect()
    }
}

struct LoopDetector<'a> {
    history: &'a StepHistory,
    classes: Vec<ActionClass>,
    screen_changes: Vec<ScreenChange>,
}

impl<'a> LoopDetector<'a> {
    fn new(history: &'a StepHistory) -> Self {
        let ActionClasses { classes, screen_changes } = ActionClasses::from_history(history);
        Self { history, classes, screen_changes }
    }

    fn get_change_record(&self, change_index: usize) -> &StepRecord {
        &self.history.records[self.screen_changes[change_index].record_index]
    }

    fn get_representative(&self, class: &ActionClass) -> &StepRecord {
        &self.history.records[class.representative_index]
    }

    /// Returns one cycle for each distinct set of classes, highest score first.
    fn list_ranked_cycles(&self) -> Vec<Cycle> {
        let mut cycles: Vec<_> =
            (0..self.classes.len()).flat_map(|class_index| self.find_cycles(class_index)).collect();
        let mut class_sets = HashSet::new();
        cycles.retain(|cycle| class_sets.insert(cycle.iter().copied().collect::<BTreeSet<_>>()));
        cycles.sort_by(|left, right| self.score_cycle(right).total_cmp(&self.score_cycle(left)));
        cycles
    }

    /// The growth estimate of a rarely executed class is unreliable, so the score also favors frequent and short cycles.
    fn score_cycle(&self, cycle: &[usize]) -> f64 {
        let classes = cycle.iter().map(|class_index| &self.classes[*class_index]);
        let growth: f64 = classes.clone().map(|class| class.growth).sum();
        let execution_count = classes.map(|class| class.change_indexes.len()).min().unwrap_or(0);
        let frequency_bonus = SCORE_PER_EXECUTION * execution_count.min(MAX_SCORED_EXECUTION_COUNT) as f64;
        let length_penalty = SCORE_PENALTY_PER_STEP * cycle.len() as f64;
        growth + frequency_bonus - length_penalty
    }

    /// Returns the cycles that start with the class at `class_index`.
    fn find_cycles(&self, class_index: usize) -> Vec<Cycle> {
        let class = &self.classes[class_index];
        if !class.has_changed_screen() {
            return Vec::new();
        }
        let mut cycles = Vec::from_iter(self.find_recurrence_cycle(class_index));
        let inverse_classes = self.find_inverse_classes(class_index);
        // A class that changed the screen only once or twice may have an invisible effect at each execution.
        if inverse_classes.is_empty() && (class.change_indexes.len() <= 2 || cycles.is_empty()) {
            cycles.push(vec![class_index]);
        }
        for inverse_index in inverse_classes {
            let is_toggle = inverse_index == class_index;
            cycles.push(if is_toggle { vec![class_index] } else { vec![class_index, inverse_index] });
        }
        cycles
    }

    /// Returns the class at `class_index`, followed by the classes that were executed between its screen changes.
    fn find_recurrence_cycle(&self, class_index: usize) -> Option<Cycle> {
        // The classes between each two consecutive changes. A gap that has a step without a class is omitted.
        let gaps: Vec<Vec<usize>> = self.classes[class_index]
            .change_indexes
            .windows(2)
            .filter_map(|pair| {
                self.screen_changes[pair[0] + 1..pair[1]].iter().map(|change| change.class_index).collect()
            })
            .collect();
        let shortest_gap = gaps.iter().min_by_key(|gap| gap.len())?;
        let mut required_classes = Vec::new();
        for other_index in shortest_gap {
            // A class is required if it is in at least 80% of the gaps.
            let is_required = gaps.iter().filter(|gap| gap.contains(other_index)).count() * 5 >= gaps.len() * 4;
            if is_required && !required_classes.contains(other_index) {
                required_classes.push(*other_index);
            }
        }
        let other_classes = if required_classes.is_empty() { shortest_gap } else { &required_classes };
        let cycle = [&[class_index], other_classes.as_slice()].concat();
        (cycle.len() <= MAX_LOOP_LENGTH).then_some(cycle)
    }

    /// Returns the classes that exactly reversed a change made by the class at `class_index`, most frequent first.
    fn find_inverse_classes(&self, class_index: usize) -> Vec<usize> {
        // `(class index, count)`. A vector keeps the order of equal counts deterministic.
        let mut counts: Vec<(usize, usize)> = Vec::new();
        for change_index in &self.classes[class_index].change_indexes {
            let Some(inverse_index) = self.find_reversing_class(*change_index) else { continue };
            match counts.iter_mut().find(|(known_index, _)| *known_index == inverse_index) {
                Some((_, count)) => *count += 1,
                None => counts.push((inverse_index, 1)),
            }
        }
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().take(MAX_INVERSE_CLASS_COUNT).map(|(inverse_index, _)| inverse_index).collect()
    }

    /// Returns the class of the first later step that reversed the screen change at `change_index`.
    fn find_reversing_class(&self, change_index: usize) -> Option<usize> {
        let original_record = self.get_change_record(change_index);
        let is_inverse = |later_index: &usize| {
            let later_record = self.get_change_record(*later_index);
            if original_record.structure_hash_delta == 0 {
                later_record.screen_hash_delta == original_record.screen_hash_delta.wrapping_neg()
            } else {
                later_record.structure_hash_delta == original_record.structure_hash_delta.wrapping_neg()
            }
        };
        let later_index = (change_index + 1..self.screen_changes.len()).take(MAX_INVERSE_DISTANCE).find(is_inverse)?;
        self.screen_changes[later_index].class_index
    }

    /// Converts `cycle` to steps. It starts at a class that was executed in the initial structure, or else at the class
    /// that the walk executed first.
    fn build_loop(&self, cycle: &[usize]) -> Loop {
        let mut classes: Vec<_> = cycle.iter().map(|class_index| &self.classes[*class_index]).collect();
        let get_start_order = |class: &'_ ActionClass| {
            let is_from_initial_structure =
                class.change_indexes.iter().any(|index| self.get_change_record(*index).is_from_initial_structure);
            (!is_from_initial_structure, class.change_indexes.first().copied())
        };
        let start_index = (0..classes.len()).min_by_key(|index| get_start_order(classes[*index])).unwrap_or(0);
        classes.rotate_left(start_index);

        let mut steps: Vec<_> = classes.iter().map(|class| self.get_representative(class).action.clone()).collect();
        if let [only_step] = steps.as_slice() {
            steps.extend(self.build_inverse_action(only_step));
        }
        // A target that the loop's own steps reveal needs no prefix.
        let get_target_key = |step: &Action| step.get_target().map(build_target_key);
        let is_in_loop =
            |step: &Action| steps.iter().any(|loop_step| get_target_key(loop_step) == get_target_key(step));
        let prefix_class = classes
            .iter()
            .find(|class| !self.get_representative(class).prefix.iter().all(is_in_loop))
            .unwrap_or(&classes[0]);
        Loop { prefix: self.history.build_prefix(prefix_class.representative_index), steps }
    }

    /// Returns the action that must follow `action` before it can have an effect again, if there is one.
    fn build_inverse_action(&self, action: &Action) -> Option<Action> {
        Some(match action {
            Action::Hover { .. } => {
                let page_corner =
                    Target { css_path: "html".into(), offset_percent: Some([99, 99]), ..Target::default() };
                Action::Hover { target: page_corner }
            }
            Action::Scroll { target, delta } => {
                Action::Scroll { target: target.clone(), delta: delta.map(|distance| -distance) }
            }
            Action::Resize { viewport } => {
                Action::Resize { viewport: *self.history.viewports.iter().find(|other| *other != viewport)? }
            }
            Action::Key { key, .. } => {
                Action::Key { key: Key { name: get_opposite_arrow(&key.name)?.into(), ..key.clone() }, target: None }
            }
            _ => return None,
        })
    }

    /// Returns loops over the classes that never changed the screen, highest score first.
    fn build_no_op_batches(&self) -> Vec<Loop> {
        let mut classes: Vec<_> = self.classes.iter().filter(|class| !class.has_changed_screen()).collect();
        classes.sort_by(|left, right| self.score_no_op_class(right).total_cmp(&self.score_no_op_class(left)));
        classes.chunks(CLASSES_PER_NO_OP_BATCH).map(|batch| self.build_no_op_batch(batch)).collect()
    }

    /// The growth estimate is noisy in a short walk, so the score adds a prior for having an invisible effect.
    fn score_no_op_class(&self, class: &ActionClass) -> f64 {
        let prior = match &self.get_representative(class).action {
            Action::Resize { .. } => 3.0,
            Action::Click { kind: ClickKind::Single, target } if !target.role.is_empty() => 2.0,
            Action::Key { .. } => 1.0,
            _ => 0.0,
        };
        class.growth.clamp(-0.4, 1.5) + prior
    }

    fn build_no_op_batch(&self, classes: &[&ActionClass]) -> Loop {
        let mut steps = Vec::new();
        for class in classes {
            let action = &self.get_representative(class).action;
            let prefix = self.history.build_prefix(class.representative_index);
            let revealing_step = prefix.into_iter().rfind(|step| !matches!(step, Action::Resize { .. }));
            steps.extend(revealing_step);
            steps.push(action.clone());
            if matches!(action, Action::Scroll { .. } | Action::Resize { .. }) {
                steps.extend(self.build_inverse_action(action));
            }
        }
        Loop { prefix: Vec::new(), steps }
    }
}

fn get_opposite_arrow(key_name: &str) -> Option<&'static str> {
    match key_name {
        "ArrowUp" => Some("ArrowDown"),
        "ArrowDown" => Some("ArrowUp"),
        "ArrowLeft" => Some("ArrowRight"),
        "ArrowRight" => Some("ArrowLeft"),
        _ => None,
    }
}
