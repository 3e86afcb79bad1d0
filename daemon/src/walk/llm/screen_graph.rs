//! Tracks the screens that a walk has visited, and a short path to the current one.
//!
//! Screens are identified only by their controls here. Otherwise each typed character would create a new screen.

use std::collections::{BTreeSet, HashSet};

use soakd_config::{Action, ActionKind};
use soakd_probes::protocol::calls::Observation;

const MAX_VISITED_ENTRIES: usize = 100_000;
const MAX_PATH_NODES: usize = 30;
const MAX_EDITS_PER_NODE: usize = 12;

/// Identifies a screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScreenKey {
    /// Any screen that has the control with this key.
    Control(u32),
    /// The screen whose set of control keys has this hash.
    ControlSet(u32),
}

impl ScreenKey {
    fn from_observation(observation: &Observation) -> Self {
        let control_keys: BTreeSet<_> = observation.controls.iter().map(|control| control.key).collect();
        Self::ControlSet(control_keys.into_iter().fold(0, u32::wrapping_add))
    }

    pub fn matches_observation(self, observation: &Observation) -> bool {
        match self {
            Self::Control(key) => observation.controls.iter().any(|control| control.key == key),
            Self::ControlSet(_) => self == Self::from_observation(observation),
        }
    }
}

struct PathNode {
    screen: ScreenKey,
    /// The action that led to the screen. `None` for the opening screen.
    entry_action: Option<Action>,
    /// The last action on each control that changed the screen's content.
    edits: Vec<Action>,
}

impl PathNode {
    fn record_edit(&mut self, action: &Action) {
        let get_target_path = |action: &Action| action.get_target().map(|target| target.css_path.clone());
        self.edits.retain(|edit| get_target_path(edit) != get_target_path(action));
        self.edits.push(action.clone());
        self.edits.drain(..self.edits.len().saturating_sub(MAX_EDITS_PER_NODE));
    }
}

pub struct ScreenGraph {
    visited_keys: HashSet<ScreenKey>,
    visited_structure_hashes: HashSet<u32>,
    /// The path from the opening screen to the current one, without cycles. Never empty.
    path: Vec<PathNode>,
}

impl ScreenGraph {
    pub fn new(opening_observation: &Observation) -> Self {
        let root = PathNode {
            screen: ScreenKey::from_observation(opening_observation),
            entry_action: None,
            edits: Vec::new(),
        };
        let mut graph =
            Self { visited_keys: HashSet::new(), visited_structure_hashes: HashSet::new(), path: vec![root] };
        graph.mark_visited(opening_observation);
        graph
    }

    /// Returns the key of the screen after the step, if that screen is new.
    pub fn record_step(
        &mut self,
        previous_observation: &Observation,
        action: &Action,
        observation: &Observation,
    ) -> Option<ScreenKey> {
        let screen = ScreenKey::from_observation(observation);
        let last_index = self.path.len() - 1;
        let has_content_changed = observation.screen_hash != previous_observation.screen_hash;
        // On a page with many controls each observation lists a different subset, so the structure must change too.
        let is_transition =
            observation.structure_hash != previous_observation.structure_hash && screen != self.path[last_index].screen;
        if is_transition {
            if let Some(index) = self.path.iter().position(|node| node.screen == screen) {
                self.path.truncate(index + 1);
            } else {
                self.path.truncate(MAX_PATH_NODES - 1);
                self.path.push(PathNode { screen, entry_action: Some(action.clone()), edits: Vec::new() });
            }
        } else if has_content_changed && matches!(action.get_kind(), ActionKind::Type | ActionKind::Click) {
            self.path[last_index].record_edit(action);
        }
        self.mark_visited(observation).filter(|_| has_content_changed)
    }

    /// Returns the key of the last new control, or else that of a new set of controls.
    fn mark_visited(&mut self, observation: &Observation) -> Option<ScreenKey> {
        if self.visited_keys.len() + self.visited_structure_hashes.len() > MAX_VISITED_ENTRIES {
            return None;
        }
        let mut new_key = None;
        if self.visited_structure_hashes.insert(observation.structure_hash) {
            let key = ScreenKey::from_observation(observation);
            if self.visited_keys.insert(key) {
                new_key = Some(key);
            }
        }
        for control in &observation.controls {
            let key = ScreenKey::Control(control.key);
            if self.visited_keys.insert(key) {
                new_key = Some(key);
            }
        }
        new_key
    }

    /// Returns actions from the opening screen to the current one. They omit every step that had no visible effect,
    /// so they may not reach it.
    pub fn get_current_path(&self) -> Vec<Action> {
        self.path.iter().flat_map(|node| node.entry_action.iter().chain(&node.edits)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use soakd_config::Target;
    use soakd_probes::protocol::calls::Control;

    use super::*;

    fn create_screen(screen_id: u32) -> Observation {
        let controls = vec![Control { key: screen_id, ..Control::default() }];
        Observation { screen_hash: screen_id, structure_hash: screen_id, controls, ..Observation::default() }
    }

    fn create_link_click(screen_id: u32) -> Action {
        Action::new_click(Target { name: screen_id.to_string(), ..Target::default() })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn each_screen_is_new_once_and_the_path_has_no_cycle(screen_ids in prop::collection::vec(0..8u32, 1..60)) {
            let mut graph = ScreenGraph::new(&create_screen(0));
            let mut visited_ids = HashSet::from([0]);
            let mut previous_id = 0;
            for screen_id in screen_ids {
                let screen = create_screen(screen_id);
                let new_key = graph.record_step(&create_screen(previous_id), &create_link_click(screen_id), &screen);
                let is_new = new_key.is_some_and(|key| key.matches_observation(&screen));
                prop_assert_eq!(is_new, visited_ids.insert(screen_id));

                let path = graph.get_current_path();
                prop_assert_eq!(path.last().cloned(), (screen_id != 0).then(|| create_link_click(screen_id)));
                prop_assert_eq!(path.iter().collect::<HashSet<_>>().len(), path.len());
                previous_id = screen_id;
            }
        }
    }
}
