//! Generates a walk's next action. The result depends only on the seed and the observations.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use soakd_config::{Action, ActionKind, ActionSpec, ClickKind, Interruption, Key, Point, State, Target, Viewport};
use soakd_probes::{
    protocol::calls::{Control, Field, Observation, TargetSpec},
    rules::evaluator::DeadlineStatus,
};

use super::{
    novelty::NoveltyModel,
    planned_action::PlannedAction,
    pointer_model::PointerModel,
    rng::SeededRng,
    text_generator::{TextGenerator, generate_letters},
    write_tracker::WriteTracker,
};

const KEY_WEIGHTS: [(&str, f64); 17] = [
    ("ArrowUp", 3.),
    ("ArrowDown", 3.),
    ("ArrowLeft", 3.),
    ("ArrowRight", 3.),
    ("Tab", 3.),
    ("Escape", 4.),
    ("Enter", 3.),
    ("Space", 2.),
    ("Home", 0.5),
    ("End", 0.5),
    ("Shift+Tab", 1.),
    ("Shift+ArrowRight", 0.5),
    ("Shift+ArrowDown", 0.5),
    ("Shift+ArrowLeft", 0.5),
    ("Shift+ArrowUp", 0.5),
    ("Control+z", 1.),
    ("Control+a", 0.5),
];
const CLICK_KIND_WEIGHTS: [(ClickKind, f64); 3] =
    [(ClickKind::Single, 0.88), (ClickKind::Double, 0.08), (ClickKind::Right, 0.04)];
/// In a state with weighted actions, the probability that an action is generated from the action kind weights instead.
const SKIP_WEIGHTED_ACTIONS_PROBABILITY: f64 = 0.25;
const BURST_PROBABILITY: f64 = 0.05;
const INTERRUPTION_PROBABILITY: f64 = 0.3;
/// The probability of typing into the focused field instead of selecting one.
const TYPE_IN_FOCUSED_FIELD_PROBABILITY: f64 = 0.6;
/// The probability that a point comes from the pointer model instead of a uniform distribution.
const POINTER_MODEL_PROBABILITY: f64 = 0.75;
/// The probability, at each step while a rule is pending, of pausing input until the rule is decided.
const PAUSE_PROBABILITY: f64 = 0.2;
/// The duration of each wait action in a pause.
const PAUSE_STEP_MS: u32 = 25;
const INITIAL_PAUSE_BUDGET_MS: i64 = 1000;
/// Each step outside a pause adds this much to the budget for optional pauses.
const PAUSE_BUDGET_MS_PER_STEP: i64 = 4;
/// A control whose writes were blocked is still used occasionally, since the writes may have had another cause.
const RETRY_BLOCKED_WRITE_PROBABILITY: f64 = 0.05;
/// The pixel distance of one mouse wheel notch.
const WHEEL_NOTCH_PIXELS: i32 = 120;
const SCROLL_FORWARD_PROBABILITY: f64 = 0.6;
const SCROLL_HORIZONTAL_PROBABILITY: f64 = 0.15;
/// The exclusive upper bound of the random number with which the page selects one match of a selector.
const MATCH_OFFSET_LIMIT: u32 = 1 << 20;
const MIN_BURST_INPUT_COUNT: usize = 2;
const MAX_BURST_INPUT_COUNT: usize = 3;
/// The weight of a draggable control as the target of a drag. Other controls have a weight of 1.
const DRAGGABLE_CONTROL_WEIGHT: f64 = 12.0;

/// Each heuristic can be disabled, to measure its effect.
#[derive(Clone, Copy, Debug)]
pub struct Heuristics {
    /// Sometimes repeat the previous action.
    pub uses_repetition: bool,
    /// Type words and valid values instead of random letters.
    pub uses_vocabulary: bool,
    /// Bias random points towards the edges of controls.
    pub uses_pointer_attraction: bool,
    /// Prefer controls that were used least.
    pub uses_novelty: bool,
}

