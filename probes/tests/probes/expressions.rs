//! Indexing of a state's expressions, and errors that refer to them.

use soakd_probes::{
    protocol::calls::ExpressionException,
    rules::expressions::{Expressions, RuleIndexes},
};

use crate::support::{ZERO_COUNTS, create_observation, from_millis, parse_state, with_evaluator};

/// Has the ten expressions and selectors `a` to `j`.
const STATE_TOML: &str = "ready = 'a'
observe = { notes = 'b' }
identity = 'c'
transport = { read = 'd' }
rules = [{ name = 'first', always = 'e' }, { name = 'second', eventually = 'f', after = 'g' }]
menu = [{ click = 'h' }, { keys = ['x'], when = 'i' }]
confine = 'j'";

#[test]
fn an_exception_is_an_error_that_names_its_expression() {
    let labels = [
        "the value `notes`",
        "`identity`",
        "the transport",
        "the rule \"first\"",
        "the rule \"second\"",
        "the rule \"second\"",
        "a menu's `when`",
    ];
    for (index, label) in labels.into_iter().enumerate() {
        let mut observation = create_observation(&[], &[]);
        let exception = ExpressionException { expression_index: Some(index), message: "TypeError".into() };
        observation.rule_results.as_mut().unwrap().exception = Some(exception);
        let error = with_evaluator(STATE_TOML, |evaluator| {
            evaluator.evaluate(&observation, ZERO_COUNTS, from_millis(0)).unwrap_err()
        });
        assert_eq!(error.message, format!("{label} threw TypeError"));
        assert!(error.config_offset.is_some());
    }
}

#[test]
fn menu_conditions_are_indexed_after_the_rules_and_their_triggers() {
    let expressions = Expressions::from_state(&parse_state(STATE_TOML));
    assert_eq!(
        expressions.rule_indexes,
        [
            RuleIndexes { condition_index: 0, trigger_index: None },
            RuleIndexes { condition_index: 1, trigger_index: Some(2) }
        ]
    );
    assert_eq!(expressions.menu_condition_indexes, [None, Some(3)]);
}

#[test]
fn every_expression_and_selector_has_a_syntax_check_with_its_offset() {
    let expressions = Expressions::from_state(&parse_state(STATE_TOML));
    let mut offsets: Vec<_> = expressions.list_syntax_checks().filter_map(|(_, error)| error.config_offset).collect();
    offsets.dedup();
    assert_eq!(offsets.len(), ('a'..='j').count());
}
