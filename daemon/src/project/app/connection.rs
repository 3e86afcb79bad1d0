//! Determines the app's URL, and starts its server if needed.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use soakd_config::{AppSource, Config, Credentials, is_loopback};
use url::Url;

use super::{
    error::{AppStartError, AppUnavailableError},
    mutex::lock_ignoring_poison,
    resource_fetch::check_any_page_responds,
    server_process::{SERVER_START_TIMEOUT, ServerProcess},
    static_server::StaticServer,
    url_fingerprint::UrlFingerprinter,
};
use crate::support::{blocking::run_blocking, error::CliError, secret_urls::redact_url, terminal::print_to_stderr};

const START_POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_PAGE_URLS: usize = 30;

/// A connection to the app under test. Dropping the last clone stops any server that the connection started.
#[derive(Clone, Default)]
pub struct App {
    base_url: Option<Url>,
    /// soakd's own file server. Present if the config has `app.serve`.
    pub(super) static_server: Option<Arc<StaticServer>>,
    /// The value of `app.start`, unless the base URL was overridden with another origin.
    start_command: Option<String>,
    /// The process of `start_command`, which is held only to keep it running.
    _server_process: Option<Arc<ServerProcess>>,
    pub(super) url_fingerprinter: Arc<Mutex<UrlFingerprinter>>,
    /// The credentials that build detection sends. See [`Self::set_credentials`].
    pub(super) credentials: Arc<Mutex<Option<Arc<Credentials>>>>,
}

impl App {
    /// Like [`Self::from_config`], but also runs the start command, if the app is not yet reachable.
    pub async fn connect(config: &Config, url_override: Option<Url>) -> Result<Self, CliError> {
        let app = Self::from_config(config, url_override).await?;
        let (Some(command), Some(base_url)) = (&app.start_command, &app.base_url) else { return Ok(app) };
        let redacted_url = redact_url(base_url);
        // The server may already be running, for example under `soakd watch`.
        if app.check_reachable(config).await.is_ok() {
            print_to_stderr(&format!("{redacted_url} already responds, so `{command}` is not run."));
            return Ok(app);
        }
        print_to_stderr(&format!("Starting `{command}`, and waiting for {redacted_url}"));
        let server_process = app.start_server(config, command).await?;
        Ok(Self { _server_process: Some(Arc::new(server_process)), ..app })
    }

    /// Returns the app at `url_override`, or else at `app.url` or `app.serve`. Does not run the start command.
    pub async fn from_config(config: &Config, url_override: Option<Url>) -> Result<Self, CliError> {
        match (url_override, &config.app.source) {
            (url_override, Some(AppSource::Url(configured_url))) => {
                let base_url = url_override.unwrap_or_else(|| configured_url.clone());
                let has_configured_origin = base_url.origin() == configured_url.origin();
                let start_command = config.app.start_command.clone().filter(|_| has_configured_origin);
                Ok(Self { base_url: Some(base_url), start_command, ..Self::default() })
            }
            (None, Some(AppSource::Directory(directory))) => {
                let server = StaticServer::start(directory)
                    .await
                    .map_err(|cause| AppStartError::StaticServer { directory: directory.clone(), cause })?;
                Ok(Self {
                    base_url: Some(server.url.clone()),
                    static_server: Some(Arc::new(server)),
                    ..Self::default()
                })
            }
            (base_url, _) => Ok(Self { base_url, ..Self::default() }),
        }
    }

    pub fn get_base_url(&self) -> Option<&Url> {
        self.base_url.as_ref()
    }

    pub fn get_start_command(&self) -> Option<&str> {
        self.start_command.as_deref()
    }

    /// Whether the base URL is a loopback address.
    pub fn is_local(&self) -> bool {
        self.base_url.as_ref().is_some_and(|url| is_loopback(&url.origin()))
    }

    /// Sets the credentials that build detection sends in order to receive the pages of a logged-in user.
    pub fn set_credentials(&self, credentials: Arc<Credentials>) {
        *lock_ignoring_poison(&self.credentials) = Some(credentials);
    }

    pub fn has_credentials(&self) -> bool {
        lock_ignoring_poison(&self.credentials).is_some()
    }

    /// The name and value of the cookie that authorizes requests to `url`, if `url` is on the static server.
    pub fn get_access_cookie(&self, url: &Url) -> Option<(String, String)> {
        let server = self.static_server.as_ref()?;
        (server.url.origin() == url.origin()).then(|| server.get_access_cookie())
    }

    pub fn is_served_directory_missing(&self) -> bool {
        self.static_server.as_ref().is_some_and(|server| !server.directory.is_dir())
    }

    pub async fn check_reachable(&self, config: &Config) -> Result<(), AppUnavailableError> {
        match &self.static_server {
            Some(server) if server.directory.is_dir() => Ok(()),
            Some(server) => Err(AppUnavailableError::MissingDirectory(server.directory.clone())),
            None => {
                let page_urls = self.list_page_urls(config);
                run_blocking(move || check_any_page_responds(&page_urls)).await
            }
        }
    }

    /// The URLs that the enabled states open, one per origin and path.
    pub(super) fn list_page_urls(&self, config: &Config) -> Vec<Url> {
        let enabled_states = config.states.iter().filter(|state| state.skip_reason.is_none());
        let mut paths: Vec<_> = match &config.app.direct_manifest_path {
            Some(manifest_path) => vec![manifest_path],
            None => enabled_states.map(|state| &state.path).collect(),
        };
        if paths.is_empty() {
            paths.push(&config.defaults.path);
        }
        let parser = Url::options().base_url(self.get_base_url());
        let mut urls: Vec<_> = paths.iter().filter_map(|path| parser.parse(path).ok()).collect();
        urls.sort();
        urls.dedup_by(|left, right| left.origin() == right.origin() && left.path() == right.path());
        urls.truncate(MAX_PAGE_URLS);
        urls
    }

    /// Runs `command`, and waits until the app is reachable.
    async fn start_server(&self, config: &Config, command: &str) -> Result<ServerProcess, AppStartError> {
        let mut server = ServerProcess::start(command, config.get_directory())?;
        let deadline = Instant::now() + SERVER_START_TIMEOUT;
        while let Err(cause) = self.check_reachable(config).await {
            // A command that exits successfully may have left a server running in the background.
            if let Some(status) = server.get_exit_status()
                && !status.success()
            {
                let output_tail = server.format_output_tail();
                return Err(AppStartError::CommandFailed { command: command.to_owned(), status, output_tail });
            }
            if Instant::now() >= deadline {
                return Err(AppStartError::Timeout {
                    command: command.to_owned(),
                    timeout: SERVER_START_TIMEOUT,
                    cause: Box::new(cause),
                    output_tail: server.format_output_tail(),
                });
            }
            tokio::time::sleep(START_POLL_INTERVAL).await;
        }
        Ok(server)
    }
}
