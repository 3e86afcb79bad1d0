//! Holds the project of the last valid config, reloads it when its files change, and publishes config errors.

use std::{mem, rc::Rc, time::Duration};

use tracing::{error, info};
use url::Url;

use super::{build_context::BuildContext, config_loader::ConfigLoader, context::DaemonContext};
use crate::{project::Project, support::terminal::sanitize_text};

/// The delay between detecting a change and reading the file, because an editor may truncate a file before writing it.
pub const FILE_WRITE_DELAY: Duration = Duration::from_millis(200);

pub struct ConfigReloader {
    context: Rc<DaemonContext>,
    loader: ConfigLoader,
    project: Project,
    error: Option<ConfigFailure>,
}

/// The config error that the dashboard displays.
enum ConfigFailure {
    /// The config on disk cannot be loaded.
    Load { message: String },
    /// The config was loaded, but a run found an error in it, such as an expression that throws.
    Run { message: String },
}

pub enum ReloadResult {
    /// The project in use is the same as before.
    Unchanged,
    Reloaded {
        /// Whether the app's base URL or start command differs from the previous project's.
        has_different_server: bool,
    },
}

impl ConfigReloader {
    /// `project` is the one that `loader` loaded last.
    pub fn new(context: Rc<DaemonContext>, loader: ConfigLoader, project: Project) -> Self {
        let reloader = Self { context, loader, project, error: None };
        reloader.apply_settings();
        reloader
    }

    pub fn get_project(&self) -> &Project {
        &self.project
    }

    pub fn get_url_argument(&self) -> Option<&Url> {
        self.loader.url_argument.as_ref()
    }

    /// Resets the per-build state of the project, and returns a copy for the runs on the next build.
    pub fn create_project_for_next_build(&mut self) -> Project {
        self.project.opening_screens = Rc::new(self.project.opening_screens.create_for_next_build());
        self.project.clone()
    }

    pub async fn reload_if_changed(&mut self) -> ReloadResult {
        if self.loader.has_changed() {
            tokio::time::sleep(FILE_WRITE_DELAY).await;
        }
        if !self.loader.has_changed() {
            self.clear_load_error();
            return ReloadResult::Unchanged;
        }
        match self.loader.load_project(Some(&self.project)).await {
            Ok(project) => {
                let result = self.replace_project(project);
                self.clear_load_error();
                result
            }
            // A rebuild may remove the served directory temporarily, which is not a config error.
            Err(_) if self.project.app.is_served_directory_missing() => ReloadResult::Unchanged,
            Err(error) => {
                self.record_load_error(sanitize_text(&error.format_with_sources()));
                ReloadResult::Unchanged
            }
        }
    }

    /// Does not replace an earlier error.
    pub fn record_run_error(&mut self, message: String) {
        if self.error.is_none() {
            self.set_error(Some(ConfigFailure::Run { message }));
        }
    }

    pub fn clear_run_error(&mut self) {
        if matches!(self.error, Some(ConfigFailure::Run { .. })) {
            self.set_error(None);
        }
    }

    fn record_load_error(&mut self, message: String) {
        let is_repeated =
            matches!(&self.error, Some(ConfigFailure::Load { message: previous }) if *previous == message);
        if !is_repeated {
            error!(problem = message, "the config is invalid, so the last valid config stays in use");
            self.set_error(Some(ConfigFailure::Load { message }));
        }
    }

    fn clear_load_error(&mut self) {
        if matches!(self.error, Some(ConfigFailure::Load { .. })) {
            info!("the config is valid again");
            self.set_error(None);
        }
    }

    fn set_error(&mut self, error: Option<ConfigFailure>) {
        let displayed_message = error.as_ref().map(|error| match error {
            ConfigFailure::Load { message } => message.clone(),
            ConfigFailure::Run { message } => format!("A run failed: {message}"),
        });
        self.context.status.update(|status| status.config_error = displayed_message);
        self.error = error;
    }

    fn replace_project(&mut self, project: Project) -> ReloadResult {
        info!("the config or a scenario has changed");
        let previous_app = mem::replace(&mut self.project, project).app;
        self.apply_settings();
        let app = &self.project.app;
        let has_different_server = app.get_base_url() != previous_app.get_base_url()
            || app.get_start_command() != previous_app.get_start_command();
        ReloadResult::Reloaded { has_different_server }
    }

    fn apply_settings(&self) {
        let config = &self.project.config;
        self.context.cpu_throttle.set_cpu_share(config.watch.max_cpu_fraction);
        self.context.settings.replace(config.watch.clone());
        self.context.status.update(|status| status.state_names = BuildContext::list_enabled_states(config));
    }
}
