//! Resolves a state's `setup` key into a chain of scenarios.
//!
//! A setup scenario starts from another state, which may have a `setup` of its own.

use toml::Spanned;

use super::{raw_config::RawConfig, scenario_reference::find_scenario};
use crate::{diagnostic::Diagnostic, trail::scenario::Scenario};

#[derive(Default)]
pub(super) struct SetupChain {
    /// The setup scenarios, in execution order.
    pub scenarios: Vec<Scenario>,
    /// The `path` of the earliest state in the chain that has one.
    pub start_path: Option<String>,
}

/// Resolves the chain of the state `state_name`, or that of `[defaults]` for `None`.
pub(super) fn resolve_setup_chain<'a>(
    raw_config: &RawConfig,
    scenarios: &'a [Scenario],
    mut state_name: Option<&'a str>,
) -> Result<SetupChain, Diagnostic> {
    let mut chain = SetupChain::default();
    loop {
        let raw_state = state_name.and_then(|name| raw_config.states.get(name));
        let own_setup = raw_state.and_then(|raw_state| raw_state.setup.as_ref());
        let Some(scenario_name) = own_setup.or(raw_config.defaults.setup.as_ref()) else { return Ok(chain) };
        let scenario = find_scenario(scenarios, scenario_name)?;
        let start_state_name = scenario.header.state.as_str();
        let is_in_chain = chain.scenarios.contains(scenario);
        // The scenario that every state inherits from `[defaults]` is not a prerequisite of itself.
        if own_setup.is_none() && (is_in_chain || state_name == Some(start_state_name)) {
            return Ok(chain);
        }
        if is_in_chain {
            let message =
                format!("`setup` has a cycle: this scenario starts from `{start_state_name}`, which it sets up");
            return Err(Diagnostic::new(scenario_name, message));
        }
        if let Some(path) = raw_config.states.get(start_state_name).and_then(|start_state| start_state.path.clone()) {
            chain.start_path = Some(Spanned::into_inner(path));
        }
        chain.scenarios.insert(0, scenario.clone());
        state_name = Some(start_state_name);
    }
}
