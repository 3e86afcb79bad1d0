//! Executes the steps of a walk, and samples the page's counters between them.

use std::{collections::HashMap, time::Duration};

use soakd_browser::BlockedWriteExposure;
use soakd_config::{Action, TrailWriter};
use soakd_probes::{
    Event, ReasonCode, Sample, WalkStats,
    leak::sample_analysis::SampleAnalyzer,
    page::{
        coverage::{CoverageTracker, compute_screen_hash},
        sampling::compute_next_sample_time,
    },
    rules::transport::{LATENCY_SERIES_NAME, TICKS_SERIES_NAME},
};
use soakd_search::{ActionGenerator, Heuristics, StepHistory, is_field_edit, is_input};
use tokio::time::Instant;

use super::{
    limit::WalkLimit,
    llm::{LlmPolicy, PolicyDecision},
    result::{MAX_EXPLORATION_CHECK_STEPS, WalkData, WalkResult},
};
use crate::{
    engine::{
        ActionResolution, Failure, FailureOccurrence, LazyBrowser, ObservationLevel, Page, PageError, PageOptions,
        Result, RunContext, TargetError, open_page,
    },
    recording::{
        AnalysisOutput, AnalysisResult, ProgressPhase, RunRecorder, WalkProgress, create_untested_controls_note,
    },
};

const PAGE_OPTIONS: PageOptions =
    PageOptions { observation_level: ObservationLevel::RulesAndControls, ..PageOptions::REPLAY };
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// After this many consecutive actions that cannot be executed, the step is [`FALLBACK_ACTION`].
const MAX_SELECTION_ATTEMPTS: usize = 30;
const FALLBACK_ACTION: Action = Action::Wait { ms: 50 };

/// Opens the page of `context`, and executes random steps until `limit` or the first fatal failure.
pub async fn execute_walk(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    limit: WalkLimit,
) -> AnalysisOutput<WalkResult> {
    AnalysisOutput::collect(async |result| {
        recorder.report_phase(ProgressPhase::OpeningPage);
        let browser_version = browser.get_or_launch().await?.get_version().to_owned();
        let page = match open_page(browser, context, PAGE_OPTIONS).await {
            Ok(page) => page,
            Err(error) => {
                let occurrence = convert_to_occurrence(error, 0, BlockedWriteExposure::None)?;
                return Ok(WalkResult { failures: vec![occurrence], ..WalkResult::default() });
            }
        };
        let llm_policy = LlmPolicy::new(context, recorder, page.get_observation(), limit).unwrap_or_else(|error| {
            result.notes.push(error.to_unavailable_note());
            None
        });
        let mut walker = Walker::new(page, context, recorder, llm_policy)?;
        let outcome = walker.execute_steps(limit).await;
        walker.finish(browser_version, outcome, result)
    })
    .await
}

/// Returns `error` itself if it is not a failure of the page.
fn convert_to_occurrence(
    error: PageError,
    step: u64,
    block_exposure: BlockedWriteExposure,
) -> Result<FailureOccurrence> {
    let failure = Failure::from_page_error(&error).ok_or(error)?;
    Ok(FailureOccurrence::new(failure, step, block_exposure))
}

struct Walker<'run, 'page> {
    page: Page<'page>,
    context: RunContext<'run>,
    recorder: &'run RunRecorder<'run>,
    generator: ActionGenerator<'run>,
    llm_policy: Option<LlmPolicy<'run>>,
    trail_writer: TrailWriter,
    data: WalkData,
    started_at: Instant,
    step_count: u64,
    /// The total time spent on the samples between steps.
    sampling_duration: Duration,
    /// The last emitted value of each chart series.
    last_chart_values: HashMap<String, f64>,
}

struct SelectedAction {
    /// The action, with its target resolved.
    action: Action,
    /// The index of the action's target among the controls of the observation before the step.
    control_index: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum ChartUpdate {
    ChangedValues,
    /// Every series gets a point at the end of the walk.
    FinalValues,
}

impl<'run, 'page> Walker<'run, 'page> {
    fn new(
        page: Page<'page>,
        context: RunContext<'run>,
        recorder: &'run RunRecorder<'run>,
        llm_policy: Option<LlmPolicy<'run>>,
    ) -> Result<Self> {
        let state = &context.spec.state;
        let data = WalkData {
            step_history: StepHistory::new(&state.viewports, page.get_observation()),
            sample_analyzer: SampleAnalyzer::new(&state.limits),
            coverage: CoverageTracker::new(page.get_observation()),
            has_responded_to_input: false,
            duration: Duration::ZERO,
            block_exposure: BlockedWriteExposure::None,
            untested_control_labels: Vec::new(),
            steps_without_blocked_writes: Vec::new(),
            steps_with_blocked_writes: Vec::new(),
            discovered_screens: Vec::new(),
        };
        Ok(Self {
            page,
            context,
            recorder,
            generator: ActionGenerator::new(state, context.spec.seed, Heuristics::ALL),
            llm_policy,
            trail_writer: recorder.artifacts.create_trail_writer()?,
            data,
            started_at: Instant::now(),
            step_count: 0,
            sampling_duration: Duration::ZERO,
            last_chart_values: HashMap::new(),
        })
    }

