//! Evaluates the rules of a state in one page, including those that its settings imply.

use std::{collections::HashMap, time::Duration};

use soakd_browser::{BlockedRequest, BlockedRequestCounts};
use soakd_config::Action;
use soakd_probes::{
    EXTERNAL_REQUESTS_CONDITION, RuleId,
    protocol::calls::Observation,
    rules::evaluator::{RuleEvaluator, Violation},
};

use super::{
    error::{PageError, Result},
    failure::Failure,
    page_spec::PageSpec,
};

pub(super) struct RuleMonitor<'a> {
    spec: &'a PageSpec,
    /// The reason for each mute, by finding id.
    mute_reasons: &'a HashMap<String, String>,
    evaluator: RuleEvaluator<'a>,
    /// Whether an unmuted rule has been violated. Later violations may be consequences of it, and are dropped.
    has_violation: bool,
}

impl<'a> RuleMonitor<'a> {
    pub fn new(spec: &'a PageSpec, mutes: &'a HashMap<String, String>, max_rule_timeout: Duration) -> Self {
        let evaluator = RuleEvaluator::new(&spec.state, &spec.expressions, max_rule_timeout);
        Self { spec, mute_reasons: mutes, evaluator, has_violation: false }
    }

    pub fn get_evaluator(&self) -> &RuleEvaluator<'a> {
        &self.evaluator
    }

    pub fn has_violation(&self) -> bool {
        self.has_violation
    }

    /// Evaluates the state's rules on `observation`, and returns the failures to record.
    pub fn evaluate_observation(
        &mut self,
        observation: &Observation,
        built_in_counts: [u64; 3],
        elapsed: Duration,
    ) -> Result<Vec<Failure>> {
        let violations = self.evaluator.evaluate(observation, built_in_counts, elapsed).map_err(PageError::Config)?;
        // A slow start of the playback transport leaves the page usable, so it does not set `has_violation`.
        let latency_violation = self.evaluator.transport.as_ref().and_then(|transport| transport.check_latency());
        let mut failures = Vec::from_iter(latency_violation.map(Failure::from));
        failures.extend(violations.into_iter().filter_map(|violation| self.record_violation(violation)));
        Ok(failures)
    }

    /// The violation of `viewports`, if `action` resizes to an unlisted viewport. A scenario may use any viewport.
    pub fn find_viewport_violation(&self, action: &Action) -> Option<Violation> {
        if self.spec.active_scenario_name.is_some() {
            return None;
        }
        let viewport = action.list_viewports().find(|viewport| !self.spec.state.viewports.contains(viewport))?;
        let summary = format!("The viewport {viewport} is not in the state's list.");
        Some(create_violation(RuleId::Viewport, summary, "viewports"))
    }

    /// Returns the failure to record, or `None` if an unmuted rule was violated earlier.
    pub fn record_violation(&mut self, violation: Violation) -> Option<Failure> {
        if self.has_violation {
            return None;
        }
        let failure = Failure::from(violation);
        // A muted rule must not prevent the rest of the state from being tested.
        self.has_violation = !self.mute_reasons.contains_key(&failure.compute_finding_id(self.spec));
        Some(failure)
    }
}

/// The violation of `outside_requests = false`, if any of `blocked_requests` went to another origin.
pub(super) fn find_external_request_violation(blocked_requests: BlockedRequestCounts) -> Option<Violation> {
    let BlockedRequest { method, origin, .. } =
        blocked_requests.into_keys().find(|request| request.is_external_origin)?;
    let summary = format!("The page sent a {method} request to {origin}, and the state forbids outside requests.");
    Some(create_violation(RuleId::ExternalRequest { origin }, summary, EXTERNAL_REQUESTS_CONDITION))
}

/// A violation of a rule that a setting implies. `condition` is the text of the setting.
pub(super) fn create_violation(rule_id: RuleId, summary: String, condition: &str) -> Violation {
    Violation { rule_id, summary, condition: condition.into(), values: Vec::new() }
}

#[cfg(test)]
mod tests {
    use soakd_config::Author;
    use soakd_probes::FindingKey;

    use super::*;
    use crate::engine::page_spec::tests::{create_scenario, create_spec};

    #[test]
    fn violations_are_recorded_up_to_the_first_unmuted_one() {
        let spec = create_spec();
        let muted_id = spec.compute_finding_id(&FindingKey::from_rule(&RuleId::Viewport));
        let mutes = HashMap::from([(muted_id, "known".to_owned())]);
        let mut monitor = RuleMonitor::new(&spec, &mutes, Duration::MAX);
        assert!(monitor.record_violation(create_violation(RuleId::Viewport, String::new(), "")).is_some());
        assert!(!monitor.has_violation());
        assert!(monitor.record_violation(create_violation(RuleId::Ready, String::new(), "")).is_some());
        assert!(monitor.has_violation());
        assert!(monitor.record_violation(create_violation(RuleId::Identity, String::new(), "")).is_none());
    }

    #[test]
    fn unlisted_viewport_is_a_violation_except_in_a_scenario() {
        let is_violation = |spec: &PageSpec, viewport| {
            let mutes = HashMap::new();
            let monitor = RuleMonitor::new(spec, &mutes, Duration::MAX);
            monitor.find_viewport_violation(&Action::Resize { viewport }).is_some()
        };
        let spec = create_spec();
        let unlisted_viewport = "333x777".parse().unwrap();
        assert!(!is_violation(&spec, spec.get_default_viewport()));
        assert!(is_violation(&spec, unlisted_viewport));
        assert!(!is_violation(&spec.with_scenario(&create_scenario("resize", Author::User)), unlisted_viewport));
    }
}
