//! Decides, for each step of a walk, whether the model or the random generator selects the action.
//!
//! A *turn* is a sequence of steps that the model selects. It starts when the walk stops finding new controls, and
//! ends at a new screen. The walk pauses for a response only if the previous response was valid and the model is
//! within its fraction of the walk's time. Otherwise random steps continue while the request is pending.

use std::{sync::Arc, time::Duration};

use soakd_config::Action;
use soakd_probes::{
    Event, ModelAnnotation, Reason, ReasonCode, page::coverage::CoverageTracker, protocol::calls::Observation,
    truncate_text,
};
use tokio::{task::JoinHandle, time::Instant};

use super::{
    action_space::ActionSpace,
    client::{MAX_ANNOTATION_LENGTH, ModelClient, ModelError, ModelResponse},
    prompt::{Prompt, PromptBuilder, Selection},
    screen_graph::{ScreenGraph, ScreenKey},
};
use crate::{
    engine::{ActionResolution, Page, Result, RunContext},
    recording::RunRecorder,
    support::blocking::start_blocking,
    walk::limit::WalkLimit,
};

/// A turn starts after this many steps without a new control.
const STALL_STEP_COUNT: u64 = 30;
const MAX_SELECTIONS_PER_TURN: usize = 12;
/// After this many consecutive errors, the model gets no further turn in the walk.
const MAX_CONSECUTIVE_ERRORS: u32 = 3;
const MAX_ANNOTATIONS: usize = 5;
/// A shorter annotation is a placeholder such as "none" or "nothing".
const MIN_ANNOTATION_BYTES: usize = 8;
const MAX_DISCOVERED_SCREENS: usize = 20;

pub enum PolicyDecision {
    UseRandomAction,
    /// No step is executed, and the caller asks again.
    WaitForModel,
    /// The walk executes this action, whose target is resolved.
    Execute(Action),
}

/// A new screen that the model's steps reached.
pub struct DiscoveredScreen {
    pub key: ScreenKey,
    /// The steps from the opening screen to the screen on which `steps` start.
    pub prefix: Vec<Action>,
    pub steps: Vec<Action>,
}

/// A request that runs on another thread.
struct PendingRequest {
    response: JoinHandle<std::result::Result<ModelResponse, ModelError>>,
    action_space: ActionSpace,
    screenshot_png: Vec<u8>,
}

struct RecordedAnnotation {
    structure_hash: u32,
    text: String,
}

pub struct LlmPolicy<'a> {
    recorder: &'a RunRecorder<'a>,
    client: Arc<ModelClient>,
    prompt_builder: PromptBuilder<'a>,
    screen_graph: ScreenGraph,
    pending_request: Option<PendingRequest>,

    is_turn_active: bool,
    turn_selections: Vec<Selection>,
    steps_since_new_control: u64,
    /// The model's steps since the last random step.
    route_steps: Vec<Action>,
    /// The steps from the opening screen to the screen on which `route_steps` start.
    route_prefix: Vec<Action>,

    should_wait_for_response: bool,
    consecutive_error_count: u32,
    last_error: Option<ModelError>,

    max_time_fraction: f64,
    planned_walk_duration: Duration,
    /// The time during which the walk waited for the model or executed its steps.
    used_time: Duration,
    /// The start of the interval that has not been added to `used_time` yet.
    active_since: Option<Instant>,

    response_count: u64,
    step_count: u64,
    annotations: Vec<RecordedAnnotation>,
    discovered_screens: Vec<DiscoveredScreen>,
}

