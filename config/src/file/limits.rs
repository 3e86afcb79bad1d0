//! The `limits` table of a state.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::values::duration::DurationValue;

/// A counter may grow by at most `max_growth` in any time span of length `window`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrowthLimit {
    pub max_growth: u64,
    pub window: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrowthLimits {
    pub nodes: GrowthLimit,
    pub listeners: GrowthLimit,
    /// Whether exceeding a limit fails the run even if the analysis classifies the growth as benign.
    pub is_absolute: bool,
}

impl Default for GrowthLimits {
    fn default() -> Self {
        Self {
            nodes: GrowthLimit { max_growth: 2000, window: Duration::from_secs(30) },
            listeners: GrowthLimit { max_growth: 500, window: Duration::from_secs(5) },
            is_absolute: false,
        }
    }
}

/// The maximum growth rates of the counters.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawLimits {
    /// The limit for DOM nodes.
    #[schemars(extend("default" = { "growth": 2000, "within": "30s" }))]
    nodes: RawLimit,
    /// The limit for event listeners.
    #[schemars(extend("default" = { "growth": 500, "within": "5s" }))]
    listeners: RawLimit,
    /// Whether exceeding a limit fails the run even if the growth is benign.
    #[schemars(extend("default" = false))]
    absolute: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table like { growth = 2000, within = \"30s\" }")]
#[schemars(inline)]
struct RawLimit {
    /// The maximum increase of the count.
    growth: Option<u64>,
    /// The time window that `growth` applies to, such as "30s".
    within: Option<DurationValue>,
}

impl RawLimits {
    /// Overrides each value of `limits` that this table sets.
    pub fn apply_to(self, limits: &mut GrowthLimits) {
        self.nodes.apply_to(&mut limits.nodes);
        self.listeners.apply_to(&mut limits.listeners);
        limits.is_absolute = self.absolute.unwrap_or(limits.is_absolute);
    }
}

impl RawLimit {
    fn apply_to(self, limit: &mut GrowthLimit) {
        limit.max_growth = self.growth.unwrap_or(limit.max_growth);
        limit.window = self.within.map_or(limit.window, Duration::from);
    }
}
