//! Analyzes a walk's samples: aggregates them into windows, checks the growth limits, and detects steady growth.

use std::collections::VecDeque;

use soakd_config::{GrowthLimit, GrowthLimits};

use crate::model::metric::{Counts, Metric, Sample, SampleWindow};

const WINDOW_DURATION_MS: u64 = 5000;
/// A smaller increase of an object count is within the variation between screens.
const MIN_COUNT_GROWTH: i64 = 3;
/// How many nodes or listeners a view that is first opened late in a walk may create.
const LATE_INITIALIZATION_COUNT: i64 = 100;
/// Compiling the app's code adds about this much to the heap in any short walk.
const HEAP_WARM_UP_BYTES: i64 = 100_000;
const MAX_STORED_SAMPLES: usize = 512;
/// A violation is released once the retained growth is at most its growth divided by this.
const RELEASED_GROWTH_DIVISOR: i64 = 4;
/// Visible content also adds whitespace nodes, hidden controls and user-agent shadow nodes.
const NODES_PER_VISIBLE_NODE: i64 = 2;

/// Growth of `metric` beyond `limit`, between two samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LimitViolation {
    pub metric: Metric,
    pub limit: GrowthLimit,
    pub start_sample: Sample,
    pub end_sample: Sample,
    /// Whether a later sample retained at most a quarter of the growth, as when nested menus close.
    pub is_released: bool,
}

impl LimitViolation {
    pub fn get_growth(&self, metric: Metric) -> i64 {
        self.end_sample.counts[metric] - self.start_sample.counts[metric]
    }

    /// Whether the growth of visible nodes accounts for the violation.
    pub fn is_content(&self) -> bool {
        let content_growth = self.get_growth(Metric::VisibleNodes).max(0) * NODES_PER_VISIBLE_NODE;
        self.get_growth(self.metric) - content_growth <= self.limit.max_growth as i64 / 2
    }

    pub fn describe(&self) -> String {
        format!(
            "The count of {} grew by {} in {:.1} s, over the limit of {} in {} s",
            self.metric.get_label(),
            self.get_growth(self.metric),
            (self.end_sample.at_ms - self.start_sample.at_ms) as f64 / 1e3,
            self.limit.max_growth,
            self.limit.window.as_secs_f64(),
        )
    }

    /// Orders violations that content does not explain above the others, and then by growth.
    fn get_severity(&self) -> (bool, i64) {
        (!self.is_content(), self.get_growth(self.metric))
    }

    fn is_released_at(&self, sample: &Sample) -> bool {
        let retained_growth = sample.counts[self.metric] - self.start_sample.counts[self.metric];
        retained_growth * RELEASED_GROWTH_DIVISOR <= self.get_growth(self.metric)
    }
}

/// Checks one metric against its limit over a sliding time window.
struct LimitMonitor {
    metric: Metric,
    limit: GrowthLimit,
    /// A monotonic queue of samples in the limit's window. Counts increase, so the front is the minimum.
    minima: VecDeque<Sample>,
    /// The violations that are not released, each later and more severe than the previous one.
    retained_violations: Vec<LimitViolation>,
    first_released_violation: Option<LimitViolation>,
}

impl LimitMonitor {
    fn new(metric: Metric, limit: GrowthLimit) -> Self {
        Self { metric, limit, minima: VecDeque::new(), retained_violations: Vec::new(), first_released_violation: None }
    }

    fn add_sample(&mut self, sample: Sample) {
        let Self { metric, limit, .. } = *self;
        while self.minima.back().is_some_and(|minimum| minimum.counts[metric] >= sample.counts[metric]) {
            self.minima.pop_back();
        }
        self.minima.push_back(sample);
        let is_expired = |minimum: &Sample| u128::from(sample.at_ms - minimum.at_ms) > limit.window.as_millis();
        while self.minima.front().is_some_and(is_expired) {
            self.minima.pop_front();
        }
        while let Some(violation) = self.retained_violations.pop_if(|violation| violation.is_released_at(&sample)) {
            self.first_released_violation.get_or_insert(LimitViolation { is_released: true, ..violation });
        }

        let candidate =
            LimitViolation { metric, limit, start_sample: self.minima[0], end_sample: sample, is_released: false };
        let exceeds_limit = candidate.get_growth(metric).unsigned_abs() > limit.max_growth;
        let is_most_severe =
            self.retained_violations.last().is_none_or(|previous| candidate.get_severity() > previous.get_severity());
        if exceeds_limit && is_most_severe {
            self.retained_violations.pop_if(|previous| previous.start_sample == candidate.start_sample);
            self.retained_violations.push(candidate);
        }
    }

    fn get_most_severe_violation(&self) -> Option<LimitViolation> {
        self.retained_violations.last().copied().or(self.first_released_violation)
    }
}

pub struct SampleAnalyzer {
    limit_monitors: [LimitMonitor; 2],
    current_window: Option<SampleWindow>,
    /// Every `stride`th sample. Downsampling bounds the memory use of a walk of any length.
    stored_samples: Vec<Sample>,
    stride: u64,
    sample_count: u64,
}

