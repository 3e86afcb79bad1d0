//! Orders the failures of a walk or a replay, and triages them one at a time.

use std::collections::VecDeque;

use soakd_config::Action;
use soakd_probes::{FindingKind, ReasonCode};
use soakd_search::PrefixIndex;
use tokio::time::Instant;

use super::reproduction::FailureReproducer;
use crate::{
    engine::{FailureOccurrence, LazyBrowser, PageSpec, Result, RunContext},
    recording::{AnalysisResult, RunRecorder},
    replay::{ReplayResult, SourceMapCache},
    walk::WalkResult,
};

/// Yields one result per failure, so that the caller can record it before the next one fails or is interrupted.
pub struct TriageQueue<'a> {
    reproducer: FailureReproducer<'a>,
    recorder: &'a RunRecorder<'a>,
    pending_occurrences: VecDeque<&'a FailureOccurrence>,
    trail_source: TrailSource<'a>,
}

enum TrailSource<'a> {
    /// The run's trail file. The pending failures share the time until `deadline` for shrinking.
    Walk { deadline: Instant },
    /// The executed steps of a replay, which are not shrunk.
    Replay(&'a [Action]),
}

impl<'a> TriageQueue<'a> {
    pub fn from_walk(
        context: RunContext<'a>,
        recorder: &'a RunRecorder<'a>,
        walk: &'a WalkResult,
        deadline: Instant,
    ) -> Self {
        let mut occurrences: Vec<_> =
            walk.failures.iter().filter(|occurrence| is_check_enabled(context.spec, occurrence)).collect();
        // The failure that ended the walk takes longest. It is last, and gets the time that the errors did not use.
        occurrences.sort_by_key(|occurrence| occurrence.failure.get_kind() != FindingKind::Error);
        Self::new(context, recorder, Some(&walk.prefix_index), None, occurrences.into(), TrailSource::Walk { deadline })
    }

    /// With `expected_finding_id`, only that failure is triaged. [`describe_replay_problems`] covers the others.
    pub fn from_replay(
        context: RunContext<'a>,
        recorder: &'a RunRecorder<'a>,
        replay: &'a ReplayResult,
        expected_finding_id: Option<&'a str>,
    ) -> Self {
        let pending_occurrences = replay
            .occurrences
            .iter()
            .filter(|occurrence| is_check_enabled(context.spec, occurrence))
            .filter(|occurrence| !is_unexpected(context.spec, occurrence, expected_finding_id))
            .collect();
        Self::new(
            context,
            recorder,
            None,
            expected_finding_id,
            pending_occurrences,
            TrailSource::Replay(&replay.executed_steps),
        )
    }

    fn new(
        context: RunContext<'a>,
        recorder: &'a RunRecorder<'a>,
        prefix_index: Option<&'a PrefixIndex>,
        expected_finding_id: Option<&'a str>,
        pending_occurrences: VecDeque<&'a FailureOccurrence>,
        trail_source: TrailSource<'a>,
    ) -> Self {
        let source_maps = SourceMapCache::default();
        let reproducer = FailureReproducer { context, recorder, source_maps, prefix_index, expected_finding_id };
        Self { reproducer, recorder, pending_occurrences, trail_source }
    }

    /// Returns `None` when no failure is left.
    pub async fn triage_next(&mut self, browser: &mut LazyBrowser) -> Result<Option<AnalysisResult>> {
        let pending_count = self.pending_occurrences.len() as u32;
        let Some(occurrence) = self.pending_occurrences.pop_front() else { return Ok(None) };
        let result = match self.trail_source {
            TrailSource::Walk { deadline } => {
                let shrink_budget = deadline.saturating_duration_since(Instant::now()) / pending_count;
                let trail = self.recorder.artifacts.read_walk_steps(occurrence.step_number)?;
                self.reproducer.triage_failure(browser, occurrence, &trail, Some(shrink_budget)).await?
            }
            TrailSource::Replay(steps) => {
                let trail = &steps[..steps.len().min(occurrence.step_number as usize)];
                self.reproducer.triage_failure(browser, occurrence, trail, None).await?
            }
        };
        Ok(Some(result))
    }
}

/// Describes the divergence of `replay`, and its failures other than `expected_finding_id`. Those failures are not
/// findings: the replay of a finding only tests whether that finding still occurs.
pub fn describe_replay_problems(
    spec: &PageSpec,
    replay: &ReplayResult,
    expected_finding_id: Option<&str>,
) -> AnalysisResult {
    let mut result = AnalysisResult::default();
    for occurrence in &replay.occurrences {
        if !is_check_enabled(spec, occurrence) || !is_unexpected(spec, occurrence, expected_finding_id) {
            continue;
        }
        let summary = &occurrence.failure.summary;
        if replay.is_aborted {
            let text = format!("A different failure ended the replay at step {}: {summary}", occurrence.step_number);
            result.add_inconclusive_reason(ReasonCode::ReplayAborted, text);
        } else {
            result.add_note(ReasonCode::OtherFailure, format!("The replay also had a different failure: {summary}"));
        }
    }
    if let Some(divergence) = &replay.divergence {
        result.add_inconclusive_reason(ReasonCode::ReplayDiverged, spec.describe_divergence(divergence));
    }
    result
}

fn is_check_enabled(spec: &PageSpec, occurrence: &FailureOccurrence) -> bool {
    spec.state.checks.errors || occurrence.failure.get_kind() != FindingKind::Error
}

fn is_unexpected(spec: &PageSpec, occurrence: &FailureOccurrence, expected_finding_id: Option<&str>) -> bool {
    expected_finding_id.is_some_and(|expected_id| occurrence.failure.compute_finding_id(spec) != expected_id)
}
