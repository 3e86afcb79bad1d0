//! The inputs of a run: the page that it opens, its options, and the resources that its pages share.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    path::PathBuf,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use soakd_browser::{LaunchMode, RequestPolicy, SharedTrafficProfile, TabOptions};
use soakd_config::{Author, Credentials, ModelConfig};
use soakd_probes::protocol::scripts::{self, HookSettings};
use soakd_search::safety;
use tokio::sync::RwLock;

use super::{
    auth::cache::AuthCache,
    data_reset::{DataLock, DataReset},
    error::Result,
    lazy_browser::LazyBrowser,
    opening_screens::OpeningScreens,
    page_options::{ClockMode, PageOptions, SCREENSHOT_TIME},
    page_spec::PageSpec,
};

/// The settings of a run that do not depend on its state.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// The configured Chrome executable. Without one, the standard locations are searched.
    pub chrome_path: Option<PathBuf>,
    /// The reason for each mute that is in effect today, by lowercase finding id.
    pub mute_reasons: HashMap<String, String>,
    /// Secrets that a user or an agent typed in this process, by the environment variable that they override.
    pub secrets: HashMap<String, String>,
    /// Whether a screenshot without a baseline is a finding, as it is in CI.
    pub requires_baselines: bool,
    /// The max number of scenarios to propose from the walk.
    pub max_proposals: usize,
    /// The language model that selects the actions for a part of the walk.
    pub model: Option<ModelConfig>,
}

impl RunOptions {
    pub fn create_browser(&self, launch_mode: LaunchMode) -> LazyBrowser {
        LazyBrowser::new(self.chrome_path.clone(), launch_mode)
    }

    /// Reads `variable` from `secrets`, or else from the environment.
    pub(super) fn read_secret(&self, variable: &str) -> Option<String> {
        self.secrets.get(variable).cloned().or_else(|| std::env::var(variable).ok())
    }
}

pub type BrowserPool = Rc<RefCell<Vec<LazyBrowser>>>;
/// Receives the time for which a page has been paused since its last step, and returns whether to keep it paused.
pub type ThrottlePredicate = Rc<dyn Fn(Duration) -> bool>;

/// Handles to the mutable state that the pages of a run share. A clone refers to the same state.
#[derive(Clone, Default)]
pub struct RunResources {
    pub traffic_profile: SharedTrafficProfile,
    pub data_reset: Option<Rc<DataReset>>,
    pub opening_screens: Rc<OpeningScreens>,
    pub auth_cache: Rc<AuthCache>,
    /// The libraries of which the run's first page had a development build. Unset until that page has opened.
    pub development_build_libraries: Rc<OnceCell<Vec<String>>>,
    /// The screenshot browsers that earlier runs of the same command have released, if the command reuses them.
    pub browser_pool: Option<BrowserPool>,
    /// Every step holds this for reading. Holding it for writing pauses all other runs, for a timing measurement.
    pub exclusive_lock: Rc<RwLock<()>>,
    pub should_throttle: Option<ThrottlePredicate>,
}

/// Owns what a [`RunContext`] borrows.
#[derive(Clone)]
pub struct RunInputs {
    pub spec: PageSpec,
    pub options: RunOptions,
    pub resources: RunResources,
}

impl RunInputs {
    pub fn as_context(&self) -> RunContext<'_> {
        RunContext { spec: &self.spec, options: &self.options, resources: &self.resources }
    }
}

/// Everything that is needed to open a page in a run.
#[derive(Clone, Copy)]
pub struct RunContext<'a> {
    pub spec: &'a PageSpec,
    pub options: &'a RunOptions,
    pub resources: &'a RunResources,
}

impl<'a> RunContext<'a> {
    /// The context of another page in the same run.
    pub fn with_spec(self, spec: &'a PageSpec) -> Self {
        Self { spec, ..self }
    }

    /// Appends a note to `summary` if the app is a development build, which retains and throws more than a release.
    pub fn append_development_build_warning(self, summary: String) -> String {
        match self.resources.development_build_libraries.get() {
            Some(tools) if !tools.is_empty() => format!("{summary} (In a development build: {}.)", tools.join(", ")),
            _ => summary,
        }
    }

    /// The secrets that the login and the setup scenarios use, and that the page may therefore display.
    pub fn list_known_secrets(self) -> Vec<String> {
        let read_secret = |variable: &str| self.options.read_secret(variable);
        let login_spec = self.spec.login.as_ref();
        let login_scenario = login_spec.and_then(|login_spec| login_spec.login.scenario.as_ref());
        let steps = self.spec.state.setup_scenarios.iter().chain(login_scenario).flat_map(|scenario| &scenario.steps);
        let mut secrets: Vec<_> = steps.filter_map(|step| read_secret(step.get_variable_name()?)).collect();
        if let Some(login_spec) = login_spec
            && let Ok(credentials) = login_spec.login.resolve_credentials(&login_spec.app_url, read_secret)
        {
            secrets.extend(credentials.secrets);
        }
        secrets
    }

