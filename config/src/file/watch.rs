//! The `[watch]` table.

use std::{fmt, path::PathBuf, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::values::{
    duration::{DurationValue, build_duration_or_false_schema, deserialize_duration, deserialize_duration_or_false},
    quantity::{deserialize_byte_size, deserialize_fraction},
};

/// The daemon's resource limits, schedule and notifications.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct WatchConfig {
    /// The max fraction of all cores, from 0 to 1, that soakd and its browsers may use.
    #[serde(rename = "cpu", deserialize_with = "deserialize_cpu_fraction")]
    #[schemars(
        with = "String",
        description = "The maximum share of all cores that the daemon may use, from \"5%\" to \"100%\".",
        extend("default" = "50%")
    )]
    pub max_cpu_fraction: f64,
    /// The duration of each state's first walk on a build, such as "5s".
    #[serde(rename = "first_pass", deserialize_with = "deserialize_duration")]
    #[schemars(with = "DurationValue", extend("default" = "5s"))]
    pub first_pass_duration: Duration,
    /// The duration of a long walk, such as "2h". `false` disables long walks.
    #[serde(rename = "long_walk", deserialize_with = "deserialize_duration_or_false")]
    #[schemars(schema_with = "build_duration_or_false_schema", extend("default" = "2h"))]
    pub long_walk_duration: Option<Duration>,
    /// The files and directories whose content identifies a build, relative to the config file.
    pub paths: Vec<PathBuf>,
    /// How long the app must stay unchanged to count as a new build, such as "2s".
    #[serde(rename = "quiet", deserialize_with = "deserialize_duration")]
    #[schemars(with = "DurationValue", extend("default" = "2s"))]
    pub debounce_duration: Duration,
    /// The maximum size of the data directory, such as "2GB".
    #[serde(rename = "disk", deserialize_with = "deserialize_byte_size")]
    #[schemars(with = "String", extend("default" = "2GB"))]
    pub max_disk_bytes: u64,
    /// The interval between canary runs, such as "6h". `false` disables the canary.
    #[serde(rename = "canary", deserialize_with = "deserialize_duration_or_false")]
    #[schemars(schema_with = "build_duration_or_false_schema", extend("default" = "6h"))]
    pub canary_interval: Option<Duration>,
    /// A URL to which each change of a finding is posted.
    #[schemars(with = "Option<String>")]
    pub webhook: Option<Webhook>,
    /// A shell command that receives each change of a finding on stdin.
    #[serde(rename = "command")]
    pub notify_command: Option<String>,
}

impl Default for WatchConfig {
    fn default() -> Self {
        Self {
            max_cpu_fraction: 0.5,
            first_pass_duration: Duration::from_secs(5),
            long_walk_duration: Some(Duration::from_hours(2)),
            paths: Vec::new(),
            debounce_duration: Duration::from_secs(2),
            max_disk_bytes: 2_000_000_000,
            canary_interval: Some(Duration::from_hours(6)),
            webhook: None,
            notify_command: None,
        }
    }
}

fn deserialize_cpu_fraction<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    deserialize_fraction(deserializer, "the whole machine", 5.0..=100.0)
}

/// The URL is a secret, because anyone who knows it can post to it. `Debug` omits it.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Webhook(Url);

#[derive(Debug, thiserror::Error)]
#[error("the webhook must be a URL that starts with https:// or http://")]
pub struct WebhookError;

impl Webhook {
    /// The environment variable that overrides the `webhook` key.
    pub const ENVIRONMENT_VARIABLE: &str = "SOAKD_WEBHOOK";

    pub fn expose_url(&self) -> &Url {
        &self.0
    }
}

impl TryFrom<String> for Webhook {
    type Error = WebhookError;

    fn try_from(text: String) -> Result<Self, WebhookError> {
        match Url::parse(text.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err(WebhookError),
        }
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Webhook(..)")
    }
}
