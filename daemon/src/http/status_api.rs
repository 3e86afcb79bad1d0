//! `GET /api/status`: the daemon's status as JSON.

use std::{collections::BTreeMap, sync::Arc};

use axum::{Json, extract::State, response::Response};
use serde_json::{Value, json};
use soakd_reports::{FindingStatus, RunTotals};

use super::{dashboard_state::DashboardState, status_snapshot::StatusSnapshot};

pub async fn get_status(State(dashboard): State<Arc<DashboardState>>) -> Response {
    dashboard.run_blocking_handler(|dashboard| Ok(Json(serialize_status(&StatusSnapshot::load(dashboard)?)))).await
}

fn serialize_status(snapshot: &StatusSnapshot) -> Value {
    let daemon_status = &snapshot.daemon_status;
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "phase": daemon_status.phase.as_str(),
        "build": daemon_status.build,
        "config_ok": daemon_status.config_error.is_none(),
        "canary": daemon_status.canary.as_ref().map(|canary| json!({
            "ok": canary.result.is_ok(),
            "at": canary.checked_at,
        })),
        "runs_finished": snapshot.totals_by_state.values().map(RunTotals::get_run_count).sum::<u64>(),
        "runs_in_progress": daemon_status.active_runs.len(),
        "findings": BTreeMap::from(FindingStatus::ALL.map(|status| (status, snapshot.count_findings(status)))),
        "candidates": snapshot.candidate_count,
        "states": Value::from_iter(daemon_status.state_names.iter().map(|name| serialize_state(snapshot, name))),
    })
}

fn serialize_state(snapshot: &StatusSnapshot, state_name: &str) -> Value {
    let totals = snapshot.totals_by_state[state_name];
    let open_findings =
        snapshot.findings.iter().filter(|finding| finding.state == state_name && finding.status.is_open());
    let active_runs = snapshot.daemon_status.active_runs.values().filter(|run| run.state == state_name);
    json!({
        "name": state_name,
        "runs_finished": totals.get_run_count(),
        "passed": totals.passed_count,
        "failed": totals.failed_count,
        "inconclusive": totals.inconclusive_count,
        "steps": totals.step_count,
        "open_findings": open_findings.count(),
        "last_finished": snapshot.last_finished_by_state.get(state_name),
        "running": active_runs.count(),
    })
}
