//! The shortest known *prefix* of each control that is not on the initial screen: the steps that make it appear.

use std::{collections::HashMap, rc::Rc};

use soakd_config::{Action, Target};

/// The numbers of final steps of a trail that a shortcut keeps.
const SHORTCUT_SUFFIX_LENGTHS: [usize; 2] = [1, 4];

#[derive(Clone, Default)]
pub struct PrefixIndex {
    /// The prefix of each control, by its label. The label is also the name of the target of any step on that control.
    pub(super) by_label: HashMap<String, Rc<[Action]>>,
}

impl PrefixIndex {
    /// Returns the longest prefix of any target of `action`, or an empty one. `control_label` is the label of the
    /// control that it targeted, if known.
    pub(super) fn get_prefix(&self, action: &Action, control_label: Option<&str>) -> Rc<[Action]> {
        let target_names =
            action.as_atomic_actions().iter().filter_map(Action::get_target).map(|target| target.name.as_str());
        let prefixes = control_label.into_iter().chain(target_names).filter_map(|label| self.by_label.get(label));
        prefixes.max_by_key(|prefix| prefix.len()).cloned().unwrap_or_default()
    }

    /// Returns shorter trails that may reproduce the failure of `trail`: its last steps, preceded by their prefix.
    pub fn list_shortcuts(&self, trail: &[Action]) -> Vec<Vec<Action>> {
        SHORTCUT_SUFFIX_LENGTHS
            .into_iter()
            .filter_map(|suffix_length| self.build_shortcut(trail, suffix_length))
            .collect()
    }

    /// Returns `None` if the suffix needs no prefix, or if the result is not shorter than `trail`.
    fn build_shortcut(&self, trail: &[Action], suffix_length: usize) -> Option<Vec<Action>> {
        let suffix = &trail[trail.len().checked_sub(suffix_length)?..];
        let prefix = suffix.iter().map(|step| self.get_prefix(step, None)).max_by_key(|prefix| prefix.len())?;
        let get_element = |step: &Action| step.get_target().map(Target::without_coordinates);
        let is_in_suffix =
            |step: &Action| suffix.iter().any(|suffix_step| get_element(suffix_step) == get_element(step));
        let shortcut: Vec<_> = prefix.iter().take_while(|step| !is_in_suffix(step)).chain(suffix).cloned().collect();
        (suffix_length < shortcut.len() && shortcut.len() < trail.len()).then_some(shortcut)
    }
}
