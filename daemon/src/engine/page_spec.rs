//! The description of the page that a run opens.

use std::time::Duration;

use soakd_config::{
    Action, AllowedWrites, Author, ExplorationRequirements, Login, Scenario, ScenarioHeader, State, Viewport,
};
use soakd_probes::{FindingKey, rules::expressions::Expressions};
use url::Url;

use super::step_outcome::Divergence;
use crate::support::secret_urls;

/// A state, resolved against the app's URL and the project's config.
///
/// It is plain data, and is not modified after construction: the `with_*` and `without_*` methods derive variants.
#[derive(Clone)]
pub struct PageSpec {
    pub state: State,
    pub expressions: Expressions,
    /// The URL with its secrets redacted, which may be displayed and stored.
    pub url: Url,
    /// The URL with its secrets. Use it only to navigate.
    pub navigation_url: Url,
    pub seed: u64,
    /// The scenarios that start from this state.
    pub scenarios: Vec<Scenario>,
    /// The names of the scenarios of all states.
    pub scenario_names: Vec<String>,
    /// Whether the state is a URL that the user gave, rather than a state of the config.
    pub is_ad_hoc: bool,
    /// The name of the scenario that the page executes, if any.
    pub active_scenario_name: Option<String>,
    pub allowed_writes: AllowedWrites,
    /// The `[app] reset` command.
    pub reset_command: Option<String>,
    pub login: Option<LoginSpec>,
    /// The `(name, value)` of the cookie that authorizes the browser at soakd's static file server.
    pub access_cookie: Option<(String, String)>,
    /// The final setup steps that no config contains, such as an agent's. Each trail starts with these steps, so that
    /// it can be replayed.
    pub prefix_actions: Vec<Action>,
}

/// The `[login]` config, resolved against the app's URL.
#[derive(Clone)]
pub struct LoginSpec {
    pub login: Login,
    pub app_url: Url,
    /// The URL at which the login scenario starts.
    pub start_url: Url,
    /// Whether the page executes the login scenario itself.
    pub is_login_page: bool,
}

impl PageSpec {
    /// A spec with seed 0 and no scenario, login, reset or allowed write.
    pub fn new(state: State, navigation_url: Url) -> Self {
        let is_named_after_path = state.name == navigation_url.path().trim_matches('/');
        let url = if is_named_after_path {
            secret_urls::redact_url(&navigation_url)
        } else {
            secret_urls::redact_url_with_path(&navigation_url)
        };
        Self {
            expressions: Expressions::from_state(&state),
            state,
            url,
            navigation_url,
            seed: 0,
            scenarios: Vec::new(),
            scenario_names: Vec::new(),
            is_ad_hoc: false,
            active_scenario_name: None,
            allowed_writes: AllowedWrites::default(),
            reset_command: None,
            login: None,
            access_cookie: None,
            prefix_actions: Vec::new(),
        }
    }

    /// The spec for executing `scenario`: it has the scenario's viewports, and the same seed in every run.
    pub fn with_scenario(&self, scenario: &Scenario) -> Self {
        let mut spec = Self {
            scenarios: vec![scenario.clone()],
            active_scenario_name: Some(scenario.name.clone()),
            seed: 0,
            ..self.clone()
        };
        spec.state.viewports = self.get_scenario_viewports(scenario).to_vec();
        spec
    }

    pub fn without_active_scenario(&self) -> Self {
        Self { active_scenario_name: None, ..self.clone() }
    }

    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub fn with_analysis_budget(mut self, analysis_budget: Duration) -> Self {
        self.state.analysis_budget = analysis_budget;
        self
    }

    pub fn with_login(self, login: Option<LoginSpec>) -> Self {
        Self { login, ..self }
    }

    /// The spec of a state that starts where `scenario` ends.
    pub fn with_prefix_scenario(mut self, mut scenario: Scenario) -> Self {
        // The setup restores the initial viewport, so a trail that starts with these steps must restore it too.
        if scenario.steps.iter().any(|step| step.list_viewports().next().is_some()) {
            scenario.steps.push(Action::Resize { viewport: self.get_default_viewport() });
        }
        self.prefix_actions = scenario.steps.clone();
        self.state.setup_scenarios.push(scenario);
        // These settings describe the state's own opening screen, which the prefix leaves.
        self.state.ready_condition = None;
        self.state.exploration = ExplorationRequirements::default();
        self.state.initial_values.clear();
        self.state.checkpoints.clear();
        self.scenarios.clear();
        self
    }

