//! The front page, which shows whether anything failed in the last 24 hours.

use askama::Template;
use jiff::SignedDuration;
use soakd_probes::{ModelAnnotation, Verdict};

use super::{context::SiteError, layout::Layout};
use crate::{
    DaemonPhase, FindingStatus, RunId, RunSummary, RunTotals, StatusChange, TrackedFinding,
    format::{format_count, format_integer, format_list, format_verdict},
    html::{
        inline_code::InlineCodeText,
        summary::{get_kind_noun, summarize_kinds},
    },
    model::run_summary::{HourlyTotals, RECENT_HOURS},
};

const MAX_LISTED_FINDINGS: usize = 6;
const MAX_LISTED_CHANGES: usize = 8;
pub(super) const MAX_LISTED_ANNOTATIONS: usize = 5;
/// After this many consecutive inconclusive runs, a state counts as untested despite an earlier pass.
const MAX_CONSECUTIVE_INCONCLUSIVE_RUNS: usize = 3;
const MAX_NAMED_STATES: usize = 3;

#[derive(Template)]
#[template(path = "site/overview.html")]
struct Overview<'a> {
    layout: &'a Layout<'a>,
    states: Vec<StateRow<'a>>,
    recent_totals: RunTotals,
    build_count: u64,
    changes: Vec<StatusChange>,
    annotations: Vec<(RunId, String, ModelAnnotation)>,
}

struct StateRow<'a> {
    name: &'a str,
    hourly_totals: HourlyTotals,
    recent_totals: RunTotals,
    /// The state's last runs, the latest first.
    latest_runs: Vec<RunSummary>,
    open_findings: Vec<&'a TrackedFinding>,
}

pub(super) fn render_overview_page(layout: &Layout<'_>) -> Result<String, SiteError> {
    let history = layout.site.history;
    let (hourly_totals, build_count) = history.get_hourly_totals(layout.get_recent_window_start())?;
    let mut states = Vec::new();
    for name in layout.list_state_names() {
        let hourly_totals = hourly_totals.get(name).copied().unwrap_or_default();
        let latest_runs = history.list_latest_runs(name, MAX_CONSECUTIVE_INCONCLUSIVE_RUNS)?;
        states.push(StateRow {
            name,
            recent_totals: RunTotals::sum(&hourly_totals),
            hourly_totals,
            latest_runs,
            open_findings: layout.list_open_findings_in_state(name),
        });
    }
    let changes = history.list_changes(None, MAX_LISTED_CHANGES)?;
    let annotations = history.list_annotations(MAX_LISTED_ANNOTATIONS)?;
    Ok(Overview {
        layout,
        states,
        recent_totals: RunTotals::sum(hourly_totals.values().flatten()),
        build_count,
        changes,
        annotations,
    }
    .render()?)
}

impl StateRow<'_> {
    fn is_tested(&self) -> bool {
        self.recent_totals.passed_count + self.recent_totals.failed_count > 0
            && self.latest_runs.iter().any(|run| run.verdict != Verdict::Inconclusive)
    }

    /// The CSS class and the text of the state's status.
    fn describe_status(&self) -> (&'static str, String) {
        match self.latest_runs.first() {
            _ if !self.open_findings.is_empty() => {
                ("fail", summarize_kinds(self.open_findings.iter().map(|finding| finding.kind)))
            }
            None => ("skipped", "not run yet".to_owned()),
            Some(last) if last.verdict == Verdict::Inconclusive => ("inconclusive", "inconclusive".to_owned()),
            Some(_) if self.recent_totals.get_run_count() == 0 => ("skipped", "not run lately".to_owned()),
            Some(_) => ("pass", "clean".to_owned()),
        }
    }
}

