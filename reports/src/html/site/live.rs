//! The daemon's current status, and its controls.

use std::collections::BTreeMap;

use askama::Template;

use super::context::{Daemon, Site, SiteError};
use crate::{
    ActiveRun, DaemonPhase, DaemonStatus, RunTotals, format::format_duration, html::inline_code::InlineCodeText,
};

#[derive(Template)]
#[template(path = "site/live.html", blocks = ["phase", "now"])]
pub(super) struct LiveView<'a> {
    site: &'a Site<'a>,
    pub status: &'a DaemonStatus,
    pub candidate_count: u64,
    /// Changes whenever the rest of a page may have changed. The script then fetches the page again.
    pub version: String,
}

pub(super) fn render_progress(site: &Site<'_>) -> Result<String, SiteError> {
    Ok(LiveView::new(site, &site.history.get_totals()?).map(|view| view.render()).transpose()?.unwrap_or_default())
}

impl<'a> LiveView<'a> {
    pub fn new(site: &'a Site<'a>, totals: &BTreeMap<String, RunTotals>) -> Option<Self> {
        let Daemon { status, candidate_count } = site.daemon.as_ref()?;
        let run_count = RunTotals::sum(totals.values()).get_run_count();
        let minute = site.now.timestamp().as_second() / 60;
        let version =
            format!("{run_count} {candidate_count} {} {} {minute}", status.state_names.len(), status.phase.as_str());
        Some(Self { site, status, candidate_count: *candidate_count as u64, version })
    }

    /// The CSS class, the name and the cause of the daemon's phase.
    pub fn describe_phase(&self) -> (&'static str, &'static str, Option<&str>) {
        match &self.status.phase {
            DaemonPhase::Soaking => ("pass", "Soaking", None),
            DaemonPhase::Paused => ("skipped", "Paused", None),
            DaemonPhase::WaitingForApp(reason) => ("inconclusive", "Waiting for the app", Some(reason)),
            DaemonPhase::WaitingForDisk(reason) => ("inconclusive", "Waiting for disk space", Some(reason)),
        }
    }

    fn is_paused(&self) -> bool {
        self.status.phase == DaemonPhase::Paused
    }

    fn format_elapsed_time(&self, run: &ActiveRun) -> String {
        format_duration(self.site.now.timestamp().duration_since(run.started_at).as_secs().max(0) as f64)
    }
}
