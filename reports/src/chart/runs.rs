//! Charts a state's statistics across runs and across builds.

use jiff::{Timestamp, tz::TimeZone};
use soakd_probes::Metric;

use super::spec::{Chart, Point, SeriesStyle, Unit, XAxis, format_metric_title, format_range};
use crate::{RunStats, RunSummary, model::run_summary::BuildSummary};

/// About as many dots as are distinguishable across a chart.
const MAX_DOT_COUNT: usize = 150;
const MIN_AXIS_HOURS: f64 = 0.5;
const SECONDS_PER_DAY: i64 = 86_400;

/// One dot per run on a time axis, with a marker at the start of each build. `runs` has the latest first.
pub(crate) fn create_recent_charts(runs: &[RunSummary], zone: &TimeZone) -> Vec<Chart> {
    let (Some(last_run), Some(first_run)) = (runs.first(), runs.last()) else { return Vec::new() };
    let utc_offset_seconds = zone.to_offset(last_run.finished_at).seconds();
    let midnight_seconds = (first_run.finished_at.as_second() + i64::from(utc_offset_seconds))
        .div_euclid(SECONDS_PER_DAY)
        * SECONDS_PER_DAY
        - i64::from(utc_offset_seconds);
    let to_hours = |time: Timestamp| (time.as_second() - midnight_seconds) as f64 / 3600.0;

    let mut builds: Vec<_> = runs.iter().rev().filter_map(|run| Some((run.finished_at, run.build.as_ref()?))).collect();
    builds.dedup_by_key(|(_, build)| &build.id);
    let builds = builds.into_iter().map(|(time, build)| (to_hours(time), build.get_short_label())).collect();
    let hours = to_hours(first_run.finished_at)
        ..to_hours(last_run.finished_at).max(to_hours(first_run.finished_at) + MIN_AXIS_HOURS);
    let stats: Vec<_> = runs.iter().rev().map(|run| (to_hours(run.finished_at), run.stats)).collect();
    create_stat_charts(&stats, "in a run", &XAxis::Clock { hours, builds }, SeriesStyle::Dots)
}

/// `builds` has the latest first.
pub(crate) fn create_build_charts(builds: &[BuildSummary]) -> Vec<Chart> {
    let names = builds.iter().rev().map(|summary| summary.build.get_short_label()).collect();
    let stats: Vec<_> = builds.iter().rev().enumerate().map(|(index, summary)| (index as f64, summary.stats)).collect();
    create_stat_charts(&stats, "per 1k steps", &XAxis::Builds(names), SeriesStyle::DottedLine)
}

/// One chart for each statistic that has any value.
fn create_stat_charts(stats: &[(f64, RunStats)], growth_unit: &str, x_axis: &XAxis, style: SeriesStyle) -> Vec<Chart> {
    let create_chart = |title, unit, get_value: fn(&RunStats) -> Option<f64>| {
        let points: Vec<Point> = stats.iter().filter_map(|(x, stats)| Some((*x, get_value(stats)?))).collect();
        let summary = format_range(&points, unit);
        let chart = Chart {
            title,
            summary,
            x_axis: x_axis.clone(),
            unit,
            style,
            points: downsample_to_maxima(&points),
            limit: None,
        };
        (!points.is_empty()).then_some(chart)
    };
    let create_growth_chart = |metric, get_value| {
        create_chart(
            format!("{} gained {growth_unit}", format_metric_title(metric)),
            Unit::from_metric(metric),
            get_value,
        )
    };
    let charts = [
        create_growth_chart(Metric::Nodes, |stats| stats.node_growth),
        create_growth_chart(Metric::Listeners, |stats| stats.listener_growth),
        create_growth_chart(Metric::Heap, |stats| stats.heap_growth),
        create_chart("Maximum concurrent transport ticks".into(), Unit::Plain, |stats| stats.max_active_tick_count),
        create_chart("Transport latency, p95 (ms)".into(), Unit::Plain, |stats| stats.p95_latency_ms),
    ];
    charts.into_iter().flatten().collect()
}

/// Keeps the maximum of each chunk of points, so that at most `MAX_DOT_COUNT` remain.
fn downsample_to_maxima(points: &[Point]) -> Vec<Point> {
    let chunk_size = points.len().div_ceil(MAX_DOT_COUNT).max(1);
    points
        .chunks(chunk_size)
        .filter_map(|chunk| chunk.iter().copied().max_by(|left, right| left.1.total_cmp(&right.1)))
        .collect()
}