impl Heuristics {
    pub const ALL: Self =
        Self { uses_repetition: true, uses_vocabulary: true, uses_pointer_attraction: true, uses_novelty: true };
}

pub struct ActionGenerator<'a> {
    pub write_tracker: WriteTracker,
    state: &'a State,
    heuristics: Heuristics,
    rng: SeededRng,
    /// The state's action kind weights, each scaled by a factor that depends on the seed.
    action_kind_weights: Vec<(ActionKind, f64)>,
    text_generator: TextGenerator,
    pointer_model: PointerModel,
    novelty_model: NoveltyModel,
    viewport: Viewport,
    previous_action: Option<Action>,
    is_paused: bool,
    pause_budget_ms: i64,
}

impl<'a> ActionGenerator<'a> {
    pub fn new(state: &'a State, seed: u64, heuristics: Heuristics) -> Self {
        let mut rng = SeededRng::seed_from_u64(seed);
        let mut generate_factor = || if heuristics.uses_novelty { rng.random_range(0.6..1.6) } else { 1.0 };
        let action_kind_weights =
            state.action_kind_weights.iter().map(|(kind, weight)| (kind, weight * generate_factor())).collect();
        Self {
            write_tracker: WriteTracker::default(),
            state,
            heuristics,
            rng,
            action_kind_weights,
            text_generator: TextGenerator::new(&state.input_words),
            pointer_model: PointerModel::default(),
            novelty_model: NoveltyModel::new(seed),
            viewport: state.viewports[0],
            previous_action: None,
            is_paused: false,
            pause_budget_ms: INITIAL_PAUSE_BUDGET_MS,
        }
    }

    /// `menu_condition_results` has, for each of the state's weighted actions, whether its menu condition is true.
    pub fn generate_action(
        &mut self,
        observation: &Observation,
        menu_condition_results: &[bool],
        rule_urgency: DeadlineStatus,
    ) -> PlannedAction {
        self.is_paused = self.decide_pause(rule_urgency);
        if self.is_paused {
            return PlannedAction::from_single_input(Action::Wait { ms: PAUSE_STEP_MS }, None);
        }
        if let Some(planned_action) =
            self.generate_repetition().or_else(|| self.generate_weighted_action(menu_condition_results))
        {
            return planned_action;
        }
        let kind = self.choose_action_kind(observation);
        // A menu condition could change between the inputs of a burst.
        let has_menu_conditions = self.state.weighted_actions.iter().any(|entry| entry.condition.is_some());
        let can_burst = matches!(kind, ActionKind::Click | ActionKind::Key) && !has_menu_conditions;
        if can_burst && self.rng.random_bool(BURST_PROBABILITY) {
            return self.generate_burst(kind, observation);
        }
        let target_spec = self.choose_target(kind, observation);
        PlannedAction::from_single_input(self.generate_action_of_kind(kind), target_spec)
    }

    /// Whether to discard `action`, whose targets are resolved, because its writes would be blocked.
    pub fn decide_skip(&mut self, action: &Action, observation: &Observation) -> bool {
        self.write_tracker.requires_blocked_write(action, observation)
            && !self.rng.random_bool(RETRY_BLOCKED_WRITE_PROBABILITY)
    }

    /// Returns text to type into `field`.
    pub fn generate_text(&mut self, field: &Field) -> String {
        if self.heuristics.uses_vocabulary {
            self.text_generator.generate_text(field, &mut self.rng)
        } else {
            generate_letters(&mut self.rng)
        }
    }

    /// Records that `action` was executed and resulted in `observation`. `control_key` is its control's key, if known.
    pub fn record_step(&mut self, action: &Action, control_key: Option<u32>, observation: &Observation) {
        self.viewport = action.list_viewports().last().unwrap_or(self.viewport);
        if let Some(point) = action.get_target().and_then(|target| target.viewport_point) {
            self.pointer_model.set_position(point);
        }
        self.pause_budget_ms += if self.is_paused { -i64::from(PAUSE_STEP_MS) } else { PAUSE_BUDGET_MS_PER_STEP };
        self.novelty_model.record_observation(control_key, observation);
        self.previous_action = Some(action.clone());
    }

