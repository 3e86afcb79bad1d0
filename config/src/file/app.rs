//! The `[app]` table.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use super::allowed_writes::AllowedWrites;
use crate::{
    diagnostic::{Diagnostic, ensure_valid},
    values::url::parse_spanned_url,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AppConfig {
    pub source: Option<AppSource>,
    /// A shell command that runs the app's server, as a child process of soakd.
    pub start_command: Option<String>,
    /// A shell command that restores the app's data.
    pub reset_command: Option<String>,
    pub allowed_writes: AllowedWrites,
    pub chrome_path: Option<PathBuf>,
    /// The URL path of a page that publishes a Direct manifest.
    pub direct_manifest_path: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AppSource {
    Url(Url),
    /// Static files that soakd serves.
    Directory(PathBuf),
}

/// The app under test.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawApp {
    /// The URL of the running app.
    #[schemars(with = "Option<String>")]
    url: Option<Spanned<String>>,
    /// Instead of `url`: a directory for soakd to serve.
    #[schemars(with = "Option<String>")]
    serve: Option<Spanned<PathBuf>>,
    /// A shell command that runs the server at `url`.
    #[schemars(with = "Option<String>")]
    start: Option<Spanned<String>>,
    /// A shell command that restores the app's data.
    #[schemars(with = "Option<String>")]
    reset: Option<Spanned<String>>,
    /// Origins that a walk may write to. "loopback" matches every loopback origin.
    #[schemars(with = "Vec<String>")]
    allow_writes: Vec<Spanned<String>>,
    /// The path of the browser's executable, or its name on PATH.
    chrome: Option<PathBuf>,
    /// The URL path of a page with a Direct manifest.
    direct: Option<String>,
}

impl RawApp {
    pub fn validate(&self, config_directory: &Path) -> Result<AppConfig, Diagnostic> {
        let source = self.resolve_source(config_directory)?;
        if let Some(command) = &self.start {
            ensure_valid(command, self.url.is_some(), "`start` needs the `url` at which the server will answer")?;
        }
        if let Some(command) = &self.reset {
            let is_blank = command.get_ref().trim().is_empty();
            ensure_valid(command, !is_blank, "`reset` must be a shell command that restores the app's data")?;
        }
        // A name without a directory is resolved on PATH.
        let chrome_path = self
            .chrome
            .clone()
            .map(|path| if path.components().count() > 1 { config_directory.join(path) } else { path });
        Ok(AppConfig {
            source,
            start_command: self.start.clone().map(Spanned::into_inner),
            reset_command: self.reset.clone().map(Spanned::into_inner),
            allowed_writes: AllowedWrites::parse(&self.allow_writes)?,
            chrome_path,
            direct_manifest_path: self.direct.clone(),
        })
    }

    fn resolve_source(&self, config_directory: &Path) -> Result<Option<AppSource>, Diagnostic> {
        match (&self.url, &self.serve) {
            (Some(_), Some(serve)) => Err(Diagnostic::new(serve, "give either `url` or `serve`, not both")),
            (Some(url), None) => Ok(Some(AppSource::Url(parse_spanned_url(url)?))),
            (None, Some(serve)) => {
                let directory = config_directory.join(serve.get_ref());
                ensure_valid(serve, directory.is_dir(), format!("{} is not a directory", directory.display()))?;
                Ok(Some(AppSource::Directory(directory)))
            }
            (None, None) => Ok(None),
        }
    }
}
