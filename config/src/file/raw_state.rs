//! A `[states.NAME]` or `[defaults]` table as it is written, and how it overrides inherited settings.

use std::{collections::BTreeMap, path::Path, time::Duration};

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use super::{
    action_weights::ActionKindWeights,
    checks::Checks,
    exploration::ExplorationRequirements,
    limits::RawLimits,
    mask::Mask,
    rules::{RawRule, Rule},
    safety::SafetyConfig,
    state::{BUILT_IN_VALUES, State},
    transport::{RawTransport, TransportConfig},
    weighted_actions::{RawWeightedAction, WeightedAction},
};
use crate::{
    diagnostic::{Diagnostic, ensure_valid},
    suggestion::{find_closest_name, format_suggestion},
    text_file::read_text,
    trail::checkpoint::Checkpoint,
    values::{
        duration::DurationValue, expression::Expression, list_item::ListItem, url::parse_url, viewport::Viewport,
    },
};

/// A starting point of the app.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "state")]
pub(super) struct RawState {
    /// The state's URL, relative to the app's URL.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// A reason to skip the state.
    #[schemars(with = "Option<String>")]
    skip: Option<Spanned<String>>,
    /// The viewports, such as "1024x768" or "390x844@3 touch". The walk starts in the first.
    #[schemars(with = "Option<Vec<String>>", length(min = 1), extend("default" = ["1024x768", "1280x800"]))]
    viewports: Option<Spanned<Vec<ListItem<Viewport>>>>,
    /// The duration of the walk, such as "60s".
    #[schemars(extend("default" = "60s"))]
    walk: Option<DurationValue>,
    /// The time limit of the analyses after the walk, such as "90s".
    #[schemars(extend("default" = "90s"))]
    budget: Option<DurationValue>,
    /// The kinds of problem to look for.
    #[schemars(
        with = "Option<Vec<String>>",
        length(min = 1),
        extend("items" = { "enum": Checks::ALL.list_enabled() }, "default" = Checks::ALL.list_enabled())
    )]
    checks: Option<Checks>,
    /// How long the page may be unresponsive before that is a hang, such as "10s".
    #[schemars(extend("default" = "10s"))]
    hang_timeout: Option<DurationValue>,
    /// How long the page may take to load and to satisfy `ready`, such as "10s".
    #[schemars(extend("default" = "10s"))]
    ready_timeout: Option<DurationValue>,
    /// The weight of each kind of action. An omitted kind is disabled.
    #[schemars(extend("default" = BTreeMap::from_iter(ActionKindWeights::default().iter())))]
    mix: Option<ActionKindWeights>,
    /// Weighted actions on selectors or keys.
    #[schemars(with = "Vec<RawWeightedAction>")]
    menu: Vec<ListItem<WeightedAction>>,
    /// The words that are typed into text fields.
    #[schemars(with = "Option<Vec<String>>", length(min = 1))]
    words: Option<Spanned<Vec<String>>>,
    /// A selector for the only element that receives input.
    confine: Option<Expression>,
    /// Additional screenshots of the initial screen.
    #[schemars(with = "Vec<Checkpoint>")]
    checkpoints: Vec<Spanned<Checkpoint>>,
    /// The regions that screenshots ignore: selectors, and rectangles of x, y, width and height.
    #[schemars(with = "Vec<Mask>")]
    mask: Vec<ListItem<Mask>>,
    /// The name of a scenario that leads to the state's initial screen.
    #[schemars(with = "Option<String>")]
    pub setup: Option<Spanned<String>>,
    safety: SafetyConfig,
    /// If false, the state receives no credentials and may display a login page.
    #[schemars(extend("default" = true))]
    login: Option<bool>,
    /// Whether links are clicked.
    #[schemars(extend("default" = true))]
    links: Option<bool>,
    /// If false, a request to an external origin is blocked and fails the run.
    #[schemars(extend("default" = true))]
    outside_requests: Option<bool>,
    limits: RawLimits,
    /// The path of a JavaScript file whose declarations the expressions can use.
    script: Option<Expression>,
    /// An expression that must become true within `ready_timeout`.
    ready: Option<Expression>,
    /// An expression whose value must never change.
    identity: Option<Expression>,
    /// Named expressions that are evaluated after each step.
    #[schemars(with = "BTreeMap<String, String>")]
    observe: IndexMap<String, Expression>,
    /// The expected initial values of observed expressions, by name.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    start: IndexMap<String, Spanned<toml::Value>>,
    /// The names of the observed numbers to plot in the report.
    #[schemars(with = "Vec<String>")]
    chart: Vec<Spanned<String>>,
    /// Invariants that the app must satisfy.
    #[schemars(with = "Vec<RawRule>")]
    rules: Vec<ListItem<Spanned<Rule>>>,
    #[schemars(with = "Option<RawTransport>")]
    transport: Option<TransportConfig>,
    explore: Option<ExplorationRequirements>,
}

impl RawState {
    /// Applies this table to the inherited `state`. Rules, observed values and similar collections are appended to, and
    /// the other settings are replaced.
    pub fn apply_to(&self, mut state: State, config_directory: &Path) -> Result<State, Diagnostic> {
        self.apply_validated_keys(&mut state, config_directory)?;
        self.clone().apply_other_keys(&mut state);
        Ok(state)
    }

