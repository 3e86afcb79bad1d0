//! The `[login]` table.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use super::scenario_reference::find_scenario;
use crate::{
    diagnostic::{Diagnostic, ensure_valid},
    trail::scenario::Scenario,
    values::{expression::Expression, template::Template, url::parse_spanned_url},
};

/// The characters that RFC 9110 excludes from header names, and RFC 6265 from cookie names.
const HTTP_DELIMITERS: &str = "()<>@,;:\\\"/[]?={}";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Login {
    pub headers: IndexMap<String, Template>,
    pub cookies: IndexMap<String, Template>,
    /// A file that Playwright's `storageState()` saved.
    pub storage_state_path: Option<PathBuf>,
    pub scenario: Option<Scenario>,
    /// The origins that receive the credentials in addition to the app's, such as that of its API.
    pub origins: Vec<Url>,
    /// Replaces the built-in heuristic for detecting a logout.
    pub logged_in_condition: Option<Expression>,
}

/// How pages are logged in.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawLogin {
    /// HTTP headers for the app's origin. ${NAME} is replaced by an environment variable.
    #[schemars(with = "BTreeMap<String, String>")]
    headers: IndexMap<Spanned<String>, Template>,
    /// Cookies for the app's host. ${NAME} is replaced by an environment variable.
    #[schemars(with = "BTreeMap<String, String>")]
    cookies: IndexMap<Spanned<String>, Template>,
    /// A storage state file that Playwright saved.
    storage_state: Option<PathBuf>,
    /// The name of a scenario that logs in.
    #[schemars(with = "Option<String>")]
    scenario: Option<Spanned<String>>,
    /// Other origins that receive the credentials.
    #[schemars(with = "Vec<String>")]
    origins: Vec<Spanned<String>>,
    /// An expression that is true while the page is logged in.
    logged_in: Option<Expression>,
}

impl RawLogin {
    pub fn validate(self, config_directory: &Path, scenarios: &[Scenario]) -> Result<Login, Diagnostic> {
        if let Some(name) = self.headers.keys().find(|name| name.get_ref().eq_ignore_ascii_case("cookie")) {
            return Err(Diagnostic::new(name, "give cookies under `cookies`"));
        }
        Ok(Login {
            headers: validate_names(self.headers)?,
            cookies: validate_names(self.cookies)?,
            storage_state_path: self.storage_state.map(|path| config_directory.join(path)),
            scenario: self.scenario.map(|name| find_scenario(scenarios, &name).cloned()).transpose()?,
            origins: self.origins.iter().map(parse_spanned_url).collect::<Result<_, _>>()?,
            logged_in_condition: self.logged_in,
        })
    }
}

fn validate_names(templates: IndexMap<Spanned<String>, Template>) -> Result<IndexMap<String, Template>, Diagnostic> {
    for name in templates.keys() {
        ensure_valid(name, is_http_token(name.get_ref()), "HTTP does not allow this name")?;
    }
    Ok(templates.into_iter().map(|(name, template)| (name.into_inner(), template)).collect())
}

fn is_http_token(name: &str) -> bool {
    !name.is_empty()
        && name.chars().all(|character| character.is_ascii_graphic() && !HTTP_DELIMITERS.contains(character))
}
