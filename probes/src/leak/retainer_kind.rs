//! The kinds of retainer, each with a description for messages and a separate key for finding ids.

use std::fmt;

use super::heap::CollectionName;
use crate::{model::metric::Metric, protocol::calls::LiveAllocation};

/// String fields hold the `label` of the [`LiveAllocation`].
#[derive(Clone, Debug, PartialEq)]
pub(super) enum RetainerKind {
    HiddenElement { description: String },
    Listener { description: String },
    Interval { delay_ms: String },
    TimeoutChain,
    FrameLoop,
    Observer { class: String },
    Worker,
    Socket { class: String },
    AudioContext,
    Collection(CollectionName),
}

impl RetainerKind {
    /// Returns `None` for an allocation that is not a retainer by itself.
    pub(super) fn from_allocation(allocation: &LiveAllocation) -> Option<Self> {
        let label = allocation.label.clone();
        Some(match allocation.kind.as_str() {
            "element" => Self::HiddenElement { description: label },
            "listener" => Self::Listener { description: label },
            "interval" => Self::Interval { delay_ms: label },
            "timeout" => Self::TimeoutChain,
            "frame" => Self::FrameLoop,
            "observers" => Self::Observer { class: label },
            "workers" => Self::Worker,
            "sockets" => Self::Socket { class: label },
            "audio_contexts" => Self::AudioContext,
            _ => return None,
        })
    }

    pub(super) fn is_timer(&self) -> bool {
        matches!(self, Self::Interval { .. } | Self::TimeoutChain)
    }

    /// Returns the metric that grows when retainers of this kind accumulate.
    pub(super) fn get_metric(&self) -> Metric {
        match self {
            Self::HiddenElement { .. } => Metric::HiddenNodes,
            Self::Listener { .. } => Metric::Listeners,
            Self::Interval { .. } | Self::TimeoutChain => Metric::Intervals,
            Self::FrameLoop => Metric::FrameLoops,
            Self::Observer { .. } => Metric::Observers,
            Self::Worker => Metric::Workers,
            Self::Socket { .. } => Metric::Sockets,
            Self::AudioContext => Metric::AudioContexts,
            Self::Collection(_) => Metric::Heap,
        }
    }

    /// Returns the sort order of explanations, lowest first. For example, a leaked element accounts for its own
    /// listeners and observers.
    pub(super) fn get_rank(&self) -> u8 {
        match self {
            Self::HiddenElement { .. } | Self::Worker | Self::Socket { .. } | Self::AudioContext => 0,
            Self::Listener { .. } | Self::Interval { .. } | Self::FrameLoop => 1,
            Self::TimeoutChain | Self::Observer { .. } => 2,
            Self::Collection(_) => 3,
        }
    }

    /// Returns the verb that precedes the source location in a description, as in "added at panel.js:12".
    pub(super) fn get_creation_verb(&self) -> &'static str {
        match self {
            Self::HiddenElement { .. } | Self::Listener { .. } => "added",
            Self::Interval { .. } | Self::TimeoutChain => "set",
            Self::FrameLoop => "started",
            Self::Observer { .. } | Self::Worker | Self::AudioContext => "made",
            Self::Socket { .. } => "opened",
            Self::Collection(_) => "filled",
        }
    }

    /// The text that is hashed into finding ids. It is frozen, whereas `Display` may be reworded.
    pub(super) fn stable_key(&self) -> String {
        match self {
            Self::HiddenElement { description } => format!("the hidden {description}"),
            Self::Listener { description } => format!("the {description}"),
            // A timer's delay may be random, so only its source location and callback identify it.
            Self::Interval { .. } | Self::TimeoutChain => String::new(),
            Self::FrameLoop => "a `requestAnimationFrame` loop".to_owned(),
            Self::Observer { class } => format!("a `{class}` that is never disconnected"),
            Self::Worker => "a `Worker` that is never terminated".to_owned(),
            Self::Socket { class } => format!("a `{class}` that is never closed"),
            Self::AudioContext => "an `AudioContext` that is never closed".to_owned(),
            Self::Collection(name) => name.stable_key(),
        }
    }
}

impl fmt::Display for RetainerKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HiddenElement { description } => write!(formatter, "the hidden {description}"),
            Self::Listener { description } => write!(formatter, "the {description}"),
            Self::Interval { delay_ms } => write!(formatter, "a {delay_ms} ms `setInterval`"),
            Self::TimeoutChain => formatter.write_str("a chain of `setTimeout` calls"),
            Self::FrameLoop => formatter.write_str("a `requestAnimationFrame` loop"),
            Self::Observer { class } => write!(formatter, "a `{class}` that is never disconnected"),
            Self::Worker => formatter.write_str("a `Worker` that is never terminated"),
            Self::Socket { class } => write!(formatter, "a `{class}` that is never closed"),
            Self::AudioContext => formatter.write_str("an `AudioContext` that is never closed"),
            Self::Collection(name) => name.fmt(formatter),
        }
    }
}
