//! One-line summaries of a batch and of a run.

use std::collections::BTreeMap;

use soakd_probes::{Finding, FindingKind, ScreenshotStatus, Verdict};

use crate::{
    Batch, Run,
    format::{format_count, format_list},
};

const MAX_LISTED_KINDS: usize = 3;

pub(super) fn get_kind_noun(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Leak => "leak",
        FindingKind::Visual => "visual change",
        FindingKind::Rule => "broken rule",
        FindingKind::Transport => "transport fault",
        FindingKind::Error => "error",
        FindingKind::Crash => "crash",
        FindingKind::Hang => "hang",
    }
}

/// The whole batch in one sentence.
pub(super) fn build_headline(batch: &Batch) -> String {
    let run_count = batch.runs.len() + batch.count_missing();
    let describe_states = |count: usize| match batch.runs.as_slice() {
        [only_run] if run_count == 1 => format!("“{}”", only_run.start.state),
        _ if count == run_count => format_count(run_count as u64, "state"),
        _ => format!("{count} of {run_count} states"),
    };
    let count_runs = |verdict| batch.runs.iter().filter(|run| run.verdict == verdict).count();
    let failing_state_count = batch.runs.iter().filter(|run| run.get_unmuted_findings().next().is_some()).count();
    let findings_text = summarize_findings(batch.runs.iter().flat_map(Run::get_unmuted_findings));
    let qualifier = if batch.runs.iter().any(|run| run.get_muted_findings().next().is_some()) { "new " } else { "" };

    match batch.get_verdict() {
        _ if batch.runs.is_empty() => "No state was run, so nothing was checked.".to_owned(),
        Verdict::Pass => format!("Found no {qualifier}problems in {}.", describe_states(run_count)),
        Verdict::Fail if failing_state_count == 0 => {
            format!("Found a problem in {}.", describe_states(count_runs(Verdict::Fail)))
        }
        Verdict::Fail => format!("Found {findings_text} in {}.", describe_states(failing_state_count)),
        Verdict::Inconclusive => {
            let inconclusive_states = describe_states(run_count - count_runs(Verdict::Pass));
            let findings_clause =
                if failing_state_count > 0 { format!(", but found {findings_text}") } else { String::new() };
            format!("Could not finish checking {inconclusive_states}{findings_clause}.")
        }
    }
}

/// The summary of a run, for its row in the table of states. Backticks mark code.
pub(super) fn summarize_run(run: &Run) -> String {
    let candidate_count =
        run.screenshots.iter().filter(|screenshot| screenshot.status == ScreenshotStatus::New).count();
    let muted_count = run.get_muted_findings().count();
    let parts = [
        run.get_unmuted_findings().next().map(|_| summarize_findings(run.get_unmuted_findings())),
        run.inconclusive_reasons.first().map(ToString::to_string),
        (candidate_count > 0).then(|| format!("{} to approve", format_count(candidate_count as u64, "screenshot"))),
        (muted_count > 0).then(|| format_count(muted_count as u64, "muted finding")),
        (!run.model_annotations.is_empty())
            .then(|| format_count(run.model_annotations.len() as u64, "model-labelled flag")),
        (!run.notes.is_empty()).then(|| format_count(run.notes.len() as u64, "note")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn summarize_findings<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    summarize_kinds(findings.map(|finding| finding.kind))
}

/// Summarizes `kinds` like "2 leaks and 1 error". With more than [`MAX_LISTED_KINDS`], gives only the total.
pub(super) fn summarize_kinds(kinds: impl Iterator<Item = FindingKind>) -> String {
    let mut counts_by_kind = BTreeMap::new();
    for kind in kinds {
        *counts_by_kind.entry(kind).or_insert(0) += 1;
    }
    if counts_by_kind.len() > MAX_LISTED_KINDS {
        return format_count(counts_by_kind.values().sum(), "problem");
    }
    format_list(
        &counts_by_kind.into_iter().map(|(kind, count)| format_count(count, get_kind_noun(kind))).collect::<Vec<_>>(),
    )
}
