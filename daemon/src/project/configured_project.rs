//! Loads a project, connects it to its app, and creates the inputs of its runs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use soakd_baselines::BaselineStore;
use soakd_browser::LaunchMode;
use soakd_config::{Config, ConfigError, State, Trail};
use soakd_probes::ALLOW_WRITES_FLAG;
use soakd_reports::Build;
use tokio::sync::RwLock;
use url::Url;

use super::{
    app::App,
    direct_states::{create_bridge_state, read_direct_states},
    login_resolution::create_login_spec,
    trail_resolution::{TrailResolver, is_app_url, restore_scenario},
};
use crate::{
    engine::{AuthCache, DataReset, OpeningScreens, PageSpec, RunInputs, RunOptions, RunResources, load_credentials},
    support::{
        error::CliError,
        private_directory::create_private_directory,
        secret_urls,
        terminal::{format_path, quote_shell_word},
    },
};

pub const CONFIG_FILE: &str = "soakd.toml";
pub const DATA_DIRECTORY: &str = ".soakd";
const RESET_LOCK_FILE: &str = "reset.lock";

#[derive(Clone)]
pub struct Project {
    pub config: Config,
    /// The absolute path of `.soakd/`.
    pub data_directory: PathBuf,
    /// The suffix that makes a command use this config: empty, or like ` --config app/soakd.toml`.
    pub config_flag: String,
    pub is_ci: bool,
    /// Whether the user gave `--allow-writes`.
    pub allows_writes: bool,
    /// The max number of scenarios to propose from each walk.
    pub max_proposals: usize,
    pub app: App,
    pub opening_screens: Rc<OpeningScreens>,
    /// See [`RunResources::exclusive_lock`].
    pub exclusive_lock: Rc<RwLock<()>>,
    /// Whether the only state is a URL that the user gave.
    is_ad_hoc: bool,
    auth_cache: Rc<AuthCache>,
}

pub fn is_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"))
}

impl Project {
    /// Reads `config_path`, or else `soakd.toml` if the working directory has one.
    pub fn load(config_path: Option<&Path>) -> Result<Self, CliError> {
        let default_config_path = Path::new(CONFIG_FILE);
        let config = match config_path {
            Some(file) => Config::load(file)?,
            None if default_config_path.exists() => Config::load(default_config_path)?,
            None => Config::load_without_file()?,
        };
        Self::from_config(config, config_path)
    }

    /// `explicit_config_path` is the path of the config, if commands must pass it with `--config`.
    pub fn from_config(config: Config, explicit_config_path: Option<&Path>) -> Result<Self, CliError> {
        Ok(Self {
            data_directory: std::path::absolute(config.get_directory().join(DATA_DIRECTORY))?,
            config_flag: explicit_config_path
                .map_or_default(|file| format!(" --config {}", quote_shell_word(&file.to_string_lossy()))),
            config,
            is_ci: is_ci(),
            allows_writes: false,
            max_proposals: 0,
            app: App::default(),
            opening_screens: Rc::default(),
            exclusive_lock: Rc::default(),
            is_ad_hoc: false,
            auth_cache: Rc::default(),
        })
    }

    /// Whether a URL argument is the base URL of the config's states, rather than a state of its own.
    pub fn uses_url_as_base(&self) -> bool {
        self.config.has_states() && (self.is_config_explicit() || self.config.app.source.is_none())
    }

    /// The `soakd run` command for this project, with `url` if the user gave one.
    pub fn format_run_command(&self, url: Option<&Url>) -> String {
        let url_argument = url.map_or_default(|url| {
            let stored_url = secret_urls::store_url(&secret_urls::redact_url(url), url);
            format!(" {}", quote_shell_word(&stored_url))
        });
        format!("soakd run{url_argument}{}", self.format_flags())
    }

    pub fn format_replay_command(&self, trail_path: &Path) -> String {
        format!("soakd replay {}{}", quote_shell_word(&format_path(trail_path)), self.format_flags())
    }

    pub fn create_data_directory(&self) -> Result<(), CliError> {
        create_private_directory(&self.data_directory)
    }

    pub fn open_baseline_store(&self) -> Result<BaselineStore, CliError> {
        self.create_data_directory()?;
        Ok(BaselineStore::new(self.data_directory.parent().unwrap_or(&self.data_directory)))
    }

