//! Executes recorded steps in a fresh page, and collects the failures that occur.

use std::time::Duration;

use soakd_browser::BlockedWriteExposure;
use soakd_config::Action;
use soakd_probes::{FindingKey, RuleId, TraceStep, TransportCheck};
use tokio::time::Instant;

use super::trace::TraceWriter;
use crate::engine::{
    ActionResolution, Divergence, Failure, FailureOccurrence, LazyBrowser, ObservationLevel, Page, PageOptions, Result,
    RunContext, STEP_DELAY, open_page,
};

/// How long a replay with `requires_every_target` waits for the target of a step to appear.
pub const TARGET_TIMEOUT: Duration = Duration::from_secs(3);
/// Under CPU load, the effect of the last step's response can occur after that step has settled.
const TRAILING_WAIT: Duration = Duration::from_millis(300);
/// Only this many steps at the end of a trail are traced.
const MAX_TRACED_STEPS: usize = 200;
/// Only this many steps at the end of a trace have a screenshot.
const MAX_TRACE_SCREENSHOTS: usize = 24;

#[derive(Clone, Copy)]
pub struct Replayer<'a> {
    pub context: RunContext<'a>,
    pub page_options: PageOptions,
    /// The replay stops as soon as the failure with this finding id occurs.
    pub expected_finding_id: Option<&'a str>,
    /// If true, a step whose target is not found ends the replay. If false, that step is skipped.
    pub requires_every_target: bool,
    /// If a writer is given, the result has a trace.
    pub trace_writer: Option<TraceWriter<'a>>,
    /// No step starts after this time.
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub struct ReplayResult {
    pub executed_steps: Vec<Action>,
    pub occurrences: Vec<FailureOccurrence>,
    /// The step at which a replay with `requires_every_target` could not continue.
    pub divergence: Option<Divergence>,
    /// Whether a failure ended the replay.
    pub is_aborted: bool,
    pub trace: Vec<TraceStep>,
}

impl ReplayResult {
    pub fn find_occurrence(&self, failure: &Failure) -> Option<&FailureOccurrence> {
        self.occurrences.iter().find(|occurrence| occurrence.failure.key == failure.key)
    }
}

impl<'a> Replayer<'a> {
    pub fn new(context: RunContext<'a>) -> Self {
        Self {
            context,
            page_options: PageOptions::REPLAY,
            expected_finding_id: None,
            requires_every_target: false,
            trace_writer: None,
            deadline: None,
        }
    }

    /// A failure of the page, such as a crash, is part of the result. Only other errors are returned as `Err`.
    pub async fn replay_steps(&self, browser: &mut LazyBrowser, steps: &[Action]) -> Result<ReplayResult> {
        let mut result = ReplayResult::default();
        let initial_blocked_write_count = self.count_blocked_app_writes();
        let (outcome, block_exposure) = match open_page(browser, self.context, self.page_options).await {
            Ok(mut page) => {
                let outcome = self.execute_steps(&mut page, steps, &mut result).await;
                page.collect_activity();
                result.occurrences = page.get_failures().iter().cloned().collect();
                result.is_aborted = page.has_violation();
                (outcome, page.get_blocked_write_exposure())
            }
            // A page that did not open may have been waiting for the response to a blocked write.
            Err(error) if self.count_blocked_app_writes() > initial_blocked_write_count => {
                (Err(error), BlockedWriteExposure::ResponseContent)
            }
            Err(error) => (Err(error), BlockedWriteExposure::None),
        };
        if let Err(error) = outcome {
            let failure = Failure::from_page_error(&error).ok_or(error)?;
            let step_count = result.executed_steps.len() as u64;
            result.occurrences.push(FailureOccurrence::new(failure, step_count, block_exposure));
            result.is_aborted = true;
        }
        Ok(result)
    }

    /// Counts the writes to the app's own origins that were blocked in any page of the run.
    fn count_blocked_app_writes(&self) -> u64 {
        let traffic = self.context.resources.traffic_profile.lock();
        traffic
            .write_counts
            .blocked_request_counts
            .iter()
            .filter(|(request, _)| !request.is_external_origin)
            .map(|(_, count)| count)
            .sum()
    }

    async fn execute_steps(&self, page: &mut Page<'_>, steps: &[Action], result: &mut ReplayResult) -> Result<()> {
        let latency_key = FindingKey::from_rule(&RuleId::Transport(TransportCheck::Latency));
        // A start latency is only valid if no other step overlaps its measurement.
        let measures_latency = self.expected_finding_id == Some(&self.context.spec.compute_finding_id(&latency_key));
        let target_timeout = if self.requires_every_target { TARGET_TIMEOUT } else { Duration::ZERO };

        let has_screenshot = true;
        self.append_trace_step(page, "Open".into(), has_screenshot, result).await?;
        for (index, step) in steps.iter().enumerate() {
            let is_past_deadline = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if page.has_violation() || self.has_expected_failure(page) || is_past_deadline {
                return Ok(());
            }
            let action = match page.wait_for_target(step, target_timeout).await? {
                ActionResolution::Resolved { action, .. } => action,
                ActionResolution::Unresolved(error) if self.requires_every_target => {
                    result.divergence = Some(Divergence::new(index, step, error));
                    return Ok(());
                }
                ActionResolution::Unresolved(_) => continue,
            };
            result.executed_steps.push(action.clone());
            page.execute_action(&action).await?;

            let remaining_step_count = steps.len() - index - 1;
            if measures_latency || (remaining_step_count == 0 && !self.has_expected_failure(page)) {
                page.drain_pending_rules().await?;
            }
            if remaining_step_count < MAX_TRACED_STEPS {
                let has_screenshot = remaining_step_count < MAX_TRACE_SCREENSHOTS;
                self.append_trace_step(page, Action::format_sequence(&[action]), has_screenshot, result).await?;
            }
        }

        let is_failure_missing = self.expected_finding_id.is_some() && !self.has_expected_failure(page);
        if self.requires_every_target && is_failure_missing && !page.has_violation() {
            page.wait_and_observe(TRAILING_WAIT).await?;
        }
        if !self.has_expected_failure(page) {
            page.drain_pending_rules().await?;
        }
        Ok(())
    }

    /// Returns false while a promise rejection may still get a handler.
    fn has_expected_failure(&self, page: &Page) -> bool {
        let Some(expected_id) = self.expected_finding_id else { return false };
        let failures = page.get_failures();
        !failures.has_pending_promise_rejection(std::time::Instant::now())
            && failures.iter().any(|occurrence| occurrence.failure.compute_finding_id(self.context.spec) == expected_id)
    }

    async fn append_trace_step(
        &self,
        page: &Page<'_>,
        action_text: String,
        has_screenshot: bool,
        result: &mut ReplayResult,
    ) -> Result<()> {
        let Some(writer) = self.trace_writer else { return Ok(()) };
        let screenshot_number = has_screenshot.then_some(result.executed_steps.len());
        result.trace.push(writer.capture_step(page, &self.context.spec.state, action_text, screenshot_number).await?);
        Ok(())
    }
}

/// Replays `steps` only for their trace. Uses the virtual clock, because the loop of a leak may be a long wait.
pub async fn record_trace(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    steps: &[Action],
    trace_writer: TraceWriter<'_>,
) -> Result<Vec<TraceStep>> {
    let page_options =
        PageOptions { observation_level: ObservationLevel::Rules, ..PageOptions::with_virtual_clock(STEP_DELAY) };
    let replayer = Replayer { page_options, trace_writer: Some(trace_writer), ..Replayer::new(context) };
    Ok(replayer.replay_steps(browser, steps).await?.trace)
}
