//! Charts a leak's growth against the iterations of its loop.

use soakd_probes::LeakEvidence;

use super::spec::{Chart, SeriesStyle, Unit, XAxis, format_metric_title};

/// One chart for each growing metric, relative to the first sample.
pub(crate) fn create_leak_charts(leak: &LeakEvidence) -> Vec<Chart> {
    let Some(first_sample) = leak.samples.first() else { return Vec::new() };
    let create_chart = |&(metric, growth_per_iteration)| Chart {
        title: format!("{} gained", format_metric_title(metric)),
        summary: format!("+{} per iteration", Unit::from_metric(metric).format(growth_per_iteration)),
        x_axis: XAxis::Iterations,
        unit: Unit::from_metric(metric),
        style: SeriesStyle::DottedLine,
        points: (leak.samples.iter())
            .map(|sample| {
                (f64::from(sample.iteration_count), sample.counts[metric] as f64 - first_sample.counts[metric] as f64)
            })
            .collect(),
        limit: None,
    };
    leak.growth.iter().map(create_chart).collect()
}
