//! Builds states from the manifest of an app that uses Hraness Direct. Direct's invariants become ordinary rules.

use std::{collections::HashSet, time::Duration};

use serde::Deserialize;
use soakd_config::{Expression, Rule, RuleCondition, State};

use crate::protocol::scripts::build_direct_script;

const BRIDGE_SCHEMA: &str = "direct.browser-bridge/v2";
const MANIFEST_SCHEMA: &str = "direct.session-manifest/v1";
const MAX_SCENARIO_COUNT: usize = 256;
const QUIESCENCE_TIMEOUT: Duration = Duration::from_secs(10);
const READY_CONDITION: &str = "readDirectIdentity() !== null && readDirectProbe().isQuiescent !== false";
/// Evaluates to the source, scenario id and route that the page has loaded, joined by spaces.
const ACTIVE_SCENARIO_EXPRESSION: &str =
    "(({ source, scenario, route } = {}) => [source, scenario, route].join(' '))(readDirectIdentity()?.[0])";

/// Evaluates to true once the page has a bridge of any version.
pub const HAS_BRIDGE_EXPRESSION: &str = "window.__direct !== undefined";
/// Evaluates to the `bridge_json` argument of [`build_states`].
pub const READ_BRIDGE_EXPRESSION: &str = "JSON.stringify({ schema: __direct.schema, manifest: __direct.manifest })";

#[derive(Debug, thiserror::Error)]
pub enum DirectError {
    #[error("the Direct manifest cannot be read: {0}")]
    Json(serde_json::Error),
    #[error("the page's Direct bridge is `{schema}`; soakd reads `{BRIDGE_SCHEMA}`, from Direct 0.5 on")]
    UnsupportedBridge { schema: String },
    #[error(
        "the Direct manifest must be `{MANIFEST_SCHEMA}` and list 1 to {MAX_SCENARIO_COUNT} scenarios \
         (it is `{schema}` and lists {scenario_count})"
    )]
    UnsupportedManifest { schema: String, scenario_count: usize },
    #[error("the Direct manifest lists the scenario `{id}` twice")]
    DuplicateScenario { id: String },
}

#[derive(Deserialize)]
struct Bridge {
    schema: String,
    manifest: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Manifest {
    schema: String,
    scenarios: Vec<DirectScenario>,
}

#[derive(Deserialize)]
struct DirectScenario {
    id: String,
    route: String,
}

/// Returns one state for each scenario of the manifest, followed by the other `configured_states`. A scenario takes its
/// settings from the configured state of the same name, or else from `defaults`. `entry_path` is the app's Direct page.
pub fn build_states(
    bridge_json: &str,
    entry_path: &str,
    defaults: &State,
    configured_states: &[State],
) -> Result<Vec<State>, DirectError> {
    let scenarios = parse_scenarios(bridge_json)?;
    let scenario_states = scenarios.iter().map(|scenario| {
        let base_state = configured_states.iter().find(|state| state.name == scenario.id).unwrap_or(defaults);
        build_scenario_state(scenario, entry_path, base_state.clone())
    });
    let other_states =
        configured_states.iter().filter(|state| scenarios.iter().all(|scenario| scenario.id != state.name));
    Ok(scenario_states.chain(other_states.cloned()).collect())
}

fn parse_scenarios(bridge_json: &str) -> Result<Vec<DirectScenario>, DirectError> {
    let bridge: Bridge = serde_json::from_str(bridge_json).map_err(DirectError::Json)?;
    if bridge.schema != BRIDGE_SCHEMA {
        return Err(DirectError::UnsupportedBridge { schema: bridge.schema });
    }
    let Manifest { schema, scenarios } =
        serde_json::from_value(bridge.manifest.unwrap_or_default()).map_err(DirectError::Json)?;
    if schema != MANIFEST_SCHEMA || !(1..=MAX_SCENARIO_COUNT).contains(&scenarios.len()) {
        return Err(DirectError::UnsupportedManifest { schema, scenario_count: scenarios.len() });
    }
    let mut ids = HashSet::new();
    if let Some(duplicate) = scenarios.iter().find(|scenario| !ids.insert(&scenario.id)) {
        return Err(DirectError::DuplicateScenario { id: duplicate.id.clone() });
    }
    Ok(scenarios)
}

fn build_scenario_state(scenario: &DirectScenario, entry_path: &str, mut state: State) -> State {
    state.name.clone_from(&scenario.id);
    state.path = build_scenario_path(entry_path, &scenario.id);
    // This script defines the functions that the expressions in this file call.
    state.scripts.push(Expression::new(build_direct_script()));
    state.ready_condition = Some(combine_expressions(READY_CONDITION, " && ", state.ready_condition));
    state.identity_expression =
        Some(combine_expressions("[readDirectIdentity()]", ".concat", state.identity_expression));
    state.observed_expressions.insert("direct".into(), Expression::new("readDirectProbe()"));
    state.observed_expressions.insert("directScenario".into(), Expression::new(ACTIVE_SCENARIO_EXPRESSION));
    state.initial_values.insert("directScenario".into(), format!("scenario {} {}", scenario.id, scenario.route).into());
    state.rules.extend(build_rules());
    state
}

/// Adds the query parameter that selects the scenario to `entry_path`, before any fragment.
fn build_scenario_path(entry_path: &str, scenario_id: &str) -> String {
    let (path, fragment) = entry_path.split_at(entry_path.find('#').unwrap_or(entry_path.len()));
    let separator = if path.contains('?') { '&' } else { '?' };
    let encoded_id: String = url::form_urlencoded::byte_serialize(scenario_id.as_bytes()).collect();
    format!("{path}{separator}__direct_scenario={encoded_id}{fragment}")
}

/// Returns `direct_source`, followed by `operator` and the parenthesized `configured_expression` if there is one.
fn combine_expressions(direct_source: &str, operator: &str, configured_expression: Option<Expression>) -> Expression {
    match configured_expression {
        Some(expression) => {
            Expression { source: format!("{direct_source}{operator}({expression}\n)"), offset: expression.offset }
        }
        None => Expression::new(direct_source),
    }
}

/// The rules' names are hashed into finding ids, so they must not change.
fn build_rules() -> [Rule; 3] {
    [
        Rule {
            name: "Direct's probe is valid".into(),
            condition: RuleCondition::Always(Expression::new("now.direct.problem === null")),
        },
        Rule {
            name: "Direct's violation counters stay zero".into(),
            condition: RuleCondition::Always(Expression::new("hasNoDirectViolations(now.direct)")),
        },
        Rule {
            name: "Direct returns to quiet".into(),
            condition: RuleCondition::Eventually {
                condition: Expression::new("isDirectSettled(now.direct, before.direct)"),
                timeout: QUIESCENCE_TIMEOUT,
                trigger: None,
            },
        },
    ]
}
