//! An action whose targets have not yet been resolved in the page.

use soakd_config::Action;
use soakd_probes::protocol::calls::TargetSpec;

#[derive(Clone, Debug, PartialEq)]
pub struct PlannedAction {
    pub action: Action,
    /// The target of each part of `action`, or `None` for a part that needs no target.
    pub target_specs: Vec<Option<TargetSpec>>,
}

impl PlannedAction {
    /// Plans a replay of `action`, on the elements that match its recorded targets.
    pub fn from_recorded(action: &Action) -> Self {
        let get_target_spec = |part: &Action| match part.get_target() {
            Some(target) => Some(TargetSpec::Target(target.clone())),
            None => matches!(action, Action::Key { .. }).then_some(TargetSpec::Focus),
        };
        Self { action: action.clone(), target_specs: action.as_atomic_actions().iter().map(get_target_spec).collect() }
    }

    /// Returns the index, in the last observation, of the control that this action targets.
    pub fn get_control_index(&self) -> Option<usize> {
        match self.target_specs[..] {
            [Some(TargetSpec::Control(index))] => Some(index),
            _ => None,
        }
    }

    /// Plans an `action` that is not a burst.
    pub(super) fn from_single_input(action: Action, target_spec: Option<TargetSpec>) -> Self {
        Self { action, target_specs: vec![target_spec] }
    }
}