    /// The spec for a URL outside the project's app. It has no login, no reset, and only the scenarios that name its
    /// origin, since the others may type the app's secrets.
    pub fn into_untrusted(mut self) -> Self {
        let origin = self.url.origin();
        let has_same_origin = |scenario: &Scenario| {
            scenario.header.url.as_ref().is_some_and(|url| Url::parse(url).is_ok_and(|url| url.origin() == origin))
        };
        self.scenarios.retain(has_same_origin);
        self.state.setup_scenarios.retain(has_same_origin);
        Self { login: None, reset_command: None, ..self }
    }

    pub fn get_default_viewport(&self) -> Viewport {
        self.state.viewports[0]
    }

    /// The viewports in which `scenario` starts.
    pub fn get_scenario_viewports<'a>(&'a self, scenario: &'a Scenario) -> &'a [Viewport] {
        if scenario.header.viewports.is_empty() { &self.state.viewports } else { &scenario.header.viewports }
    }

    /// Formats `divergence` as a sentence that names the active scenario, if any.
    pub fn describe_divergence(&self, divergence: &Divergence) -> String {
        match &self.active_scenario_name {
            Some(name) => format!("The scenario `{name}` {divergence}."),
            None => format!("The replay {divergence}."),
        }
    }

    /// Whether a walk can change the app's data permanently.
    pub fn can_data_drift(&self) -> bool {
        !self.allowed_writes.is_empty() && self.reset_command.is_none()
    }

    /// Whether the page executes a scenario whose author is a user.
    pub fn is_user_scenario(&self) -> bool {
        self.active_scenario_name.is_some()
            && self.scenarios.iter().all(|scenario| scenario.header.author == Author::User)
    }

    pub fn compute_finding_id(&self, key: &FindingKey) -> String {
        key.to_id(&self.state.name)
    }

    /// The seed of the random number generators in the page.
    pub fn get_page_seed(&self, is_deterministic: bool) -> u32 {
        if is_deterministic { 0 } else { (self.seed ^ (self.seed >> 32)) as u32 }
    }

    /// The URL for the header of a trail or scenario, in a form from which this machine can restore its secrets.
    pub fn format_stored_url(&self) -> String {
        secret_urls::store_url(&self.url, &self.navigation_url)
    }

    /// The header of a scenario that starts here. It names one viewport, since others may show different controls.
    pub fn create_scenario_header(&self, author: Author) -> ScenarioHeader {
        ScenarioHeader {
            state: self.state.name.clone(),
            url: self.is_ad_hoc.then(|| self.format_stored_url()),
            author,
            viewports: vec![self.get_default_viewport()],
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn create_spec() -> PageSpec {
        PageSpec::new(State::default(), "http://app.test/".parse().unwrap())
    }

    pub fn create_scenario(name: &str, author: Author) -> Scenario {
        Scenario { name: name.into(), header: create_spec().create_scenario_header(author), ..Scenario::default() }
    }

    #[test]
    fn scenario_spec_has_the_scenario_viewports_and_seed_zero() {
        let mut scenario = create_scenario("checkout", Author::User);
        scenario.header.viewports = vec!["400x700".parse().unwrap()];
        let spec = create_spec().with_seed(7).with_scenario(&scenario);
        assert_eq!(spec.seed, 0);
        assert_eq!(spec.state.viewports, scenario.header.viewports);
        assert!(spec.is_user_scenario());
        assert!(!spec.without_active_scenario().is_user_scenario());
        assert!(!spec.with_scenario(&create_scenario("search", Author::Agent)).is_user_scenario());
    }

    #[test]
    fn untrusted_spec_keeps_only_the_scenarios_of_its_origin() {
        let mut scenarios = ["same", "other", "unspecified"].map(|name| create_scenario(name, Author::User)).to_vec();
        scenarios[0].header.url = Some("http://app.test/page".into());
        scenarios[1].header.url = Some("http://other.test/".into());
        let state = State { setup_scenarios: scenarios.clone(), ..State::default() };
        let spec = PageSpec { state, scenarios, reset_command: Some("reset".into()), ..create_spec() }.into_untrusted();
        for remaining_scenarios in [&spec.scenarios, &spec.state.setup_scenarios] {
            assert_eq!(Vec::from_iter(remaining_scenarios.iter().map(|scenario| &scenario.name)), ["same"]);
        }
        assert_eq!(spec.reset_command, None);
    }

    #[test]
    fn prefix_that_resizes_restores_the_default_viewport() {
        let resize = Action::Resize { viewport: "400x700".parse().unwrap() };
        let scenario = Scenario { steps: vec![resize.clone()], ..create_scenario("prefix", Author::Agent) };
        let spec = create_spec().with_prefix_scenario(scenario);
        assert_eq!(spec.prefix_actions, [resize, Action::Resize { viewport: spec.get_default_viewport() }]);
        assert_eq!(spec.state.setup_scenarios[0].steps, spec.prefix_actions);
    }
}
