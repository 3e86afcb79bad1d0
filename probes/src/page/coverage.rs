//! Tracks what a walk changed and which controls it reached, and checks that against the state's requirements.

use std::collections::{BTreeSet, HashSet};

use soakd_config::{Action, ActionKind, ExplorationRequirements, Gesture};

use crate::{
    model::{event::Coverage, hash::hash_fnv1a},
    protocol::calls::{Control, Observation},
};

const MAX_SCREEN_COUNT: usize = 500_000;
/// The limit for each set of labels.
const MAX_LABEL_COUNT: usize = 500;

/// Returns a hash of the page's content and observed values.
pub fn compute_screen_hash(observation: &Observation) -> u32 {
    let values = observation.rule_results.iter().flat_map(|results| &results.values);
    values.fold(observation.screen_hash, |hash, value| hash.rotate_left(5) ^ hash_fnv1a(value.as_bytes()) as u32)
}

#[derive(Default)]
pub struct CoverageTracker {
    /// The number of executed actions other than waits.
    action_count: u64,
    /// The hashes of the initial screen, and of the screens that resulted from an action without a resize.
    screen_hashes: HashSet<u32>,
    has_resize_had_effect: bool,
    /// The gestures that changed the screen at least once.
    effective_gestures: Vec<Gesture>,
    allowed_labels: BTreeSet<String>,
    reached_labels: BTreeSet<String>,
    /// The labels of the controls that the safety filter withholds.
    withheld_labels: BTreeSet<String>,
}

impl CoverageTracker {
    pub fn new(initial_observation: &Observation) -> Self {
        let mut tracker = Self { screen_hashes: [compute_screen_hash(initial_observation)].into(), ..Self::default() };
        tracker.record_controls(initial_observation);
        tracker
    }

    /// `control_label` is the label of the control that `action` targeted, if it targeted one.
    pub fn record_step(
        &mut self,
        previous_observation: &Observation,
        action: &Action,
        control_label: Option<&str>,
        observation: &Observation,
    ) {
        let screen_hash = compute_screen_hash(observation);
        let has_changed = screen_hash != compute_screen_hash(previous_observation);
        if matches!(action, Action::Resize { .. }) {
            self.has_resize_had_effect |=
                has_changed || has_any_control_moved(&previous_observation.controls, &observation.controls);
        } else if has_changed && action.list_viewports().next().is_none() {
            self.record_screen_change(action, screen_hash);
        }
        if action.get_kind() != ActionKind::Wait {
            self.action_count += 1;
        }
        self.record_reached_controls(action, control_label);
        self.record_controls(observation);
    }

    pub fn record_withheld_control(&mut self, label: &str) {
        insert_label(&mut self.withheld_labels, label);
    }

    /// Whether the label of any allowed control contains `lowercase_text`, ignoring case.
    pub fn has_label_containing(&self, lowercase_text: &str) -> bool {
        self.allowed_labels.iter().any(|label| label.to_lowercase().contains(lowercase_text))
    }

    pub fn get_screen_count(&self) -> u64 {
        self.screen_hashes.len() as u64
    }

    /// `labels_requiring_writes` are the labels of the controls whose writes were blocked.
    pub fn get_coverage(&self, labels_requiring_writes: &[String]) -> Coverage {
        let labels_requiring_writes = &labels_requiring_writes[..labels_requiring_writes.len().min(MAX_LABEL_COUNT)];
        let is_tested = |label: &&String| !labels_requiring_writes.contains(label);
        let never_reached_labels = self
            .allowed_labels
            .iter()
            .filter(|label| !self.reached_labels.contains(*label) && !self.withheld_labels.contains(*label));
        Coverage {
            reached_labels: self.reached_labels.iter().filter(is_tested).cloned().collect(),
            never_reached_labels: never_reached_labels.filter(is_tested).cloned().collect(),
            withheld_labels: self.withheld_labels.iter().cloned().collect(),
            labels_requiring_writes: labels_requiring_writes.to_vec(),
        }
    }

