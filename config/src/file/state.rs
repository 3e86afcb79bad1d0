//! A named starting point of the app, with `[defaults]` applied.

use std::time::Duration;

use indexmap::IndexMap;
use url::Url;

use super::{
    action_weights::ActionKindWeights, checks::Checks, exploration::ExplorationRequirements, limits::GrowthLimits,
    mask::Mask, rules::Rule, safety::SafetyConfig, transport::TransportConfig, weighted_actions::WeightedAction,
};
use crate::{
    trail::{
        checkpoint::{Checkpoint, OPENING_CHECKPOINT},
        scenario::Scenario,
    },
    values::{expression::Expression, viewport::Viewport},
};

/// The names of the values that every state observes, without an entry in `observe`.
pub const BUILT_IN_VALUES: [&str; 3] = ["blockedRequests", "failedResponses", "consoleErrors"];

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub name: String,
    /// A URL reference that is resolved against the app's URL.
    pub path: String,
    /// Why the state is skipped, or `None` if it is run.
    pub skip_reason: Option<String>,
    /// The viewports to test, at least one. A run starts in the first.
    pub viewports: Vec<Viewport>,
    pub walk_duration: Duration,
    /// The time limit of the analyses after the walk.
    pub analysis_budget: Duration,
    pub checks: Checks,
    /// How long the page may be unresponsive before that is a hang.
    pub hang_timeout: Duration,
    /// How long the page may take to load and to satisfy `ready_condition`, and a setup step to find its target.
    pub ready_timeout: Duration,
    /// The `mix` key: how often a walk chooses each kind of action.
    pub action_kind_weights: ActionKindWeights,
    /// The `menu` key: actions on specific selectors or keys.
    pub weighted_actions: Vec<WeightedAction>,
    /// The words that are typed into text fields. If empty, a built-in list is used.
    pub input_words: Vec<String>,
    /// A selector for the only element that receives input.
    pub confine_selector: Option<Expression>,
    /// The screenshots of the initial screen. The first is always [`OPENING_CHECKPOINT`].
    pub checkpoints: Vec<Checkpoint>,
    pub masks: Vec<Mask>,
    /// The scenarios that lead from `path` to the state's initial screen, in execution order.
    pub setup_scenarios: Vec<Scenario>,
    pub safety: SafetyConfig,
    /// Whether the state receives the credentials, and must not display a login page.
    pub uses_login: bool,
    pub allows_links: bool,
    /// Whether the page may send requests to external origins.
    pub allows_external_requests: bool,
    pub limits: GrowthLimits,
    /// The content of each script file, whose declarations the expressions can use.
    pub scripts: Vec<Expression>,
    pub ready_condition: Option<Expression>,
    /// An expression whose value must never change.
    pub identity_expression: Option<Expression>,
    /// The expressions that are evaluated after every step, by name.
    pub observed_expressions: IndexMap<String, Expression>,
    /// The expected values of observed expressions before the first step, by name.
    pub initial_values: IndexMap<String, serde_json::Value>,
    /// The names of the observed values that the report plots.
    pub charted_values: Vec<String>,
    pub rules: Vec<Rule>,
    /// The checks of the playback transport.
    pub transport: Option<TransportConfig>,
    pub exploration: ExplorationRequirements,
}

impl Default for State {
    fn default() -> Self {
        Self {
            name: String::new(),
            path: String::new(),
            skip_reason: None,
            viewports: vec![Viewport::new(1024, 768), Viewport::new(1280, 800)],
            walk_duration: Duration::from_secs(60),
            analysis_budget: Duration::from_secs(90),
            checks: Checks::ALL,
            hang_timeout: Duration::from_secs(10),
            ready_timeout: Duration::from_secs(10),
            action_kind_weights: ActionKindWeights::default(),
            weighted_actions: Vec::new(),
            input_words: Vec::new(),
            confine_selector: None,
            checkpoints: vec![Checkpoint::new(OPENING_CHECKPOINT)],
            masks: Vec::new(),
            setup_scenarios: Vec::new(),
            safety: SafetyConfig::default(),
            uses_login: true,
            allows_links: true,
            allows_external_requests: true,
            limits: GrowthLimits::default(),
            scripts: Vec::new(),
            ready_condition: None,
            identity_expression: None,
            observed_expressions: IndexMap::new(),
            initial_values: IndexMap::new(),
            charted_values: Vec::new(),
            rules: Vec::new(),
            transport: None,
            exploration: ExplorationRequirements::default(),
        }
    }
}

impl State {
    /// Returns the state for a bare `url`. It has these settings, and is named after the URL's path.
    pub fn with_url(&self, url: &Url) -> Self {
        let name = match url.path().trim_matches('/') {
            "" => "home",
            path => path,
        };
        Self { name: name.to_owned(), path: url.to_string(), skip_reason: None, ..self.clone() }
    }

    /// Removes the rules, initial values and transport if `checks` disables them.
    pub fn remove_disabled_rules(&mut self) {
        if !self.checks.rules {
            self.rules.clear();
            self.initial_values.clear();
            self.transport = None;
        }
    }

    /// A state with an identity expression never follows links.
    pub fn follows_links(&self) -> bool {
        self.allows_links && self.identity_expression.is_none()
    }
}
