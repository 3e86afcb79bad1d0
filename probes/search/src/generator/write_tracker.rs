//! Tracks which controls depend on a write request that is blocked, so that the walk can avoid them.

use std::collections::{BTreeSet, HashMap, HashSet};

use soakd_config::Action;
use soakd_probes::protocol::calls::{Control, Observation};

/// Bounds the memory use of an endless walk.
const MAX_CONTROL_COUNT: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum InputKind {
    Press,
    Edit,
    Drag,
}

/// One way of using one control.
#[derive(PartialEq, Eq, Hash)]
struct ControlUse {
    input_kind: InputKind,
    label: String,
}

#[derive(Default)]
struct UseCounts {
    total_count: u64,
    /// The uses during which a write was blocked.
    blocked_count: u64,
    /// The blocked uses that still added or removed controls, as opening a dialog that sends telemetry does.
    blocked_with_effect_count: u64,
}

impl UseCounts {
    /// Whether a write was blocked during at least half of the uses.
    ///
    /// A periodic or debounced write coincides with arbitrary steps, and therefore with few uses of any one control.
    fn needs_writes(&self) -> bool {
        self.blocked_count * 2 >= self.total_count
    }
}

#[derive(Default)]
pub struct WriteTracker {
    use_counts: HashMap<ControlUse, UseCounts>,
}

impl WriteTracker {
    /// `has_blocked_write` is whether a write was blocked between `previous_observation` and `observation`.
    pub fn record_step(
        &mut self,
        action: &Action,
        previous_observation: &Observation,
        observation: &Observation,
        has_blocked_write: bool,
    ) {
        let Some(control_use) = identify_control_use(action, previous_observation) else { return };
        if self.use_counts.len() >= MAX_CONTROL_COUNT && !self.use_counts.contains_key(&control_use) {
            return;
        }
        let counts = self.use_counts.entry(control_use).or_default();
        counts.total_count += 1;
        if has_blocked_write {
            counts.blocked_count += 1;
            if list_control_keys(previous_observation) != list_control_keys(observation) {
                counts.blocked_with_effect_count += 1;
            }
        }
    }

    /// Whether `action`, whose targets are resolved, uses a control that has no effect while writes are blocked.
    pub fn requires_blocked_write(&self, action: &Action, observation: &Observation) -> bool {
        action
            .as_atomic_actions()
            .iter()
            .filter_map(|part| self.use_counts.get(&identify_control_use(part, observation)?))
            .any(|counts| counts.needs_writes() && counts.blocked_with_effect_count * 2 < counts.blocked_count)
    }

    /// Returns the sorted labels of the controls that need writes.
    pub fn list_controls_requiring_writes(&self) -> Vec<String> {
        let uses_requiring_writes = self.use_counts.iter().filter(|(_, counts)| counts.needs_writes());
        let labels: BTreeSet<_> = uses_requiring_writes.map(|(control_use, _)| control_use.label.clone()).collect();
        labels.into_iter().collect()
    }
}

/// Whether any part of `action` edits a field. That changes the screen even in an app whose writes are all blocked.
pub fn is_field_edit(action: &Action, observation: &Observation) -> bool {
    action.as_atomic_actions().iter().any(|part| get_input_kind(part, observation) == Some(InputKind::Edit))
}

fn list_control_keys(observation: &Observation) -> HashSet<u32> {
    observation.controls.iter().map(|control| control.key).collect()
}

fn get_input_kind(action: &Action, observation: &Observation) -> Option<InputKind> {
    match action {
        Action::Type { .. } | Action::Fill { .. } => Some(InputKind::Edit),
        Action::Key { .. } if observation.focused_field.is_some() => Some(InputKind::Edit),
        Action::Key { key, .. } if key.is_activation_key() => Some(InputKind::Press),
        Action::Click { .. } => Some(InputKind::Press),
        Action::Drag { .. } => Some(InputKind::Drag),
        _ => None,
    }
}

/// Matches the target of `action` to a control by name, or else to the smallest uncovered control under the pointer.
fn identify_control_use(action: &Action, observation: &Observation) -> Option<ControlUse> {
    let input_kind = get_input_kind(action, observation)?;
    let target = action.get_target()?;
    let is_under_pointer = |control: &&Control| {
        let [left, top, width, height] = control.bounds;
        target
            .viewport_point
            .is_some_and(|[x, y]| (left..left + width).contains(&x) && (top..top + height).contains(&y))
    };
    let compute_area = |control: &&Control| {
        let [_, _, width, height] = control.bounds;
        i64::from(width) * i64::from(height)
    };
    let control = observation.controls.iter().find(|control| control.label == target.name).or_else(|| {
        observation
            .controls
            .iter()
            .filter(|control| !control.is_covered)
            .filter(is_under_pointer)
            .min_by_key(compute_area)
    });
    let label = match control {
        Some(control) => control.label.clone(),
        None if !target.role.is_empty() => target.to_string(),
        None => return None,
    };
    Some(ControlUse { input_kind, label })
}
