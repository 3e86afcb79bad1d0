//! Measures the main-thread time that the page uses.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::performance;

use crate::{error::Result, session::Session};

/// These CDP metrics are durations in seconds. They are disjoint, and exclude scripts that are evaluated through CDP.
const MAIN_THREAD_METRICS: [&str; 3] = ["ScriptDuration", "RecalcStyleDuration", "LayoutDuration"];

pub(crate) async fn get_main_thread_time(session: Session<'_>) -> Result<Duration> {
    session.call(performance::EnableParams::default()).await?;
    let metrics = session.call(performance::GetMetricsParams::default()).await?.metrics;
    let total_seconds = metrics
        .iter()
        .filter(|metric| MAIN_THREAD_METRICS.contains(&metric.name.as_str()))
        .map(|metric| metric.value)
        .sum();
    Ok(Duration::try_from_secs_f64(total_seconds).unwrap_or_default())
}
