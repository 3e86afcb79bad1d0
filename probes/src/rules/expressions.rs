//! Collects and indexes a state's JavaScript expressions, so that the page can evaluate all of them in one observation.

use soakd_config::{ActionSpec, BUILT_IN_VALUES, Expression, Mask, RuleCondition, SourceOffset, State};

use super::transport::build_transport_expression;
use crate::{json::to_json, protocol::calls::ExpressionException};

/// An error in the config that can be detected only in a browser: an expression does not parse, or it throws.
#[derive(Clone, Debug, PartialEq)]
pub struct ExpressionError {
    /// The position of the expression in the config file.
    pub config_offset: Option<SourceOffset>,
    pub message: String,
}

#[derive(Clone, Debug)]
struct LabeledExpression {
    /// Names the expression in error messages, such as `the rule "notes are conserved"`.
    label: String,
    expression: Expression,
}

impl LabeledExpression {
    fn new(label: impl Into<String>, expression: &Expression) -> Self {
        Self { label: label.into(), expression: expression.clone() }
    }

    fn create_error(&self, problem: &str) -> ExpressionError {
        ExpressionError { config_offset: self.expression.offset, message: format!("{} {problem}", self.label) }
    }
}

/// The positions of one rule's expressions among the conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleIndexes {
    pub condition_index: usize,
    /// The index of the `after` expression of an `eventually` rule.
    pub trigger_index: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Expressions {
    scripts: Vec<LabeledExpression>,
    ready_condition: Option<LabeledExpression>,
    observed_names: Vec<String>,
    /// The state's `observe` entries, followed by the identity and the playback transport's status.
    values: Vec<LabeledExpression>,
    /// The rules' conditions and triggers, followed by the menu conditions.
    conditions: Vec<LabeledExpression>,
    selectors: Vec<LabeledExpression>,
    /// The index of the identity among the values.
    pub identity_index: Option<usize>,
    /// The index of the playback transport's status among the values.
    pub transport_index: Option<usize>,
    /// The indexes of each rule's expressions.
    pub rule_indexes: Vec<RuleIndexes>,
    /// For each weighted action, the index of its menu condition (`when`) among the conditions.
    pub menu_condition_indexes: Vec<Option<usize>>,
}

impl Expressions {
    pub fn from_state(state: &State) -> Self {
        let mut expressions = Self {
            scripts: state.scripts.iter().map(|script| LabeledExpression::new("the script", script)).collect(),
            ready_condition: state.ready_condition.as_ref().map(|ready| LabeledExpression::new("`ready`", ready)),
            ..Self::default()
        };
        expressions.add_values(state);
        expressions.add_conditions(state);
        expressions.add_selectors(state);
        expressions
    }