    /// A pause tests whether the app satisfies a pending rule without input. A later action could hide the violation.
    fn decide_pause(&mut self, rule_urgency: DeadlineStatus) -> bool {
        match rule_urgency {
            DeadlineStatus::Idle => false,
            DeadlineStatus::Pending => {
                self.is_paused || (self.pause_budget_ms > 0 && self.rng.random_bool(PAUSE_PROBABILITY))
            }
            DeadlineStatus::Urgent => true,
        }
    }

    /// Returns the previous action again, with a probability that depends on its kind.
    fn generate_repetition(&mut self) -> Option<PlannedAction> {
        let action = self.previous_action.take().filter(|_| self.heuristics.uses_repetition)?;
        let target_spec = match &action {
            Action::Key { .. } => TargetSpec::Focus,
            Action::Scroll { target, .. } => TargetSpec::Point(target.viewport_point?),
            _ => TargetSpec::Target(action.get_target()?.clone()),
        };
        let should_repeat = self.rng.random_bool(get_repetition_probability(&action));
        should_repeat.then(|| PlannedAction::from_single_input(action, Some(target_spec)))
    }

    fn generate_weighted_action(&mut self, menu_condition_results: &[bool]) -> Option<PlannedAction> {
        let entries = self.state.weighted_actions.iter().zip(menu_condition_results);
        let enabled_entries: Vec<_> = entries.filter(|(_, is_enabled)| **is_enabled).map(|(entry, _)| entry).collect();
        if enabled_entries.is_empty() || self.rng.random_bool(SKIP_WEIGHTED_ACTIONS_PROBABILITY) {
            return None;
        }
        let entry = enabled_entries.choose_weighted(&mut self.rng, |entry| entry.weight).ok()?;
        match &entry.action {
            ActionSpec::Keys(keys) => {
                let action = Action::Key { key: keys.choose(&mut self.rng)?.clone(), target: None };
                Some(PlannedAction::from_single_input(action, Some(TargetSpec::Focus)))
            }
            ActionSpec::Element { kind, selector } => {
                let action = match kind {
                    ActionKind::Click => Action::new_click(self.generate_unresolved_target()),
                    _ => self.generate_action_of_kind(*kind),
                };
                let target_spec =
                    TargetSpec::Selector(selector.source.clone(), self.rng.random_range(0..MATCH_OFFSET_LIMIT));
                Some(PlannedAction::from_single_input(action, Some(target_spec)))
            }
        }
    }

    fn choose_action_kind(&mut self, observation: &Observation) -> ActionKind {
        let has_focused_field = observation.focused_field.is_some();
        let has_any_field = has_focused_field || observation.controls.iter().any(|control| control.field.is_some());
        let get_weight = |(kind, weight): &(ActionKind, f64)| match kind {
            ActionKind::Type if has_focused_field && self.heuristics.uses_vocabulary => weight * 2.0,
            ActionKind::Type if !has_any_field => 0.0,
            ActionKind::Resize if self.state.viewports.len() < 2 => 0.0,
            _ => *weight,
        };
        self.action_kind_weights.choose_weighted(&mut self.rng, get_weight).map_or(ActionKind::Wait, |(kind, _)| *kind)
    }

    /// Returns `None` if an action of this `kind` needs no target.
    fn choose_target(&mut self, kind: ActionKind, observation: &Observation) -> Option<TargetSpec> {
        let has_focused_field = observation.focused_field.is_some();
        let random_point_probability = match kind {
            ActionKind::Resize | ActionKind::Wait => return None,
            ActionKind::Key => return Some(TargetSpec::Focus),
            ActionKind::Type if has_focused_field && self.rng.random_bool(TYPE_IN_FOCUSED_FIELD_PROBABILITY) => {
                return Some(TargetSpec::Focus);
            }
            ActionKind::Type => 0.0,
            ActionKind::Click => 0.15,
            ActionKind::Drag | ActionKind::Hover => 0.3,
            ActionKind::Scroll => 0.5,
        };
        if !self.rng.random_bool(random_point_probability)
            && let Some(control_index) = self.choose_control(kind, &observation.controls)
        {
            return Some(TargetSpec::Control(control_index));
        }
        if kind == ActionKind::Type {
            return Some(TargetSpec::Focus);
        }
        Some(TargetSpec::Point(self.generate_point(&observation.controls)))
    }

