//! The actions that the model may select. The safety filter still applies when the selected action is resolved.

use soakd_config::{Action, ActionKind, ActionSpec, Key, State, Target};
use soakd_probes::protocol::{
    calls::TargetSpec,
    ui_tree::{UiNode, UiTree},
};
use soakd_search::PlannedAction;

use super::client::MAX_INPUT_TEXT_LENGTH;

const MAX_ELEMENT_ACTIONS: usize = 80;
const DEFAULT_KEYS: [&str; 4] = ["Enter", "Escape", "ArrowDown", "ArrowRight"];
/// A node with one of these flags has no action.
const UNAVAILABLE_FLAGS: [&str; 3] = ["withheld", "disabled", "out of bounds"];
const DRAG_DISTANCE_PX: i32 = 120;
const SCROLL_DISTANCE_PX: i32 = 480;

pub struct ActionSpace {
    actions: Vec<LabeledAction>,
}

struct LabeledAction {
    /// Identifies the action in the prompt and in the response.
    label: String,
    planned_action: PlannedAction,
}

impl LabeledAction {
    fn new(label: String, action: &Action) -> Self {
        Self { label, planned_action: PlannedAction::from_recorded(action) }
    }
}

impl ActionSpace {
    /// `menu_condition_results` has one value for each of the state's `weighted_actions`: whether its menu
    /// condition is true.
    pub fn new(tree: &UiTree, state: &State, menu_condition_results: &[bool]) -> Self {
        let is_enabled = |kind| state.action_kind_weights.contains(kind);
        let mut actions: Vec<_> = tree
            .nodes
            .iter()
            .flat_map(list_node_actions)
            .filter(|labeled_action| is_enabled(labeled_action.planned_action.action.get_kind()))
            .take(MAX_ELEMENT_ACTIONS)
            .collect();

        let mut keys = Vec::new();
        if is_enabled(ActionKind::Key) {
            keys.extend(DEFAULT_KEYS.map(Key::new));
        }
        for (weighted_action, &is_condition_true) in state.weighted_actions.iter().zip(menu_condition_results) {
            if !is_condition_true {
                continue;
            }
            match &weighted_action.action {
                ActionSpec::Keys(configured_keys) => keys.extend(configured_keys.iter().cloned()),
                ActionSpec::Element { kind: ActionKind::Click, selector } => {
                    let target = Target { selector: selector.source.clone(), ..Target::default() };
                    actions.push(LabeledAction::new(format!("click {selector}"), &Action::new_click(target)));
                }
                ActionSpec::Element { .. } => {}
            }
        }
        keys.sort();
        keys.dedup();
        for key in keys {
            actions.push(LabeledAction::new(format!("press {key}"), &Action::Key { key, target: None }));
        }

        if !tree.is_complete && is_enabled(ActionKind::Scroll) {
            let planned_action = PlannedAction {
                action: Action::Scroll { target: Target::default(), delta: [0, SCROLL_DISTANCE_PX] },
                target_specs: vec![Some(TargetSpec::Point(tree.wheel_point))],
            };
            actions.push(LabeledAction { label: "scroll down".into(), planned_action });
        }
        Self { actions }
    }

    pub fn retain_labels(&mut self, predicate: impl Fn(&str) -> bool) {
        self.actions.retain(|action| predicate(&action.label));
    }

    pub fn list_labels(&self) -> Vec<String> {
        self.actions.iter().map(|action| action.label.clone()).collect()
    }

    /// Returns the action with `label`. If it types, it gets `input_text` without control characters, which would
    /// press keys.
    pub fn into_planned_action(self, label: &str, input_text: &str) -> Option<PlannedAction> {
        let mut planned_action = self.actions.into_iter().find(|action| action.label == label)?.planned_action;
        if let Action::Fill { text, .. } = &mut planned_action.action
            && text.is_empty()
        {
            *text =
                input_text.chars().filter(|character| !character.is_control()).take(MAX_INPUT_TEXT_LENGTH).collect();
        }
        Some(planned_action)
    }
}

fn list_node_actions(node: &UiNode) -> Vec<LabeledAction> {
    let (Some(reference), Some(handle)) = (&node.reference, &node.handle) else { return Vec::new() };
    if UNAVAILABLE_FLAGS.iter().any(|flag| node.has_flag(flag)) {
        return Vec::new();
    }
    let name = format!("{reference} {:?}", node.name);
    let target = &handle.target;
    let create_fill = |text: &str| Action::Fill { target: target.clone(), text: text.to_owned(), variable: None };

    let mut actions = Vec::new();
    if node.has_flag("editable") {
        actions.push(LabeledAction::new(format!("type into {name}"), &create_fill("")));
    } else if !node.options.is_empty() {
        for option in &node.options {
            if !option.is_empty() && Some(option) != node.value.as_ref() {
                actions.push(LabeledAction::new(format!("pick {option:?} in {name}"), &create_fill(option)));
            }
        }
    } else if node.role != "region" {
        actions.push(LabeledAction::new(format!("click {name}"), &Action::new_click(target.clone())));
    }
    if node.has_flag("draggable") {
        for (direction, delta) in [("right", [DRAG_DISTANCE_PX, 0]), ("down", [0, DRAG_DISTANCE_PX])] {
            let drag = Action::Drag { target: target.clone(), delta, interruption: None };
            actions.push(LabeledAction::new(format!("drag {name} {direction}"), &drag));
        }
    }
    if node.has_flag("scrollable") {
        let scroll = Action::Scroll { target: target.clone(), delta: [0, SCROLL_DISTANCE_PX] };
        actions.push(LabeledAction::new(format!("scroll {name} down"), &scroll));
    }
    actions
}
