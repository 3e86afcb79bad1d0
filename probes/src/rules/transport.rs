//! Checks a playback transport: it runs a single clock, reaches the requested state in time, and starts with low latency.
//!
//! A *tick* is a scheduled callback of the playback clock. The transport is *at rest* when it is in the requested state.

use std::{collections::BTreeSet, time::Duration};

use serde::Deserialize;
use soakd_config::{Expression, TransportConfig};

use super::{deadline::Deadline, violation::Violation};
use crate::{
    model::{
        event::{LatencyStats, TransportStats},
        finding::Evidence,
        rule_id::{RuleId, TransportCheck},
    },
    protocol::calls::RecurringTimerGroup,
};

/// The name of the chart series of `activeTicks`.
pub const TICKS_SERIES_NAME: &str = "transport ticks";
/// The name of the chart series of `latencyMs`.
pub const LATENCY_SERIES_NAME: &str = "transport latency (ms)";
/// How long a stopped clock's timer may overlap with its successor's.
const CLOCK_OVERLAP_TIMEOUT: Duration = Duration::from_secs(1);
/// The JavaScript names of the fields of [`TransportStatus`].
const STATUS_FIELDS: [&str; 6] = ["status", "wantsToPlay", "activeTicks", "subscriptions", "audioRunning", "latencyMs"];

/// The value of the expression from [`build_transport_expression`].
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TransportStatus {
    status: String,
    wants_to_play: bool,
    active_ticks: u32,
    subscriptions: u32,
    audio_running: bool,
    latency_ms: Option<f64>,
}

impl TransportStatus {
    fn is_playing(&self) -> bool {
        self.wants_to_play && self.status.eq_ignore_ascii_case(PLAYING.status)
    }

    /// Returns the state that `wants_to_play` requests.
    fn get_expected_state(&self) -> &'static RestState {
        if self.wants_to_play { &PLAYING } else { &STOPPED }
    }
}

/// The message continues a sentence that starts with the label of the transport's expression.
#[derive(Debug, thiserror::Error)]
#[error("returned {json}, which is not a valid transport status: {parse_error}")]
pub(super) struct InvalidStatusError {
    json: String,
    parse_error: serde_json::Error,
}

/// A steady state that a transport must reach. It defines the rest rule for both soakd and exported tests.
struct RestState {
    /// The request that leads to this state, for messages.
    request: &'static str,
    /// The expected `status`, which is compared case-insensitively.
    status: &'static str,
    /// If true, ticks must be scheduled and audio must be running. If false, no tick may be scheduled.
    is_clock_running: bool,
}

const PLAYING: RestState = RestState { request: "play", status: "playing", is_clock_running: true };
const STOPPED: RestState = RestState { request: "stop", status: "idle", is_clock_running: false };

impl RestState {
    fn matches_status(&self, actual: &TransportStatus) -> bool {
        let has_expected_clock = if self.is_clock_running {
            actual.active_ticks >= 1 && actual.audio_running
        } else {
            actual.active_ticks == 0
        };
        actual.status.eq_ignore_ascii_case(self.status) && has_expected_clock
    }

    /// Returns [`Self::matches_status`] as a JavaScript expression over the status fields.
    fn to_javascript(&self) -> String {
        let clock_condition =
            if self.is_clock_running { "activeTicks >= 1 && audioRunning" } else { "activeTicks === 0" };
        format!("/^{}$/i.test(status) && {clock_condition}", self.status)
    }

    /// Returns the simplified condition that a finding shows.
    fn describe_condition(&self) -> String {
        let clock_condition =
            if self.is_clock_running { "activeTicks === 1 && audioRunning" } else { "activeTicks === 0" };
        format!("status === \"{}\" && {clock_condition}", self.status)
    }
}

/// Returns a JavaScript expression that evaluates to the transport's status object. Each field comes from its own
/// expression in `config`, or else from the object that `read` returns.
pub fn build_transport_expression(config: &TransportConfig) -> Expression {
    let format_field = |name: &str| match config.field_expressions.iter().find(|(field, _)| *field == name) {
        Some((_, expression)) => format!("{name}: ({expression}\n)"),
        None => format!("{name}: soakdRead.{name}"),
    };
    let fields = STATUS_FIELDS.map(format_field).join(", ");
    let read_source = config.read_expression.as_ref().map_or("null", |read| &read.source);
    let field_expressions = config.field_expressions.iter().map(|(_, expression)| expression);
    let offset = config.read_expression.iter().chain(field_expressions).find_map(|expression| expression.offset);
    Expression { source: format!("((soakdRead) => ({{ {fields} }}))(({read_source}\n))"), offset }
}

