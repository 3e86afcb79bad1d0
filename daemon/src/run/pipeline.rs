//! The order of the stages of each kind of job. The result of each stage is recorded before the next one starts.

use std::time::Duration;

use soakd_baselines::BaselineStore;
use soakd_browser::LaunchMode;
use soakd_config::{Action, Author, ExpectedFinding, Scenario, Trail};
use soakd_probes::{Event, FindingKind, ReasonCode, Verdict, WalkStats};
use tokio::time::Instant;

use super::{enabled_checks::has_enabled_check, heartbeats::learn_heartbeats, job::JobKind, open_run::OpenRun};
use crate::{
    analysis::{
        exploration_check::check_exploration,
        leaks::{LeakBrowsers, find_leaks, replay_leak_trail},
        triage::{TriageQueue, describe_replay_problems},
        visual::{
            BaselineChecker, ScenarioProposer, ScreenshotSpec, check_data_drift, find_residual_state,
            verify_model_routes,
        },
    },
    engine::{Failure, LazyBrowser, LoggedOut, PageError, Result, RunContext},
    recording::{AnalysisResult, ProgressPhase, RunRecorder, format_allow_writes_hint_for_requests},
    replay::Replayer,
    walk::{WalkData, WalkLimit, WalkResult, execute_walk},
};

/// The run is aborted if its login expires more often than this without progress in between.
const MAX_LOGIN_RENEWALS: u32 = 5;
/// A walk that lasted this long before its login expired counts as progress.
const MIN_PROGRESS_DURATION: Duration = Duration::from_secs(10);
const MAX_MODEL_PROPOSALS: usize = 5;

pub async fn execute_pipeline(
    context: RunContext<'_>,
    run: &OpenRun<'_>,
    baseline_store: &BaselineStore,
    kind: &JobKind,
) -> Result<()> {
    if let JobKind::Replay(trail) = kind {
        let mut stored_trail = trail.clone();
        // The URL in the original header may contain secrets.
        stored_trail.header.url = trail.header.url.as_ref().map(|_| context.spec.format_stored_url());
        run.recorder.artifacts.save_trail(&stored_trail)?;
    }
    let pipeline = Pipeline::new(context, run, baseline_store).await?;
    match kind {
        JobKind::Walk(limit) => Box::pin(pipeline.execute_walk_job(*limit)).await?,
        JobKind::Check => Box::pin(pipeline.execute_check_job()).await?,
        JobKind::Replay(trail) => Box::pin(pipeline.execute_replay_job(trail)).await?,
    }
    // Crashes and hangs are reported whatever `checks` enables, so the job executes even with no check.
    if !has_enabled_check(context.spec, kind) && run.get_verdict() != Verdict::Fail {
        let text = "Nothing was checked: the enabled `checks` have nothing to test in this run.";
        run.record_result(AnalysisResult::from_inconclusive_reason(ReasonCode::NothingChecked, text));
    }
    Ok(())
}

struct Pipeline<'a> {
    context: RunContext<'a>,
    run: &'a OpenRun<'a>,
    recorder: &'a RunRecorder<'a>,
    baseline_checker: BaselineChecker<'a>,
    /// The browser for walks and replays.
    normal_browser: LazyBrowser,
    /// The browser for screenshots and memory measurements.
    deterministic_browser: LazyBrowser,
    browser_version: String,
    started_at: Instant,
    /// The number of login renewals since a walk last made progress.
    login_renewal_count: u32,
}

impl<'a> Pipeline<'a> {
    async fn new(context: RunContext<'a>, run: &'a OpenRun<'a>, baseline_store: &'a BaselineStore) -> Result<Self> {
        let pooled_browser = context.resources.browser_pool.as_ref().and_then(|pool| pool.borrow_mut().pop());
        let mut deterministic_browser =
            pooled_browser.unwrap_or_else(|| context.options.create_browser(LaunchMode::DeterministicHeap));
        let browser_version = deterministic_browser.get_or_launch().await?.get_version().to_owned();
        Ok(Self {
            context,
            run,
            recorder: &run.recorder,
            baseline_checker: BaselineChecker::new(context, &run.recorder, baseline_store, browser_version.clone()),
            normal_browser: context.options.create_browser(LaunchMode::Normal),
            deterministic_browser,
            browser_version,
            started_at: Instant::now(),
            login_renewal_count: 0,
        })
    }

