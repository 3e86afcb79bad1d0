//! The data of one chart.

use askama::{Template, filters::HtmlSafe};
use soakd_probes::{Metric, format_bytes};

use crate::format::format_number;

pub(super) type Point = (f64, f64);

/// One line with its caption.
#[derive(Template)]
#[template(path = "chart.html")]
pub(crate) struct Chart {
    pub(super) title: String,
    /// A short summary of the values, such as their range.
    pub(super) summary: String,
    pub(super) x_axis: XAxis,
    pub(super) unit: Unit,
    pub(super) style: SeriesStyle,
    pub(super) points: Vec<Point>,
    pub(super) limit: Option<LimitLine>,
}

impl HtmlSafe for Chart {}

pub(super) struct LimitLine {
    pub(super) label: String,
    pub(super) points: Vec<Point>,
}

#[derive(Clone, PartialEq)]
pub(super) enum XAxis {
    Seconds,
    Iterations,
    /// Hours since the midnight before the first run, with the start time and label of each build.
    Clock {
        hours: std::ops::Range<f64>,
        builds: Vec<(f64, String)>,
    },
    /// Indexes into this list of build labels.
    Builds(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeriesStyle {
    /// A quantity that has a value at every moment.
    Line,
    /// Independent measurements.
    Dots,
    /// Measurements of one quantity.
    DottedLine,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Plain,
    Bytes,
}

impl Unit {
    pub(super) fn from_metric(metric: Metric) -> Self {
        if metric.is_bytes() { Self::Bytes } else { Self::Plain }
    }

    pub(super) fn format(self, value: f64) -> String {
        match self {
            Self::Plain => format_number(value),
            Self::Bytes => format_bytes(value),
        }
    }
}

/// Formats like "3 to 40".
pub(super) fn format_range(points: &[Point], unit: Unit) -> String {
    let iter_values = || points.iter().map(|point| point.1);
    let [min, max] = [iter_values().fold(f64::MAX, f64::min), iter_values().fold(f64::MIN, f64::max)]
        .map(|bound| unit.format(bound));
    if min == max { min } else { format!("{min} to {max}") }
}

pub(super) fn format_metric_title(metric: Metric) -> String {
    let (first, rest) = metric.get_label().split_at(1);
    first.to_uppercase() + rest
}
