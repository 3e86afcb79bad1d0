//! The counters and the charted values over a walk.

use soakd_probes::{Metric, SampleWindow, WindowGrowthLimit};

use super::spec::{Chart, LimitLine, Point, SeriesStyle, Unit, XAxis, format_metric_title, format_range};
use crate::{
    Run, Series,
    format::{format_duration, format_integer},
};

/// Other metrics are charted only if their value changed.
const ALWAYS_CHARTED_METRICS: [Metric; 5] =
    [Metric::Nodes, Metric::Listeners, Metric::Heap, Metric::Buffers, Metric::Documents];

pub(crate) fn create_growth_charts(run: &Run) -> Vec<Chart> {
    let Some(first_window) = run.counter_windows.first() else { return Vec::new() };
    let has_changed = |&metric: &Metric| {
        run.counter_windows
            .iter()
            .any(|window| [window.min[metric], window.max[metric]] != [first_window.min[metric]; 2])
    };
    let other_metrics =
        Metric::ALL.into_iter().filter(|metric| !ALWAYS_CHARTED_METRICS.contains(metric)).filter(has_changed);
    ALWAYS_CHARTED_METRICS.into_iter().chain(other_metrics).map(|metric| create_growth_chart(run, metric)).collect()
}

/// Charts the nodes, the listeners and the heap.
pub(crate) fn create_main_growth_charts(run: &Run) -> Vec<Chart> {
    [Metric::Nodes, Metric::Listeners, Metric::Heap]
        .iter()
        .filter(|_| !run.counter_windows.is_empty())
        .map(|metric| create_growth_chart(run, *metric))
        .collect()
}

fn create_growth_chart(run: &Run, metric: Metric) -> Chart {
    let limit = match metric {
        Metric::Nodes => Some(run.start.node_limit),
        Metric::Listeners => Some(run.start.listener_limit),
        _ => None,
    };
    let mut points: Vec<Point> = (run.counter_windows.iter())
        .flat_map(|window| [(window.from_ms, window.min[metric]), (window.to_ms, window.max[metric])])
        .map(|(at_ms, count)| (to_seconds(at_ms), count as f64))
        .collect();
    points.dedup();
    Chart {
        title: format_metric_title(metric),
        summary: format_range(&points, Unit::from_metric(metric)),
        x_axis: XAxis::Seconds,
        unit: Unit::from_metric(metric),
        style: SeriesStyle::Line,
        points,
        limit: limit.map(|limit| LimitLine {
            label: format_limit_label(&run.counter_windows, limit),
            points: compute_limit_line(&run.counter_windows, metric, limit),
        }),
    }
}

/// At the end of each window: the minimum count in the preceding `within_ms`, plus `max_growth`.
fn compute_limit_line(windows: &[SampleWindow], metric: Metric, limit: WindowGrowthLimit) -> Vec<Point> {
    let compute_point = |(index, window): (usize, &SampleWindow)| {
        let since_ms = window.to_ms.saturating_sub(limit.window_ms);
        let recent_windows = windows[..index].iter().rev().take_while(|earlier| earlier.to_ms >= since_ms);
        let min_count = recent_windows.map(|earlier| earlier.min[metric]).fold(window.min[metric], i64::min);
        (to_seconds(window.to_ms), min_count as f64 + limit.max_growth as f64)
    };
    windows.iter().enumerate().map(compute_point).collect()
}

fn format_limit_label(windows: &[SampleWindow], limit: WindowGrowthLimit) -> String {
    // A window longer than `within_ms` does not record when its minimum occurred, so the line may be drawn too low.
    let is_coarse = windows.iter().any(|window| window.to_ms - window.from_ms > limit.window_ms);
    let caveat = if is_coarse { " (approximate at this scale)" } else { "" };
    format!(
        "Limit: +{} in any {}{caveat}",
        format_integer(limit.max_growth),
        format_duration(to_seconds(limit.window_ms))
    )
}

pub(crate) fn create_value_charts(run: &Run) -> Vec<Chart> {
    run.value_series.iter().filter(|series| !series.points.is_empty()).map(create_value_chart).collect()
}

fn create_value_chart(series: &Series) -> Chart {
    let points: Vec<Point> = series.points.iter().map(|&(at_ms, value)| (to_seconds(at_ms), value)).collect();
    // Latencies are separate events, with nothing in between.
    let (style, drawn_points) = if series.name == soakd_probes::rules::transport::LATENCY_SERIES_NAME {
        (SeriesStyle::Dots, points.clone())
    } else {
        (SeriesStyle::Line, to_step_line(&points))
    };
    Chart {
        title: series.name.clone(),
        summary: format_range(&points, Unit::Plain),
        x_axis: XAxis::Seconds,
        unit: Unit::Plain,
        style,
        points: drawn_points,
        limit: None,
    }
}

/// A value is constant until its next point. Interpolation would show values that it never had.
fn to_step_line(points: &[Point]) -> Vec<Point> {
    let steps = points.windows(2).flat_map(|pair| [(pair[1].0, pair[0].1), pair[1]]);
    points.first().copied().into_iter().chain(steps).collect()
}

fn to_seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use soakd_probes::Counts;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_count_is_above_the_limit_line_exactly_when_it_exceeds_the_limit(
            gaps_and_counts in vec((1..900_u64, 0..1000_i64), 1..40),
            growth in 0..800_u64,
            within_ms in 0..4000_u64,
        ) {
            let mut now = 0;
            let samples: Vec<SampleWindow> = gaps_and_counts.into_iter().map(|(gap, count)| {
                now += gap;
                let counts = Counts::from_fn(|_| count);
                SampleWindow { from_ms: now, to_ms: now, sample_count: 1, min: counts, max: counts }
            }).collect();

            let limit_line = compute_limit_line(&samples, Metric::Nodes, WindowGrowthLimit { max_growth: growth, window_ms: within_ms });

            for (sample, (_, limit_value)) in samples.iter().zip(limit_line) {
                let count = sample.max[Metric::Nodes];
                let exceeds_limit = samples.iter().any(|earlier| {
                    (earlier.to_ms..=earlier.to_ms + within_ms).contains(&sample.to_ms)
                        && count - earlier.min[Metric::Nodes] > growth as i64
                });
                prop_assert_eq!(count as f64 > limit_value, exceeds_limit);
            }
        }
    }
}
