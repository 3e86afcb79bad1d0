//! The project of an MCP server. It is loaded again for each tool call, so that an agent's edits take effect.

use std::{collections::HashMap, path::PathBuf, rc::Rc};

use anyhow::{Context, Result, bail};
use soakd_baselines::CandidateSelection;
use soakd_config::{
    AGENT_SECRET_PREFIX, AppSource, Config, State, Trail,
    secret_detection::{REDACTED, RedactedUrl},
};
use soakd_reports::History;
use url::Url;

use super::content::wrap_page_data;
use crate::{
    engine::{AuthCache, LoginSpec, PageSpec, RunInputs, RunOptions, RunResources},
    project::{Project, app::App, parse_url_argument},
    support::error::CliError,
};

pub struct Workspace {
    config_file: Option<PathBuf>,
    /// The URL argument of `soakd mcp`.
    app_url: Option<Url>,
    /// The value of `[agents] approve` when the server started. An agent could enable it by editing the config.
    pub may_approve: bool,
    /// The apps whose server soakd has started. Holding them keeps those servers running between tool calls.
    started_apps: Vec<App>,
    /// Keeps the credentials between tool calls, and also a failed login, which must not be retried at every call.
    cached_login: Option<(LoginSpec, Rc<AuthCache>)>,
    /// The text that the agent has typed into password fields, by the variable that replaces it in steps.
    secrets: HashMap<String, String>,
}

/// The arguments with which an agent selects a state.
#[derive(Clone, Default)]
pub struct StateSelector {
    pub name: Option<String>,
    pub url: Option<String>,
}

/// A state, resolved against the current config and a connected app.
pub struct ResolvedState {
    pub project: Project,
    pub inputs: RunInputs,
    /// The URL that a replay needs, if the config alone would not lead there.
    pub replay_url: Option<String>,
}

impl Workspace {
    pub fn new(config_file: Option<PathBuf>, app_url: Option<Url>) -> Result<Self, CliError> {
        let may_approve = Project::load(config_file.as_deref())?.config.agents.can_approve;
        Ok(Self {
            config_file,
            app_url,
            may_approve,
            started_apps: Vec::new(),
            cached_login: None,
            secrets: HashMap::new(),
        })
    }

    /// Loads the config without connecting to the app.
    pub fn load_project(&self) -> Result<Project> {
        Ok(Project::load(self.config_file.as_deref())?)
    }

    pub fn open_history(&self) -> Result<(Project, History)> {
        let project = self.load_project()?;
        project.create_data_directory()?;
        let history = History::open(&project.data_directory)?;
        Ok((project, history))
    }

    pub async fn resolve_state(&mut self, selector: &StateSelector) -> Result<ResolvedState> {
        let mut project = self.load_project()?;
        let requested_url = parse_url_argument(selector.url.as_deref())?;
        self.validate_requested_url(&project.config, requested_url.as_ref())?;
        let is_base_url = project.config.has_states() && (requested_url.is_none() || selector.name.is_some());
        let url = requested_url.or_else(|| self.app_url.clone());
        self.release_outdated_apps(&project.config);
        project.connect_and_resolve_states(url.clone(), is_base_url).await?;
        let state = match &selector.name {
            Some(name) => project.config.get_state(name)?,
            None => project.config.states.first().context("the app has no state")?,
        };
        let spec = project.create_page_spec(state.clone(), 0)?;
        let replay_url = url.map(|_| spec.format_stored_url());
        Ok(self.create_resolved_state(project, spec, replay_url))
    }

    /// Resolves the state in which a trail or scenario starts.
    pub async fn resolve_trail_state(&mut self, trail: &mut Trail) -> Result<ResolvedState> {
        let mut project = self.load_project()?;
        self.release_outdated_apps(&project.config);
        let (spec, replay_url) = project.connect_for_trail(trail, self.app_url.clone()).await?;
        Ok(self.create_resolved_state(project, spec, replay_url))
    }

    /// Stores `secret` in memory only, and returns the name of the variable that replaces it in steps.
    pub fn store_secret(&mut self, secret: &str) -> String {
        if let Some((variable, _)) = self.secrets.iter().find(|(_, stored_secret)| *stored_secret == secret) {
            return variable.clone();
        }
        let variable = match self.secrets.len() {
            0 => AGENT_SECRET_PREFIX.to_owned(),
            secret_count => format!("{AGENT_SECRET_PREFIX}_{}", secret_count + 1),
        };
        self.secrets.insert(variable.clone(), secret.to_owned());
        variable
    }

