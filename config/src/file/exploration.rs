//! The `explore` table of a state.

use schemars::JsonSchema;
use serde::Deserialize;

/// The minimum exploration that a walk needs to pass.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct ExplorationRequirements {
    /// The minimum number of actions other than waits.
    #[serde(rename = "actions")]
    pub min_action_count: u64,
    /// The minimum number of distinct screens.
    #[serde(rename = "screens")]
    pub min_screen_count: u64,
    /// Each of these gestures must immediately change the screen at least once.
    #[serde(rename = "change_after")]
    pub gestures_requiring_change: Vec<Gesture>,
    /// Whether a resize must change the screen at least once.
    #[serde(rename = "resize")]
    pub requires_resize_change: bool,
}

impl Default for ExplorationRequirements {
    fn default() -> Self {
        Self {
            min_action_count: 3,
            min_screen_count: 2,
            gestures_requiring_change: Vec::new(),
            requires_resize_change: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Gesture {
    Click,
    Drag,
    Key,
    Arrow,
    Type,
    Scroll,
    Hover,
}