    /// Checks that `start` and `chart` refer only to values that the fully resolved `state` observes.
    pub fn validate_value_names(&self, state: &State) -> Result<(), Diagnostic> {
        for (name, value) in &self.start {
            validate_value_name(name, value, state)?;
        }
        for name in &self.chart {
            validate_value_name(name.get_ref(), name, state)?;
        }
        Ok(())
    }

    fn apply_validated_keys(&self, state: &mut State, config_directory: &Path) -> Result<(), Diagnostic> {
        if let Some(path) = &self.path {
            validate_url_path(path)?;
            state.path.clone_from(path.get_ref());
        }
        if let Some(reason) = &self.skip {
            ensure_valid(reason, !reason.get_ref().trim().is_empty(), "give the reason for skipping this state")?;
            state.skip_reason = Some(reason.get_ref().clone());
        }
        if let Some(viewports) = &self.viewports {
            ensure_valid(viewports, !viewports.get_ref().is_empty(), "a state needs at least one viewport")?;
            let unique_viewports: IndexSet<_> = viewports.get_ref().iter().cloned().map(ListItem::into_inner).collect();
            state.viewports = unique_viewports.into_iter().collect();
        }
        if let Some(words) = &self.words {
            ensure_valid(words, !words.get_ref().is_empty(), "`words` needs at least one word")?;
            state.input_words.clone_from(words.get_ref());
        }
        if let Some(Expression { source: script_path, offset }) = &self.script {
            let source = read_text(&config_directory.join(script_path)).map_err(|error| Diagnostic {
                offset: *offset,
                message: format!("cannot read {script_path}: {error}"),
            })?;
            state.scripts.push(Expression { source, offset: *offset });
        }
        for rule in self.rules.iter().cloned().map(ListItem::into_inner) {
            let name = &rule.get_ref().name;
            let is_unique = state.rules.iter().all(|existing| existing.name != *name);
            ensure_valid(&rule, is_unique, format!("there is already a rule named \"{name}\""))?;
            state.rules.push(rule.into_inner());
        }
        for checkpoint in &self.checkpoints {
            let existing_names = state.checkpoints.iter().map(|existing| existing.name.as_str());
            checkpoint.get_ref().validate(existing_names).map_err(|error| Diagnostic::new(checkpoint, error))?;
            state.checkpoints.push(checkpoint.get_ref().clone());
        }
        for (name, value) in &self.start {
            let json_value = serde_json::to_value(value.get_ref()).map_err(|error| Diagnostic::new(value, error))?;
            state.initial_values.insert(name.clone(), json_value);
        }
        Ok(())
    }

    /// Applies the keys that deserialization has fully validated.
    fn apply_other_keys(self, state: &mut State) {
        override_setting(&mut state.walk_duration, self.walk.map(Duration::from));
        override_setting(&mut state.analysis_budget, self.budget.map(Duration::from));
        override_setting(&mut state.checks, self.checks);
        override_setting(&mut state.hang_timeout, self.hang_timeout.map(Duration::from));
        override_setting(&mut state.ready_timeout, self.ready_timeout.map(Duration::from));
        override_setting(&mut state.action_kind_weights, self.mix);
        override_setting(&mut state.confine_selector, self.confine);
        override_setting(&mut state.uses_login, self.login);
        override_setting(&mut state.allows_links, self.links);
        override_setting(&mut state.allows_external_requests, self.outside_requests);
        override_setting(&mut state.ready_condition, self.ready);
        override_setting(&mut state.identity_expression, self.identity);
        override_setting(&mut state.transport, self.transport);
        override_setting(&mut state.exploration, self.explore);

        state.weighted_actions.extend(self.menu.into_iter().map(ListItem::into_inner));
        state.masks.extend(self.mask.into_iter().map(ListItem::into_inner));
        state.observed_expressions.extend(self.observe);
        state.charted_values.extend(self.chart.into_iter().map(Spanned::into_inner));
        state.safety.merge_overrides(self.safety);
        self.limits.apply_to(&mut state.limits);
    }
}

fn override_setting<T>(setting: &mut T, new_value: Option<impl Into<T>>) {
    if let Some(new_value) = new_value {
        *setting = new_value.into();
    }
}

fn validate_url_path(path: &Spanned<String>) -> Result<(), Diagnostic> {
    let url = Url::parse("http://localhost/")
        .and_then(|base_url| base_url.join(path.get_ref()))
        .map_err(|error| Diagnostic::new(path, format!("this is not a path: {error}")))?;
    parse_url(url.as_str()).map_err(|error| Diagnostic::new(path, error))?;
    Ok(())
}

/// Checks that `state` observes the value `name`. An error is located at `location`.
fn validate_value_name<T>(name: &str, location: &Spanned<T>, state: &State) -> Result<(), Diagnostic> {
    let observed_names: Vec<_> = state.observed_expressions.keys().map(String::as_str).chain(BUILT_IN_VALUES).collect();
    if observed_names.contains(&name) {
        return Ok(());
    }
    let hint = format_suggestion(find_closest_name(name, observed_names));
    Err(Diagnostic::new(location, format!("`{name}` is not in `observe`{hint}")))
}