    async fn execute_walk_job(mut self, limit: WalkLimit) -> Result<()> {
        let state = &self.context.spec.state;
        // Screenshots and scenarios come first, because the walk may change the data on the app's server.
        let screenshot_error = match self.retry_on_login_expiry(Self::check_screenshots_and_scenarios).await {
            Ok(_) => {
                self.retry_on_login_expiry(Self::learn_heartbeats_if_needed).await?;
                None
            }
            // The walk has the same failure, and triages it.
            Err(error) if Failure::from_page_error(&error).is_some() => Some(error),
            Err(error) => return Err(error),
        };

        let mut remaining_limit = limit;
        let walk =
            self.retry_on_login_expiry(async |pipeline| pipeline.attempt_walk(&mut remaining_limit).await).await?;
        if state.checks.visual {
            self.run.record_result(check_data_drift(&mut self.deterministic_browser, self.context).await);
        }

        let deadline = Instant::now() + state.analysis_budget;
        // If a leak search follows, it gets at least half of the budget.
        let has_leak_search = walk.data.is_some() && state.checks.leaks;
        let triage_deadline = if has_leak_search { deadline - state.analysis_budget / 2 } else { deadline };
        self.retry_on_login_expiry(async |pipeline| pipeline.triage_walk(&walk, triage_deadline).await).await?;

        let Some(walk_data) = &walk.data else {
            if self.run.get_verdict() != Verdict::Fail {
                let text = "The walk was cut short, so nothing after that was tested.";
                self.record_inconclusive_reason(ReasonCode::WalkAborted, text);
            }
            return Ok(());
        };
        if let Some(error) = screenshot_error {
            let text = format!("No screenshot could be captured: {error}.");
            self.record_inconclusive_reason(ReasonCode::ScreenshotFailed, text);
        }
        self.retry_on_login_expiry(async |pipeline| pipeline.analyze_walk(walk_data, deadline).await).await
    }

    async fn execute_check_job(mut self) -> Result<()> {
        let step_count = self.retry_on_login_expiry(Self::check_screenshots_and_scenarios).await?;
        self.emit_replay_statistics(step_count);
        if let Some(pool) = &self.context.resources.browser_pool {
            pool.borrow_mut().push(self.deterministic_browser);
        }
        Ok(())
    }

    async fn execute_replay_job(mut self, trail: &Trail) -> Result<()> {
        self.recorder.report_phase(ProgressPhase::Replaying);
        let step_count = self.retry_on_login_expiry(async |pipeline| pipeline.replay_trail(trail).await).await?;
        self.emit_replay_statistics(step_count);
        if let Some(finding) = &trail.header.finding
            && self.run.is_clean()
        {
            self.record_finding_not_reproduced(finding);
        }
        Ok(())
    }

