//! An open page, and the execution of steps in it.

use std::{collections::BTreeSet, rc::Rc, time::Duration};

use soakd_baselines::Rect;
use soakd_browser::{BlockedRequestCounts, BlockedWriteExposure, FRAME_INTERVAL, Input, Tab};
use soakd_config::{Action, Checkpoint, Point};
use soakd_probes::{
    protocol::calls::{Call, Observation, ResourceMeasurement},
    rules::evaluator::{DeadlineStatus, RuleEvaluator},
};
use soakd_search::PlannedAction;
use tokio::time::Instant;

use super::{
    auth::{cache::AuthState, monitor::AuthMonitor},
    capture::{self, Capture, CaptureOutcome},
    error::Result,
    failure_log::FailureLog,
    input_dispatch::dispatch_action,
    navigation::follow_navigation,
    page_driver::PageDriver,
    page_observer::PageObserver,
    page_options::PageOptions,
    run_context::RunContext,
    settle::settle_page,
    step_outcome::{ActionResolution, Divergence, ReplayOutcome, StepOutcome, TargetError},
    target_resolution::TargetResolver,
};

const TARGET_POLL_INTERVAL: Duration = Duration::from_millis(50);
const PENDING_RULE_POLL_INTERVAL: Duration = Duration::from_millis(25);
const THROTTLE_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long `drain_pending_rules` waits for the latency measurement of a playback transport that has just started.
const LATENCY_TIMEOUT: Duration = Duration::from_secs(1);
const POSITION_OUTSIDE_VIEWPORT: Point = [-1, -1];
/// Time for the effects of the pointer leaving an element, such as a tooltip fading out.
const POINTER_LEAVE_WAIT: Duration = Duration::from_millis(500);

pub struct Page<'a> {
    context: RunContext<'a>,
    has_exclusive_lock: bool,
    pub(super) driver: PageDriver<'a>,
    pub(super) observer: PageObserver<'a>,
    pub(super) auth_monitor: AuthMonitor<'a>,
}

impl<'a> Page<'a> {
    pub(super) fn new(
        tab: Tab<'a>,
        context: RunContext<'a>,
        options: &PageOptions,
        auth_state: Option<Rc<AuthState>>,
    ) -> Self {
        Self {
            context,
            has_exclusive_lock: options.has_exclusive_lock,
            driver: PageDriver::new(tab, context.spec, options),
            observer: PageObserver::new(context, options),
            auth_monitor: AuthMonitor::new(context.spec, &context.resources.auth_cache, auth_state),
        }
    }