    /// Whether there is nothing to evaluate after a step.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.conditions.is_empty()
    }

    /// Whether any condition may read one of [`BUILT_IN_VALUES`]. Scripts are searched too, since a condition may pass
    /// `now` to one of their functions.
    pub fn uses_built_in_values(&self) -> bool {
        let mut sources = self.conditions.iter().chain(&self.scripts).map(|labeled| &labeled.expression.source);
        sources.any(|source| BUILT_IN_VALUES.iter().any(|name| source.contains(name)))
    }

    /// Yields, for each script, expression and selector, JavaScript that throws in a blank page if its syntax is
    /// invalid, and the error to report in that case.
    pub fn list_syntax_checks(&self) -> impl Iterator<Item = (String, ExpressionError)> {
        let script_checks = self.scripts.iter().map(|script| (script, build_syntax_check(&script.expression.source)));
        let expression_checks =
            self.ready_condition.iter().chain(&self.values).chain(&self.conditions).map(|labeled| {
                // Two kinds of bracket, so that text such as `a) || (b` cannot pass by closing one of them.
                (labeled, build_syntax_check(&format!("[{0}\n]; ({0}\n)", labeled.expression)))
            });
        let selector_checks = self.selectors.iter().map(|selector| {
            (selector, format!("void document.querySelector({})", to_json(&selector.expression.source)))
        });
        script_checks
            .chain(expression_checks)
            .chain(selector_checks)
            .map(|(labeled, check)| (check, labeled.create_error("does not parse")))
    }

    /// An `exception` without an expression index is attributed to the first script.
    pub fn convert_exception(&self, exception: &ExpressionException) -> ExpressionError {
        let problem = format!("threw {}", exception.message);
        let thrower =
            exception.expression_index.and_then(|index| self.values.iter().chain(&self.conditions).nth(index));
        match thrower.or(self.scripts.first()) {
            Some(labeled) => labeled.create_error(&problem),
            None => ExpressionError { config_offset: None, message: problem },
        }
    }

    /// Returns the source of a function that runs the state's scripts and returns its compiled expressions.
    pub fn build_factory_source(&self) -> String {
        let scripts: String = self.scripts.iter().map(|script| format!("{}\n;", script.expression)).collect();
        let ready = self.ready_condition.as_ref().map_or("true", |ready| &ready.expression.source);
        let format_value = |(index, value): (usize, &LabeledExpression)| {
            format!("[{}, () => ({}\n)],", to_json(&self.observed_names.get(index)), value.expression)
        };
        let values: String = self.values.iter().enumerate().map(format_value).collect();
        let format_condition =
            |condition: &LabeledExpression| format!("(now, before, start, action) => ({}\n),", condition.expression);
        let conditions: String = self.conditions.iter().map(format_condition).collect();
        format!(
            "function () {{ {scripts} return {{ ready: () => ({ready}\n), values: [{values}], conditions: [{conditions}] }} }}"
        )
    }

    pub(super) fn create_value_error(&self, value_index: usize, problem: &str) -> ExpressionError {
        self.values[value_index].create_error(problem)
    }

    fn add_values(&mut self, state: &State) {
        for (name, expression) in &state.observed_expressions {
            self.observed_names.push(name.clone());
            self.add_value(&format!("the value `{name}`"), expression);
        }
        if let Some(identity) = &state.identity_expression {
            self.identity_index = Some(self.add_value("`identity`", identity));
        }
        if let Some(transport) = &state.transport {
            self.transport_index = Some(self.add_value("the transport", &build_transport_expression(transport)));
        }
    }

    fn add_conditions(&mut self, state: &State) {
        for rule in &state.rules {
            let (condition, trigger) = match &rule.condition {
                RuleCondition::Always(condition) => (condition, None),
                RuleCondition::Eventually { condition, trigger, .. } => (condition, trigger.as_ref()),
            };
            let label = format!("the rule \"{}\"", rule.name);
            let condition_index = self.add_condition(&label, condition);
            let trigger_index = trigger.map(|trigger| self.add_condition(&label, trigger));
            self.rule_indexes.push(RuleIndexes { condition_index, trigger_index });
        }
        for entry in &state.weighted_actions {
            let condition_index =
                entry.condition.as_ref().map(|condition| self.add_condition("a menu's `when`", condition));
            self.menu_condition_indexes.push(condition_index);
        }
    }

    fn add_selectors(&mut self, state: &State) {
        for entry in &state.weighted_actions {
            if let ActionSpec::Element { selector, .. } = &entry.action {
                self.selectors.push(LabeledExpression::new("a menu's selector", selector));
            }
        }
        let safety_selectors = state.safety.withheld_selectors.iter().chain(&state.safety.allowed_selectors);
        let mask_selectors = state.masks.iter().filter_map(Mask::as_selector);
        for selector in safety_selectors.chain(&state.confine_selector).chain(mask_selectors) {
            self.selectors.push(LabeledExpression::new("the selector", selector));
        }
    }

    /// Returns the index of the new value.
    fn add_value(&mut self, label: &str, expression: &Expression) -> usize {
        self.values.push(LabeledExpression::new(label, expression));
        self.values.len() - 1
    }

    /// Returns the index of the new condition.
    fn add_condition(&mut self, label: &str, expression: &Expression) -> usize {
        self.conditions.push(LabeledExpression::new(label, expression));
        self.conditions.len() - 1
    }
}

/// Returns JavaScript that compiles `function_body` without running it.
fn build_syntax_check(function_body: &str) -> String {
    format!("void new Function({})", to_json(&function_body))
}
