//! `GET /metrics`: the daemon's status in the OpenMetrics text format.

use std::{fmt, sync::Arc};

use axum::{extract::State, http::header::CONTENT_TYPE, response::Response};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};
use soakd_reports::{DaemonPhase, FindingStatus};

use super::{dashboard_state::DashboardState, status_snapshot::StatusSnapshot};

const OPEN_METRICS_CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Pairs of a label's name and value.
type Labels = Vec<(&'static str, String)>;

pub async fn get_metrics(State(dashboard): State<Arc<DashboardState>>) -> Response {
    let render_metrics = |dashboard: &DashboardState| {
        let text = encode_metrics(&StatusSnapshot::load(dashboard)?)?;
        Ok(([(CONTENT_TYPE, OPEN_METRICS_CONTENT_TYPE)], text))
    };
    dashboard.run_blocking_handler(render_metrics).await
}

fn encode_metrics(snapshot: &StatusSnapshot) -> Result<String, fmt::Error> {
    let mut registry = Registry::with_prefix("soakd");
    register_counters(&mut registry, snapshot);
    register_labeled_gauges(&mut registry, snapshot);
    register_unlabeled_gauges(&mut registry, snapshot);
    let mut text = String::new();
    encode(&mut text, &registry)?;
    Ok(text)
}

fn register_counters(registry: &mut Registry, snapshot: &StatusSnapshot) {
    let run_counters = Family::<Labels, Counter>::default();
    let step_counters = Family::<Labels, Counter>::default();
    for (state_name, totals) in &snapshot.totals_by_state {
        let run_counts =
            [("pass", totals.passed_count), ("fail", totals.failed_count), ("inconclusive", totals.inconclusive_count)];
        for (verdict, run_count) in run_counts {
            let labels = vec![("state", state_name.clone()), ("verdict", verdict.to_owned())];
            run_counters.get_or_create(&labels).inc_by(run_count);
        }
        step_counters.get_or_create(&vec![("state", state_name.clone())]).inc_by(totals.step_count);
    }
    registry.register("runs_finished", "Runs finished, over the whole history", run_counters);
    registry.register("steps", "Steps of finished runs, over the whole history", step_counters);
}

fn register_labeled_gauges(registry: &mut Registry, snapshot: &StatusSnapshot) {
    let finding_counts = FindingStatus::ALL.map(|status| (status, snapshot.count_findings(status) as i64));
    registry.register("findings", "Findings by status", create_gauge_family("status", finding_counts));

    let current_phase = snapshot.daemon_status.phase.as_str();
    let phase_flags = DaemonPhase::NAMES.map(|phase| (phase, i64::from(phase == current_phase)));
    registry.register("phase", "1 for what the daemon is doing", create_gauge_family("phase", phase_flags));

    let finish_times = snapshot.last_finished_by_state.iter().map(|(state_name, time)| (state_name, time.as_second()));
    registry.register(
        "last_run_timestamp_seconds",
        "When a state's last run finished",
        create_gauge_family("state", finish_times),
    );
}

fn register_unlabeled_gauges(registry: &mut Registry, snapshot: &StatusSnapshot) {
    let daemon_status = &snapshot.daemon_status;
    let mut register_gauge = |name: &str, help: &str, value: i64| registry.register(name, help, ConstGauge::new(value));
    register_gauge("runs_in_progress", "Runs in progress", daemon_status.active_runs.len() as i64);
    register_gauge("candidates", "Screenshots that wait for approval", snapshot.candidate_count as i64);
    register_gauge(
        "config_ok",
        "1 if the config on disk is the one in use",
        daemon_status.config_error.is_none().into(),
    );
    if let Some(canary) = &daemon_status.canary {
        register_gauge("canary_ok", "1 if the last canary passed", canary.result.is_ok().into());
        register_gauge("canary_timestamp_seconds", "When the last canary ran", canary.checked_at.as_second());
    }
}

/// Each of `labeled_values` is a value of the label `label_name` and the value of its gauge.
fn create_gauge_family(
    label_name: &'static str,
    labeled_values: impl IntoIterator<Item = (impl ToString, i64)>,
) -> Family<Labels, Gauge> {
    let family = Family::<Labels, Gauge>::default();
    for (label_value, gauge_value) in labeled_values {
        family.get_or_create(&vec![(label_name, label_value.to_string())]).set(gauge_value);
    }
    family
}
