//! Resolves `[login]` into credentials, from the environment and the storage state file.

use std::{
    io,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use url::Url;

use super::{
    credentials::{Credentials, find_token_words},
    storage_state::{Cookie, StorageState},
};
use crate::{file::login::Login, text_file::read_text_with_limit, values::template::Template};

const MAX_STORAGE_STATE_BYTES: u64 = 64 << 20;

/// No variant contains a secret value.
#[derive(Debug, thiserror::Error)]
pub enum CredentialsError {
    #[error("the environment variable {0}, which `[login]` uses, is not set")]
    UnsetVariable(String),
    /// Holds the name of the header or cookie.
    #[error("the value for `{0}` in `[login]` has a line break or another control character")]
    ControlCharacter(String),
    #[error("cannot read {}: {cause}", .path.display())]
    UnreadableStorageState { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: this is not Playwright's storage state", .path.display())]
    MalformedStorageState { path: PathBuf, line: usize },
    #[error("{} holds nothing for {origin}", .path.display())]
    NoEntryForOrigin { path: PathBuf, origin: String },
}

impl Login {
    /// Resolves all credentials except those that the login scenario produces. `get_variable` reads the environment.
    pub fn resolve_credentials(
        &self,
        app_url: &Url,
        get_variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Credentials, CredentialsError> {
        let origins: Vec<_> = [app_url].into_iter().chain(&self.origins).map(Url::origin).collect();
        let mut secrets = Vec::new();
        let headers = expand_templates(&self.headers, &get_variable, &mut secrets)?;
        let mut cookies = Vec::new();
        for (name, value) in expand_templates(&self.cookies, &get_variable, &mut secrets)? {
            let cookie = Cookie { name, value, path: "/".into(), ..Cookie::default() };
            cookies.extend(origins.iter().map(|origin| (origin.clone(), cookie.clone())));
        }
        let mut credentials = Credentials { origins, headers, cookies, storage: Vec::new(), secrets };
        if let Some(path) = &self.storage_state_path {
            let has_entries = credentials.add_storage_state(load_storage_state(path)?);
            if !has_entries {
                let origin = app_url.origin().ascii_serialization();
                return Err(CredentialsError::NoEntryForOrigin { path: path.clone(), origin });
            }
        }
        Ok(credentials)
    }
}

/// Returns `(name, value)` pairs. Appends the variables' values, and the tokens in the expanded values, to `secrets`.
fn expand_templates(
    templates: &IndexMap<String, Template>,
    get_variable: &impl Fn(&str) -> Option<String>,
    secrets: &mut Vec<String>,
) -> Result<Vec<(String, String)>, CredentialsError> {
    let mut pairs = Vec::new();
    for (name, template) in templates {
        let value = template.expand(|variable_name| {
            let variable_value = get_variable(variable_name).unwrap_or_default().trim().to_owned();
            if variable_value.is_empty() {
                return Err(CredentialsError::UnsetVariable(variable_name.to_owned()));
            }
            secrets.push(variable_value.clone());
            Ok(variable_value)
        })?;
        if value.contains(char::is_control) {
            return Err(CredentialsError::ControlCharacter(name.clone()));
        }
        secrets.extend(find_token_words(&value));
        pairs.push((name.clone(), value));
    }
    Ok(pairs)
}

fn load_storage_state(path: &Path) -> Result<StorageState, CredentialsError> {
    let text = read_text_with_limit(path, MAX_STORAGE_STATE_BYTES)
        .map_err(|cause| CredentialsError::UnreadableStorageState { path: path.to_owned(), cause })?;
    serde_json::from_str(&text)
        .map_err(|error| CredentialsError::MalformedStorageState { path: path.to_owned(), line: error.line() })
}