    /// Passes the login's current credentials to `app`, which needs them to detect builds over HTTP. Logs in only if
    /// `app` has no credentials yet.
    pub async fn share_credentials(&self) {
        let detects_builds_from_files = || !self.app.get_file_set(&self.config).root_paths.is_empty();
        if self.config.login.is_none() || detects_builds_from_files() {
            return;
        }
        let mut credentials = self.auth_cache.get_credentials();
        let login_state = self.config.states.iter().find(|state| state.uses_login && state.skip_reason.is_none());
        if !self.app.has_credentials()
            && let Ok(spec) = self.create_page_spec(login_state.unwrap_or(&self.config.defaults).clone(), 0)
        {
            let inputs = self.create_run_inputs(spec);
            let mut browser = inputs.options.create_browser(LaunchMode::Normal);
            // The error of a failed login is reported by the first run.
            let login_result = load_credentials(&mut browser, inputs.as_context()).await;
            credentials = Some(login_result.ok().flatten().unwrap_or_default());
            // The first run must retry the login if it resets the data, since the reset may create the account.
            if inputs.spec.reset_command.is_some() {
                self.auth_cache.clear_failure();
            }
        }
        if let Some(credentials) = credentials {
            self.app.set_credentials(credentials);
        }
    }

    /// Returns the app's current build, or `None` while the app is unavailable.
    pub async fn detect_build(&self) -> Option<Build> {
        self.share_credentials().await;
        self.app.identify_build(&self.config).await
    }

    /// Makes the app reachable, at `url` if one is given and otherwise as the config specifies.
    pub async fn connect(&mut self, url: Option<Url>) -> Result<(), CliError> {
        self.app = App::connect(&self.config, url).await?;
        Ok(())
    }

    /// Connects, and resolves the states. `url` becomes the only state, unless `is_base_url` is set.
    pub async fn connect_and_resolve_states(&mut self, url: Option<Url>, is_base_url: bool) -> Result<(), CliError> {
        self.connect(url.clone()).await?;
        self.resolve_states(if is_base_url { None } else { url.as_ref() }).await
    }

    /// Sets the states to the single state at `ad_hoc_url`, or else to those of the config and the app.
    pub async fn resolve_states(&mut self, ad_hoc_url: Option<&Url>) -> Result<(), CliError> {
        self.is_ad_hoc = ad_hoc_url.is_some();
        if let Some(url) = ad_hoc_url {
            self.config.states = vec![self.config.defaults.with_url(url)];
            return Ok(());
        }
        self.discover_states().await?;
        // A scenario whose state does not exist would never execute, and so never fail.
        for scenario in self.config.scenarios.iter().filter(|scenario| scenario.header.url.is_none()) {
            self.config.get_state(&scenario.header.state).map_err(|error| {
                CliError::from(error).with_context(format!("the scenario `{}` cannot start", scenario.name))
            })?;
        }
        Ok(())
    }

    /// Adds the states that the app lists through Direct. A config without states gets one for the app's home page.
    pub async fn discover_states(&mut self) -> Result<(), CliError> {
        if let Some(manifest_path) = &self.config.app.direct_manifest_path {
            let bridge_state = create_bridge_state(manifest_path, &self.config.defaults);
            let inputs = self.create_run_inputs(self.create_page_spec(bridge_state, 0)?);
            self.config.states = read_direct_states(inputs.as_context(), &self.config).await?;
        } else if self.config.states.is_empty() {
            let defaults = &self.config.defaults;
            let home_url = self.create_page_spec(defaults.clone(), 0)?.navigation_url;
            self.config.states.push(State { path: defaults.path.clone(), ..defaults.with_url(&home_url) });
        }
        Ok(())
    }

    /// Connects to the app of `trail`, which is at `fallback_url` unless the trail's own URL applies. Returns the
    /// trail's spec, and the URL that a replay needs if the config alone would not lead there.
    pub async fn connect_for_trail(
        &mut self,
        trail: &mut Trail,
        fallback_url: Option<Url>,
    ) -> Result<(PageSpec, Option<String>), CliError> {
        let connection = self.create_trail_resolver().resolve_connection(trail)?;
        let url = connection.url.or(fallback_url);
        self.connect(url.clone()).await?;
        if connection.discovers_states {
            self.discover_states().await?;
        }
        let spec = self.create_trail_page_spec(trail)?;
        let uses_trail_url =
            trail.header.url.is_some() && !self.create_trail_resolver().overrides_trail_url(&trail.header.state);
        let replay_url = (url.is_some() || uses_trail_url).then(|| spec.format_stored_url());
        Ok((spec, replay_url))
    }

