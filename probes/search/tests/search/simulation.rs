//! Runs a walk on a page that is simulated in Rust, as the engine does on a real page.

use soakd_config::{Action, Point, State, Target};
use soakd_probes::{
    protocol::calls::{Control, Observation, TargetSpec},
    rules::evaluator::DeadlineStatus,
};
use soakd_search::{ActionGenerator, Heuristics, PlannedAction};

pub trait SimulatedPage {
    fn list_controls(&self) -> Vec<Control>;

    /// `input` is not a burst. `control_label` is empty if it hit no control.
    fn handle_input(&mut self, input: &Action, control_label: &str);

    /// Returns the visible content other than controls.
    fn list_content(&self) -> Vec<String> {
        Vec::new()
    }

    fn observe(&self) -> Observation {
        let controls = self.list_controls();
        let content = self.list_content();
        let visible_texts = controls.iter().map(|control| &control.label).chain(&content);
        let hash = visible_texts.map(|text| hash_text(text)).fold(0, u32::wrapping_add);
        Observation { screen_hash: hash, structure_hash: hash, controls, ..Observation::default() }
    }

    /// Skips an input whose target is not on the page.
    fn execute_action(&mut self, action: &Action) {
        for input in action.as_atomic_actions() {
            let label = input.get_target().map_or("", |target| &target.name);
            if label.is_empty() || self.list_controls().iter().any(|control| control.label == label) {
                self.handle_input(input, label);
            }
        }
    }
}

/// 32-bit FNV-1a.
fn hash_text(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Returns a button in the cell `grid_index` of a grid with eight columns.
pub fn create_button(label: &str, grid_index: usize) -> Control {
    let column = grid_index as i32 % 8;
    let row = grid_index as i32 / 8;
    let bounds = [40 + column * 120, 40 + row * 80, 80, 24];
    Control { key: hash_text(label), label: label.into(), bounds, ..Control::default() }
}

pub fn create_buttons<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> Vec<Control> {
    labels.into_iter().enumerate().map(|(index, label)| create_button(label.as_ref(), index)).collect()
}

pub fn is_inside([x, y]: Point, [left, top, width, height]: [i32; 4]) -> bool {
    (left..left + width).contains(&x) && (top..top + height).contains(&y)
}

pub struct Walker<'a> {
    generator: ActionGenerator<'a>,
}

impl<'a> Walker<'a> {
    pub fn new(state: &'a State, seed: u64, heuristics: Heuristics) -> Self {
        Self { generator: ActionGenerator::new(state, seed, heuristics) }
    }

    /// Returns the executed action, with its targets resolved.
    pub fn run_step(&mut self, page: &mut impl SimulatedPage) -> Action {
        let observation = page.observe();
        let planned = self.generator.generate_action(&observation, &[], DeadlineStatus::Idle);
        let control_key = planned.get_control_index().map(|index| observation.controls[index].key);
        let PlannedAction { action, target_specs } = planned;
        let mut inputs: Vec<_> = action
            .as_atomic_actions()
            .iter()
            .zip(target_specs)
            .map(|(input, target_spec)| self.resolve_target(input.clone(), target_spec, &observation.controls))
            .collect();
        let action = if inputs.len() > 1 { Action::Burst { actions: inputs } } else { inputs.remove(0) };
        page.execute_action(&action);
        self.generator.record_step(&action, control_key, &page.observe());
        action
    }

    fn resolve_target(&mut self, input: Action, target_spec: Option<TargetSpec>, controls: &[Control]) -> Action {
        let point = match target_spec {
            Some(TargetSpec::Control(index)) => {
                let [left, top, width, height] = controls[index].bounds;
                [left + width / 2, top + height / 2]
            }
            Some(TargetSpec::Point(point) | TargetSpec::Target(Target { viewport_point: Some(point), .. })) => point,
            _ => return input,
        };
        let control = controls.iter().find(|control| is_inside(point, control.bounds));
        let (name, role) = control.map_or(("", ""), |control| (&control.label, "button"));
        let target = Target { name: name.into(), role: role.into(), viewport_point: Some(point), ..Target::default() };
        match (&input, control.and_then(|control| control.field.as_ref())) {
            (Action::Type { .. }, Some(field)) => Action::Type { target, text: self.generator.generate_text(field) },
            _ => input.with_target(target),
        }
    }
}