    async fn execute_steps(&mut self, limit: WalkLimit) -> Result<()> {
        let first_sample_duration = self.record_sample().await?;
        self.started_at = Instant::now();
        let mut next_sample_time = compute_next_sample_time(Duration::ZERO, first_sample_duration);
        let mut next_progress_time = Duration::ZERO;
        while !self.page.has_violation() {
            let elapsed = self.started_at.elapsed();
            self.data.duration = elapsed;
            if limit.is_reached(elapsed, self.step_count) {
                break;
            }
            if elapsed >= next_progress_time {
                next_progress_time = elapsed + PROGRESS_INTERVAL;
                self.recorder.report_phase(ProgressPhase::Walking(WalkProgress {
                    seed: self.context.spec.seed,
                    elapsed,
                    step_count: self.step_count,
                    screen_count: self.data.coverage.get_screen_count(),
                }));
            }
            if elapsed >= next_sample_time {
                let sample_duration = self.record_sample().await?;
                self.sampling_duration += sample_duration;
                next_sample_time = compute_next_sample_time(elapsed, self.sampling_duration + sample_duration);
            }
            if let Some(selected_action) = self.select_action().await? {
                self.execute_step(selected_action).await?;
            }
        }
        self.data.duration = self.started_at.elapsed();
        self.page.drain_pending_rules().await?;
        self.emit_chart_values(ChartUpdate::FinalValues);
        self.record_sample().await?;
        Ok(())
    }

    /// Returns `None` while the walk waits for the language model.
    async fn select_action(&mut self) -> Result<Option<SelectedAction>> {
        let decision = match &mut self.llm_policy {
            Some(policy) => {
                policy.decide_next_step(&mut self.page, &self.data.coverage, self.started_at.elapsed()).await?
            }
            None => PolicyDecision::UseRandomAction,
        };
        Ok(match decision {
            PolicyDecision::UseRandomAction => Some(self.select_random_action().await?),
            PolicyDecision::WaitForModel => None,
            PolicyDecision::Execute(action) => Some(SelectedAction { action, control_index: None }),
        })
    }

    async fn select_random_action(&mut self) -> Result<SelectedAction> {
        for _ in 0..MAX_SELECTION_ATTEMPTS {
            let planned_action = self.generator.generate_action(
                self.page.get_observation(),
                &self.page.evaluate_menu_conditions(),
                self.page.get_deadline_status(),
            );
            let control_index = planned_action.get_control_index();
            match self.page.resolve_action(planned_action).await? {
                ActionResolution::Resolved { mut action, field } => {
                    if self.generator.decide_skip(&action, self.page.get_observation()) {
                        continue;
                    }
                    if let Action::Type { text, .. } = &mut action {
                        *text = self.generator.generate_text(&field.unwrap_or_default());
                    }
                    return Ok(SelectedAction { action, control_index });
                }
                ActionResolution::Unresolved(TargetError::Withheld(label)) => {
                    self.data.coverage.record_withheld_control(&label);
                }
                ActionResolution::Unresolved(_) => {
                    if let Some(index) = control_index {
                        self.page.mark_control_covered(index);
                    }
                }
            }
        }
        Ok(SelectedAction { action: FALLBACK_ACTION, control_index: None })
    }

    async fn execute_step(&mut self, SelectedAction { action, control_index }: SelectedAction) -> Result<()> {
        self.trail_writer.append(&action)?;
        self.step_count += 1;
        self.recorder.observer.on_step_started(self.step_count, &action);
        let previous_block_count = self.page.count_observable_blocked_requests();
        self.page.execute_action(&action).await?;
        self.record_write_status(&action, self.page.count_observable_blocked_requests() > previous_block_count);

        let previous_observation = self.page.get_previous_observation();
        let observation = self.page.get_observation();
        let control = control_index.map(|index| &previous_observation.controls[index]);
        let label = control.map(|control| control.label.as_str());
        self.generator.record_step(&action, control.map(|control| control.key), observation);
        self.data.step_history.record_step(&action, label, observation);
        self.data.coverage.record_step(previous_observation, &action, label, observation);
        self.recorder.observer.on_screen_visited(compute_screen_hash(observation));
        if let Some(policy) = &mut self.llm_policy
            && let Some(route) = policy.record_step(previous_observation, &action, observation)
        {
            self.data.step_history.pin_prefix(&route);
        }
        self.emit_chart_values(ChartUpdate::ChangedValues);
        Ok(())
    }

