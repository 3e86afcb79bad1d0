//! Shrinks and replays the trail of one failure, to collect the evidence that classifies it.

use std::time::Duration;

use soakd_browser::{BlockedResponse, BlockedWriteExposure};
use soakd_config::Action;
use soakd_probes::{
    Evidence, Finding, FindingKey, FindingKind, ReasonCode, ReproductionRate, RuleId, TraceStep, TransportCheck,
    rules::transport::get_recorded_latency, stack::describe_stack,
};
use soakd_search::{AttemptResult, PrefixIndex, shrink_steps};
use tokio::time::Instant;

use super::{
    classification::{FailureClass, FailureEvidence, LatencyEvidence, SimulatedWriteEvidence, classify_failure},
    cpu_probe::measure_cpu_availability,
};
use crate::{
    engine::{Failure, FailureOccurrence, LazyBrowser, PageOptions, Result, RunContext},
    recording::{AnalysisResult, NewFinding, ProgressPhase, RunRecorder, format_allow_writes_hint},
    replay::{Replayer, SourceMapCache, TraceWriter},
};

/// Shrinking uses these short timeouts. Its result is confirmed with the configured ones.
const SHRINK_HANG_TIMEOUT: Duration = Duration::from_secs(2);
const SHRINK_RULE_TIMEOUT: Duration = Duration::from_millis(700);
/// This wait is appended to a trail that does not fail, in case the failure occurs some time after its cause.
const TRAILING_WAIT: Action = Action::Wait { ms: 3000 };

const MAX_CONFIRMATION_ATTEMPTS: u32 = 3;
/// A confirmation replay that takes longer is not repeated.
const MAX_REPEATED_REPLAY_DURATION: Duration = Duration::from_secs(3);
/// A longer trail is hard to read. It is replayed only once, which leaves more time for the next failure.
const MAX_READABLE_TRAIL_LENGTH: usize = 40;
/// The timeout of one confirmation replay. It is independent of `budget`, because
/// an unconfirmed hang cannot be reported.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(120);

pub struct FailureReproducer<'a> {
    pub context: RunContext<'a>,
    pub recorder: &'a RunRecorder<'a>,
    pub source_maps: SourceMapCache,
    /// The walk's shortest paths to its screens, which are tried before general shrinking.
    pub prefix_index: Option<&'a PrefixIndex>,
    /// The id of the finding whose trail is being replayed.
    pub expected_finding_id: Option<&'a str>,
}

/// The result of replaying `steps` with the configured timeouts.
#[derive(Default)]
struct Confirmation {
    steps: Vec<Action>,
    reproduction_rate: ReproductionRate,
    /// The failure's occurrence in each replay that reproduced it.
    occurrences: Vec<FailureOccurrence>,
    /// The trace of the first replay.
    trace: Vec<TraceStep>,
}