    /// Repeats `stage` with a new login whenever its login expires.
    async fn retry_on_login_expiry<T>(&mut self, mut stage: impl AsyncFnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            match stage(self).await {
                Err(PageError::LoggedOut(LoggedOut { expiry: Some(_), .. }))
                    if self.login_renewal_count < MAX_LOGIN_RENEWALS =>
                {
                    self.login_renewal_count += 1;
                    let text = "The login was lost, so soakd logged in again and opened a fresh page.";
                    self.run.record_result(AnalysisResult::from_note(ReasonCode::LoginRenewed, text));
                }
                outcome => return outcome,
            }
        }
    }

    /// Must be called after the opening screenshots, whose page shows whether the app uses sockets. Without the
    /// `visual` check there is no such page, so `learn_heartbeats` opens one.
    async fn learn_heartbeats_if_needed(&mut self) -> Result<()> {
        let may_use_sockets =
            !self.context.spec.state.checks.visual || self.context.resources.traffic_profile.lock().uses_sockets;
        if may_use_sockets {
            learn_heartbeats(&mut self.deterministic_browser, self.context).await?;
        }
        Ok(())
    }

    /// Returns the number of executed scenario steps. A run of a single scenario skips the opening screen.
    async fn check_screenshots_and_scenarios(&mut self) -> Result<usize> {
        let spec = self.context.spec;
        if spec.state.checks.visual && spec.active_scenario_name.is_none() {
            for screenshot in ScreenshotSpec::list_for_opening(spec) {
                self.check_screenshot(&screenshot).await?;
            }
        }
        if spec.scenarios.iter().any(|scenario| scenario.header.author != Author::User) {
            self.learn_heartbeats_if_needed().await?;
        }
        let mut total_step_count = 0;
        for scenario in &spec.scenarios {
            match self.check_scenario(scenario).await {
                Ok(step_count) => total_step_count += step_count,
                Err(error) if error.is_app_error() || Failure::from_page_error(&error).is_some() => {
                    let text = format!("The scenario `{}` could not go on: {error}.", scenario.name);
                    self.record_inconclusive_reason(ReasonCode::ScenarioAborted, text);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(total_step_count)
    }

    async fn check_screenshot(&mut self, screenshot: &ScreenshotSpec) -> Result<()> {
        self.run
            .record_output(self.baseline_checker.check_screenshot(&mut self.deterministic_browser, screenshot).await)
    }

    /// Replays `scenario` on the real clock for its rules and errors, and then on the virtual clock for each screenshot
    /// and for its loop. Returns the number of steps that the first replay executed.
    async fn check_scenario(&mut self, scenario: &Scenario) -> Result<usize> {
        self.recorder.report_progress(ProgressPhase::RunningScenarios, &scenario.name);
        let scenario_spec = self.context.spec.with_scenario(scenario);
        let context = self.context.with_spec(&scenario_spec);
        let checks = scenario_spec.state.checks;
        let steps = &scenario.steps;

        let step_count = if steps.is_empty() { 0 } else { self.replay_and_triage(context, steps, None).await? };
        if checks.visual {
            for screenshot in ScreenshotSpec::list_for_scenario(self.context.spec, scenario) {
                if screenshot.get_prefix_steps().len() <= step_count {
                    self.check_screenshot(&screenshot).await?;
                }
            }
        }
        if checks.leaks && scenario.loop_start_index.is_some() && step_count == steps.len() {
            self.replay_leak(context, steps, scenario.loop_start_index).await?;
        }
        Ok(step_count)
    }

    /// If the login expires, triages the failures so far, and reduces `limit` to what is left for the next attempt.
    async fn attempt_walk(&mut self, limit: &mut WalkLimit) -> Result<WalkResult> {
        let started_at = Instant::now();
        self.context.schedule_reset();
        let output = execute_walk(&mut self.normal_browser, self.context, self.recorder, *limit).await;
        let mut outcome = self.run.record_output(output);
        self.context.schedule_reset();

        if let Err(PageError::LoggedOut(LoggedOut { expiry: Some(expiry), .. })) = &mut outcome {
            let elapsed = started_at.elapsed();
            if limit.exceeds_min_remainder() && elapsed >= MIN_PROGRESS_DURATION {
                self.login_renewal_count = 0;
            }
            *limit = limit.compute_remainder(elapsed, expiry.step_count);
            let partial_walk =
                WalkResult { failures: std::mem::take(&mut expiry.occurrences), ..WalkResult::default() };
            self.triage_walk(&partial_walk, Instant::now() + self.context.spec.state.analysis_budget / 2).await?;
        }
        outcome
    }

    async fn triage_walk(&mut self, walk: &WalkResult, deadline: Instant) -> Result<()> {
        self.drain_triage_queue(TriageQueue::from_walk(self.context, self.recorder, walk, deadline)).await
    }

    async fn drain_triage_queue(&mut self, mut queue: TriageQueue<'_>) -> Result<()> {
        while let Some(result) = queue.triage_next(&mut self.normal_browser).await? {
            self.run.record_result(result);
        }
        Ok(())
    }

    /// Runs the analyses that need a complete walk. `deadline` applies to the leak search.
    async fn analyze_walk(&mut self, walk: &WalkData, deadline: Instant) -> Result<()> {
        let Self { context, run, recorder, .. } = *self;
        run.record_result(check_exploration(&mut self.deterministic_browser, context, recorder, walk).await?);

        let routes = &walk.step_history.route_table;
        if context.spec.state.checks.leaks {
            let record_result = |result| run.record_result(result);
            let output = find_leaks(self.get_leak_browsers(), context, recorder, walk, deadline, &record_result).await;
            run.record_output(output)?;
            let loops = routes.list_open_close_loops();
            run.record_output(find_residual_state(&mut self.deterministic_browser, context, recorder, &loops).await)?;
        }

        let output =
            verify_model_routes(&mut self.deterministic_browser, context, recorder, &walk.discovered_screens).await;
        let model_routes = run.record_output(output)?;
        if !model_routes.is_empty() {
            self.propose_scenarios(&model_routes, Author::Model, MAX_MODEL_PROPOSALS).await?;
        }
        if context.options.max_proposals > 0 {
            self.propose_scenarios(&routes.list_screen_routes(), Author::Walk, context.options.max_proposals).await?;
        }
        Ok(())
    }

    async fn propose_scenarios(&mut self, routes: &[Vec<Action>], author: Author, max_proposals: usize) -> Result<()> {
        let proposer = ScenarioProposer {
            context: self.context,
            recorder: self.recorder,
            baseline_checker: &self.baseline_checker,
            author,
            max_proposals,
        };
        self.run.record_output(proposer.propose_scenarios(&mut self.deterministic_browser, routes).await)
    }

    /// Selects the analysis by the kind of the trail's finding. Returns the number of executed steps.
    async fn replay_trail(&mut self, trail: &Trail) -> Result<usize> {
        let Some(finding) = &trail.header.finding else {
            return self.replay_and_triage(self.context, &trail.actions, None).await;
        };
        if finding.kind == FindingKind::Visual.to_string() {
            match ScreenshotSpec::list_all(self.context.spec)
                .find(|screenshot| screenshot.get_finding_id() == finding.id)
            {
                Some(screenshot) => self.check_screenshot(&screenshot).await?,
                None => {
                    let text = "The state no longer has this checkpoint at this viewport.";
                    self.record_inconclusive_reason(ReasonCode::CheckpointMissing, text);
                }
            }
            return Ok(trail.actions.len());
        }
        if finding.kind == FindingKind::Leak.to_string() {
            return self.replay_leak(self.context, &trail.actions, finding.loop_start_index).await;
        }
        // A heartbeat that is blocked as a write would make the expected failure inconclusive.
        if finding.is_read_only {
            learn_heartbeats(&mut self.deterministic_browser, self.context).await?;
        }
        self.replay_and_triage(self.context, &trail.actions, Some(&finding.id)).await
    }

    /// Replays `steps` on the real clock, and triages their failures. Returns the number of executed steps.
    async fn replay_and_triage(
        &mut self,
        context: RunContext<'_>,
        steps: &[Action],
        expected_finding_id: Option<&str>,
    ) -> Result<usize> {
        let replayer = Replayer { expected_finding_id, requires_every_target: true, ..Replayer::new(context) };
        let replay = replayer.replay_steps(&mut self.normal_browser, steps).await?;
        self.drain_triage_queue(TriageQueue::from_replay(context, self.recorder, &replay, expected_finding_id)).await?;
        self.run.record_result(describe_replay_problems(context.spec, &replay, expected_finding_id));
        Ok(replay.executed_steps.len())
    }

    /// Returns the number of executed steps.
    async fn replay_leak(
        &mut self,
        context: RunContext<'_>,
        steps: &[Action],
        loop_start_index: Option<usize>,
    ) -> Result<usize> {
        let Self { run, recorder, .. } = *self;
        let record_result = |result| run.record_result(result);
        let browsers = self.get_leak_browsers();
        run.record_output(replay_leak_trail(browsers, context, recorder, steps, loop_start_index, &record_result).await)
    }

    /// Records that `finding` did not recur, unless the replay blocked writes that its original run allowed.
    fn record_finding_not_reproduced(&self, finding: &ExpectedFinding) {
        let blocked_requests =
            self.context.resources.traffic_profile.lock().write_counts.blocked_request_counts.clone();
        if !finding.is_read_only && blocked_requests.keys().any(|request| !request.is_external_origin) {
            let hint = format_allow_writes_hint_for_requests(blocked_requests.keys());
            let text = format!("The finding was made with writes allowed, and this replay blocked them. {hint}");
            self.record_inconclusive_reason(ReasonCode::ReplayNeedsWrites, text);
        } else {
            self.recorder.events.emit(Event::FindingNotReproduced(finding.id.clone()));
        }
    }

    fn get_leak_browsers(&mut self) -> LeakBrowsers<'_> {
        LeakBrowsers { deterministic: &mut self.deterministic_browser, normal: &mut self.normal_browser }
    }

    fn record_inconclusive_reason(&self, code: ReasonCode, text: impl Into<String>) {
        self.run.record_result(AnalysisResult::from_inconclusive_reason(code, text));
    }

    fn emit_replay_statistics(&self, step_count: usize) {
        self.recorder.events.emit(Event::WalkFinished(WalkStats {
            browser: self.browser_version.clone(),
            step_count: step_count as u64,
            seconds: self.started_at.elapsed().as_secs_f64(),
            ..WalkStats::default()
        }));
    }
}
