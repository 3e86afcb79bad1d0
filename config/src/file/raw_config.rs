//! The top-level table of `soakd.toml`, as it is written.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    agents::{AgentsConfig, ModelConfig},
    app::RawApp,
    login::RawLogin,
    mute::RawMute,
    raw_state::RawState,
    watch::WatchConfig,
};

/// The configuration of soakd.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "soakd.toml")]
pub(super) struct RawConfig {
    pub app: RawApp,
    /// The settings that every state inherits.
    pub defaults: RawState,
    /// The states, by name.
    #[schemars(with = "BTreeMap<String, RawState>")]
    pub states: IndexMap<String, RawState>,
    /// Findings that do not fail a run.
    #[serde(rename = "mute")]
    pub mutes: Vec<RawMute>,
    pub login: Option<RawLogin>,
    pub watch: WatchConfig,
    pub agents: AgentsConfig,
    pub model: Option<ModelConfig>,
}
