//! The resource counters of a page, and samples of them.

use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// All live DOM nodes: visible, hidden or detached.
    Nodes,
    /// Attached nodes that a user can see or scroll to.
    #[serde(rename = "shown")]
    VisibleNodes,
    /// Attached nodes that are not visible.
    #[serde(rename = "hidden")]
    HiddenNodes,
    Listeners,
    Documents,
    /// The bytes in use in the JavaScript heap.
    Heap,
    /// The bytes in the backing stores of array buffers and external strings.
    Buffers,
    /// Recurring timers.
    Intervals,
    /// `requestAnimationFrame` loops.
    FrameLoops,
    Observers,
    Workers,
    Sockets,
    AudioContexts,
}

impl Metric {
    pub const ALL: [Self; 13] = [
        Self::Nodes,
        Self::VisibleNodes,
        Self::HiddenNodes,
        Self::Listeners,
        Self::Documents,
        Self::Heap,
        Self::Buffers,
        Self::Intervals,
        Self::FrameLoops,
        Self::Observers,
        Self::Workers,
        Self::Sockets,
        Self::AudioContexts,
    ];

    /// Whether the metric's unit is bytes. The others count objects.
    pub fn is_bytes(self) -> bool {
        matches!(self, Self::Heap | Self::Buffers)
    }

    /// Returns the plural name for messages. Finding ids use [`Self::stable_key`] instead.
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::VisibleNodes => "shown nodes",
            Self::HiddenNodes => "hidden nodes",
            Self::Listeners => "listeners",
            Self::Documents => "documents",
            Self::Heap => "JS heap",
            Self::Buffers => "buffers",
            Self::Intervals => "timers",
            Self::FrameLoops => "frame loops",
            Self::Observers => "observers",
            Self::Workers => "workers",
            Self::Sockets => "sockets",
            Self::AudioContexts => "audio contexts",
        }
    }

    /// Formats `value` with its unit, such as "28 nodes", "1 listener", "3.5 kB" or "64 kB of buffers".
    pub fn format_amount(self, value: f64) -> String {
        match self {
            Self::Heap => format_bytes(value),
            Self::Buffers => format!("{} of buffers", format_bytes(value)),
            _ => match format_rounded(value).as_str() {
                "1" => format!("1 {}", self.get_label().trim_end_matches('s')),
                number => format!("{number} {}", self.get_label()),
            },
        }
    }
}

/// Formats `byte_count` in bytes, kB or MB.
pub fn format_bytes(byte_count: f64) -> String {
    match byte_count.abs() {
        ..1e3 => format!("{byte_count:.0} bytes"),
        ..1e6 => format!("{} kB", format_rounded(byte_count / 1e3)),
        _ => format!("{} MB", format_rounded(byte_count / 1e6)),
    }
}

/// Keeps one decimal place below 10, unless it is zero.
fn format_rounded(value: f64) -> String {
    let text = if value.abs() < 10.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    text.trim_end_matches(".0").to_owned()
}

/// One value for each [`Metric`], read after a forced garbage collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<Metric, i64>", into = "BTreeMap<Metric, i64>")]
pub struct Counts([i64; Metric::ALL.len()]);

impl Counts {
    pub fn from_fn(get_count: impl FnMut(Metric) -> i64) -> Self {
        Self(Metric::ALL.map(get_count))
    }

    /// Returns the value of `metric`. For [`Metric::Nodes`] it subtracts the visible nodes, whose count varies with the
    /// screen and would mask the retained ones.
    pub fn get_count_excluding_visible_nodes(&self, metric: Metric) -> i64 {
        match metric {
            Metric::Nodes => self[Metric::Nodes] - self[Metric::VisibleNodes],
            _ => self[metric],
        }
    }
}

impl Index<Metric> for Counts {
    type Output = i64;

    fn index(&self, metric: Metric) -> &i64 {
        &self.0[metric as usize]
    }
}

impl IndexMut<Metric> for Counts {
    fn index_mut(&mut self, metric: Metric) -> &mut i64 {
        &mut self.0[metric as usize]
    }
}

impl From<BTreeMap<Metric, i64>> for Counts {
    fn from(values: BTreeMap<Metric, i64>) -> Self {
        Self::from_fn(|metric| values.get(&metric).copied().unwrap_or(0))
    }
}

impl From<Counts> for BTreeMap<Metric, i64> {
    fn from(counts: Counts) -> Self {
        Metric::ALL.into_iter().map(|metric| (metric, counts[metric])).collect()
    }
}

/// The counters at one point of a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    /// Milliseconds since the walk started.
    pub at_ms: u64,
    /// The number of steps executed before the sample.
    pub step: u64,
    pub counts: Counts,
}

/// The minimum and maximum of each counter over the samples of a time interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleWindow {
    pub from_ms: u64,
    pub to_ms: u64,
    #[serde(rename = "samples")]
    pub sample_count: u32,
    #[serde(rename = "low")]
    pub min: Counts,
    #[serde(rename = "high")]
    pub max: Counts,
}

/// The counters after `iteration_count` iterations of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IterationSample {
    #[serde(rename = "repeats")]
    pub iteration_count: u32,
    pub counts: Counts,
}