impl<'a> LlmPolicy<'a> {
    /// Returns `None` if no model is configured.
    pub fn new(
        context: RunContext<'a>,
        recorder: &'a RunRecorder<'a>,
        opening_observation: &Observation,
        limit: WalkLimit,
    ) -> std::result::Result<Option<Self>, ModelError> {
        let Some(config) = &context.options.model else { return Ok(None) };
        Ok(Some(Self {
            recorder,
            client: Arc::new(ModelClient::new(config)?),
            prompt_builder: PromptBuilder::new(context),
            screen_graph: ScreenGraph::new(opening_observation),
            pending_request: None,
            is_turn_active: false,
            turn_selections: Vec::new(),
            steps_since_new_control: STALL_STEP_COUNT,
            route_steps: Vec::new(),
            route_prefix: Vec::new(),
            should_wait_for_response: false,
            consecutive_error_count: 0,
            last_error: None,
            max_time_fraction: config.max_time_fraction,
            planned_walk_duration: match limit {
                WalkLimit::Duration(duration) => duration,
                WalkLimit::Steps(_) => context.spec.state.walk_duration,
            },
            used_time: Duration::ZERO,
            active_since: None,
            response_count: 0,
            step_count: 0,
            annotations: Vec::new(),
            discovered_screens: Vec::new(),
        }))
    }

    /// `elapsed` is the time since the start of the walk.
    pub async fn decide_next_step(
        &mut self,
        page: &mut Page<'_>,
        coverage: &CoverageTracker,
        elapsed: Duration,
    ) -> Result<PolicyDecision> {
        let now = Instant::now();
        if let Some(active_since) = self.active_since.take() {
            self.used_time += now - active_since;
        }
        let decision = self.advance_turn(page, coverage, elapsed).await?;
        match decision {
            PolicyDecision::UseRandomAction => self.route_steps.clear(),
            PolicyDecision::WaitForModel | PolicyDecision::Execute(_) => self.active_since = Some(now),
        }
        Ok(decision)
    }

    async fn advance_turn(
        &mut self,
        page: &mut Page<'_>,
        coverage: &CoverageTracker,
        elapsed: Duration,
    ) -> Result<PolicyDecision> {
        if let Some(request) = self.pending_request.take_if(|request| request.response.is_finished()) {
            return self.handle_response(request, page).await;
        }
        // An active turn may use the time allowance of the whole walk, because a partly filled form reaches nothing.
        let has_time_left = self.used_time < self.planned_walk_duration.max(elapsed).mul_f64(self.max_time_fraction);
        if self.pending_request.is_some() {
            // After one random step the response is stale, so waiting does not resume.
            self.should_wait_for_response &= has_time_left;
            if !self.should_wait_for_response {
                return Ok(PolicyDecision::UseRandomAction);
            }
            page.wait_one_animation_frame().await?;
            return Ok(PolicyDecision::WaitForModel);
        }

        if self.is_turn_active {
            if !has_time_left || self.turn_selections.len() >= MAX_SELECTIONS_PER_TURN {
                self.end_turn();
                return Ok(PolicyDecision::UseRandomAction);
            }
        } else if self.can_start_turn(elapsed) {
            self.is_turn_active = true;
        } else {
            return Ok(PolicyDecision::UseRandomAction);
        }

        let Some(prompt) = self.prompt_builder.build_prompt(page, coverage, &self.turn_selections).await? else {
            self.end_turn();
            return Ok(PolicyDecision::UseRandomAction);
        };
        self.start_request(prompt);
        Ok(PolicyDecision::WaitForModel)
    }

    fn can_start_turn(&self, elapsed: Duration) -> bool {
        self.steps_since_new_control >= STALL_STEP_COUNT
            && self.used_time <= elapsed.mul_f64(self.max_time_fraction)
            && self.consecutive_error_count < MAX_CONSECUTIVE_ERRORS
    }

    fn end_turn(&mut self) {
        self.is_turn_active = false;
        self.steps_since_new_control = 0;
        self.turn_selections.clear();
    }

    fn start_request(&mut self, Prompt { request, action_space, screenshot_png }: Prompt) {
        let client = Arc::clone(&self.client);
        let response = start_blocking(move || client.send_request(&request));
        self.pending_request = Some(PendingRequest { response, action_space, screenshot_png });
    }

