//! The result of a failed invariant check.

use crate::model::rule_id::RuleId;

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub rule_id: RuleId,
    pub summary: String,
    /// The source text of the violated condition.
    pub condition: String,
    /// The values that violated `condition`, as `(name, JSON)`.
    pub values: Vec<(String, String)>,
}
