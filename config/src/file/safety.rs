//! The `safety` table of a state.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::values::expression::Expression;

/// Changes to the safety filter, which withholds destructive controls from the walk.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct SafetyConfig {
    /// Additional words that cause a control to be withheld.
    #[serde(rename = "add_words")]
    pub withheld_words: Vec<String>,
    /// Words to remove from the filter.
    #[serde(rename = "lift_words")]
    pub allowed_words: Vec<String>,
    /// Selectors for elements that are withheld regardless of their text.
    #[serde(rename = "add_selectors")]
    pub withheld_selectors: Vec<Expression>,
    /// Selectors for elements that are allowed regardless of their text.
    #[serde(rename = "lift_selectors")]
    pub allowed_selectors: Vec<Expression>,
    /// Whether a plain "Close" is allowed on something that the walk opened. True if omitted.
    #[serde(rename = "dismiss")]
    pub allows_closing_opened_ui: Option<bool>,
}

impl SafetyConfig {
    pub(super) fn merge_overrides(&mut self, overrides: Self) {
        // A word that a state withholds takes precedence over the same word that the defaults allow.
        self.allowed_words.retain(|allowed_word| {
            !overrides.withheld_words.iter().any(|withheld_word| withheld_word.eq_ignore_ascii_case(allowed_word))
        });
        self.withheld_words.extend(overrides.withheld_words);
        self.allowed_words.extend(overrides.allowed_words);
        self.withheld_selectors.extend(overrides.withheld_selectors);
        self.allowed_selectors.extend(overrides.allowed_selectors);
        self.allows_closing_opened_ui = overrides.allows_closing_opened_ui.or(self.allows_closing_opened_ui);
    }
}
