//! Classifies the samples of a repeated loop as flat, content, a plateau or a leak.
//!
//! An *interval* is the range of iterations between two consecutive samples.

use crate::model::metric::{IterationSample, Metric};

/// A cache that fills within this many iterations must pass, so only later growth confirms a leak.
pub const CACHE_FILL_ITERATIONS: u32 = 520;
/// Confirming a leak takes at least this many iterations.
pub const CONFIRMATION_ITERATIONS: u32 = 600;
const MAX_ITERATIONS: u32 = 900;
/// Steady growth over fewer iterations is never a finding.
pub const MIN_ITERATIONS: u32 = 20;
/// The iteration counts at which to take a sample. The iterations before the first sample are warm-up.
#[rustfmt::skip]
pub const SAMPLE_SCHEDULE: [u32; 17] = [
    3, 7, 11, 20, 40, 80, 120, 160, 240, 320, 420, CACHE_FILL_ITERATIONS, 560, CONFIRMATION_ITERATIONS, 700, 800,
    MAX_ITERATIONS,
];
/// How many of the first samples decide whether a loop needs the remaining ones.
pub const SCREENING_SAMPLE_COUNT: usize = 3;
/// V8 grows a full array's capacity by half, so a leak into one can be flat for this fraction of the iterations so far.
const MAX_FLAT_FRACTION: f64 = 0.38;
/// The smallest growth per iteration of a metric whose unit is bytes.
const MIN_BYTE_GROWTH_RATE: f64 = 200.0;
/// The smallest growth per iteration of an object count: just under one object in four iterations.
const MIN_COUNT_GROWTH_RATE: f64 = 0.24;
/// Known leaks explain a growth rate of up to this multiple of their own.
const MAX_EXPLAINED_RATE_RATIO: f64 = 1.25;
/// Node growth is described as hidden nodes if they are at least this fraction of it.
const MIN_HIDDEN_NODE_FRACTION: f64 = 0.9;
/// A rate is sustained if it is at least this fraction of an earlier rate.
const MIN_SUSTAINED_RATE_RATIO: f64 = 0.8;
/// A reported leak rate is at most this multiple of the rate over all iterations.
const MAX_REPORTED_RATE_RATIO: f64 = 1.1;
/// Rates are constant if each differs from the final rate by at most this fraction of it.
const CONSTANT_RATE_TOLERANCE: f64 = 0.1;

/// Each growing metric, with its growth per iteration.
pub type GrowthRates = Vec<(Metric, f64)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Trend {
    /// Nothing grew after the warm-up.
    Flat,
    /// The number of visible nodes grows: the loop adds content.
    Content,
    /// `metrics` grew, and stopped growing within `iteration_count` iterations.
    Plateau {
        metrics: Vec<Metric>,
        iteration_count: u32,
    },
    /// More samples are needed. `steady_rates` has the metrics that grew in every interval so far, and may be empty.
    Rising {
        steady_rates: GrowthRates,
    },
    Leak(GrowthRates),
}

impl Trend {
    /// Returns the rates of a [`Self::Rising`] trend, unless there are none.
    pub fn into_steady_rates(self) -> Option<GrowthRates> {
        match self {
            Self::Rising { steady_rates } if !steady_rates.is_empty() => Some(steady_rates),
            _ => None,
        }
    }
}

/// Returns the smallest increase of `metric` per iteration that counts as growth.
pub fn get_min_growth_rate(metric: Metric) -> f64 {
    if metric.is_bytes() { MIN_BYTE_GROWTH_RATE } else { MIN_COUNT_GROWTH_RATE }
}

/// Whether there are exactly two `samples` and nothing grew between them, so that a third is not needed.
pub fn is_flat_after_two_samples(samples: &[IterationSample]) -> bool {
    let has_grown = |metric| PeakSeries::new(samples, metric).iter_growth_flags().any(|has_grown| has_grown);
    samples.len() == 2 && !Metric::ALL.into_iter().any(has_grown)
}