impl Overview<'_> {
    /// The CSS class, the badge text and the sentence of the overall status. It is green only if every state was
    /// tested.
    fn build_headline(&self) -> (&'static str, &'static str, String) {
        let open_findings = self.layout.list_open_findings();
        let is_recent = |finding: &&&TrackedFinding| {
            finding.changed_at >= self.layout.get_recent_window_start()
                && (finding.status == FindingStatus::Regressed
                    || finding.first_seen >= self.layout.get_recent_window_start())
        };
        let recent_kinds: Vec<_> = open_findings.iter().filter(is_recent).map(|finding| finding.kind).collect();
        let untested_states: Vec<_> =
            self.states.iter().filter(|row| !row.is_tested()).map(|row| format!("“{}”", row.name)).collect();
        let canary = self.layout.site.daemon.as_ref().and_then(|daemon| daemon.status.canary.as_ref());

        if !recent_kinds.is_empty() {
            (
                "fail",
                "Broken",
                format!("Found {} in the last {RECENT_HOURS} hours.", summarize_kinds(recent_kinds.into_iter())),
            )
        } else if canary.is_some_and(|canary| canary.result.is_err()) {
            ("inconclusive", "Unsure", "Found nothing new, but the canary failed.".to_owned())
        } else if self.layout.totals_by_state.is_empty() {
            ("skipped", "No runs", "No run has finished yet.".to_owned())
        } else if self.recent_totals.passed_count + self.recent_totals.failed_count == 0 {
            ("inconclusive", "Untested", format!("Nothing was tested in the last {RECENT_HOURS} hours."))
        } else if !untested_states.is_empty() {
            let has_too_many_to_name = untested_states.len() > MAX_NAMED_STATES;
            let states_text = if has_too_many_to_name {
                format_count(untested_states.len() as u64, "state")
            } else {
                format_list(&untested_states)
            };
            ("inconclusive", "Partly tested", format!("Found nothing new, but {states_text} went untested."))
        } else if let Some(live) =
            self.layout.create_live_view().filter(|live| live.status.phase != DaemonPhase::Soaking)
        {
            (
                "inconclusive",
                "Not soaking",
                format!("Found nothing new, but soakd is {}.", live.describe_phase().1.to_lowercase()),
            )
        } else if !open_findings.is_empty() {
            (
                "inconclusive",
                "Still open",
                format!("Nothing new broke, with {} still open.", format_count(open_findings.len() as u64, "finding")),
            )
        } else {
            ("pass", "All clear", format!("Nothing broke in the last {RECENT_HOURS} hours."))
        }
    }

    fn list_header_details(&self) -> Vec<String> {
        let is_recently_fixed = |finding: &&TrackedFinding| {
            finding.status == FindingStatus::Fixed && finding.changed_at >= self.layout.get_recent_window_start()
        };
        let fixed_count = self.layout.findings.iter().filter(is_recently_fixed).count() as u64;
        let facts = [
            (self.recent_totals.get_run_count(), format_count(self.recent_totals.get_run_count(), "run")),
            (self.recent_totals.step_count, format_count(self.recent_totals.step_count, "step")),
            (self.build_count, format_count(self.build_count, "build")),
            (fixed_count, format!("{} fixed", format_count(fixed_count, "finding"))),
            (
                self.recent_totals.inconclusive_count,
                format_count(self.recent_totals.inconclusive_count, "inconclusive run"),
            ),
        ];
        facts.into_iter().filter(|(count, _)| *count > 0).map(|(_, fact)| fact).collect()
    }

    fn format_hour_title(&self, hour_index: &usize, totals: &RunTotals) -> String {
        let start_time = self.layout.get_recent_window_start() + SignedDuration::from_hours(*hour_index as i64);
        format!("The hour from {}: {}", self.layout.format_time(&start_time), describe_totals(totals))
    }
}

/// Describes `totals` like "40 passed and 2 failed".
pub(super) fn describe_totals(totals: &RunTotals) -> String {
    let parts =
        [(totals.passed_count, "passed"), (totals.failed_count, "failed"), (totals.inconclusive_count, "inconclusive")];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{} {word}", format_integer(*count)))
        .collect();
    if parts.is_empty() { "no runs".to_owned() } else { format_list(&parts) }
}

pub(super) fn get_totals_class(totals: &RunTotals) -> &'static str {
    totals.get_verdict().map_or("none", format_verdict)
}