    /// The spec of the page in which `trail` was recorded. The project must be connected. If the trail comes from a
    /// scenario, its steps are replaced with the scenario's own.
    pub fn create_trail_page_spec(&self, trail: &mut Trail) -> Result<PageSpec, CliError> {
        let start = self.create_trail_resolver().resolve_start(trail)?;
        let spec = self.create_page_spec(start.state, trail.header.seed)?;
        let spec = if start.is_trusted { spec } else { spec.into_untrusted() };
        Ok(restore_scenario(spec, trail))
    }

    pub fn create_page_spec(&self, mut state: State, seed: u64) -> Result<PageSpec, CliError> {
        state.remove_disabled_rules();
        let config = &self.config;
        let url = self.resolve_state_url(&state)?;
        let is_other_site =
            self.is_ad_hoc && config.app.source.as_ref().is_some_and(|source| !is_app_url(source, &url));
        let mut allowed_writes = config.app.allowed_writes.clone();
        if self.allows_writes {
            allowed_writes.origins.push(url.origin());
            allowed_writes.includes_loopback = true;
        }
        let spec = PageSpec {
            seed,
            scenarios: config
                .scenarios
                .iter()
                .filter(|scenario| scenario.header.state == state.name)
                .cloned()
                .collect(),
            scenario_names: config.list_all_scenarios().map(|scenario| scenario.name.clone()).collect(),
            is_ad_hoc: self.is_ad_hoc,
            allowed_writes,
            reset_command: config.app.reset_command.clone(),
            login: create_login_spec(config, self.app.get_base_url().unwrap_or(&url)),
            access_cookie: self.app.get_access_cookie(&url),
            ..PageSpec::new(state, url)
        };
        Ok(if is_other_site { spec.into_untrusted() } else { spec })
    }

    pub fn create_run_options(&self) -> RunOptions {
        let today = jiff::ZonedDateTime::now().date();
        let active_mutes = self.config.mutes.iter().filter_map(|mute| self.config.find_mute(&mute.id, today));
        RunOptions {
            chrome_path: self.config.app.chrome_path.clone(),
            mute_reasons: active_mutes.map(|mute| (mute.id.to_lowercase(), mute.reason.clone())).collect(),
            secrets: HashMap::new(),
            requires_baselines: self.is_ci,
            max_proposals: self.max_proposals,
            model: self.config.model.clone(),
        }
    }

    /// Must be called once for each run, since the traffic profile and the reset state belong to one run.
    pub fn create_run_resources(&self, spec: &PageSpec) -> RunResources {
        let data_reset = spec.reset_command.clone().map(|command| {
            let working_directory = Path::new(".").join(self.config.get_directory());
            Rc::new(DataReset::new(command, working_directory, self.data_directory.join(RESET_LOCK_FILE)))
        });
        RunResources {
            data_reset,
            opening_screens: Rc::clone(&self.opening_screens),
            auth_cache: Rc::clone(&self.auth_cache),
            exclusive_lock: Rc::clone(&self.exclusive_lock),
            ..RunResources::default()
        }
    }

    /// The inputs of one run of `spec`, with the project's options.
    pub fn create_run_inputs(&self, spec: PageSpec) -> RunInputs {
        RunInputs { options: self.create_run_options(), resources: self.create_run_resources(&spec), spec }
    }

    /// Whether the user named the config file, as opposed to soakd finding it in the working directory.
    fn is_config_explicit(&self) -> bool {
        !self.config_flag.is_empty()
    }

    fn format_flags(&self) -> String {
        format!("{}{}", self.config_flag, if self.allows_writes { ALLOW_WRITES_FLAG } else { "" })
    }

    fn create_trail_resolver(&self) -> TrailResolver<'_> {
        TrailResolver { config: &self.config, is_config_explicit: self.is_config_explicit() }
    }

    /// The absolute URL of `state`, with its secrets restored.
    fn resolve_state_url(&self, state: &State) -> Result<Url, CliError> {
        if let Ok(url) = Url::options().base_url(self.app.get_base_url()).parse(&state.path) {
            return secret_urls::restore_url(url);
        }
        let error = if self.config.file_path.is_some() {
            self.config.create_error_at(None, "say where the app is: set `url` or `serve` under [app]".into())
        } else {
            ConfigError(format!("give a URL, as in `soakd run http://localhost:3000`, or write a {CONFIG_FILE}"))
        };
        Err(error.into())
    }
}
