//! Builds the id of every kind of finding.
//!
//! Users write ids into `[[mute]]` entries, and the history is indexed by them. All text in this file is hashed into
//! ids and is therefore frozen, even where it resembles a message: changing it unmutes users' findings.

use soakd_config::{Action, Viewport};

use super::{
    finding::FindingKind,
    hash::hash_fnv1a,
    metric::Metric,
    rule_id::{RuleId, TransportCheck},
};

/// Only this many characters of a loop's steps are hashed.
const MAX_LOOP_KEY_CHARS: usize = 240;
/// An id has the 40 most significant bits of the hash, as 10 hexadecimal digits.
const DISCARDED_HASH_BITS: u32 = 24;

/// Identifies a finding within one state. It is equal for the same defect in every run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FindingKey {
    kind: FindingKind,
    stable_key: String,
}

impl FindingKey {
    pub fn from_rule(rule_id: &RuleId) -> Self {
        Self { kind: rule_id.get_finding_kind(), stable_key: rule_id.stable_key() }
    }

    /// `error_key` is the result of [`compute_error_key`](crate::stack::compute_error_key).
    pub fn from_error_key(error_key: String) -> Self {
        Self { kind: FindingKind::Error, stable_key: error_key }
    }

    /// All crashes of a state are one finding.
    pub fn from_crash() -> Self {
        Self { kind: FindingKind::Crash, stable_key: String::new() }
    }

    /// All hangs of a state are one finding.
    pub fn from_hang() -> Self {
        Self { kind: FindingKind::Hang, stable_key: String::new() }
    }

    /// Identifies a screenshot that differs from its baseline. `checkpoint_name` starts with `SCENARIO/` in a scenario.
    pub fn from_screenshot(checkpoint_name: &str, viewport: Viewport) -> Self {
        // A viewport's `Display` is its stored format, so it is as stable as the key.
        Self { kind: FindingKind::Visual, stable_key: format!("{checkpoint_name} {viewport}") }
    }

    /// Identifies growth of `metric` beyond its window limit.
    pub fn from_limit(metric: Metric) -> Self {
        Self { kind: FindingKind::Leak, stable_key: format!("limit of {}", metric.stable_key()) }
    }

    /// Identifies a leak with a known retainer.
    pub(crate) fn from_retainer_key(retainer_key: String) -> Self {
        Self { kind: FindingKind::Leak, stable_key: retainer_key }
    }

    /// Identifies a leak with no known retainer. `steps` are one iteration of its loop, without the prefix.
    pub fn from_loop_steps(steps: &[Action]) -> Self {
        let mut stable_key = Action::get_sequence_stable_key(steps);
        if let Some((byte_offset, _)) = stable_key.char_indices().nth(MAX_LOOP_KEY_CHARS) {
            stable_key.replace_range(byte_offset.., "…");
        }
        Self { kind: FindingKind::Leak, stable_key }
    }

    pub fn get_kind(&self) -> FindingKind {
        self.kind
    }

    /// Returns the finding's id, such as `leak-3fa9c01b7e`, in any run of the state named `state_name`.
    pub fn to_id(&self, state_name: &str) -> String {
        let hash = hash_fnv1a(format!("{state_name}\n{}", self.stable_key).as_bytes());
        // A kind's `Display` is its stored format.
        format!("{}-{:010x}", self.kind, hash >> DISCARDED_HASH_BITS)
    }
}

impl RuleId {
    pub fn get_finding_kind(&self) -> FindingKind {
        match self {
            Self::Transport(_) => FindingKind::Transport,
            _ => FindingKind::Rule,
        }
    }

    /// The text that is hashed into the id of a violation of this rule.
    pub fn stable_key(&self) -> String {
        match self {
            Self::Named(name) => format!("rule {name}"),
            Self::InitialValue(name) => format!("start {name}"),
            Self::Identity => "identity".to_owned(),
            Self::Ready => "ready".to_owned(),
            Self::Viewport => "viewport".to_owned(),
            Self::ExternalRequest { origin } => format!("outside {origin}"),
            Self::Transport(TransportCheck::Ticks) => "ticks".to_owned(),
            Self::Transport(TransportCheck::Subscriptions) => "subscriptions".to_owned(),
            Self::Transport(TransportCheck::UnreportedClock) => "clock".to_owned(),
            Self::Transport(TransportCheck::Rest) => "rest".to_owned(),
            Self::Transport(TransportCheck::Latency) => "latency".to_owned(),
        }
    }
}

impl Metric {
    /// The text that is hashed into the id of a limit violation of this metric.
    pub fn stable_key(self) -> &'static str {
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
}