    /// Returns a message for each of the `requirements` that the walk did not meet. `screen_count` is the number of
    /// screens that its actions caused.
    pub fn list_unmet_requirements(&self, requirements: &ExplorationRequirements, screen_count: u64) -> Vec<String> {
        let mut messages = Vec::new();
        if self.action_count < requirements.min_action_count {
            messages.push(format!(
                "The walk took {} actions other than waits, and needs {}.",
                self.action_count, requirements.min_action_count
            ));
        }
        if screen_count < requirements.min_screen_count {
            messages.push(match screen_count {
                0 | 1 => "The walk changed nothing: no action led to a different screen.".to_owned(),
                _ => format!(
                    "The walk reached {screen_count} different screens, and needs {}.",
                    requirements.min_screen_count
                ),
            });
        }
        for gesture in &requirements.gestures_requiring_change {
            if !self.effective_gestures.contains(gesture) {
                let gesture_name = format!("{gesture:?}").to_lowercase();
                messages
                    .push(format!("Nothing changed right after any `{gesture_name}`, which `change_after` requires."));
            }
        }
        if requirements.requires_resize_change && !self.has_resize_had_effect {
            messages.push("No resize changed the screen on its own, which `resize = true` requires.".to_owned());
        }
        messages
    }

    fn record_screen_change(&mut self, action: &Action, screen_hash: u32) {
        if self.screen_hashes.len() < MAX_SCREEN_COUNT {
            self.screen_hashes.insert(screen_hash);
        }
        for gesture in list_gestures(action) {
            if !self.effective_gestures.contains(gesture) {
                self.effective_gestures.push(*gesture);
            }
        }
    }

    fn record_reached_controls(&mut self, action: &Action, control_label: Option<&str>) {
        for part in action.as_atomic_actions() {
            if !matches!(part, Action::Click { .. } | Action::Drag { .. } | Action::Type { .. }) {
                continue;
            }
            let target_name = part.get_target().map(|target| target.name.as_str());
            for label in [control_label, target_name].into_iter().flatten() {
                if self.allowed_labels.contains(label) {
                    insert_label(&mut self.reached_labels, label);
                }
            }
        }
    }

    fn record_controls(&mut self, observation: &Observation) {
        for control in &observation.controls {
            let labels = if control.is_withheld { &mut self.withheld_labels } else { &mut self.allowed_labels };
            insert_label(labels, &control.label);
        }
        for label in &observation.withheld_labels {
            self.record_withheld_control(label);
        }
    }
}

/// Whether a control whose label is unique in both lists has different bounds in them.
fn has_any_control_moved(previous_controls: &[Control], controls: &[Control]) -> bool {
    controls.iter().any(|control| {
        match (find_unique_control(previous_controls, &control.label), find_unique_control(controls, &control.label)) {
            (Some(earlier), Some(later)) => earlier.bounds != later.bounds,
            _ => false,
        }
    })
}

fn find_unique_control<'a>(controls: &'a [Control], label: &str) -> Option<&'a Control> {
    let mut matches = controls.iter().filter(|control| control.label == label);
    let first_match = matches.next()?;
    matches.next().is_none().then_some(first_match)
}

/// Inserts `label`, unless `labels` already has `MAX_LABEL_COUNT` entries.
fn insert_label(labels: &mut BTreeSet<String>, label: &str) {
    if labels.len() < MAX_LABEL_COUNT && !labels.contains(label) {
        labels.insert(label.to_owned());
    }
}

/// A burst or an interrupted drag counts as no gesture, since any of its inputs may have caused a change.
fn list_gestures(action: &Action) -> &'static [Gesture] {
    match action {
        Action::Click { .. } => &[Gesture::Click],
        Action::Drag { interruption: None, .. } => &[Gesture::Drag],
        Action::Key { key, .. } if key.name.starts_with("Arrow") => &[Gesture::Key, Gesture::Arrow],
        Action::Key { .. } => &[Gesture::Key],
        Action::Type { .. } => &[Gesture::Type],
        Action::Scroll { .. } => &[Gesture::Scroll],
        Action::Hover { .. } => &[Gesture::Hover],
        _ => &[],
    }
}
