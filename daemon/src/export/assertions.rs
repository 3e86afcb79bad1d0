//! A state's invariants, as rules that an exported test can evaluate.

use std::time::Duration;

use serde_json::{Map, Value, json};
use soakd_config::{Expression, Rule, RuleCondition, State, TransportConfig};
use soakd_probes::{
    EXTERNAL_REQUESTS_CONDITION, Evidence, FindingKey, RuleId, TransportCheck,
    rules::transport::{build_rest_condition, build_transport_expression},
};

use super::error::ExportError;

/// The names of the observed values that the generated rules read.
const IDENTITY_VALUE_NAME: &str = "soakdIdentity";
const TRANSPORT_VALUE_NAME: &str = "soakdTransport";

/// What the test asserts about the state's values and requests.
#[derive(Default)]
pub struct Assertions {
    /// The names and expressions of the values to observe, in addition to the state's own.
    extra_values: Vec<(&'static str, String)>,
    initial_values: Map<String, Value>,
    rules: Vec<Rule>,
    pub forbids_external_requests: bool,
}

/// The assertions that detect one finding.
pub struct FindingAssertions {
    pub test_title: String,
    pub assertions: Assertions,
}

impl Assertions {
    /// Asserts the invariants of `state`, except the transport's latency and unreported clocks.
    pub fn from_state(state: &State) -> Self {
        let mut assertions = state.identity_expression.as_ref().map_or_default(Self::from_identity);
        assertions.initial_values.extend(state.initial_values.clone());
        assertions.rules.extend(state.rules.clone());
        assertions.forbids_external_requests = !state.allows_external_requests;
        if let Some(transport) = &state.transport {
            assertions.extra_values.push(create_transport_value(transport));
            assertions.rules.extend([
                create_ticks_rule(transport),
                create_subscriptions_rule(transport),
                create_requested_status_rule(transport),
            ]);
        }
        assertions
    }

    fn from_identity(identity_expression: &Expression) -> Self {
        let condition =
            format!("JSON.stringify(now.{IDENTITY_VALUE_NAME}) === JSON.stringify(start.{IDENTITY_VALUE_NAME})");
        Self {
            extra_values: vec![(IDENTITY_VALUE_NAME, identity_expression.source.clone())],
            rules: vec![create_always_rule("the identity does not change", condition)],
            ..Self::default()
        }
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Returns the timeout of each `eventually` rule.
    pub fn list_rule_timeouts(&self) -> impl Iterator<Item = Duration> {
        self.rules.iter().filter_map(|rule| match rule.condition {
            RuleCondition::Eventually { timeout, .. } => Some(timeout),
            RuleCondition::Always(_) => None,
        })
    }

    /// Whether a rule's JavaScript may read the `action` variable.
    pub fn may_read_action(&self) -> bool {
        let mentions_action = |expression: &Expression| expression.source.contains("action");
        self.rules.iter().any(|rule| match &rule.condition {
            RuleCondition::Always(condition) => mentions_action(condition),
            RuleCondition::Eventually { condition, trigger, .. } => {
                mentions_action(condition) || trigger.as_ref().is_some_and(mentions_action)
            }
        })
    }

    /// Returns the `state` argument of the `checkRules` helper. It is empty if there is nothing to await or evaluate.
    pub fn to_helper_settings(&self, state: &State) -> Map<String, Value> {
        let observes_values = self.has_rules() || !self.initial_values.is_empty();
        let mut settings = Map::new();
        if !state.scripts.is_empty() && (observes_values || state.ready_condition.is_some()) {
            let script_lines = state.scripts.iter().flat_map(|script| script.source.lines().chain([";"]));
            settings.insert("script".into(), script_lines.collect());
        }
        if let Some(ready_condition) = &state.ready_condition {
            settings.insert("ready".into(), json!(ready_condition.source));
        }
        let mut observed_values = Map::new();
        if observes_values {
            for (name, expression) in &state.observed_expressions {
                observed_values.insert(name.clone(), json!(expression.source));
            }
        }
        for (name, source) in &self.extra_values {
            observed_values.insert((*name).to_owned(), json!(source));
        }
        if !observed_values.is_empty() {
            settings.insert("observe".into(), observed_values.into());
        }
        if !self.initial_values.is_empty() {
            settings.insert("start".into(), self.initial_values.clone().into());
        }
        if self.has_rules() {
            settings.insert("rules".into(), self.rules.iter().map(convert_rule_to_json).collect());
        }
        settings
    }
}

impl FindingAssertions {
    /// Finds the invariant of `state` whose violation has `finding_id`. `evidence` is absent if the history does not
    /// have the finding.
    pub fn from_finding(state: &State, finding_id: &str, evidence: Option<&Evidence>) -> Result<Self, ExportError> {
        let is_violated = |rule_id: RuleId| FindingKey::from_rule(&rule_id).to_id(&state.name) == finding_id;

        if let Some(rule) = state.rules.iter().find(|rule| is_violated(RuleId::Named(rule.name.clone()))) {
            return Ok(Self::new(&rule.name, Assertions { rules: vec![rule.clone()], ..Assertions::default() }));
        }
        for (name, value) in &state.initial_values {
            if is_violated(RuleId::InitialValue(name.clone())) {
                let initial_values = Map::from_iter([(name.clone(), value.clone())]);
                let assertions = Assertions { initial_values, ..Assertions::default() };
                return Ok(Self::new(&format!("{name} has its start value"), assertions));
            }
        }
        if let Some(identity_expression) = &state.identity_expression
            && is_violated(RuleId::Identity)
        {
            return Ok(Self::new("keeps its identity", Assertions::from_identity(identity_expression)));
        }
        if state.ready_condition.is_some() && is_violated(RuleId::Ready) {
            return Ok(Self::new("becomes ready", Assertions::default()));
        }
        // This rule's id depends on the request's origin, so the rule is identified by its evidence.
        if !state.allows_external_requests
            && matches!(evidence, Some(Evidence::Rule { condition, .. }) if condition == EXTERNAL_REQUESTS_CONDITION)
        {
            let assertions = Assertions { forbids_external_requests: true, ..Assertions::default() };
            return Ok(Self::new("makes no outside request", assertions));
        }
        if let Some(transport) = &state.transport {
            let rules_by_check = [
                (TransportCheck::Ticks, vec![create_ticks_rule(transport)]),
                (TransportCheck::Subscriptions, vec![create_subscriptions_rule(transport)]),
                (TransportCheck::Rest, vec![create_requested_status_rule(transport)]),
                (TransportCheck::Latency, create_latency_rules(transport)),
            ];
            for (check, rules) in rules_by_check {
                if is_violated(RuleId::Transport(check)) {
                    let test_title = rules[0].name.clone();
                    let extra_values = vec![create_transport_value(transport)];
                    return Ok(Self::new(&test_title, Assertions { extra_values, rules, ..Assertions::default() }));
                }
            }
        }

        if is_violated(RuleId::Transport(TransportCheck::UnreportedClock)) {
            Err(ExportError::UnreportedClock)
        } else if is_violated(RuleId::Viewport) {
            Err(ExportError::ViewportRule)
        } else {
            Err(ExportError::RuleRemoved { state_name: state.name.clone() })
        }
    }

