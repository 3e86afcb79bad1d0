//! Groups a walk's steps into *action classes*: steps that apply the same input to the same kind of target.

use std::collections::{HashMap, HashSet};

use soakd_config::{Action, ClickKind, Target};

use super::{
    ranking::{compute_growth_by_interval, estimate_growth_by_class},
    step_history::{StepHistory, StepRecord},
};

pub(super) struct ActionClass {
    /// The index of the record that represents the class: preferably its first single click that changed the screen,
    /// then its first step that changed the screen, then its first step.
    pub representative_index: usize,
    /// The indexes of its steps in [`ActionClasses::screen_changes`].
    pub change_indexes: Vec<usize>,
    /// The estimated growth per execution.
    pub growth: f64,
}

impl ActionClass {
    pub fn has_changed_screen(&self) -> bool {
        !self.change_indexes.is_empty()
    }
}

/// A step that changed the screen.
pub(super) struct ScreenChange {
    pub record_index: usize,
    /// The index of the step's class. A burst or a wait has no class.
    pub class_index: Option<usize>,
}

pub(super) struct ActionClasses {
    pub classes: Vec<ActionClass>,
    /// The screen changes are in the order of the walk.
    pub screen_changes: Vec<ScreenChange>,
}

impl ActionClasses {
    pub fn from_history(history: &StepHistory) -> Self {
        let click_effects = list_click_effects(history);
        let mut action_classes = Self { classes: Vec::new(), screen_changes: Vec::new() };
        let mut class_indexes_by_key = HashMap::new();
        let mut class_indexes_by_record = Vec::new();
        for (record_index, record) in history.records.iter().enumerate() {
            let class_index = build_class_key(record, &click_effects).map(|class_key| {
                *class_indexes_by_key.entry(class_key).or_insert_with(|| action_classes.add_class(record_index))
            });
            class_indexes_by_record.push(class_index);
            if record.screen_hash_delta != 0 {
                action_classes.add_screen_change(history, ScreenChange { record_index, class_index });
            }
        }
        action_classes.estimate_growth(history, &class_indexes_by_record);
        action_classes
    }

    /// Returns the index of the new class.
    fn add_class(&mut self, representative_index: usize) -> usize {
        self.classes.push(ActionClass { representative_index, change_indexes: Vec::new(), growth: 0.0 });
        self.classes.len() - 1
    }

    fn add_screen_change(&mut self, history: &StepHistory, change: ScreenChange) {
        if let Some(class_index) = change.class_index {
            let class = &mut self.classes[class_index];
            let is_first_click = is_single_click(&history.records[change.record_index])
                && !is_single_click(&history.records[class.representative_index]);
            if !class.has_changed_screen() || is_first_click {
                class.representative_index = change.record_index;
            }
            class.change_indexes.push(self.screen_changes.len());
        }
        self.screen_changes.push(change);
    }

    fn estimate_growth(&mut self, history: &StepHistory, class_indexes_by_record: &[Option<usize>]) {
        // If a class can change the screen, its steps that did not change it were no-ops, and are not counted.
        let get_effective_class = |record_index: usize| {
            let class_index = class_indexes_by_record[record_index]?;
            let is_no_op =
                self.classes[class_index].has_changed_screen() && history.records[record_index].screen_hash_delta == 0;
            (!is_no_op).then_some(class_index)
        };
        let samples: Vec<_> = history.samples.iter().copied().collect();
        let classes_by_interval: Vec<Vec<usize>> = samples
            .windows(2)
            .map(|pair| history.get_record_range(&pair[0], &pair[1]).filter_map(get_effective_class).collect())
            .collect();
        let estimates =
            estimate_growth_by_class(&classes_by_interval, &compute_growth_by_interval(&samples), self.classes.len());
        for (class, growth) in self.classes.iter_mut().zip(estimates) {
            class.growth = growth;
        }
    }
}

/// Returns a key that is equal for targets that differ only in numbers, such as the rows of a list.
pub(super) fn build_target_key(target: &Target) -> String {
    format!("{} {} {}", target.test_id, target.name, target.css_path.replace(":nth-of-type", ""))
        .replace(|character: char| character.is_ascii_digit() || "()".contains(character), "")
}

fn is_single_click(record: &StepRecord) -> bool {
    matches!(record.action, Action::Click { kind: ClickKind::Single, .. })
}

/// Returns the target key and the structure delta of each single click.
fn list_click_effects(history: &StepHistory) -> HashSet<(String, u32)> {
    let clicks = history.records.iter().filter(|record| is_single_click(record));
    clicks
        .filter_map(|record| Some((build_target_key(record.action.get_target()?), record.structure_hash_delta)))
        .collect()
}

/// Returns a key that is equal for the steps of one class, or `None` for a step that has no class. A pointer or key
/// input that has the same effect as a single click on its target is in that click's class.
fn build_class_key(record: &StepRecord, click_effects: &HashSet<(String, u32)>) -> Option<String> {
    let StepRecord { ref action, screen_hash_delta, structure_hash_delta, .. } = *record;
    let target_key = action.get_target().map_or_default(build_target_key);
    let has_click_effect = screen_hash_delta != 0
        && structure_hash_delta != 0
        && click_effects.contains(&(target_key.clone(), structure_hash_delta));
    Some(match action {
        Action::Click { kind: ClickKind::Single, .. } => format!("click {target_key}"),
        Action::Click { .. } | Action::Key { .. } | Action::Drag { .. } if has_click_effect => {
            format!("click {target_key}")
        }
        Action::Click { kind, .. } => format!("{kind:?} {target_key}"),
        // The focused element is irrelevant for a key without a visible effect, and for a global shortcut.
        Action::Key { key, .. } if screen_hash_delta == 0 => format!("key {key}"),
        Action::Key { key, .. } if structure_hash_delta != 0 && !key.is_activation_key() => {
            format!("key {key} {structure_hash_delta}")
        }
        Action::Key { key, .. } => format!("key {key} {target_key}"),
        Action::Resize { viewport } => format!("resize {viewport}"),
        Action::Wait { .. } | Action::Burst { .. } => return None,
        _ => format!("{:?} {target_key}", action.get_kind()),
    })
}
