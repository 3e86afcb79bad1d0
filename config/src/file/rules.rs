//! The `rules` key of a state: invariants of the app.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::values::{duration::DurationValue, expression::Expression};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "RawRule")]
pub struct Rule {
    pub name: String,
    pub condition: RuleCondition,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RuleCondition {
    /// The expression must be true after every step.
    Always(Expression),
    /// `condition` must become true within `timeout` of `trigger`. Without a trigger, it must never be false for longer
    /// than `timeout`.
    Eventually { condition: Expression, timeout: Duration, trigger: Option<Expression> },
}

/// A rule. Needs exactly one of `always` and `eventually`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawRule {
    /// The rule's name, which must be unique in the state.
    name: String,
    /// A condition that must be true after every step.
    always: Option<Expression>,
    /// A condition that must become true.
    eventually: Option<Expression>,
    /// The timeout of `eventually`, such as "10s".
    #[schemars(extend("default" = "10s"))]
    within: Option<DurationValue>,
    /// A condition that starts the timeout of `eventually`.
    after: Option<Expression>,
}

/// Each variant holds the rule's name.
#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("rule \"{0}\": `within` and `after` go with `eventually`")]
    TimeoutWithAlways(String),
    #[error("rule \"{0}\" needs exactly one of `always` and `eventually`")]
    NotExactlyOneCondition(String),
}

impl TryFrom<RawRule> for Rule {
    type Error = RuleError;

    fn try_from(RawRule { name, always, eventually, within, after }: RawRule) -> Result<Self, RuleError> {
        let condition = match (always, eventually) {
            (Some(_), None) if within.is_some() || after.is_some() => return Err(RuleError::TimeoutWithAlways(name)),
            (Some(condition), None) => RuleCondition::Always(condition),
            (None, Some(condition)) => {
                let timeout = within.map_or(DEFAULT_TIMEOUT, Duration::from);
                RuleCondition::Eventually { condition, timeout, trigger: after }
            }
            _ => return Err(RuleError::NotExactlyOneCondition(name)),
        };
        Ok(Self { name, condition })
    }
}