    /// Returns an index into `controls`, or `None` if none of them accepts an action of this `kind`.
    fn choose_control(&mut self, kind: ActionKind, controls: &[Control]) -> Option<usize> {
        let novelty_weights = if self.heuristics.uses_novelty {
            self.novelty_model.compute_weights(kind, controls)
        } else {
            vec![1.0; controls.len()]
        };
        let get_weight = |index: &usize| novelty_weights[*index] * get_control_weight(&controls[*index], kind);
        let indexes: Vec<_> = (0..controls.len()).collect();
        let index = *indexes.choose_weighted(&mut self.rng, get_weight).ok()?;
        // The use is recorded before the action is executed, so that an unreachable control loses weight too.
        self.novelty_model.record_use(kind, &controls[index]);
        Some(index)
    }

    fn generate_point(&mut self, controls: &[Control]) -> Point {
        if self.heuristics.uses_pointer_attraction && self.rng.random_bool(POINTER_MODEL_PROBABILITY) {
            self.pointer_model.simulate_movement(controls, self.viewport, &mut self.rng)
        } else {
            [self.viewport.width, self.viewport.height].map(|length| self.rng.random_range(0..length as i32))
        }
    }

    /// Returns two or three clicks and key presses, the first of which is of `first_kind`.
    fn generate_burst(&mut self, first_kind: ActionKind, observation: &Observation) -> PlannedAction {
        let enabled_kinds: Vec<_> = [ActionKind::Click, ActionKind::Key]
            .into_iter()
            .filter(|kind| self.state.action_kind_weights.contains(*kind))
            .collect();
        let mut actions = Vec::new();
        let mut target_specs = Vec::new();
        for input_index in 0..MAX_BURST_INPUT_COUNT {
            // The first input ignores `random_kind`, but skipping the draw would change the actions of every seed.
            let random_kind = enabled_kinds.choose(&mut self.rng).copied();
            let kind = if input_index == 0 { Some(first_kind) } else { random_kind };
            if kind == Some(ActionKind::Key) {
                actions.push(self.generate_action_of_kind(ActionKind::Key));
                // The focused element is unknown until the preceding inputs have been dispatched.
                target_specs.push(None);
            } else {
                actions.push(Action::new_click(self.generate_unresolved_target()));
                target_specs.push(self.choose_target(ActionKind::Click, observation));
            }
        }
        let input_count = self.rng.random_range(MIN_BURST_INPUT_COUNT..=MAX_BURST_INPUT_COUNT);
        actions.truncate(input_count);
        target_specs.truncate(input_count);
        PlannedAction { action: Action::Burst { actions }, target_specs }
    }

    fn generate_action_of_kind(&mut self, kind: ActionKind) -> Action {
        // Some kinds ignore `target`, but skipping its random draws would change the actions of every seed.
        let target = self.generate_unresolved_target();
        match kind {
            ActionKind::Click => Action::Click { target, kind: self.choose_click_kind() },
            ActionKind::Drag => {
                Action::Drag { target, delta: self.generate_drag_delta(), interruption: self.generate_interruption() }
            }
            ActionKind::Key => Action::Key { key: self.choose_key(), target: None },
            ActionKind::Type => Action::Type { target, text: String::new() },
            ActionKind::Scroll => Action::Scroll { target, delta: self.generate_scroll_delta() },
            ActionKind::Hover => Action::Hover { target },
            ActionKind::Resize => Action::Resize { viewport: self.choose_other_viewport() },
            ActionKind::Wait => Action::Wait { ms: self.rng.random_range(10..=120) },
        }
    }

