//! The data behind `/api/status` and `/metrics`.
//!
//! These endpoints need no token, so they may expose only counts, state names and builds. They must not expose text
//! that can come from the app: a finding's summary, a progress line, a reason for waiting or an error message.

use std::collections::BTreeMap;

use jiff::Timestamp;
use soakd_reports::{DaemonStatus, FindingStatus, HistoryError, RunTotals, TrackedFinding};

use super::dashboard_state::DashboardState;

pub struct StatusSnapshot {
    pub daemon_status: DaemonStatus,
    /// The map has every configured state and every state in the history.
    pub totals_by_state: BTreeMap<String, RunTotals>,
    /// When the last run finished, for each configured state that has a finished run.
    pub last_finished_by_state: BTreeMap<String, Timestamp>,
    pub findings: Vec<TrackedFinding>,
    pub candidate_count: usize,
}

impl StatusSnapshot {
    pub fn load(dashboard: &DashboardState) -> Result<Self, HistoryError> {
        let history = &dashboard.history;
        let daemon_status = dashboard.status.get_snapshot();
        let mut totals_by_state = history.get_totals()?;
        let mut last_finished_by_state = BTreeMap::new();
        for state_name in &daemon_status.state_names {
            totals_by_state.entry(state_name.clone()).or_default();
            if let Some(last_run) = history.list_latest_runs(state_name, 1)?.pop() {
                last_finished_by_state.insert(last_run.state, last_run.finished_at);
            }
        }
        Ok(Self {
            daemon_status,
            totals_by_state,
            last_finished_by_state,
            findings: history.list_findings()?,
            candidate_count: dashboard.count_pending_candidates(),
        })
    }

    /// Counts only the findings of watched states.
    pub fn count_findings(&self, status: FindingStatus) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.status == status && self.daemon_status.is_watching(&finding.state))
            .count()
    }
}