    pub fn get_tab(&self) -> &Tab<'a> {
        self.driver.get_tab()
    }

    pub fn into_tab(self) -> Tab<'a> {
        self.driver.into_tab()
    }

    pub fn get_observation(&self) -> &Observation {
        self.observer.get_observation()
    }

    /// The observation from before the last action.
    pub fn get_previous_observation(&self) -> &Observation {
        self.observer.get_previous_observation()
    }

    /// The number of steps that have started, excluding those of the setup.
    pub fn get_step_count(&self) -> u64 {
        self.observer.get_step_count()
    }

    pub fn get_rule_evaluator(&self) -> &RuleEvaluator<'a> {
        self.observer.get_rule_monitor().get_evaluator()
    }

    /// Whether an unmuted rule has been violated, after which the results of further steps are meaningless.
    pub fn has_violation(&self) -> bool {
        self.observer.get_rule_monitor().has_violation()
    }

    pub fn get_deadline_status(&self) -> DeadlineStatus {
        self.get_rule_evaluator().get_deadline_status(self.get_elapsed())
    }

    /// For each `menu` entry, whether its menu condition (`when`) was true in the last observation.
    pub fn evaluate_menu_conditions(&self) -> Vec<bool> {
        self.observer.evaluate_menu_conditions()
    }

    pub fn get_failures(&self) -> &FailureLog {
        self.observer.get_activity_log().get_failures()
    }

    /// The origins of the third-party child frames that threw an error.
    pub fn get_failing_third_party_origins(&self) -> &BTreeSet<String> {
        self.observer.get_activity_log().get_failing_third_party_origins()
    }

    /// The console output of the last step.
    pub fn get_console_lines(&self) -> &[String] {
        self.observer.get_activity_log().get_console_lines()
    }

    pub fn get_request_count(&self) -> u64 {
        self.observer.get_activity_log().get_request_count()
    }

    pub fn list_blocked_requests(&self) -> BlockedRequestCounts {
        self.driver.list_blocked_requests()
    }

    /// The number of blocked requests whose failure the page can observe, which excludes beacons.
    pub fn count_observable_blocked_requests(&self) -> u64 {
        self.get_tab().read_write_log(|log| log.observable_blocked_write_count)
    }

    pub fn get_blocked_write_exposure(&self) -> BlockedWriteExposure {
        self.driver.get_block_exposure()
    }

    /// Adds the browser events since the last observation to the failures, console lines and counts.
    pub fn collect_activity(&mut self) {
        self.observer.collect_activity(&self.driver);
    }

    /// Marks a control of the current observation as covered, so that it is not selected again before the next one.
    pub fn mark_control_covered(&mut self, control_index: usize) {
        self.observer.mark_control_covered(control_index);
    }

    /// Removes and returns the labels of the controls on which the safety filter cancelled input in the last action.
    pub fn take_withheld_labels(&mut self) -> Vec<String> {
        self.observer.take_withheld_labels()
    }

    pub async fn call_probe<C: Call>(&self, call: C) -> Result<C::Response> {
        self.driver.call_probe(call).await
    }

    /// Collects garbage, and then reads the counters.
    pub async fn measure_counters(&self) -> Result<ResourceMeasurement> {
        self.driver.measure_counters().await
    }

    /// The longest delay among the page's active timers.
    pub async fn read_max_timer_delay_ms(&mut self) -> Result<u32> {
        Ok(self.observer.observe_page(&self.driver).await?.pending_work.max_timer_delay_ms)
    }

    /// Fails if the login has expired. On the virtual clock steps do not check the login, so the caller must call this.
    pub async fn verify_login(&mut self) -> Result<()> {
        self.auth_monitor.verify_login(&self.driver, &mut self.observer).await
    }

    /// The page must have been opened with `PageOptions::is_deterministic`.
    pub async fn capture_screenshot(&self, checkpoint: &Checkpoint) -> Result<CaptureOutcome> {
        capture::capture_screenshot(&self.driver, checkpoint).await
    }

    /// Describes the element under each of the `regions` of `capture`.
    pub async fn describe_elements(
        &self,
        capture: &Capture,
        regions: impl Iterator<Item = Rect>,
    ) -> Result<Vec<Option<String>>> {
        capture::describe_elements(&self.driver, capture, regions).await
    }

    /// Finds the targets of `planned_action` in the page, and applies the safety filter to them.
    pub async fn resolve_action(&self, planned_action: PlannedAction) -> Result<ActionResolution> {
        let menu_condition_results = self.evaluate_menu_conditions();
        TargetResolver::new(&self.driver, self.observer.get_page_phase(), &menu_condition_results)
            .resolve_action(planned_action)
            .await
    }

    /// Resolves a recorded step, retrying for up to `timeout` of page time unless the safety filter withholds it.
    pub async fn wait_for_target(&mut self, step: &Action, timeout: Duration) -> Result<ActionResolution> {
        let deadline = self.get_elapsed() + timeout;
        loop {
            let resolution = self.resolve_action(PlannedAction::from_recorded(step)).await?;
            let is_final = matches!(
                resolution,
                ActionResolution::Resolved { .. } | ActionResolution::Unresolved(TargetError::Withheld(_))
            );
            if is_final || self.get_elapsed() >= deadline {
                return Ok(resolution);
            }
            self.wait_and_observe(TARGET_POLL_INTERVAL).await?;
        }
    }

    /// Executes a resolved action as one step: dispatches it, waits for the page to settle, and evaluates the rules.
    pub async fn execute_action(&mut self, action: &Action) -> Result<()> {
        self.observer.start_step();
        self.dispatch_and_observe(action).await?;
        self.throttle_cpu().await
    }

    /// Resolves a recorded step once, and executes it if that succeeds.
    pub async fn replay_step(&mut self, step: &Action) -> Result<StepOutcome> {
        match self.resolve_action(PlannedAction::from_recorded(step)).await? {
            ActionResolution::Resolved { action, .. } => {
                self.execute_action(&action).await?;
                Ok(StepOutcome::Executed)
            }
            ActionResolution::Unresolved(error) => Ok(StepOutcome::Unresolved(error)),
        }
    }

    /// Executes `steps` up to the first whose target is not resolved within `target_timeout`.
    pub async fn replay_steps(&mut self, steps: &[Action], target_timeout: Duration) -> Result<ReplayOutcome> {
        for (index, step) in steps.iter().enumerate() {
            match self.wait_for_target(step, target_timeout).await? {
                ActionResolution::Resolved { action, .. } => self.execute_action(&action).await?,
                ActionResolution::Unresolved(error) => {
                    return Ok(ReplayOutcome::Diverged(Divergence::new(index, step, error)));
                }
            }
        }
        Ok(ReplayOutcome::Completed)
    }

    /// Advances the page's clock without observing the page.
    pub async fn advance_clock(&mut self, duration: Duration) -> Result<()> {
        self.driver.advance_clock(duration).await
    }

    /// Waits, and then evaluates the rules as a step does. The wait does not count as a step.
    pub async fn wait_and_observe(&mut self, duration: Duration) -> Result<()> {
        self.dispatch_and_observe(&Action::Wait { ms: duration.as_millis() as u32 }).await
    }

    /// Waits for one animation frame. Also evaluates any pending rule, so that the caller's idle time neither hides
    /// nor causes a missed deadline.
    pub async fn wait_one_animation_frame(&mut self) -> Result<()> {
        if self.get_deadline_status() == DeadlineStatus::Idle || self.has_violation() {
            self.advance_clock(FRAME_INTERVAL).await
        } else {
            self.wait_and_observe(FRAME_INTERVAL).await
        }
    }

    /// Waits without input until each pending rule is satisfied or violated, and each recent promise rejection has had
    /// time to be handled.
    pub async fn drain_pending_rules(&mut self) -> Result<()> {
        // Only what is pending at the start counts. A busy page may make a rule pending again indefinitely.
        let start_elapsed = self.get_elapsed();
        let start_time = std::time::Instant::now();
        while !self.has_violation() && self.observer.get_page_phase().evaluates_rules() {
            let evaluator = self.get_rule_evaluator();
            let is_awaiting_latency = self.get_elapsed() < start_elapsed + LATENCY_TIMEOUT
                && evaluator.transport.as_ref().is_some_and(|transport| transport.is_awaiting_latency());
            let has_pending_work = evaluator.is_pending_since(start_elapsed)
                || is_awaiting_latency
                || self.get_failures().has_pending_promise_rejection(start_time);
            if !has_pending_work {
                break;
            }
            self.wait_and_observe(PENDING_RULE_POLL_INTERVAL).await?;
        }
        Ok(())
    }

    /// Moves the pointer out of the viewport, so that no element has a hover style.
    pub async fn move_pointer_away(&mut self) -> Result<()> {
        let input = Input::Move { position: POSITION_OUTSIDE_VIEWPORT, is_dragging: false };
        self.get_tab().dispatch_input(&[input]).await?;
        self.wait_and_observe(POINTER_LEAVE_WAIT).await
    }

    fn get_elapsed(&self) -> Duration {
        self.driver.get_clock().get_elapsed()
    }

    async fn dispatch_and_observe(&mut self, action: &Action) -> Result<()> {
        let Self { context, has_exclusive_lock, driver, observer, auth_monitor } = self;
        let phase = observer.get_page_phase();
        driver.enter_input_phase(phase, action);
        let _shared_lock = if *has_exclusive_lock { None } else { Some(context.resources.exclusive_lock.read().await) };
        if !observer.try_start_action(driver, action) {
            return Ok(());
        }
        let step_start = Instant::now();
        let mut settle_result = match dispatch_action(driver, context.options, action).await {
            Ok(()) => settle_page(driver, observer, Some(action), step_start).await,
            Err(error) => Err(error),
        };
        let has_navigated = match &settle_result {
            Ok(_) => driver.is_navigating(phase),
            Err(error) => driver.is_navigation_error(phase, error),
        };
        if has_navigated {
            settle_result = Box::pin(follow_navigation(driver, observer, step_start)).await;
        }
        let rule_result = observer.record_observation(driver, settle_result?);
        auth_monitor.track_token_rotation(driver.get_tab()).await;
        // An expired login can make a rule's expression throw, so the login error has priority.
        auth_monitor.check_login_if_due(driver, observer).await?;
        rule_result
    }

    /// Sleeps while `should_throttle` returns true. Does nothing while a rule's deadline runs in real time, after a
    /// violation, or while the caller holds the exclusive lock.
    async fn throttle_cpu(&self) -> Result<()> {
        let Some(should_throttle) = &self.context.resources.should_throttle else { return Ok(()) };
        let is_real_clock = self.driver.get_clock().is_real();
        let has_real_deadline = is_real_clock && self.get_deadline_status() != DeadlineStatus::Idle;
        if self.has_exclusive_lock || self.has_violation() || has_real_deadline {
            return Ok(());
        }
        let start_time = Instant::now();
        while should_throttle(start_time.elapsed()) {
            tokio::time::sleep(THROTTLE_POLL_INTERVAL).await;
            if is_real_clock {
                self.get_tab().advance_frame().await?;
            }
        }
        Ok(())
    }
}
