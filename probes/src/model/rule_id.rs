//! Identifies an invariant of a state, independently of the values that violate it.

/// The `condition` in the evidence of a [`RuleId::OutsideRequest`]. It identifies that rule in stored findings, so it
/// must not change.
pub const EXTERNAL_REQUESTS_CONDITION: &str = "outside_requests = false";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RuleId {
    /// The entry of the state's `rules` with this name.
    Named(String),
    /// The entry of the state's `start` table for the observed value with this name.
    InitialValue(String),
    /// The state's `identity` expression keeps its initial value.
    Identity,
    /// The state's `ready` condition becomes true.
    Ready,
    /// A step resizes only to one of the state's `viewports`.
    Viewport,
    /// With `outside_requests = false`, the page sends no request to the external `origin`.
    ExternalRequest {
        origin: String,
    },
    Transport(TransportCheck),
}

/// An invariant of a playback transport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransportCheck {
    /// `activeTicks` is at most `max_ticks`.
    Ticks,
    /// `subscriptions` is at most `max_subscriptions`.
    Subscriptions,
    /// No playback timer has more instances than `activeTicks` reports.
    UnreportedClock,
    /// The status matches `wantsToPlay` within `rest_within`.
    Rest,
    /// `latencyMs` is at most `max_latency`.
    Latency,
}