/// Returns a JavaScript condition that is true if the transport is in the state that `wantsToPlay` requests.
/// `status_source` is an expression that evaluates to the status object.
pub fn build_rest_condition(status_source: &str) -> String {
    format!(
        "(({{ wantsToPlay, status, activeTicks, audioRunning }}) => wantsToPlay ? {} : {})({status_source})",
        PLAYING.to_javascript(),
        STOPPED.to_javascript(),
    )
}

pub struct TransportChecker<'a> {
    config: &'a TransportConfig,
    rest_deadline: Deadline,
    single_clock_deadline: Deadline,
    /// The recurring timers that were seen while playback was not requested. It is `None` before the first such time.
    unrelated_timer_names: Option<BTreeSet<String>>,
    /// The recurring timers that appeared when playback started.
    clock_timer_names: BTreeSet<String>,
    is_playing: bool,
    has_played: bool,
    current_latency_ms: Option<f64>,
    /// The latency of each start of playback.
    latencies_ms: Vec<f64>,
    max_observed_ticks: u32,
    /// The `activeTicks` of the last status.
    pub active_tick_count: u32,
    /// The `latencyMs` of the last status, if that status was the first to report it.
    pub new_latency_ms: Option<f64>,
}

impl<'a> TransportChecker<'a> {
    pub(super) fn new(config: &'a TransportConfig, max_timeout: Duration) -> Self {
        Self {
            config,
            rest_deadline: Deadline::new(config.idle_timeout.min(max_timeout)),
            single_clock_deadline: Deadline::new(CLOCK_OVERLAP_TIMEOUT.min(max_timeout)),
            unrelated_timer_names: None,
            clock_timer_names: BTreeSet::new(),
            is_playing: false,
            has_played: false,
            current_latency_ms: None,
            latencies_ms: Vec::new(),
            max_observed_ticks: 0,
            active_tick_count: 0,
            new_latency_ms: None,
        }
    }

    pub(super) fn get_deadlines(&self) -> [&Deadline; 2] {
        [&self.rest_deadline, &self.single_clock_deadline]
    }

    /// Returns the first check that `status_json` violates.
    /// Latency is checked separately, by [`Self::check_latency`], since CPU contention can cause a violation of it.
    pub(super) fn check_status(
        &mut self,
        status_json: &str,
        recurring_timers: &[RecurringTimerGroup],
        now: Duration,
    ) -> Result<Option<Violation>, InvalidStatusError> {
        let status: TransportStatus = serde_json::from_str(status_json)
            .map_err(|parse_error| InvalidStatusError { json: status_json.to_owned(), parse_error })?;
        self.classify_timers(&status, recurring_timers);
        self.record_status(&status);

        let TransportStatus { active_ticks, subscriptions, .. } = status;
        let TransportConfig {
            max_active_tick_count: max_ticks,
            max_subscription_count: max_subscriptions,
            idle_timeout,
            ..
        } = *self.config;
        let expected_state = status.get_expected_state();
        let is_at_rest = expected_state.matches_status(&status) && active_ticks <= max_ticks;
        let is_rest_overdue = self.rest_deadline.update_and_check_expired(true, is_at_rest, now);
        let duplicate_clock = recurring_timers
            .iter()
            .find(|group| self.clock_timer_names.contains(&group.name) && group.instance_count > active_ticks.max(1));
        let is_overlap_overdue =
            self.single_clock_deadline.update_and_check_expired(true, duplicate_clock.is_none(), now);

        let create_status_violation =
            |check, problem: String, condition| create_violation(check, &problem, condition, list_fields(status_json));
        let violation = if active_ticks > max_ticks {
            create_status_violation(
                TransportCheck::Ticks,
                format!("has {active_ticks} scheduled ticks, over the limit of {max_ticks}"),
                format!("activeTicks <= {max_ticks}"),
            )
        } else if subscriptions > max_subscriptions {
            create_status_violation(
                TransportCheck::Subscriptions,
                format!("has {subscriptions} timer subscriptions, over the limit of {max_subscriptions}"),
                format!("subscriptions <= {max_subscriptions}"),
            )
        } else if is_overlap_overdue
            && let Some(RecurringTimerGroup { name: timer_name, instance_count }) = duplicate_clock
        {
            // A timer's name is `DELAY:CALLBACK`.
            let delay = timer_name.split(':').next().unwrap_or_default();
            create_status_violation(
                TransportCheck::UnreportedClock,
                format!(
                    "has an unreported clock: {instance_count} copies of its {delay} timer run, and it reports {active_ticks}"
                ),
                format!("at most one timer of {timer_name}"),
            )
        } else if is_rest_overdue {
            let problem = format!(
                "did not come to rest within {} s: asked to {}, it is {} with {active_ticks} ticks and audio {}",
                idle_timeout.as_secs_f64(),
                expected_state.request,
                status.status,
                if status.audio_running { "running" } else { "not running" },
            );
            create_status_violation(TransportCheck::Rest, problem, expected_state.describe_condition())
        } else {
            return Ok(None);
        };
        Ok(Some(violation))
    }

