//! The `transport` table of a state: checks of the app's playback transport (its play and stop controls and clock).

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    schema_alias::add_aliases,
    values::{duration::DurationValue, expression::Expression},
};

const DEFAULT_MAX_TICKS: u32 = 1;
const DEFAULT_MAX_SUBSCRIPTIONS: u32 = 1;
const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_MAX_LATENCY: Duration = Duration::from_millis(150);
/// Must match the `alias` attributes of [`RawTransport`].
const KEY_ALIASES: &[(&str, &str)] = &[
    ("wantsToPlay", "wants_to_play"),
    ("activeTicks", "active_ticks"),
    ("audioRunning", "audio_running"),
    ("latencyMs", "latency_ms"),
];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "RawTransport")]
pub struct TransportConfig {
    /// Evaluates to an object with the fields that are not in `field_expressions`.
    pub read_expression: Option<Expression>,
    /// Each expression with its field's name in the page, such as `activeTicks`.
    pub field_expressions: Vec<(&'static str, Expression)>,
    /// The max number of concurrently active ticks, which are the timers or loops that advance playback.
    pub max_active_tick_count: u32,
    pub max_subscription_count: u32,
    /// The max time for a stopped transport to become idle.
    pub idle_timeout: Duration,
    /// The max start latency of playback.
    pub max_latency: Duration,
}

/// Checks of a playback clock.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline, transform = add_aliases(KEY_ALIASES))]
pub(super) struct RawTransport {
    /// An expression for an object with all six fields.
    read: Option<Expression>,
    /// An expression for the playback status.
    status: Option<Expression>,
    /// An expression for whether playback is requested.
    #[serde(alias = "wantsToPlay")]
    wants_to_play: Option<Expression>,
    /// An expression for the number of active ticks.
    #[serde(alias = "activeTicks")]
    active_ticks: Option<Expression>,
    /// An expression for the number of subscriptions.
    subscriptions: Option<Expression>,
    /// An expression for whether audio is running.
    #[serde(alias = "audioRunning")]
    audio_running: Option<Expression>,
    /// An expression for the start latency, in milliseconds.
    #[serde(alias = "latencyMs")]
    latency_ms: Option<Expression>,
    /// The maximum number of active ticks at any step.
    #[schemars(extend("default" = DEFAULT_MAX_TICKS))]
    max_ticks: Option<u32>,
    /// The maximum number of subscriptions at any step.
    #[schemars(extend("default" = DEFAULT_MAX_SUBSCRIPTIONS))]
    max_subscriptions: Option<u32>,
    /// The maximum time for a stopped transport to become idle, such as "10s".
    #[schemars(extend("default" = "10s"))]
    rest_within: Option<DurationValue>,
    /// The maximum start latency, such as "150ms".
    #[schemars(extend("default" = "150ms"))]
    max_latency: Option<DurationValue>,
}

#[derive(Debug, thiserror::Error)]
#[error("the transport needs `read` or `{key}`")]
pub struct MissingTransportFieldError {
    key: &'static str,
}

impl TryFrom<RawTransport> for TransportConfig {
    type Error = MissingTransportFieldError;

    fn try_from(raw_transport: RawTransport) -> Result<Self, MissingTransportFieldError> {
        let mut field_expressions = Vec::new();
        for (key, field_name, expression) in [
            ("status", "status", raw_transport.status),
            ("wants_to_play", "wantsToPlay", raw_transport.wants_to_play),
            ("active_ticks", "activeTicks", raw_transport.active_ticks),
            ("subscriptions", "subscriptions", raw_transport.subscriptions),
            ("audio_running", "audioRunning", raw_transport.audio_running),
            ("latency_ms", "latencyMs", raw_transport.latency_ms),
        ] {
            match expression {
                Some(expression) => field_expressions.push((field_name, expression)),
                None if raw_transport.read.is_none() => return Err(MissingTransportFieldError { key }),
                None => {}
            }
        }
        Ok(Self {
            read_expression: raw_transport.read,
            field_expressions,
            max_active_tick_count: raw_transport.max_ticks.unwrap_or(DEFAULT_MAX_TICKS),
            max_subscription_count: raw_transport.max_subscriptions.unwrap_or(DEFAULT_MAX_SUBSCRIPTIONS),
            idle_timeout: raw_transport.rest_within.map_or(DEFAULT_IDLE_TIMEOUT, Duration::from),
            max_latency: raw_transport.max_latency.map_or(DEFAULT_MAX_LATENCY, Duration::from),
        })
    }
}
