//! The `[agents]` and `[model]` tables.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use url::Url;

use crate::values::{
    duration::{DurationValue, deserialize_duration},
    quantity::deserialize_fraction,
    template::is_variable_name,
    url::parse_url,
};

/// The prefix of the variables that replace the text an agent typed into a password field. An agent's steps cannot read
/// any other variable.
pub const AGENT_SECRET_PREFIX: &str = "SOAKD_AGENT_SECRET";
const COMPLETIONS_PATH: &str = "/chat/completions";
const DEFAULT_API_BASE_PATH: &str = "/v1";

/// What an agent may do over MCP.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct AgentsConfig {
    /// Whether an agent may approve baselines.
    #[serde(rename = "approve")]
    pub can_approve: bool,
}

/// A language model that chooses the actions for part of each walk.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct ModelConfig {
    /// An OpenAI-compatible chat completions endpoint.
    #[serde(deserialize_with = "deserialize_endpoint")]
    #[schemars(with = "String")]
    pub url: Url,
    /// The model's name. Optional if the server has only one model.
    #[serde(default)]
    pub name: String,
    /// The name of the environment variable that holds the API key.
    #[serde(rename = "key_env", default, deserialize_with = "deserialize_variable_name")]
    pub api_key_variable: Option<String>,
    /// Whether screenshots are sent to the model.
    #[serde(rename = "images", default)]
    pub sends_screenshots: bool,
    /// The max fraction of a walk's time that the model may use, from 0 to 1.
    #[serde(rename = "share", default = "get_default_time_fraction", deserialize_with = "deserialize_time_fraction")]
    #[schemars(
        with = "String",
        description = "The maximum share of a walk's time that the model may use, from \"1%\" to \"90%\".",
        extend("default" = "25%")
    )]
    pub max_time_fraction: f64,
    /// The timeout of one response, such as "60s".
    #[serde(default = "get_default_timeout", deserialize_with = "deserialize_duration")]
    #[schemars(with = "DurationValue", extend("default" = "60s"))]
    pub timeout: Duration,
}

fn get_default_time_fraction() -> f64 {
    0.25
}

fn get_default_timeout() -> Duration {
    Duration::from_secs(60)
}

/// Accepts a server's origin, its API's base URL, or the endpoint itself.
fn deserialize_endpoint<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    let mut url = parse_url(&String::deserialize(deserializer)?).map_err(D::Error::custom)?;
    let path = url.path().trim_end_matches('/');
    let base_path = if path.is_empty() { DEFAULT_API_BASE_PATH } else { path.trim_end_matches(COMPLETIONS_PATH) };
    url.set_path(&format!("{base_path}{COMPLETIONS_PATH}"));
    Ok(url)
}

fn deserialize_variable_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    if !is_variable_name(&name) {
        return Err(D::Error::custom("give the name of the environment variable that holds the key, and not the key"));
    }
    Ok(Some(name))
}

fn deserialize_time_fraction<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    deserialize_fraction(deserializer, "the walk's time", 1.0..=90.0)
}
