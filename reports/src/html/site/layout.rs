//! The layout that every page of the site shares: navigation, links, and the formatting of times and statuses.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    context::{Site, SiteError},
    live::LiveView,
    route::Route,
};
use crate::{
    FindingStatus, RunId, RunTotals, StatusChangeKind, TrackedFinding, html::assets, model::run_summary::RECENT_HOURS,
};

pub(super) const RECENT_WINDOW: SignedDuration = SignedDuration::from_hours(RECENT_HOURS as i64);

pub(super) struct Layout<'a> {
    pub site: &'a Site<'a>,
    /// The path of this page, relative to the site's root.
    pub path: String,
    /// The relative path from this page to the site's root: empty, or like `../`.
    pub root_prefix: String,
    pub findings: Vec<TrackedFinding>,
    pub totals_by_state: BTreeMap<String, RunTotals>,
}

impl<'a> Layout<'a> {
    pub fn new(site: &'a Site<'a>, path: &str) -> Result<Self, SiteError> {
        let findings = site.history.list_findings()?;
        let totals_by_state = site.history.get_totals()?;
        let depth = path.matches('/').count();
        Ok(Self { site, path: path.to_owned(), root_prefix: "../".repeat(depth), findings, totals_by_state })
    }

    pub fn create_live_view(&self) -> Option<LiveView<'_>> {
        LiveView::new(self.site, &self.totals_by_state)
    }

    pub fn list_style_sheets(&self) -> [&'static str; 4] {
        [assets::BASE_STYLE, assets::EVIDENCE_STYLE, assets::VIEWER_STYLE, assets::SITE_STYLE]
    }

    /// The configured states in their order. Without a daemon, every state that has a run.
    pub fn list_state_names(&self) -> Vec<&String> {
        match &self.site.daemon {
            Some(daemon) if !daemon.status.state_names.is_empty() => daemon.status.state_names.iter().collect(),
            _ => self.totals_by_state.keys().collect(),
        }
    }

    /// Whether the daemon tests the finding's state. A finding whose state was removed from the config is never
    /// replayed, so it must not fail the overview.
    pub fn is_watched(&self, finding: &TrackedFinding) -> bool {
        self.site.daemon.as_ref().is_none_or(|daemon| daemon.status.is_watching(&finding.state))
    }

    pub fn list_open_findings(&self) -> Vec<&TrackedFinding> {
        self.findings.iter().filter(|finding| finding.status.is_open() && self.is_watched(finding)).collect()
    }

    pub fn list_open_findings_in_state(&self, state: &str) -> Vec<&TrackedFinding> {
        self.findings.iter().filter(|finding| finding.status.is_open() && finding.state == state).collect()
    }

    pub fn get_recent_window_start(&self) -> Timestamp {
        self.site.now.timestamp() - RECENT_WINDOW
    }

    pub fn get_state_link(&self, name: &str) -> String {
        self.root_prefix.clone() + &Route::from_state_name(name).to_path()
    }

    pub fn get_finding_link(&self, id: &str) -> String {
        self.root_prefix.clone() + &Route::from_finding_id(id).to_path()
    }

    pub fn get_run_link(&self, run: &RunId) -> Option<String> {
        let has_page = self.site.runs_with_pages.as_ref().is_none_or(|runs_with_pages| runs_with_pages.contains(run));
        has_page.then(|| self.root_prefix.clone() + &Route::Run(*run).to_path())
    }

    pub fn format_time(&self, time: &Timestamp) -> String {
        self.site.format_time(*time)
    }

    /// The CSS class that colours `status`.
    pub fn get_status_class(&self, status: &FindingStatus) -> &'static str {
        match status {
            FindingStatus::Regressed | FindingStatus::New => "fail",
            FindingStatus::Open => "inconclusive",
            FindingStatus::Muted => "skipped",
            FindingStatus::Fixed => "pass",
        }
    }

    pub fn get_change_class(&self, change: &StatusChangeKind) -> &'static str {
        self.get_status_class(&match change {
            StatusChangeKind::Appeared | StatusChangeKind::Regressed => FindingStatus::New,
            StatusChangeKind::Unmuted => FindingStatus::Open,
            StatusChangeKind::Muted => FindingStatus::Muted,
            StatusChangeKind::Fixed => FindingStatus::Fixed,
        })
    }
}