    fn record_write_status(&mut self, action: &Action, has_blocked_write: bool) {
        let previous_observation = self.page.get_previous_observation();
        self.generator.write_tracker.record_step(
            action,
            previous_observation,
            self.page.get_observation(),
            has_blocked_write,
        );
        let steps = if has_blocked_write {
            &mut self.data.steps_with_blocked_writes
        } else {
            &mut self.data.steps_without_blocked_writes
        };
        if steps.len() < MAX_EXPLORATION_CHECK_STEPS && is_input(action) && !is_field_edit(action, previous_observation)
        {
            steps.push(action.clone());
        }
    }

    /// Returns how long the sample took.
    async fn record_sample(&mut self) -> Result<Duration> {
        let sample_started_at = Instant::now();
        let at_ms = if self.step_count == 0 { 0 } else { self.get_elapsed_ms() };
        let counts = self.page.measure_counters().await?.counts;
        let sample = Sample { at_ms, step: self.step_count, counts };
        self.data.step_history.add_sample(sample);
        self.recorder.events.emit_sample(sample, &mut self.data.sample_analyzer);
        Ok(sample_started_at.elapsed())
    }

    fn emit_chart_values(&mut self, update: ChartUpdate) {
        let evaluator = self.page.get_rule_evaluator();
        let mut values: Vec<(&str, f64)> = evaluator
            .get_values()
            .iter()
            .filter(|(name, _)| self.context.spec.state.charted_values.contains(name))
            .filter_map(|(name, json)| Some((name.as_str(), json.parse().ok()?)))
            .collect();
        if let Some(transport) = &evaluator.transport {
            values.push((TICKS_SERIES_NAME, transport.active_tick_count.into()));
            if update == ChartUpdate::ChangedValues
                && let Some(latency_ms) = transport.new_latency_ms
            {
                values.push((LATENCY_SERIES_NAME, latency_ms));
            }
        }
        for (name, value) in values {
            let has_changed = self.last_chart_values.insert(name.to_owned(), value) != Some(value);
            if has_changed || update == ChartUpdate::FinalValues {
                self.recorder.events.emit(Event::SeriesPoint {
                    name: name.to_owned(),
                    at_ms: self.get_elapsed_ms(),
                    value,
                });
            }
        }
    }

    fn get_elapsed_ms(&self) -> u64 {
        self.started_at.elapsed().as_millis() as u64
    }

    /// Emits the walk's statistics and adds its notes to `result`, even if `outcome` is an error.
    fn finish(
        mut self,
        browser_version: String,
        outcome: Result<()>,
        result: &mut AnalysisResult,
    ) -> Result<WalkResult> {
        self.page.collect_activity();
        if let Some(policy) = self.llm_policy.take() {
            result.notes.push(policy.create_summary_note());
            self.data.discovered_screens = policy.into_discovered_screens();
        }
        self.data.has_responded_to_input = self.page.get_observation().has_responded_to_input;
        self.data.block_exposure = self.page.get_blocked_write_exposure();
        self.data.untested_control_labels = self.generator.write_tracker.list_controls_requiring_writes();
        self.emit_statistics(browser_version);

        result.notes.extend(create_untested_controls_note(&self.data.untested_control_labels));
        for origin in self.page.get_failing_third_party_origins() {
            let text = format!("A third-party frame from {origin} threw errors, which are not the app's.");
            result.add_note(ReasonCode::ThirdPartyFrameError, text);
        }
        let is_complete = outcome.is_ok() && !self.page.has_violation();
        if is_complete
            && let Some(transport) = &self.page.get_rule_evaluator().transport
            && let Some(requirement) = transport.find_unmet_requirement()
        {
            result.add_inconclusive_reason(ReasonCode::TransportNotExercised, requirement.to_string());
        }

        let mut failures: Vec<_> = self.page.get_failures().iter().cloned().collect();
        if let Err(error) = outcome {
            failures.push(convert_to_occurrence(error, self.step_count, self.data.block_exposure)?);
        }
        let prefixes = self.data.step_history.prefix_index.clone();
        Ok(WalkResult { failures, prefix_index: prefixes, data: is_complete.then_some(self.data) })
    }

    fn emit_statistics(&mut self, browser_version: String) {
        if let Some(window) = self.data.sample_analyzer.close_window() {
            self.recorder.events.emit(Event::Window(window));
        }
        self.recorder.events.emit(Event::WalkFinished(WalkStats {
            browser: browser_version,
            step_count: self.step_count,
            seconds: self.data.duration.as_secs_f64(),
            sampling_seconds: self.sampling_duration.as_secs_f64(),
            screen_count: self.data.coverage.get_screen_count(),
            coverage: self.data.coverage.get_coverage(&self.data.untested_control_labels),
            transport: self.page.get_rule_evaluator().transport.as_ref().map(|transport| transport.get_stats()),
        }));
    }
}