    fn new(test_title: &str, assertions: Assertions) -> Self {
        Self { test_title: test_title.to_owned(), assertions }
    }
}

fn convert_rule_to_json(rule: &Rule) -> Value {
    match &rule.condition {
        RuleCondition::Always(condition) => json!({ "name": rule.name, "always": condition.source }),
        RuleCondition::Eventually { condition, timeout, trigger } => {
            let mut object =
                json!({ "name": rule.name, "eventually": condition.source, "withinMs": timeout.as_millis() });
            if let Some(trigger) = trigger {
                object["after"] = json!(trigger.source);
            }
            object
        }
    }
}

fn create_always_rule(name: &str, source: String) -> Rule {
    Rule { name: name.into(), condition: RuleCondition::Always(Expression::new(source)) }
}

fn create_eventually_rule(name: &str, source: String, timeout: Duration) -> Rule {
    let condition = RuleCondition::Eventually { condition: Expression::new(source), timeout, trigger: None };
    Rule { name: name.into(), condition }
}

fn create_transport_value(transport: &TransportConfig) -> (&'static str, String) {
    (TRANSPORT_VALUE_NAME, build_transport_expression(transport).source)
}

fn create_ticks_rule(transport: &TransportConfig) -> Rule {
    let condition = format!("now.{TRANSPORT_VALUE_NAME}.activeTicks <= {}", transport.max_active_tick_count);
    create_always_rule("the transport has one clock", condition)
}

fn create_subscriptions_rule(transport: &TransportConfig) -> Rule {
    let condition = format!("now.{TRANSPORT_VALUE_NAME}.subscriptions <= {}", transport.max_subscription_count);
    create_always_rule("the transport subscribes once", condition)
}

fn create_requested_status_rule(transport: &TransportConfig) -> Rule {
    let condition = build_rest_condition(&format!("now.{TRANSPORT_VALUE_NAME}"));
    create_eventually_rule("the transport reaches the requested status", condition, transport.idle_timeout)
}

/// The second rule keeps the test waiting until there is a latency for the first to check.
fn create_latency_rules(transport: &TransportConfig) -> Vec<Rule> {
    let status = format!("now.{TRANSPORT_VALUE_NAME}");
    let is_playing = format!("/^playing$/i.test({status}.status)");
    let is_within_limit = format!("!{is_playing} || !({status}.latencyMs > {})", transport.max_latency.as_millis());
    let is_reported = format!("!{status}.wantsToPlay || ({is_playing} && {status}.latencyMs !== null)");
    vec![
        create_always_rule("the transport starts within its latency limit", is_within_limit),
        create_eventually_rule("the transport reports its latency", is_reported, transport.idle_timeout),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn external_request_finding_is_identified_by_its_evidence() {
        let state = State { allows_external_requests: false, ..State::default() };
        let evidence = Evidence::Rule { condition: "outside_requests = false".into(), values: Vec::new() };
        let result = FindingAssertions::from_finding(&state, "rule-0123456789", Some(&evidence));
        assert!(result.unwrap().assertions.forbids_external_requests);

        let result = FindingAssertions::from_finding(&state, "rule-0123456789", None);
        assert!(matches!(result, Err(ExportError::RuleRemoved { .. })));
    }
}