impl FailureReproducer<'_> {
    /// `trail` leads to `occurrence`. It is shrunk for at most `shrink_budget`, and not at all if that is `None`.
    pub async fn triage_failure(
        &mut self,
        browser: &mut LazyBrowser,
        occurrence: &FailureOccurrence,
        trail: &[Action],
        shrink_budget: Option<Duration>,
    ) -> Result<AnalysisResult> {
        let context = self.context;
        let failure = &occurrence.failure;
        let finding_id = failure.compute_finding_id(context.spec);
        if let Some(origin) = &occurrence.unreachable_origin
            && !context.options.mute_reasons.contains_key(&finding_id)
        {
            let text = format!("{origin} could not be reached, and the page then threw: {}.", failure.summary);
            return Ok(AnalysisResult::from_inconclusive_reason(ReasonCode::OriginUnreachable, text));
        }
        if shrink_budget.is_some() {
            self.recorder.report_progress(ProgressPhase::ShrinkingTrail, &failure.summary);
        }

        // Concurrent runs are paused while a latency is measured.
        let measures_latency = is_latency_failure(failure);
        let _exclusive_lock =
            if measures_latency { Some(context.resources.exclusive_lock.write().await) } else { None };
        let page_options = PageOptions { has_exclusive_lock: measures_latency, ..PageOptions::REPLAY };
        let deadline = Instant::now() + shrink_budget.unwrap_or_default();

        let steps = self.shrink_with_short_timeouts(browser, failure, trail, page_options, deadline).await?;
        let initial_cpu_availability = measures_latency.then(measure_cpu_availability);
        let mut confirmation = self.confirm_failure(browser, failure, steps, page_options).await?;
        if confirmation.occurrences.is_empty() && confirmation.steps != trail && !measures_latency {
            // The shrunk trail fails only with the short timeouts.
            let steps = self.shrink_trail(browser, failure, trail, page_options, deadline).await?;
            let steps = steps.unwrap_or_else(|| trail.to_vec());
            confirmation = self.confirm_failure(browser, failure, steps, page_options).await?;
        }
        // When a finding's trail is replayed, the replay that produced `occurrence` counts as one reproduction.
        let is_expected_error =
            self.expected_finding_id == Some(&finding_id) && failure.get_kind() == FindingKind::Error;
        if is_expected_error && confirmation.occurrences.is_empty() {
            confirmation.reproduction_rate.reproduced_count += 1;
            confirmation.reproduction_rate.attempt_count += 1;
        }

        let evidence = FailureEvidence {
            kind: failure.get_kind(),
            reproduction_rate: confirmation.reproduction_rate,
            simulated_write: self
                .replay_with_simulated_writes(browser, occurrence, &confirmation, page_options)
                .await?,
            latency: initial_cpu_availability
                .map(|availability| self.collect_latency_evidence(&confirmation, availability)),
        };
        if let Some(result) = self.create_non_finding_result(classify_failure(&evidence), occurrence) {
            return Ok(result);
        }

        let mut result = AnalysisResult::default();
        let step_count = confirmation.steps.len();
        let is_budget_exhausted = shrink_budget.is_some() && Instant::now() >= deadline;
        if is_budget_exhausted
            && evidence.reproduction_rate.reproduced_count > 0
            && step_count > MAX_READABLE_TRAIL_LENGTH
        {
            let text =
                format!("The trail of {finding_id} still has {step_count} steps. A larger `budget` may shrink it.");
            result.add_note(ReasonCode::ShrinkIncomplete, text);
        }
        result.findings.push(self.create_finding(browser, occurrence, confirmation).await?);
        Ok(result)
    }

    /// Returns `trail` unchanged if the failure is not reproduced before `deadline`.
    async fn shrink_with_short_timeouts(
        &self,
        browser: &mut LazyBrowser,
        failure: &Failure,
        trail: &[Action],
        page_options: PageOptions,
        deadline: Instant,
    ) -> Result<Vec<Action>> {
        let page_options =
            PageOptions { hang_timeout: SHRINK_HANG_TIMEOUT, max_rule_timeout: SHRINK_RULE_TIMEOUT, ..page_options };
        let mut steps = self.shrink_trail(browser, failure, trail, page_options, deadline).await?;
        let may_be_delayed = matches!(failure.get_kind(), FindingKind::Error | FindingKind::Hang | FindingKind::Crash);
        if steps.is_none() && may_be_delayed {
            let extended_trail = [trail, &[TRAILING_WAIT]].concat();
            steps = self.shrink_trail(browser, failure, &extended_trail, page_options, deadline).await?;
        }
        Ok(steps.unwrap_or_else(|| trail.to_vec()))
    }

    /// Returns `None` if the failure is not reproduced before `deadline`.
    async fn shrink_trail(
        &self,
        browser: &mut LazyBrowser,
        failure: &Failure,
        trail: &[Action],
        page_options: PageOptions,
        deadline: Instant,
    ) -> Result<Option<Vec<Action>>> {
        if trail.is_empty() && failure.get_kind() == FindingKind::Rule {
            return Ok(None);
        }
        let finding_id = failure.compute_finding_id(self.context.spec);
        let replayer = Replayer {
            page_options,
            expected_finding_id: Some(&finding_id),
            deadline: Some(deadline),
            ..Replayer::new(self.context)
        };
        let mut try_steps = async |steps: &[Action]| -> Result<AttemptResult> {
            if Instant::now() >= deadline {
                return Ok(AttemptResult::OutOfBudget);
            }
            let replay = replayer.replay_steps(browser, steps).await?;
            if replay.find_occurrence(failure).is_some() {
                Ok(AttemptResult::Failed(replay.executed_steps))
            } else {
                Ok(AttemptResult::Passed)
            }
        };
        let shortcuts = self.prefix_index.into_iter().flat_map(|prefix_index| prefix_index.list_shortcuts(trail));
        for shortcut in shortcuts {
            if let AttemptResult::Failed(executed_steps) = try_steps(&shortcut).await? {
                let is_confirmed = true;
                return shrink_steps(executed_steps, is_confirmed, try_steps).await;
            }
        }
        let is_confirmed = false;
        shrink_steps(trail.to_vec(), is_confirmed, try_steps).await
    }

    async fn confirm_failure(
        &self,
        browser: &mut LazyBrowser,
        failure: &Failure,
        steps: Vec<Action>,
        page_options: PageOptions,
    ) -> Result<Confirmation> {
        self.recorder.report_progress(ProgressPhase::ConfirmingFailure, &failure.summary);
        let finding_id = failure.compute_finding_id(self.context.spec);
        let trace_writer = TraceWriter { artifacts: &self.recorder.artifacts, finding_id: &finding_id };
        let mut confirmation = Confirmation { steps, ..Confirmation::default() };
        for attempt_index in 0..MAX_CONFIRMATION_ATTEMPTS {
            let started_at = Instant::now();
            let replayer = Replayer {
                context: self.context,
                page_options,
                expected_finding_id: Some(&finding_id),
                requires_every_target: true,
                trace_writer: (attempt_index == 0).then_some(trace_writer),
                deadline: Some(started_at + CONFIRMATION_TIMEOUT),
            };
            let replay = replayer.replay_steps(browser, &confirmation.steps).await?;
            confirmation.reproduction_rate.attempt_count += 1;
            if let Some(occurrence) = replay.find_occurrence(failure) {
                confirmation.reproduction_rate.reproduced_count += 1;
                confirmation.occurrences.push(occurrence.clone());
            }
            if attempt_index == 0 {
                confirmation.trace = replay.trace;
            }
            let is_expensive = started_at.elapsed() > MAX_REPEATED_REPLAY_DURATION
                || confirmation.steps.len() > MAX_READABLE_TRAIL_LENGTH;
            // A latency is classified by the spread of all attempts.
            if is_expensive && !is_latency_failure(failure) {
                break;
            }
        }
        Ok(confirmation)
    }

    /// Replays the confirmed steps with a simulated success for each blocked write. Returns `None` without a replay if
    /// the page observed no blocked write, or if the failure violates a rule about blocked requests.
    async fn replay_with_simulated_writes(
        &self,
        browser: &mut LazyBrowser,
        occurrence: &FailureOccurrence,
        confirmation: &Confirmation,
        page_options: PageOptions,
    ) -> Result<Option<SimulatedWriteEvidence>> {
        let failure = &occurrence.failure;
        let min_exposure = confirmation.occurrences.iter().map(|reproduction| reproduction.block_exposure).min();
        if min_exposure.unwrap_or(occurrence.block_exposure) == BlockedWriteExposure::None
            || failure.is_about_blocked_requests()
        {
            return Ok(None);
        }
        let finding_id = failure.compute_finding_id(self.context.spec);
        let replayer = Replayer {
            page_options: PageOptions { blocked_response: BlockedResponse::SimulatedSuccess, ..page_options },
            expected_finding_id: Some(&finding_id),
            deadline: Some(Instant::now() + CONFIRMATION_TIMEOUT),
            ..Replayer::new(self.context)
        };
        let replay = replayer.replay_steps(browser, &confirmation.steps).await?;
        Ok(Some(SimulatedWriteEvidence {
            exposure: replay.find_occurrence(failure).map(|reproduction| reproduction.block_exposure),
            max_exposure: failure.get_max_exposure(),
        }))
    }

    fn collect_latency_evidence(&self, confirmation: &Confirmation, initial_cpu_availability: f64) -> LatencyEvidence {
        let get_latency = |occurrence: &FailureOccurrence| get_recorded_latency(&occurrence.failure.evidence);
        let transport = self.context.spec.state.transport.as_ref();
        LatencyEvidence {
            latencies: confirmation.occurrences.iter().filter_map(get_latency).collect(),
            max_latency: transport.map_or(Duration::MAX, |transport| transport.max_latency),
            cpu_availability: initial_cpu_availability.min(measure_cpu_availability()),
        }
    }

    /// Returns the note or inconclusive reason that replaces the finding, or `None` if `class` is a defect.
    fn create_non_finding_result(&self, class: FailureClass, occurrence: &FailureOccurrence) -> Option<AnalysisResult> {
        let summary = &occurrence.failure.summary;
        Some(match class {
            FailureClass::AppDefect => return None,
            FailureClass::CausedByBlockedWrite => {
                let text =
                    format!("soakd blocked a write, which may have caused this: {}.", summary.trim_end_matches('.'));
                // A walk continues after an uncaught error, so a note is sufficient. In every other case, the failure
                // either ended the steps or is the subject of the test, so the run is inconclusive.
                let is_walk = self.context.spec.active_scenario_name.is_none() && self.expected_finding_id.is_none();
                if is_walk && occurrence.failure.get_kind() == FindingKind::Error {
                    AnalysisResult::from_note(ReasonCode::CausedByBlockedWrite, text)
                } else {
                    let text = format!("{text} {}", format_allow_writes_hint(self.context));
                    AnalysisResult::from_inconclusive_reason(ReasonCode::CausedByBlockedWrite, text)
                }
            }
            FailureClass::UnreproducedFatalFailure => AnalysisResult::from_inconclusive_reason(
                ReasonCode::NotReproduced,
                format!("{summary} at step {}, but not when the steps were replayed.", occurrence.step_number),
            ),
            FailureClass::UnreproducedLatency => AnalysisResult::from_note(
                ReasonCode::NotReproduced,
                format!("Occurred in the walk, but not in every replay with the other runs paused: {summary}"),
            ),
            FailureClass::MachineBusy => AnalysisResult::from_inconclusive_reason(
                ReasonCode::MachineBusy,
                format!("The CPU load is too high to measure this: {summary}"),
            ),
        })
    }

    async fn create_finding(
        &mut self,
        browser: &mut LazyBrowser,
        occurrence: &FailureOccurrence,
        confirmation: Confirmation,
    ) -> Result<Finding> {
        // The values in the last reproduction correspond to the shrunk steps.
        let failure = &confirmation.occurrences.last().unwrap_or(occurrence).failure;
        let mut summary = failure.summary.clone();
        let mut evidence = failure.evidence.clone();
        match failure.get_kind() {
            FindingKind::Error => {
                let stack = self.source_maps.resolve_stack(browser, self.context, &failure.stack).await?;
                if !stack.is_empty() {
                    summary = format!("{summary} (at {})", describe_stack(&stack));
                }
                if let Evidence::Error { stack: stack_frame_lines, occurrence_count, .. } = &mut evidence {
                    *stack_frame_lines = stack.iter().map(ToString::to_string).collect();
                    *occurrence_count = occurrence.count;
                }
            }
            FindingKind::Crash | FindingKind::Hang => {
                summary = match confirmation.steps.last() {
                    Some(last_step) => format!("{summary} after: {last_step}."),
                    None => format!("{summary} as it opened."),
                };
            }
            _ => {}
        }
        let new_finding = NewFinding {
            key: &failure.key,
            summary: self.context.append_development_build_warning(summary),
            evidence,
            reproduction_rate: confirmation.reproduction_rate,
            steps: &confirmation.steps,
            loop_start_index: None,
        };
        let finding = self.recorder.artifacts.create_finding(self.context.spec, new_finding)?;
        Ok(Finding { trace: confirmation.trace, ..finding })
    }
}

fn is_latency_failure(failure: &Failure) -> bool {
    failure.key == FindingKey::from_rule(&RuleId::Transport(TransportCheck::Latency))
}
