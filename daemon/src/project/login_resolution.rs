//! Resolves `[login]` against the URL of the app.

use soakd_config::{Config, Scenario};
use url::{Position, Url};

use super::url_argument::parse_url_argument;
use crate::engine::LoginSpec;

/// Returns `None` if `config` has no `[login]`.
pub(super) fn create_login_spec(config: &Config, app_url: &Url) -> Option<LoginSpec> {
    let login = config.login.clone()?;
    let start_path = login.scenario.as_ref().and_then(|scenario| find_start_path(config, scenario));
    let start_url = resolve_start_url(app_url, &start_path.unwrap_or_default());
    Some(LoginSpec { login, app_url: app_url.clone(), start_url, is_login_page: false })
}

/// The path of the scenario's state if the config has that state, and otherwise the path of the scenario's own URL.
fn find_start_path(config: &Config, scenario: &Scenario) -> Option<String> {
    if let Ok(state) = config.get_state(&scenario.header.state) {
        return Some(state.path.clone());
    }
    let url = parse_url_argument(scenario.header.url.as_deref()).ok()??;
    Some(url[Position::BeforePath..].to_owned())
}

/// The login scenario types secrets, so it starts at `app_url` if `path` would lead to another origin.
fn resolve_start_url(app_url: &Url, path: &str) -> Url {
    match app_url.join(path) {
        Ok(url) if url.origin() == app_url.origin() => url,
        _ => app_url.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn login_never_starts_on_another_origin() {
        let app_url = Url::parse("http://app.test/base/").unwrap();
        assert_eq!(resolve_start_url(&app_url, "/login?next=1").as_str(), "http://app.test/login?next=1");
        assert_eq!(resolve_start_url(&app_url, "//other.test/login"), app_url);
        assert_eq!(resolve_start_url(&app_url, "http://app.test:81/login"), app_url);
    }
}