pub fn classify_trend(samples: &[IterationSample]) -> Trend {
    if is_flat_after_two_samples(samples) {
        return Trend::Flat;
    }
    let [.., _, _, last_sample] = samples else { return Trend::Rising { steady_rates: Vec::new() } };
    if PeakSeries::new(samples, Metric::VisibleNodes).iter_growth_flags().all(|has_grown| has_grown) {
        return Trend::Content;
    }
    let all_series: Vec<_> = Metric::ALL
        .into_iter()
        .filter(|metric| *metric != Metric::VisibleNodes)
        .map(|metric| PeakSeries::new(samples, metric))
        .collect();
    let confirmed_rates: GrowthRates =
        all_series.iter().filter_map(|series| Some((series.metric, series.compute_confirmed_rate()?))).collect();
    if !confirmed_rates.is_empty() {
        return Trend::Leak(confirmed_rates);
    }
    if last_sample.iteration_count < MAX_ITERATIONS && all_series.iter().any(PeakSeries::may_be_rising) {
        let steady_rates =
            all_series.iter().filter_map(|series| Some((series.metric, series.compute_steady_rate()?))).collect();
        return Trend::Rising { steady_rates };
    }
    let initially_growing_series: Vec<_> =
        all_series.iter().filter(|series| series.iter_growth_flags().take(2).all(|has_grown| has_grown)).collect();
    match initially_growing_series.iter().map(|series| series.find_end_of_growth()).max() {
        Some(iteration_count) => Trend::Plateau {
            metrics: initially_growing_series.iter().map(|series| series.metric).collect(),
            iteration_count,
        },
        None => Trend::Flat,
    }
}

/// Whether each rate of `growth` is, within a tolerance, at most the sum of that metric's rates in `known_growth`.
pub fn is_explained_by(growth: &GrowthRates, known_growth: &GrowthRates) -> bool {
    growth.iter().all(|(metric, rate)| {
        let known_rate: f64 = known_growth.iter().filter(|(other, _)| other == metric).map(|(_, rate)| rate).sum();
        let tolerance = if metric.is_bytes() { get_min_growth_rate(*metric) } else { 0.0 };
        *rate <= known_rate * MAX_EXPLAINED_RATE_RATIO + tolerance
    })
}

/// Returns text such as "28 nodes, 2 listeners and 3.5 kB".
pub fn describe_growth(growth: &GrowthRates) -> String {
    // The node count includes hidden nodes, so it is omitted if they are nearly all of its growth.
    let is_mostly_hidden_nodes = growth.iter().any(|(metric, _)| *metric == Metric::HiddenNodes)
        && get_rate(growth, Metric::HiddenNodes) >= get_rate(growth, Metric::Nodes) * MIN_HIDDEN_NODE_FRACTION;
    let mut amounts: Vec<_> = growth
        .iter()
        .filter(|(metric, _)| !(*metric == Metric::Nodes && is_mostly_hidden_nodes))
        .map(|(metric, rate)| metric.format_amount(*rate))
        .collect();
    let last_amount = amounts.pop().unwrap_or_default();
    if amounts.is_empty() { last_amount } else { format!("{} and {last_amount}", amounts.join(", ")) }
}

/// Returns the rate of `metric` in `growth`, or 0 if it is absent.
pub fn get_rate(growth: &GrowthRates, metric: Metric) -> f64 {
    growth.iter().find(|(other, _)| *other == metric).map_or(0.0, |(_, rate)| *rate)
}

/// Returns the growth of `metric` per iteration between two samples.
pub fn compute_rate_between(earlier: &IterationSample, later: &IterationSample, metric: Metric) -> f64 {
    let [earlier, later] = [earlier, later]
        .map(|sample| DataPoint { iteration_count: sample.iteration_count, value: sample.counts[metric] as f64 });
    compute_slope(earlier, later)
}

#[derive(Clone, Copy)]
struct DataPoint {
    iteration_count: u32,
    value: f64,
}

fn compute_slope(earlier: DataPoint, later: DataPoint) -> f64 {
    (later.value - earlier.value) / f64::from(later.iteration_count - earlier.iteration_count).max(1.0)
}

/// The running maximum of one metric. A cache that clears itself when full never exceeds its earlier peak.
struct PeakSeries {
    metric: Metric,
    /// The maximum up to each sample.
    peaks: Vec<DataPoint>,
    /// Whether the last sample has the maximum value.
    is_at_peak: bool,
}

impl PeakSeries {
    fn new(samples: &[IterationSample], metric: Metric) -> Self {
        let mut max_value = i64::MIN;
        let mut peaks = Vec::new();
        for sample in samples {
            max_value = max_value.max(sample.counts[metric]);
            peaks.push(DataPoint { iteration_count: sample.iteration_count, value: max_value as f64 });
        }
        Self { metric, peaks, is_at_peak: samples.last().is_some_and(|sample| sample.counts[metric] == max_value) }
    }