    /// The credentials of the last login. `None` if the spec has no login, or a login is in progress.
    pub fn get_cached_credentials(self) -> Option<Arc<Credentials>> {
        self.spec.login.as_ref().and_then(|_| self.resources.auth_cache.get_credentials())
    }

    /// Waits for exclusive use of the app's data, if `[app] reset` is set. Calls `on_wait` while another run has it.
    pub async fn lock_app_data(self, on_wait: impl Fn()) -> Result<Option<DataLock>> {
        match &self.resources.data_reset {
            Some(data_reset) => Ok(Some(data_reset.acquire_lock(on_wait).await?)),
            None => Ok(None),
        }
    }

    /// Makes the next page reset the app's data even if no write was sent, since a GET request may have changed it.
    pub fn schedule_reset(self) {
        if let Some(data_reset) = &self.resources.data_reset {
            data_reset.schedule_reset();
        }
    }

    pub fn create_tab_options(self, page_options: &PageOptions) -> TabOptions {
        let spec = self.spec;
        let hook_settings = HookSettings {
            seed: spec.get_page_seed(page_options.is_deterministic),
            is_virtual_clock: page_options.clock != ClockMode::Real,
            epoch_ms: page_options.is_deterministic.then_some(SCREENSHOT_TIME.as_millisecond()),
            seeds_crypto: self.should_seed_crypto(page_options),
        };
        TabOptions {
            viewport: page_options.viewport.unwrap_or(spec.get_default_viewport()),
            request_policy: RequestPolicy {
                app_origin: spec.url.origin(),
                allowed_writes: spec.allowed_writes.clone(),
                allows_external_reads: spec.state.allows_external_requests,
                blocked_response: page_options.blocked_response,
            },
            traffic_profile: self.resources.traffic_profile.clone(),
            is_crypto_seeded: hook_settings.seeds_crypto,
            main_world_script: scripts::build_hooks_script(&hook_settings, &spec.expressions.build_factory_source()),
            isolated_world_script: scripts::build_probe_script(&safety::build_safety_filter(&spec.state)),
            cookie: spec.access_cookie.clone(),
            command_timeout: spec.state.hang_timeout,
            navigation_timeout: spec.state.ready_timeout,
        }
    }

    /// Seeded `crypto` values make replays and screenshots repeatable, but a server must never receive the same
    /// values twice. A deterministic page starts seeded, and is reopened if it sends a write.
    fn should_seed_crypto(self, page_options: &PageOptions) -> bool {
        let spec = self.spec;
        let is_login_page = spec.login.as_ref().is_some_and(|login_spec| login_spec.is_login_page);
        if is_login_page || self.resources.traffic_profile.lock().needs_real_crypto {
            return false;
        }
        let has_user_setup = spec.state.setup_scenarios.iter().any(|scenario| scenario.header.author == Author::User);
        let may_write = spec.is_user_scenario() || has_user_setup || !spec.allowed_writes.is_empty();
        page_options.is_deterministic || !may_write
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::page_spec::tests::{create_scenario, create_spec};

    const DETERMINISTIC_OPTIONS: PageOptions = PageOptions { is_deterministic: true, ..PageOptions::REPLAY };

    fn create_inputs(spec: PageSpec) -> RunInputs {
        RunInputs { spec, options: RunOptions::default(), resources: RunResources::default() }
    }

    #[test]
    fn crypto_is_seeded_if_the_page_cannot_write_or_is_deterministic() {
        assert!(create_inputs(create_spec()).as_context().should_seed_crypto(&PageOptions::REPLAY));
        let inputs = create_inputs(create_spec().with_scenario(&create_scenario("checkout", Author::User)));
        assert!(!inputs.as_context().should_seed_crypto(&PageOptions::REPLAY));
        assert!(inputs.as_context().should_seed_crypto(&DETERMINISTIC_OPTIONS));
    }

    #[test]
    fn crypto_is_not_seeded_once_a_page_has_needed_real_values() {
        let inputs = create_inputs(create_spec());
        inputs.resources.traffic_profile.lock().needs_real_crypto = true;
        assert!(!inputs.as_context().should_seed_crypto(&DETERMINISTIC_OPTIONS));
    }
}
