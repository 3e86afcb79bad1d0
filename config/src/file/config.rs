//! A validated `soakd.toml`, with the project's scenarios.

use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::{
    agents::{AgentsConfig, ModelConfig},
    app::AppConfig,
    login::Login,
    mute::{Mute, RawMute},
    raw_config::RawConfig,
    setup::resolve_setup_chain,
    state::State,
    watch::WatchConfig,
};
use crate::{
    diagnostic::{ConfigError, Diagnostic, SourceOffset},
    suggestion::{find_closest_name, format_suggestion},
    text_file::read_text,
    trail::scenario::Scenario,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The path of the config file, if there is one.
    pub file_path: Option<PathBuf>,
    pub app: AppConfig,
    pub defaults: State,
    pub states: Vec<State>,
    pub mutes: Vec<Mute>,
    /// The project's scenarios, except the login scenario.
    pub scenarios: Vec<Scenario>,
    pub login: Option<Login>,
    pub watch: WatchConfig,
    pub agents: AgentsConfig,
    pub model: Option<ModelConfig>,
    /// The content of `file`, which diagnostics quote.
    source_text: String,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let text = read_text(path).map_err(|error| ConfigError(format!("cannot read {}: {error}", path.display())))?;
        Self::parse(path, &text)
    }

    /// Parses `text` as the content of the file at `path`. Relative paths are resolved against that file's directory.
    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let mut config = Self { file_path: Some(path.to_owned()), source_text: text.to_owned(), ..Self::default() };
        config.load_scenarios()?;
        config.parse_source_text().map_err(|diagnostic| diagnostic.render(path, text))?;
        Ok(config)
    }

    /// Returns the default config, with the scenarios of the working directory.
    pub fn load_without_file() -> Result<Self, ConfigError> {
        let mut config = Self::default();
        config.load_scenarios()?;
        Ok(config)
    }

    /// The project directory, which contains `.soakd/` and `soak/`. An empty path means the working directory.
    pub fn get_directory(&self) -> &Path {
        self.file_path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Creates an error for a problem in this file that is detected after parsing, such as an expression that throws.
    pub fn create_error_at(&self, offset: Option<SourceOffset>, message: String) -> ConfigError {
        match &self.file_path {
            Some(path) => Diagnostic { offset, message }.render(path, &self.source_text),
            None => ConfigError(message),
        }
    }

    pub fn get_state(&self, name: &str) -> Result<&State, ConfigError> {
        if let Some(state) = self.states.iter().find(|state| state.name == name) {
            return Ok(state);
        }
        let state_names: Vec<_> = self.states.iter().map(|state| state.name.as_str()).collect();
        let hint = match find_closest_name(name, state_names.iter().copied()) {
            None if state_names.is_empty() => "; no states are configured".to_owned(),
            None => format!("; the states are: {}", state_names.join(", ")),
            suggestion => format_suggestion(suggestion),
        };
        Err(self.create_error_at(None, format!("there is no state `{name}`{hint}")))
    }

    /// Whether states are configured, or will be read from a Direct manifest.
    pub fn has_states(&self) -> bool {
        !self.states.is_empty() || self.app.direct_manifest_path.is_some()
    }

    /// Yields [`Self::scenarios`] and the login scenario.
    pub fn list_all_scenarios(&self) -> impl Iterator<Item = &Scenario> {
        let login_scenario = self.login.as_ref().and_then(|login| login.scenario.as_ref());
        self.scenarios.iter().chain(login_scenario)
    }

    /// Returns the first mute of `finding_id` that has not expired by `today`.
    pub fn find_mute(&self, finding_id: &str, today: Date) -> Option<&Mute> {
        self.mutes.iter().find(|mute| {
            mute.id.eq_ignore_ascii_case(finding_id) && mute.last_muted_date.is_none_or(|until| today <= until)
        })
    }

    fn load_scenarios(&mut self) -> Result<(), ConfigError> {
        self.scenarios = Scenario::load_all(self.get_directory()).map_err(|error| ConfigError(error.to_string()))?;
        Ok(())
    }

    fn parse_source_text(&mut self) -> Result<(), Diagnostic> {
        let raw_config: RawConfig = toml::from_str(&self.source_text)?;
        let directory = self.get_directory().to_owned();
        self.app = raw_config.app.validate(&directory)?;
        self.resolve_states(&raw_config, &directory)?;
        if let Some(raw_login) = raw_config.login {
            let login = raw_login.validate(&directory, &self.scenarios)?;
            self.scenarios.retain(|scenario| login.scenario.as_ref() != Some(scenario));
            self.login = Some(login);
        }
        self.watch = raw_config.watch;
        self.agents = raw_config.agents;
        self.model = raw_config.model;
        self.mutes = raw_config.mutes.into_iter().map(RawMute::validate).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Sets [`Self::defaults`] and [`Self::states`].
    fn resolve_states(&mut self, raw_config: &RawConfig, directory: &Path) -> Result<(), Diagnostic> {
        let raw_defaults = &raw_config.defaults;
        self.defaults = raw_defaults.apply_to(State::default(), directory)?;
        // If there are states, they may observe the values that the defaults refer to, so the loop below validates the
        // defaults against each state instead.
        if raw_config.states.is_empty() {
            raw_defaults.validate_value_names(&self.defaults)?;
        }
        self.defaults.setup_scenarios = resolve_setup_chain(raw_config, &self.scenarios, None)?.scenarios;

        for (name, raw_state) in &raw_config.states {
            let setup_chain = resolve_setup_chain(raw_config, &self.scenarios, Some(name))?;
            let inherited_state = State {
                name: name.clone(),
                path: setup_chain.start_path.unwrap_or_else(|| self.defaults.path.clone()),
                setup_scenarios: setup_chain.scenarios,
                ..self.defaults.clone()
            };
            let state = raw_state.apply_to(inherited_state, directory)?;
            raw_defaults.validate_value_names(&state)?;
            raw_state.validate_value_names(&state)?;
            self.states.push(state);
        }
        Ok(())
    }
}