    /// Yields the growth per iteration of each interval.
    fn iter_rates(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.peaks.windows(2).map(|pair| compute_slope(pair[0], pair[1]))
    }

    /// Yields, for each interval, whether it reached the minimum growth rate.
    fn iter_growth_flags(&self) -> impl DoubleEndedIterator<Item = bool> {
        self.iter_rates().map(|rate| rate >= get_min_growth_rate(self.metric))
    }

    fn get_last_peak(&self) -> DataPoint {
        self.peaks[self.peaks.len() - 1]
    }

    /// Returns the iteration count at the end of the last interval that grew, or 0.
    fn find_end_of_growth(&self) -> u32 {
        let intervals = self.iter_growth_flags().zip(&self.peaks[1..]);
        intervals.filter(|(has_grown, _)| *has_grown).map(|(_, end)| end.iteration_count).last().unwrap_or(0)
    }

    /// Returns the median rate, if every interval grew.
    fn compute_steady_rate(&self) -> Option<f64> {
        let mut rates: Vec<_> = self.iter_rates().collect();
        rates.sort_by(f64::total_cmp);
        let median_rate = rates[(rates.len() - 1) / 2];
        let is_steady = self.is_at_peak && self.iter_growth_flags().all(|has_grown| has_grown);
        // A declining rate indicates warm-up, or a cache with a rising hit rate.
        (is_steady && self.iter_rates().next_back()? >= median_rate / 2.0).then_some(median_rate)
    }

    fn may_be_rising(&self) -> bool {
        if self.peaks.len() <= SCREENING_SAMPLE_COUNT + 1 || !self.metric.is_bytes() {
            return self.iter_growth_flags().rev().take(2).all(|has_grown| has_grown);
        }
        let last_peak = self.get_last_peak();
        let max_flat_iterations = f64::from(last_peak.iteration_count) * MAX_FLAT_FRACTION;
        let is_early_enough =
            |peak: &&DataPoint| f64::from(last_peak.iteration_count - peak.iteration_count) >= max_flat_iterations;
        let earlier_peak = self.peaks.iter().rfind(is_early_enough).unwrap_or(&self.peaks[0]);
        compute_slope(*earlier_peak, last_peak) >= get_min_growth_rate(self.metric)
    }

    /// Returns the leak rate, if growth continues after any cache must be full.
    fn compute_confirmed_rate(&self) -> Option<f64> {
        let cache_full_index = self.peaks.iter().position(|peak| peak.iteration_count >= CACHE_FILL_ITERATIONS)?;
        let last_peak = self.get_last_peak();
        let late_rate = compute_slope(self.peaks[cache_full_index], last_peak);
        let overall_rate = compute_slope(self.peaks[0], last_peak);
        let is_steady =
            self.metric.is_bytes() || self.iter_growth_flags().skip(cache_full_index).all(|has_grown| has_grown);
        let is_confirmed = last_peak.iteration_count >= CONFIRMATION_ITERATIONS
            && is_steady
            && self.is_at_peak
            && (late_rate >= overall_rate * MIN_SUSTAINED_RATE_RATIO || self.has_rate_stabilized(cache_full_index));
        // A hash table that doubles its capacity in the last intervals would inflate `late_rate`.
        let rate = late_rate.min(overall_rate * MAX_REPORTED_RATE_RATIO);
        (is_confirmed && rate >= get_min_growth_rate(self.metric)).then_some(rate)
    }

    /// Whether a rate that has dropped stays constant to the end of the schedule, as for a leak beside a full cache. The
    /// rate of a cache with a rising hit rate continues to drop.
    fn has_rate_stabilized(&self, cache_full_index: usize) -> bool {
        let [.., third_last_peak, _, last_peak] = self.peaks[..] else { return false };
        let middle_rate = compute_slope(self.peaks[cache_full_index.saturating_sub(3)], self.peaks[cache_full_index]);
        let final_rate = compute_slope(third_last_peak, last_peak);
        let is_constant = self
            .iter_rates()
            .skip(cache_full_index)
            .all(|rate| (rate - final_rate).abs() <= final_rate * CONSTANT_RATE_TOLERANCE);
        last_peak.iteration_count >= MAX_ITERATIONS
            && (is_constant || final_rate >= middle_rate * MIN_SUSTAINED_RATE_RATIO)
    }
}
