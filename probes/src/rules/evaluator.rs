//! Checks a state's invariants after each step: its initial values, identity, rules and playback transport.

use std::time::Duration;

use serde_json::Value;
use soakd_config::{BUILT_IN_VALUES, Rule, RuleCondition, State};

use super::{
    deadline::Deadline,
    expressions::{ExpressionError, Expressions},
    transport::TransportChecker,
};
pub use super::{deadline::DeadlineStatus, violation::Violation};
use crate::{
    model::rule_id::RuleId,
    protocol::calls::{Observation, RuleResults},
    text::truncate_text,
};

const MAX_VALUE_CHARS: usize = 300;
/// The limit for all values in a violation's summary together.
const MAX_SUMMARY_VALUES_CHARS: usize = 160;

/// A value's name, and the value serialized as JSON.
type NamedValue = (String, String);

pub struct RuleEvaluator<'a> {
    state: &'a State,
    expressions: &'a Expressions,
    /// The deadline of each of the state's rules.
    rule_deadlines: Vec<Deadline>,
    pub transport: Option<TransportChecker<'a>>,
    /// The values of the first observation, once it has been evaluated.
    initial_values: Option<Vec<NamedValue>>,
    previous_values: Vec<NamedValue>,
    /// The JSON value of the identity expression in the first observation.
    initial_identity: Option<String>,
}

impl<'a> RuleEvaluator<'a> {
    /// `max_timeout` caps every rule's timeout, so that shrinking can try many trails quickly.
    pub fn new(state: &'a State, expressions: &'a Expressions, max_timeout: Duration) -> Self {
        let create_deadline = |rule: &Rule| match &rule.condition {
            RuleCondition::Always(_) => Deadline::new(Duration::ZERO),
            RuleCondition::Eventually { timeout, .. } => Deadline::new(max_timeout.min(*timeout)),
        };
        Self {
            state,
            expressions,
            rule_deadlines: state.rules.iter().map(create_deadline).collect(),
            transport: state.transport.as_ref().map(|config| TransportChecker::new(config, max_timeout)),
            initial_values: None,
            previous_values: Vec::new(),
            initial_identity: None,
        }
    }

    /// Returns the values of the last observation as `(name, JSON)`, ending with the built-in counts.
    pub fn get_values(&self) -> &[(String, String)] {
        &self.previous_values
    }

    /// Returns the highest urgency of any deadline of a rule or of the playback transport.
    pub fn get_deadline_status(&self, now: Duration) -> DeadlineStatus {
        self.iter_deadlines().map(|deadline| deadline.get_status(now)).max().unwrap_or(DeadlineStatus::Idle)
    }

    /// Whether a condition that was already pending at `time` is still pending.
    pub fn is_pending_since(&self, time: Duration) -> bool {
        self.iter_deadlines().any(|deadline| deadline.is_pending_since(time))
    }

    /// Returns the violations in `observation`. `built_in_counts` are the values of [`BUILT_IN_VALUES`]. The first call
    /// also checks the state's initial values.
    pub fn evaluate(
        &mut self,
        observation: &Observation,
        built_in_counts: [u64; 3],
        now: Duration,
    ) -> Result<Vec<Violation>, ExpressionError> {
        let empty_results = RuleResults::default();
        let results = match &observation.rule_results {
            Some(results) => results,
            None if self.expressions.is_empty() => &empty_results,
            None => {
                let message = "the page replaced its document, so no rule can be evaluated".to_owned();
                return Err(ExpressionError { config_offset: None, message });
            }
        };
        if let Some(exception) = &results.exception {
            return Err(self.expressions.convert_exception(exception));
        }
        let observed_values = self.state.observed_expressions.keys().cloned().zip(results.values.iter().cloned());
        let built_in_values =
            BUILT_IN_VALUES.iter().zip(built_in_counts).map(|(name, count)| ((*name).to_owned(), count.to_string()));
        let values: Vec<_> = observed_values.chain(built_in_values).collect();

        let mut violations = Vec::new();
        if self.initial_values.is_none() {
            violations.extend(self.check_initial_values(&values));
            self.initial_values = Some(values.clone());
        }
        if let Some(index) = self.expressions.identity_index {
            violations.extend(self.check_identity(&results.values[index]));
        }
        for rule in self.update_rule_deadlines(&results.conditions, now) {
            violations.push(self.create_rule_violation(rule, &values));
        }
        if let Some(transport) = &mut self.transport
            && let Some(index) = self.expressions.transport_index
        {
            let violation = transport
                .check_status(&results.values[index], &observation.recurring_timers, now)
                .map_err(|error| self.expressions.create_value_error(index, &error.to_string()))?;
            violations.extend(violation);
        }
        self.previous_values = values;
        Ok(violations)
    }

