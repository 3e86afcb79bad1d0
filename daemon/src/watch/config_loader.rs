//! Loads the daemon's project from the config file and the command-line arguments.

use std::path::PathBuf;

use soakd_config::Config;
use url::Url;

use crate::{
    project::{Project, app::App},
    support::error::CliError,
};

pub struct ConfigLoader {
    /// The value of `--config`.
    config_argument: Option<PathBuf>,
    pub url_argument: Option<Url>,
    allows_writes: bool,
    /// The last valid config, as read from disk: before `url_argument` and the app's own states were applied.
    loaded_config: Option<Config>,
}

impl ConfigLoader {
    pub fn new(config_argument: Option<PathBuf>, url_argument: Option<Url>, allows_writes: bool) -> Self {
        Self { config_argument, url_argument, allows_writes, loaded_config: None }
    }

    /// Whether the config, its scripts or the scenarios on disk differ from the loaded ones, or cannot be read.
    pub fn has_changed(&self) -> bool {
        match self.read_project() {
            Ok(project) => self.loaded_config.as_ref() != Some(&project.config),
            Err(_) => true,
        }
    }

    /// Reuses the app of `previous_project` if its source and start command are unchanged. The states of a Direct
    /// manifest are not resolved here, because that needs a running app.
    pub async fn load_project(&mut self, previous_project: Option<&Project>) -> Result<Project, CliError> {
        let mut project = self.read_project()?;
        let loaded_config = project.config.clone();
        let has_same_app = |previous: &&Project| {
            previous.config.app.source == loaded_config.app.source
                && previous.config.app.start_command == loaded_config.app.start_command
        };
        project.app = match previous_project.filter(has_same_app) {
            Some(previous) => previous.app.clone(),
            None => App::from_config(&project.config, self.url_argument.clone()).await?,
        };
        if let Some(previous) = previous_project {
            project.exclusive_lock = previous.exclusive_lock.clone();
            project.opening_screens = previous.opening_screens.clone();
        }
        project.allows_writes = self.allows_writes;
        // A screenshot without a baseline becomes a candidate on the dashboard, even if `CI` is set.
        project.is_ci = false;

        let bare_url = self.url_argument.as_ref().filter(|_| !project.uses_url_as_base());
        if bare_url.is_some() {
            project.config.app.direct_manifest_path = None;
        }
        if project.config.app.direct_manifest_path.is_none() {
            project.resolve_states(bare_url).await?;
            validate_states(&project)?;
        } else {
            project.create_page_spec(project.config.defaults.clone(), 0)?;
        }
        self.loaded_config = Some(loaded_config);
        Ok(project)
    }

    fn read_project(&self) -> Result<Project, CliError> {
        // Once the default config file has been loaded, it is requested by path, so that its removal is an error.
        let loaded_path = self.loaded_config.as_ref().and_then(|config| config.file_path.as_deref());
        let mut project = Project::load(self.config_argument.as_deref().or(loaded_path))?;
        if self.config_argument.is_none() {
            project.config_flag.clear();
        }
        Ok(project)
    }
}

/// Fails if a state is invalid, or if all are skipped: an idle daemon would look like one that has no findings.
pub fn validate_states(project: &Project) -> Result<(), CliError> {
    let config = &project.config;
    for state in &config.states {
        project.create_page_spec(state.clone(), 0)?;
    }
    if config.states.iter().all(|state| state.skip_reason.is_some()) {
        return Err(config.create_error_at(None, "every state is skipped, so there is nothing to watch".into()).into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[tokio::test]
    async fn change_is_detected_until_a_valid_config_is_loaded() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("soakd.toml");
        let write_config =
            |watch_table| fs::write(&path, format!("[app]\nserve = '.'\n[watch]\n{watch_table}")).unwrap();
        write_config("quiet = '1s'");
        let mut loader = ConfigLoader::new(Some(path.clone()), None, false);
        let project = loader.load_project(None).await.unwrap();
        assert!(!loader.has_changed());

        write_config("unknown_key = 1");
        assert!(loader.load_project(Some(&project)).await.is_err());
        assert!(loader.has_changed());

        write_config("quiet = '2s'");
        assert!(loader.has_changed());
        loader.load_project(Some(&project)).await.unwrap();
        assert!(!loader.has_changed());
    }
}
