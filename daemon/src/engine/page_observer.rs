//! Takes the observations of one page, and passes them to its rule monitor and activity log.

use soakd_config::{Action, BUILT_IN_VALUES};
use soakd_probes::{
    protocol::calls::{LastAction, Observation, Observe, RuleInputs},
    rules::evaluator::Violation,
};

use super::{
    activity_log::ActivityLog,
    error::Result,
    page_driver::PageDriver,
    page_options::{ObservationLevel, PageOptions},
    page_spec::PageSpec,
    phase::Phase,
    probe_client,
    rule_monitor::{self, RuleMonitor},
    run_context::RunContext,
};

/// What an observation does while an animation frame is pending. See [`Observe::skip_if_frame_pending`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PendingFramePolicy {
    Observe,
    SkipObservation,
}

pub(super) struct PageObserver<'a> {
    spec: &'a PageSpec,
    level: ObservationLevel,
    phase: Phase,
    rule_monitor: RuleMonitor<'a>,
    activity_log: ActivityLog,
    observation: Observation,
    /// The observation from before the last action.
    previous_observation: Observation,
    /// The number of steps that have started.
    step_count: u64,
    /// The number of steps plus the number of observed waits between steps. The `before` values of rules advance with
    /// each such action.
    action_count: u64,
}

impl<'a> PageObserver<'a> {
    pub fn new(context: RunContext<'a>, options: &PageOptions) -> Self {
        let phase = if context.spec.state.setup_scenarios.is_empty() {
            Phase::Running { is_user_input: false }
        } else {
            Phase::Setup { is_user_input: false }
        };
        Self {
            spec: context.spec,
            level: options.observation_level,
            phase,
            rule_monitor: RuleMonitor::new(context.spec, &context.options.mute_reasons, options.max_rule_timeout),
            activity_log: ActivityLog::default(),
            observation: Observation::default(),
            previous_observation: Observation::default(),
            step_count: 0,
            action_count: 0,
        }
    }

    pub fn get_observation_level(&self) -> ObservationLevel {
        self.level
    }

    pub fn get_page_phase(&self) -> Phase {
        self.phase
    }

