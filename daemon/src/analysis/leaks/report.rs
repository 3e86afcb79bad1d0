//! Puts the examined loops into words.

use soakd_config::Action;
use soakd_probes::{
    Evidence, FindingKey, LeakEvidence, ReasonCode,
    leak::{retainer::Retainer, trend},
    truncate_text,
};

use super::cases::{Case, Outcome};
use crate::{
    engine::{LazyBrowser, Result, RunContext},
    recording::{AnalysisResult, NewFinding, RunRecorder, format_allow_writes_hint},
    replay::{SourceMapCache, TraceWriter, record_trace},
};

const LONGEST_SENTENCE: usize = 240;
const MOST_HOLDERS_NAMED: usize = 2;

/// `untested_controls` are the labels of those that the report already lists as needing writes.
/// After each case, the content of `result` is moved to `record_result`.
pub async fn report_cases(
    chrome: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    cases: &[Case],
    untested_controls: &[String],
    result: &mut AnalysisResult,
    record_result: &dyn Fn(AnalysisResult),
) -> Result<()> {
    let mut maps = SourceMapCache::default();
    let mut keys = Vec::new();
    let (mut has_noted_content, mut has_noted_a_gap) = (false, false);
    let is_listed_as_untested = |steps: &[Action]| {
        steps.iter().filter_map(Action::get_target).any(|target| untested_controls.contains(&target.to_string()))
    };
    for case in cases {
        let (found, sentence) =
            (&case.found, truncate_text(&Action::format_sequence(&case.found.steps), LONGEST_SENTENCE));
        let Outcome::Leak { growth, readings, reproduced } = &case.outcome else {
            let early = format!("{sentence}: adds {} per iteration", trend::describe_growth(&case.early_growth));
            let is_content = matches!(case.outcome, Outcome::Content);
            let unjudged = format!("{early}, and the `budget` ran out before that could be classified.");
            if let Outcome::Undecided { is_grave } = case.outcome {
                if is_grave {
                    result.add_inconclusive_reason(ReasonCode::BudgetExhausted, unjudged)
                } else {
                    result.add_note(ReasonCode::BudgetExhausted, unjudged)
                }
            } else if matches!(case.outcome, Outcome::BlockedWrites) && !is_listed_as_untested(&found.steps) {
                let remedy = format_allow_writes_hint(context);
                result.add_inconclusive_reason(
                    ReasonCode::GrowthNeedsWrites,
                    format!("{early}, which cannot be classified while its writes are blocked. {remedy}"),
                );
            } else if matches!(case.outcome, Outcome::Unreachable) && !std::mem::replace(&mut has_noted_a_gap, true) {
                result.add_note(ReasonCode::LoopUnreachable, format!(
                    "{early}, but soakd found no way to those steps from a fresh page. Test them as a scenario's loop."
                ));
            } else if let Some((code, why)) = case.outcome.excuse().filter(|_| !(is_content && has_noted_content)) {
                result.add_note(code, format!("{early}, but that {why}."));
            }
            has_noted_content |= is_content;
            record_result(std::mem::take(result));
            continue;
        };
        let get_key = |to_key: fn(&Retainer) -> FindingKey| {
            case.holders.first().map_or_else(|| FindingKey::from_loop_steps(&found.steps), to_key)
        };
        // Two leaks in minified code can share a key, and the second must not be lost.
        let general_key = get_key(Retainer::to_finding_key);
        let key = if keys.contains(&general_key) { get_key(Retainer::to_specific_finding_key) } else { general_key };
        keys.push(key.clone());
        let mut holders: Vec<_> = case.holders.iter().take(MOST_HOLDERS_NAMED).cloned().collect();
        for holder in &mut holders {
            holder.stack = maps.resolve_stack(chrome, context, &holder.stack).await?;
        }
        let repeats = readings.last().map_or(0, |last| last.iteration_count);
        let mut summary = format!(
            "{sentence}: leaks {} per iteration, steady over {repeats} iterations.",
            trend::describe_growth(growth)
        );
        for (holder, opening) in holders.iter().zip(["Retained by", "Also by"]) {
            summary = format!("{summary} {opening} {}.", holder.describe());
        }

        let steps = [&found.prefix[..], &found.steps].concat();
        let cause = holders.first().map(|holder| holder.to_cause());
        let new_finding = NewFinding {
            key: &key,
            summary: context.append_development_build_warning(summary),
            evidence: Evidence::Leak(LeakEvidence { growth: growth.clone(), samples: readings.clone(), cause }),
            reproduction_rate: *reproduced,
            steps: &steps,
            loop_start_index: Some(found.prefix.len()),
        };
        let mut finding = recorder.artifacts.create_finding(context.spec, new_finding)?;
        let trace_writer = TraceWriter { artifacts: &recorder.artifacts, finding_id: &finding.id };
        finding.trace = record_trace(chrome, context, &steps, trace_writer).await?;
        result.findings.push(finding);
        record_result(std::mem::take(result));
    }
    Ok(())
}