    fn generate_interruption(&mut self) -> Option<Interruption> {
        let weighted_kinds =
            [ActionKind::Key, ActionKind::Key, ActionKind::Key, ActionKind::Scroll, ActionKind::Resize];
        let kind = *weighted_kinds.choose(&mut self.rng)?;
        if !self.state.action_kind_weights.contains(kind) || !self.rng.random_bool(INTERRUPTION_PROBABILITY) {
            return None;
        }
        Some(match kind {
            ActionKind::Key => Interruption::Key(self.choose_key()),
            ActionKind::Scroll => Interruption::Scroll(self.generate_scroll_delta()),
            _ => Interruption::Resize(self.choose_other_viewport()),
        })
    }

    /// Returns a target that has only a random position within its element.
    fn generate_unresolved_target(&mut self) -> Target {
        let offset_percent = std::array::from_fn(|_| self.rng.random_range(10..=90));
        Target { offset_percent: Some(offset_percent), ..Target::default() }
    }

    fn generate_drag_delta(&mut self) -> Point {
        let max_distance = *[30, 100, 300].choose(&mut self.rng).unwrap_or(&100);
        std::array::from_fn(|_| {
            let distance = self.rng.random_range(8..=max_distance);
            if self.rng.random() { distance } else { -distance }
        })
    }

    fn generate_scroll_delta(&mut self) -> Point {
        let distance = self.rng.random_range(1..=5) * WHEEL_NOTCH_PIXELS;
        let is_forward = self.rng.random_bool(SCROLL_FORWARD_PROBABILITY);
        let is_horizontal = self.rng.random_bool(SCROLL_HORIZONTAL_PROBABILITY);
        let delta = if is_forward { distance } else { -distance };
        if is_horizontal { [delta, 0] } else { [0, delta] }
    }

    fn choose_click_kind(&mut self) -> ClickKind {
        let entry = CLICK_KIND_WEIGHTS.choose_weighted(&mut self.rng, |(_, weight)| *weight);
        entry.map_or(ClickKind::Single, |(kind, _)| *kind)
    }

    fn choose_key(&mut self) -> Key {
        let entry = KEY_WEIGHTS.choose_weighted(&mut self.rng, |(_, weight)| *weight).ok();
        entry.and_then(|(name, _)| name.parse().ok()).unwrap_or_else(|| Key::new("Escape"))
    }

    /// Returns the current viewport if the state has no other.
    fn choose_other_viewport(&mut self) -> Viewport {
        let other_viewports: Vec<_> =
            self.state.viewports.iter().filter(|viewport| **viewport != self.viewport).collect();
        other_viewports.choose(&mut self.rng).map_or(self.viewport, |viewport| **viewport)
    }
}

fn get_repetition_probability(action: &Action) -> f64 {
    match action {
        Action::Scroll { .. } => 0.7,
        Action::Key { key, .. } if key.name.starts_with("Arrow") || key.name == "Tab" => 0.5,
        Action::Click { kind: ClickKind::Single, .. } | Action::Key { .. } => 0.15,
        Action::Drag { .. } | Action::Type { .. } => 0.1,
        Action::Click { kind: ClickKind::Double, .. } => 0.03,
        Action::Click { .. } => 0.005,
        Action::Fill { .. }
        | Action::Navigate { .. }
        | Action::Back {}
        | Action::Forward {}
        | Action::AcceptDialog { .. }
        | Action::Hover { .. }
        | Action::Resize { .. }
        | Action::Wait { .. }
        | Action::Burst { .. } => 0.0,
    }
}

/// Returns the relative weight of `control` as the target of an action of this `kind`.
fn get_control_weight(control: &Control, kind: ActionKind) -> f64 {
    match kind {
        _ if control.is_withheld => 0.0,
        // Typing needs only focus, so a covered field is allowed.
        ActionKind::Type => f64::from(control.field.is_some()),
        _ if control.is_covered => 0.0,
        ActionKind::Drag if control.is_draggable => DRAGGABLE_CONTROL_WEIGHT,
        _ => 1.0,
    }
}