    /// Returns a violation if the last status reported a new latency above `max_latency`.
    pub fn check_latency(&self) -> Option<Violation> {
        let limit_ms = self.config.max_latency.as_secs_f64() * 1e3;
        let latency_ms = self.new_latency_ms.filter(|latency_ms| *latency_ms > limit_ms)?;
        Some(create_violation(
            TransportCheck::Latency,
            &format!("starts with a latency of {latency_ms:.0} ms, over the limit of {limit_ms:.0} ms"),
            format!("latencyMs <= {limit_ms}"),
            vec![("latencyMs".into(), format!("{latency_ms:.1}"))],
        ))
    }

    /// Whether the transport is playing and has not yet reported the latency of this start.
    pub fn is_awaiting_latency(&self) -> bool {
        self.is_playing && self.current_latency_ms.is_none()
    }

    /// Returns the reason why the statuses so far are insufficient for a pass, if they are.
    pub fn find_unmet_requirement(&self) -> Option<&'static str> {
        let is_latency_disabled = self
            .config
            .field_expressions
            .iter()
            .any(|(field, expression)| *field == "latencyMs" && expression.source == "null");
        if !self.has_played {
            Some("The transport never played, so its clock was not tested.")
        } else if self.latencies_ms.is_empty() && !is_latency_disabled {
            Some("The transport played but never gave a `latencyMs`. If it has none, set `latency_ms = \"null\"`.")
        } else {
            None
        }
    }

    pub fn get_stats(&self) -> TransportStats {
        let mut sorted_latencies_ms = self.latencies_ms.clone();
        sorted_latencies_ms.sort_by(f64::total_cmp);
        let get_quantile = |fraction: f64| {
            let nearest_rank = (sorted_latencies_ms.len() as f64 * fraction).ceil() as usize;
            sorted_latencies_ms[nearest_rank.max(1) - 1]
        };
        let latency = (!sorted_latencies_ms.is_empty()).then(|| LatencyStats {
            median_ms: get_quantile(0.5),
            p95_ms: get_quantile(0.95),
            max_ms: get_quantile(1.0),
        });
        TransportStats {
            max_active_tick_count: self.max_observed_ticks,
            playback_start_count: sorted_latencies_ms.len() as u64,
            latency,
        }
    }

    /// Adds timers to `clock_timer_names` or `unrelated_timer_names`. Must be called before [`Self::record_status`].
    fn classify_timers(&mut self, status: &TransportStatus, recurring_timers: &[RecurringTimerGroup]) {
        let timer_names = recurring_timers.iter().map(|group| group.name.clone());
        if !status.wants_to_play {
            match &mut self.unrelated_timer_names {
                Some(unrelated) => unrelated.extend(timer_names.filter(|name| !self.clock_timer_names.contains(name))),
                None => self.unrelated_timer_names = Some(timer_names.collect()),
            }
        } else if !self.is_playing {
            let is_unrelated =
                |name: &String| self.unrelated_timer_names.as_ref().is_some_and(|names| names.contains(name));
            self.clock_timer_names.extend(timer_names.filter(|name| !is_unrelated(name)));
        }
    }

    fn record_status(&mut self, status: &TransportStatus) {
        self.is_playing = status.is_playing();
        self.has_played |= self.is_playing;
        let latency_ms = if self.is_playing { status.latency_ms } else { None };
        self.new_latency_ms = if latency_ms == self.current_latency_ms { None } else { latency_ms };
        self.latencies_ms.extend(self.new_latency_ms);
        self.current_latency_ms = latency_ms;
        self.active_tick_count = status.active_ticks;
        self.max_observed_ticks = self.max_observed_ticks.max(status.active_ticks);
    }
}

/// Returns the latency in the `evidence` of a [`TransportCheck::Latency`] violation.
pub fn get_recorded_latency(evidence: &Evidence) -> Option<Duration> {
    let Evidence::Rule { values, .. } = evidence else { return None };
    let (_, latency_json) = values.first()?;
    let latency_ms: f64 = latency_json.parse().ok()?;
    Duration::try_from_secs_f64(latency_ms / 1e3).ok()
}

/// Returns the fields of the object `json`, as `(name, JSON)`.
fn list_fields(json: &str) -> Vec<(String, String)> {
    let fields: serde_json::Map<_, _> = serde_json::from_str(json).unwrap_or_default();
    fields.into_iter().map(|(name, value)| (name, value.to_string())).collect()
}

fn create_violation(
    check: TransportCheck,
    problem: &str,
    condition: String,
    values: Vec<(String, String)>,
) -> Violation {
    Violation { rule_id: RuleId::Transport(check), summary: format!("The transport {problem}."), condition, values }
}
