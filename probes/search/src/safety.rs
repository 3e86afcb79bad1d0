//! Defines the controls that the safety filter withholds, and the actions that a false menu condition disables. The page
//! applies both filters to the element that actually receives an input.

use soakd_config::{Action, ActionKind, ActionSpec, Expression, Interruption, State};
use soakd_probes::protocol::scripts::SafetyFilter;

const DEFAULT_WITHHELD_WORDS: [&str; 19] = [
    "close",
    "delete",
    "erase",
    "remove",
    "reset",
    "clear",
    "discard",
    "destroy",
    "revoke",
    "unlink",
    "unsubscribe",
    "sign out",
    "log out",
    "logout",
    "pay",
    "buy",
    "purchase",
    "send",
    "publish",
];

pub fn build_safety_filter(state: &State) -> SafetyFilter {
    let safety = &state.safety;
    // Spaces are ignored, so that allowing "logout" also allows "log out".
    let is_allowed = |word: &str| {
        safety.allowed_words.iter().any(|allowed| normalize_phrase(allowed).replace(' ', "") == word.replace(' ', ""))
    };
    let withheld_words = DEFAULT_WITHHELD_WORDS
        .into_iter()
        .chain(safety.withheld_words.iter().map(String::as_str))
        .map(normalize_phrase)
        .filter(|word| !word.is_empty() && !is_allowed(word))
        .collect();
    SafetyFilter {
        withheld_words,
        withheld_selectors: list_sources(&safety.withheld_selectors),
        allowed_selectors: list_sources(&safety.allowed_selectors),
        allows_close_buttons: safety.allows_closing_opened_ui.unwrap_or(true),
        allows_links: state.follows_links(),
        confine_selector: state.confine_selector.as_ref().map(|selector| selector.source.clone()),
    }
}

/// Converts `phrase` to lowercase words that are separated by single spaces.
fn normalize_phrase(phrase: &str) -> String {
    phrase.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn list_sources(selectors: &[Expression]) -> Vec<String> {
    selectors.iter().map(|selector| selector.source.clone()).collect()
}

/// Disables each weighted action whose menu condition is false, unless an enabled entry lists the same action. The
/// filter also applies to randomly generated and replayed actions.
pub struct MenuConditionFilter<'a> {
    pub state: &'a State,
    /// For each of the state's weighted actions, whether its menu condition is true.
    pub menu_condition_results: &'a [bool],
}

impl MenuConditionFilter<'_> {
    /// Returns the selectors on which actions of this `kind` are disabled.
    pub fn list_disabled_selectors(&self, kind: ActionKind) -> Vec<String> {
        let mut disabled_selectors = list_selectors(self.iter_disabled_specs(), kind);
        // A drag starts with a button press, so it is disabled wherever a click is.
        if kind == ActionKind::Drag {
            disabled_selectors.extend(list_selectors(self.iter_disabled_specs(), ActionKind::Click));
        }
        let enabled_selectors = list_selectors(self.iter_enabled_specs(), kind);
        disabled_selectors
            .into_iter()
            .filter(|selector| !enabled_selectors.contains(selector))
            .map(str::to_owned)
            .collect()
    }

    /// Whether `action` presses a disabled key, by itself or during a drag.
    pub fn is_key_disabled(&self, action: &Action) -> bool {
        let (Action::Key { key, .. } | Action::Drag { interruption: Some(Interruption::Key(key)), .. }) = action else {
            return false;
        };
        let contains_key = |spec: &ActionSpec| matches!(spec, ActionSpec::Keys(keys) if keys.contains(key));
        self.iter_disabled_specs().any(contains_key) && !self.iter_enabled_specs().any(contains_key)
    }

    fn iter_enabled_specs(&self) -> impl Iterator<Item = &ActionSpec> {
        let entries = self.state.weighted_actions.iter().zip(self.menu_condition_results);
        entries.filter(|(_, is_enabled)| **is_enabled).map(|(entry, _)| &entry.action)
    }

    fn iter_disabled_specs(&self) -> impl Iterator<Item = &ActionSpec> {
        let entries = self.state.weighted_actions.iter().zip(self.menu_condition_results);
        entries.filter(|(_, is_enabled)| !**is_enabled).map(|(entry, _)| &entry.action)
    }
}

/// Returns the selectors of the `specs` whose kind is `action_kind`.
fn list_selectors<'a>(specs: impl Iterator<Item = &'a ActionSpec>, action_kind: ActionKind) -> Vec<&'a str> {
    let selectors = specs.filter_map(|spec| match spec {
        ActionSpec::Element { kind, selector } if *kind == action_kind => Some(selector.source.as_str()),
        _ => None,
    });
    selectors.collect()
}