    async fn handle_response(&mut self, request: PendingRequest, page: &Page<'_>) -> Result<PolicyDecision> {
        let response = match request.response.await.map_err(ModelError::from).flatten() {
            Ok(response) => response,
            Err(error) => {
                self.consecutive_error_count += 1;
                self.last_error = Some(error);
                self.should_wait_for_response = false;
                self.end_turn();
                return Ok(PolicyDecision::UseRandomAction);
            }
        };
        self.response_count += 1;
        self.consecutive_error_count = 0;
        self.should_wait_for_response = true;

        let observation = page.get_observation();
        if let Some(text) = &response.annotation {
            self.record_annotation(text, observation.structure_hash, &request.screenshot_png)?;
        }
        let input_text = response.input_text.unwrap_or_default();
        let planned_action = request.action_space.into_planned_action(&response.action_label, &input_text);
        self.turn_selections
            .push(Selection { screen_hash: observation.screen_hash, action_label: response.action_label });
        let Some(planned_action) = planned_action else { return Ok(PolicyDecision::WaitForModel) };
        let ActionResolution::Resolved { action, .. } = page.resolve_action(planned_action).await? else {
            return Ok(PolicyDecision::WaitForModel);
        };

        if self.route_steps.is_empty() {
            self.route_prefix = self.screen_graph.get_current_path();
        }
        self.route_steps.push(action.clone());
        self.step_count += 1;
        Ok(PolicyDecision::Execute(action))
    }

    /// Records at most one annotation per page structure, and each text once.
    fn record_annotation(&mut self, text: &str, structure_hash: u32, screenshot_png: &[u8]) -> Result<()> {
        let text = truncate_text(text.replace(char::is_control, " ").trim(), MAX_ANNOTATION_LENGTH);
        let is_duplicate =
            self.annotations.iter().any(|recorded| recorded.structure_hash == structure_hash || recorded.text == text);
        if text.len() < MIN_ANNOTATION_BYTES || is_duplicate || self.annotations.len() >= MAX_ANNOTATIONS {
            return Ok(());
        }
        self.annotations.push(RecordedAnnotation { structure_hash, text: text.clone() });
        let file_name = format!("flag-{}.png", self.annotations.len());
        let screenshot = self.recorder.artifacts.save_file(&file_name, screenshot_png)?;
        self.recorder.events.emit(Event::Annotation(ModelAnnotation { text, screenshot_path: screenshot }));
        Ok(())
    }

    /// Must be called after every step, random ones included. If the model has just reached a new screen, returns the
    /// route to it from the opening screen.
    pub fn record_step(
        &mut self,
        previous_observation: &Observation,
        action: &Action,
        observation: &Observation,
    ) -> Option<Vec<Action>> {
        let new_key = self.screen_graph.record_step(previous_observation, action, observation);
        if let Some(ScreenKey::Control(_)) = new_key {
            self.steps_since_new_control = 0;
        } else {
            self.steps_since_new_control += 1;
        }
        let key = new_key?;
        if self.route_steps.is_empty() {
            return None;
        }
        self.end_turn();
        let prefix = std::mem::take(&mut self.route_prefix);
        let steps = std::mem::take(&mut self.route_steps);
        let route = [&prefix[..], &steps].concat();
        self.discovered_screens.push(DiscoveredScreen { key, prefix, steps });
        Some(route)
    }

    pub fn create_summary_note(&self) -> Reason {
        if self.response_count == 0 {
            return match &self.last_error {
                Some(error) => error.to_unavailable_note(),
                None => Reason::new(
                    ReasonCode::ModelUnavailable,
                    "The model gave no answer before the walk ended, so it took no step.",
                ),
            };
        }
        let mut text = format!(
            "The model had {:.1} s of the walk. Steps: {}. New screens: {}.",
            self.used_time.as_secs_f64(),
            self.step_count,
            self.discovered_screens.len()
        );
        if let Some(error) = &self.last_error {
            text = format!("{text} At least once it {error}.");
        }
        Reason::new(ReasonCode::ModelSummary, text)
    }

    pub fn into_discovered_screens(mut self) -> Vec<DiscoveredScreen> {
        self.discovered_screens.truncate(MAX_DISCOVERED_SCREENS);
        self.discovered_screens
    }
}