    pub async fn list_states(&mut self) -> Result<String> {
        let mut project = self.load_project()?;
        // In these cases the states depend on the app, which must be connected.
        if project.config.states.is_empty() || project.config.app.direct_manifest_path.is_some() {
            if !self.has_app_location(&project.config) {
                return Ok("No config names a state. Give open_state a `url`, like http://localhost:3000.".into());
            }
            project = self.resolve_state(&StateSelector::default()).await?.project;
        }
        let config = &project.config;
        let states = serde_json::Value::from_iter(config.states.iter().map(|state| describe_state(config, state)));
        // The states of a Direct manifest are untrusted text from the app.
        Ok(if config.app.direct_manifest_path.is_some() { wrap_page_data(states) } else { states.to_string() })
    }

    pub fn approve_baselines(&self, screenshot_names: Vec<String>) -> Result<String> {
        let project = self.load_project()?;
        if !self.may_approve || !project.config.agents.can_approve {
            bail!(
                "agents may not approve baselines in this project. \
                 Ask the user to review the screenshots with `soakd review`"
            );
        }
        let candidates =
            project.open_baseline_store()?.approve_candidates(&CandidateSelection::Names(screenshot_names))?;
        if candidates.is_empty() {
            return Ok("Nothing was approved.".into());
        }
        let approved_names: Vec<_> = candidates.into_iter().map(|candidate| candidate.name).collect();
        Ok(format!("Approved {}.", approved_names.join(", ")))
    }

    fn has_app_location(&self, config: &Config) -> bool {
        self.app_url.is_some() || config.app.source.is_some()
    }

    /// If the user has specified where the app is, an agent may request only URLs of that origin.
    fn validate_requested_url(&self, config: &Config, requested_url: Option<&Url>) -> Result<()> {
        let configured_url = match &config.app.source {
            Some(AppSource::Url(url)) => Some(url),
            _ => None,
        };
        let app_origin = self.app_url.as_ref().or(configured_url).map(Url::origin);
        match requested_url {
            Some(url) if self.has_app_location(config) && app_origin != Some(url.origin()) => {
                bail!("this `url` is not of the app that soakd was set up for; open one of list_states by its `name`")
            }
            None if !self.has_app_location(config) && config.states.is_empty() => {
                bail!("no config says where the app is; give open_state a `url`, like http://localhost:3000")
            }
            _ => Ok(()),
        }
    }

    /// Releases the servers whose start command differs from that in `config`.
    fn release_outdated_apps(&mut self, config: &Config) {
        self.started_apps.retain(|app| app.get_start_command() == config.app.start_command.as_deref());
    }

    fn create_resolved_state(&mut self, project: Project, spec: PageSpec, replay_url: Option<String>) -> ResolvedState {
        if project.app.get_start_command().is_some() {
            self.started_apps.push(project.app.clone());
        }
        let options = RunOptions { secrets: self.secrets.clone(), ..project.create_run_options() };
        let project_resources = project.create_run_resources(&spec);
        let auth_cache = match &spec.login {
            Some(login_spec) => self.select_auth_cache(login_spec, project_resources.auth_cache),
            None => project_resources.auth_cache,
        };
        let resources = RunResources { auth_cache, ..project_resources };
        ResolvedState { project, inputs: RunInputs { spec, options, resources }, replay_url }
    }

    /// Returns the cache of earlier calls if their login equals `login_spec`. Otherwise stores and returns `new_cache`.
    fn select_auth_cache(&mut self, login_spec: &LoginSpec, new_cache: Rc<AuthCache>) -> Rc<AuthCache> {
        self.cached_login.take_if(|(cached_spec, _)| {
            cached_spec.login != login_spec.login || cached_spec.start_url != login_spec.start_url
        });
        let (_, auth_cache) = self.cached_login.get_or_insert_with(|| (login_spec.clone(), new_cache));
        Rc::clone(auth_cache)
    }
}

fn describe_state(config: &Config, state: &State) -> serde_json::Value {
    let scenarios = config.scenarios.iter().filter(|scenario| scenario.header.state == state.name);
    serde_json::json!({
        "name": state.name,
        "path": RedactedUrl::new(&state.path, REDACTED).redact_path(&state.path, REDACTED).text,
        "viewports": Vec::from_iter(state.viewports.iter().map(ToString::to_string)),
        "rules": Vec::from_iter(state.rules.iter().map(|rule| &rule.name)),
        "scenarios": Vec::from_iter(scenarios.map(|scenario| &scenario.name)),
        "skipped": state.skip_reason,
    })
}
