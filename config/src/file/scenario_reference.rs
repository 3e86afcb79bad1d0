//! Resolves a scenario's name in the config.

use toml::Spanned;

use crate::{
    diagnostic::Diagnostic,
    suggestion::{find_closest_name, format_suggestion},
    trail::scenario::Scenario,
};

pub(super) fn find_scenario<'a>(scenarios: &'a [Scenario], name: &Spanned<String>) -> Result<&'a Scenario, Diagnostic> {
    scenarios.iter().find(|scenario| scenario.name == *name.get_ref()).ok_or_else(|| {
        let suggestion = find_closest_name(name.get_ref(), scenarios.iter().map(|scenario| scenario.name.as_str()));
        let hint = format_suggestion(suggestion);
        Diagnostic::new(name, format!("soak/scenarios has no `{}.jsonl`{hint}", name.get_ref()))
    })
}