    pub fn get_rule_monitor(&self) -> &RuleMonitor<'a> {
        &self.rule_monitor
    }

    pub fn get_activity_log(&self) -> &ActivityLog {
        &self.activity_log
    }

    pub fn get_observation(&self) -> &Observation {
        &self.observation
    }

    pub fn get_previous_observation(&self) -> &Observation {
        &self.previous_observation
    }

    pub fn get_step_count(&self) -> u64 {
        self.step_count
    }

    pub fn mark_control_covered(&mut self, control_index: usize) {
        self.observation.controls[control_index].is_covered = true;
    }

    pub fn take_withheld_labels(&mut self) -> Vec<String> {
        std::mem::take(&mut self.observation.withheld_labels)
    }

    pub fn take_auth_rejection(&mut self) -> bool {
        self.activity_log.take_auth_rejection()
    }

    pub fn set_user_input(&mut self, is_user_input: bool) {
        self.phase = self.phase.with_user_input(is_user_input);
    }

    /// Records that user input has replaced the document. The timers of the new document are numbered from 0.
    pub fn record_navigation(&mut self) {
        self.phase = self.phase.to_navigated();
        self.observation.pending_work.timer_sequence = 0;
    }

    /// Starts the `Running` phase at step 0.
    pub fn finish_setup(&mut self, driver: &PageDriver) {
        self.collect_activity(driver);
        self.activity_log.attribute_failures_to_page_load();
        self.phase = Phase::Running { is_user_input: false };
        self.step_count = 0;
    }

    pub fn start_step(&mut self) {
        self.step_count += 1;
        self.activity_log.clear_console_lines();
    }

    /// Counts `action`, and returns whether to execute it. If it resizes to an unlisted viewport, records that violation
    /// and returns false.
    pub fn try_start_action(&mut self, driver: &PageDriver, action: &Action) -> bool {
        self.action_count += 1;
        if self.phase.evaluates_rules()
            && let Some(violation) = self.rule_monitor.find_viewport_violation(action)
        {
            self.record_violation(driver, violation);
            return false;
        }
        true
    }

    /// Whether a step ends with an observation. Menu conditions need an observation at every level.
    pub fn needs_observation(&self) -> bool {
        let has_menu_conditions = self.spec.expressions.menu_condition_indexes.iter().any(Option::is_some);
        self.phase.evaluates_rules() && (self.level != ObservationLevel::None || has_menu_conditions)
    }

    /// For each `menu` entry, whether its menu condition (`when`) was true in the last observation. An entry without a
    /// condition is true.
    pub fn evaluate_menu_conditions(&self) -> Vec<bool> {
        let rule_results = self.observation.rule_results.as_ref();
        let is_true = |index: usize| rule_results.is_some_and(|results| results.conditions.get(index) == Some(&true));
        self.spec
            .expressions
            .menu_condition_indexes
            .iter()
            .map(|condition_index| condition_index.is_none_or(is_true))
            .collect()
    }

    /// Moves the tab's buffered events into the activity log.
    pub fn collect_activity(&mut self, driver: &PageDriver) {
        self.activity_log.record_events(driver.get_tab().take_page_events(), self.step_count);
    }

    /// Observes the page at once, without recording the observation.
    pub async fn observe_page(&mut self, driver: &PageDriver<'_>) -> Result<Observation> {
        let call = self.create_observe_call(driver, None, PendingFramePolicy::Observe);
        driver.call_probe(call).await
    }

    /// Renders an animation frame, and observes the result without recording it.
    pub async fn observe_after_frame(
        &mut self,
        driver: &PageDriver<'_>,
        action: Option<&Action>,
        policy: PendingFramePolicy,
    ) -> Result<Observation> {
        // The call has the built-in counts. If a rule reads them, they must include this animation frame's events.
        if self.spec.expressions.uses_built_in_values() {
            driver.get_tab().advance_frame().await?;
            let call = self.create_observe_call(driver, action, policy);
            driver.call_probe(call).await
        } else {
            let call = self.create_observe_call(driver, action, policy);
            probe_client::call_probe_after_frame(driver.get_tab(), call).await
        }
    }

    /// Observes and records the page's initial values. The timers that are pending remain to be awaited by settling.
    pub async fn record_initial_observation(&mut self, driver: &PageDriver<'_>) -> Result<()> {
        let timer_sequence = self.observation.pending_work.timer_sequence;
        let observation = self.observe_page(driver).await?;
        self.record_observation(driver, Some(observation))?;
        self.observation.pending_work.timer_sequence = timer_sequence;
        Ok(())
    }

    /// Collects the tab's events. Makes `observation`, if any, the current one, and evaluates the rules on it.
    pub fn record_observation(&mut self, driver: &PageDriver, observation: Option<Observation>) -> Result<()> {
        // The counts are read first, so that they equal those that the observation's expressions received.
        let built_in_counts = self.read_built_in_counts(driver);
        self.collect_activity(driver);
        let Some(observation) = observation else { return Ok(()) };
        if self.level == ObservationLevel::None || !self.phase.evaluates_rules() {
            self.observation = observation;
            return Ok(());
        }
        let elapsed = driver.get_clock().get_elapsed();
        let failures = self.rule_monitor.evaluate_observation(&observation, built_in_counts, elapsed)?;
        self.previous_observation = std::mem::replace(&mut self.observation, observation);
        for failure in failures {
            self.activity_log.record_failure(failure, self.step_count, driver.get_block_exposure());
        }
        if !self.spec.state.allows_external_requests
            && let Some(violation) = rule_monitor::find_external_request_violation(driver.list_blocked_requests())
        {
            self.record_violation(driver, violation);
        }
        Ok(())
    }

    fn record_violation(&mut self, driver: &PageDriver, violation: Violation) {
        if let Some(failure) = self.rule_monitor.record_violation(violation) {
            self.activity_log.record_failure(failure, self.step_count, driver.get_block_exposure());
        }
    }

    /// The values of [`BUILT_IN_VALUES`], in that order.
    fn read_built_in_counts(&self, driver: &PageDriver) -> [u64; 3] {
        // Writes to the app's own origin are blocked by default, which must not violate a rule about blocked requests.
        let blocked_request_count = driver.get_tab().read_write_log(|log| {
            log.blocked_request_counts
                .iter()
                .filter(|(request, _)| request.is_external_origin)
                .map(|(_, count)| count)
                .sum()
        });
        let activity_log = &self.activity_log;
        [blocked_request_count, activity_log.get_failed_response_count(), activity_log.get_console_error_count()]
    }

    fn create_observe_call(
        &mut self,
        driver: &PageDriver,
        action: Option<&Action>,
        policy: PendingFramePolicy,
    ) -> Observe {
        self.collect_activity(driver);
        let evaluates_expressions = self.needs_observation() && !self.spec.expressions.is_empty();
        let rule_inputs = evaluates_expressions.then(|| RuleInputs {
            step_number: self.action_count,
            action: LastAction::from_action(action),
            counts: BUILT_IN_VALUES.into_iter().zip(self.read_built_in_counts(driver)).collect(),
        });
        Observe {
            step_number: self.step_count,
            after_timer_sequence: self.observation.pending_work.timer_sequence,
            skip_if_animation_frame_pending: policy == PendingFramePolicy::SkipObservation,
            include_screen_hash: self.level != ObservationLevel::None,
            include_controls: self.level == ObservationLevel::RulesAndControls,
            include_pixels: self.level == ObservationLevel::RulesAndPixels,
            include_recurring_timers: self.spec.state.transport.is_some(),
            rule_inputs,
        }
    }
}