    fn iter_deadlines(&self) -> impl Iterator<Item = &Deadline> {
        self.rule_deadlines.iter().chain(self.transport.iter().flat_map(TransportChecker::get_deadlines))
    }

    /// Returns a violation for the first entry of the state's `start` table that `values` does not match.
    fn check_initial_values(&self, values: &[NamedValue]) -> Option<Violation> {
        self.state.initial_values.iter().find_map(|(name, expected)| {
            let (_, actual_json) = values.iter().find(|(observed_name, _)| observed_name == name)?;
            if serde_json::from_str(actual_json).is_ok_and(|actual| is_json_equal(&actual, expected)) {
                return None;
            }
            let actual = truncate_text(actual_json, MAX_VALUE_CHARS);
            Some(Violation {
                rule_id: RuleId::InitialValue(name.clone()),
                summary: format!("The start is wrong: `{name}` is {actual}, not {expected}."),
                condition: format!("start.{name} === {expected}"),
                values: vec![(format!("start.{name}"), actual)],
            })
        })
    }

    fn check_identity(&mut self, current_json: &str) -> Option<Violation> {
        let initial_json = self.initial_identity.get_or_insert_with(|| current_json.to_owned());
        if initial_json == current_json {
            return None;
        }
        let initial_text = truncate_text(initial_json, MAX_VALUE_CHARS);
        let current_text = truncate_text(current_json, MAX_VALUE_CHARS);
        Some(Violation {
            rule_id: RuleId::Identity,
            summary: format!("The state's identity changed from {initial_text} to {current_text}."),
            condition: self.state.identity_expression.as_ref().map_or_default(ToString::to_string),
            values: vec![("start".into(), initial_text), ("now".into(), current_text)],
        })
    }

    /// Updates each rule's deadline from `condition_results`, and returns the rules whose deadline expired.
    fn update_rule_deadlines(&mut self, condition_results: &[bool], now: Duration) -> Vec<&'a Rule> {
        let mut violated_rules = Vec::new();
        for (rule_index, rule) in self.state.rules.iter().enumerate() {
            let indexes = self.expressions.rule_indexes[rule_index];
            let is_triggered = indexes.trigger_index.is_none_or(|index| condition_results[index]);
            let is_satisfied = condition_results[indexes.condition_index];
            if self.rule_deadlines[rule_index].update_and_check_expired(is_triggered, is_satisfied, now) {
                violated_rules.push(rule);
            }
        }
        violated_rules
    }

    fn create_rule_violation(&self, rule: &Rule, current_values: &[NamedValue]) -> Violation {
        let (condition, problem) = match &rule.condition {
            RuleCondition::Always(condition) => (condition, "is broken".to_owned()),
            RuleCondition::Eventually { condition, timeout, .. } => {
                (condition, format!("did not come true within {} s", timeout.as_secs_f64()))
            }
        };
        let values = self.list_referenced_values(&condition.source, current_values);
        let mut summary = format!("The rule \"{}\" {problem}", rule.name);
        if !values.is_empty() {
            let assignments: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            summary += ": ";
            summary += &truncate_text(&assignments.join(", "), MAX_SUMMARY_VALUES_CHARS);
        }
        summary.push('.');
        Violation { rule_id: RuleId::Named(rule.name.clone()), summary, condition: condition.source.clone(), values }
    }

    /// Returns the values that the condition `source` refers to, such as `now.notes`. If it refers to none by name, as
    /// in `isValid(now)`, returns all observed values of each parameter that it uses.
    fn list_referenced_values(&self, source: &str, current_values: &[NamedValue]) -> Vec<NamedValue> {
        let parameters = [
            ("now", current_values),
            ("before", &self.previous_values),
            ("start", self.initial_values.as_deref().unwrap_or_default()),
        ];
        let select_values = |is_selected: &dyn Fn(&str, &str) -> bool| {
            let mut selected = Vec::new();
            for (parameter, values) in parameters {
                for (name, json) in values.iter().filter(|(name, _)| is_selected(parameter, name)) {
                    selected.push((format!("{parameter}.{name}"), truncate_text(json, MAX_VALUE_CHARS)));
                }
            }
            selected
        };
        let identifiers: Vec<_> =
            source.split(|character: char| !character.is_alphanumeric() && !"_$".contains(character)).collect();
        let named_values =
            select_values(&|parameter, name| identifiers.windows(2).any(|pair| pair == [parameter, name]));
        if !named_values.is_empty() {
            return named_values;
        }
        select_values(&|parameter, name| {
            identifiers.contains(&parameter) && self.state.observed_expressions.contains_key(name)
        })
    }
}

/// Deep equality with JavaScript's number semantics, in which 6 equals 6.0.
fn is_json_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_json_equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| is_json_equal(left, right)))
        }
        _ => left == right,
    }
}