impl SampleAnalyzer {
    pub fn new(limits: &GrowthLimits) -> Self {
        Self {
            limit_monitors: [
                LimitMonitor::new(Metric::Nodes, limits.nodes),
                LimitMonitor::new(Metric::Listeners, limits.listeners),
            ],
            current_window: None,
            stored_samples: Vec::new(),
            stride: 1,
            sample_count: 0,
        }
    }

    /// Returns the previous window if `sample` starts a new one.
    pub fn add_sample(&mut self, sample: Sample) -> Option<SampleWindow> {
        for monitor in &mut self.limit_monitors {
            monitor.add_sample(sample);
        }
        self.store_sample(sample);
        let Sample { at_ms, counts, .. } = sample;
        let closed_window = self.current_window.take_if(|window| at_ms >= window.from_ms + WINDOW_DURATION_MS);
        let empty_window = SampleWindow { from_ms: at_ms, to_ms: at_ms, sample_count: 0, min: counts, max: counts };
        let window = self.current_window.get_or_insert(empty_window);
        window.to_ms = at_ms;
        window.sample_count += 1;
        window.min = Counts::from_fn(|metric| window.min[metric].min(counts[metric]));
        window.max = Counts::from_fn(|metric| window.max[metric].max(counts[metric]));
        closed_window
    }

    pub fn close_window(&mut self) -> Option<SampleWindow> {
        self.current_window.take()
    }

    /// Returns the most severe violation of each limit. A retained violation takes precedence over a released one, and
    /// then one that content does not explain over one that it does.
    pub fn list_limit_violations(&self) -> Vec<LimitViolation> {
        self.limit_monitors.iter().filter_map(LimitMonitor::get_most_severe_violation).collect()
    }

    /// Returns the metrics whose minimum increased from each third of the walk to the next. Visible nodes are content,
    /// and are excluded.
    pub fn list_rising_metrics(&self) -> Vec<Metric> {
        Metric::ALL.into_iter().filter(|metric| *metric != Metric::VisibleNodes && self.is_rising(*metric)).collect()
    }

    /// Returns the growth of `metric` over the second half of the walk, if it exceeds one-time initialization. It is
    /// estimated from the minima of the last two quarters.
    pub fn get_retained_growth(&self, metric: Metric) -> Option<i64> {
        let samples = &self.stored_samples;
        let last_sample = samples.last()?;
        let find_quarter_minimum = |quarter_index: u64| {
            let end = samples.partition_point(|sample| sample.step * 4 <= last_sample.step * (quarter_index + 1));
            let start = samples.partition_point(|sample| sample.step * 4 < last_sample.step * quarter_index);
            // A slow app may have no sample in a quarter. The preceding sample is then used instead.
            let start = start.min(end.saturating_sub(1));
            samples[start..end].iter().map(|sample| sample.counts.get_count_excluding_visible_nodes(metric)).min()
        };
        let min_growth = match metric {
            Metric::Nodes | Metric::HiddenNodes | Metric::Listeners => LATE_INITIALIZATION_COUNT,
            Metric::Heap | Metric::Buffers => HEAP_WARM_UP_BYTES,
            _ => MIN_COUNT_GROWTH,
        };
        let third_quarter_minimum = find_quarter_minimum(2)?;
        let extrapolated_growth = 2 * (find_quarter_minimum(3)? - third_quarter_minimum);
        let measured_growth = last_sample.counts.get_count_excluding_visible_nodes(metric) - third_quarter_minimum;
        let growth = extrapolated_growth.min(measured_growth);
        (growth >= min_growth).then_some(growth)
    }

    /// Whether the growth of visible nodes accounts for the nodes and listeners that the walk added.
    pub fn is_mostly_content(&self) -> bool {
        let (Some(first_sample), Some(last_sample)) = (self.stored_samples.first(), self.stored_samples.last()) else {
            return false;
        };
        let get_growth = |metric| last_sample.counts[metric] - first_sample.counts[metric];
        let visible_growth = get_growth(Metric::VisibleNodes);
        visible_growth > 0
            && get_growth(Metric::Nodes).max(get_growth(Metric::Listeners)) <= visible_growth * NODES_PER_VISIBLE_NODE
    }

    fn is_rising(&self, metric: Metric) -> bool {
        let minima: Vec<i64> = self
            .stored_samples
            .chunks(self.stored_samples.len().div_ceil(3).max(1))
            .filter_map(|third| third.iter().map(|sample| sample.counts[metric]).min())
            .collect();
        let [first_minimum, .., last_minimum] = minima[..] else { return false };
        let min_growth = if metric.is_bytes() { HEAP_WARM_UP_BYTES } else { MIN_COUNT_GROWTH };
        minima.is_sorted_by(|earlier, later| earlier < later) && last_minimum - first_minimum >= min_growth
    }

    fn store_sample(&mut self, sample: Sample) {
        if self.sample_count.is_multiple_of(self.stride) {
            self.stored_samples.push(sample);
        }
        self.sample_count += 1;
        if self.stored_samples.len() == MAX_STORED_SAMPLES {
            self.stored_samples = self.stored_samples.iter().step_by(2).copied().collect();
            self.stride *= 2;
        }
    }
}
