//! Decides where a trail starts, and whether its URL is trusted. A trail may come from any source.

use soakd_config::{AppSource, Checks, Config, State, Trail, is_loopback, is_same_server};
use soakd_probes::FindingKind;
use url::Url;

use super::url_argument::parse_trail_url;
use crate::{engine::PageSpec, support::error::CliError};

pub(super) struct TrailResolver<'a> {
    pub config: &'a Config,
    /// Whether the user named the config file, as opposed to soakd finding it in the working directory.
    pub is_config_explicit: bool,
}

/// How to connect to the app of a trail.
#[derive(Debug, PartialEq)]
pub(super) struct TrailConnection {
    /// The trail's own URL, if it applies.
    pub url: Option<Url>,
    /// Whether to resolve the project's states against the connected app.
    pub discovers_states: bool,
}

pub(super) struct TrailStart {
    pub state: State,
    /// Whether the page may receive the project's login and secrets.
    pub is_trusted: bool,
}

impl TrailResolver<'_> {
    pub fn resolve_connection(&self, trail: &Trail) -> Result<TrailConnection, CliError> {
        let app_lists_states = self.config.app.direct_manifest_path.is_some();
        // The login is sent to the connected app, so the trail must not choose the app for a state of the config.
        let ignores_trail_url =
            self.overrides_trail_url(&trail.header.state) || (app_lists_states && self.has_explicit_app_source());
        let url = if ignores_trail_url { None } else { parse_trail_url(trail)? };
        let discovers_states =
            url.as_ref().is_none_or(|url| app_lists_states && self.is_config_explicit && self.is_trusted_url(url));
        Ok(TrailConnection { url, discovers_states })
    }

    /// The state in which `trail` was recorded, with the settings that the config has for it.
    pub fn resolve_start(&self, trail: &Trail) -> Result<TrailStart, CliError> {
        let state_name = &trail.header.state;
        let trail_url = if self.overrides_trail_url(state_name) { None } else { parse_trail_url(trail)? };
        let mut state = match (self.config.get_state(state_name), &trail_url) {
            (Ok(state), Some(url)) => State { path: url.to_string(), ..state.clone() },
            (Err(_), Some(url)) => State { name: state_name.clone(), ..self.config.defaults.with_url(url) },
            (state, None) => state?.clone(),
        };
        enable_finding_check(&mut state.checks, trail);
        Ok(TrailStart { state, is_trusted: trail_url.is_none_or(|url| self.is_trusted_url(&url)) })
    }

    /// Whether the user has named a config that locates `state_name`, which takes precedence over a trail's URL.
    pub fn overrides_trail_url(&self, state_name: &str) -> bool {
        self.has_explicit_app_source() && self.config.get_state(state_name).is_ok()
    }

    fn has_explicit_app_source(&self) -> bool {
        self.is_config_explicit && self.config.app.source.is_some()
    }

    /// A trail's URL must be on the configured app's server or, if the config has no app, on loopback.
    fn is_trusted_url(&self, url: &Url) -> bool {
        match &self.config.app.source {
            Some(source) => is_app_url(source, url),
            None => is_loopback(&url.origin()),
        }
    }
}

/// Enables the check that reports the finding of `trail`, which would otherwise appear to be fixed. The other checks
/// stay as they are, so that a disabled rule cannot abort the replay.
pub fn enable_finding_check(checks: &mut Checks, trail: &Trail) {
    let Some(finding) = &trail.header.finding else { return };
    let has_kind = |kind: FindingKind| finding.kind == kind.to_string();
    checks.leaks |= has_kind(FindingKind::Leak);
    checks.errors |= has_kind(FindingKind::Error);
    checks.rules |= has_kind(FindingKind::Rule) || has_kind(FindingKind::Transport);
    checks.visual |= has_kind(FindingKind::Visual);
}

/// Whether `url`, which does not come from the config, is on the server of `source`.
pub(super) fn is_app_url(source: &AppSource, url: &Url) -> bool {
    match source {
        AppSource::Url(app_url) => is_same_server(&app_url.origin(), &url.origin()),
        AppSource::Directory(_) => false,
    }
}

/// If `trail` was recorded from a scenario of `spec`, replaces its steps with the scenario's own, and returns the spec
/// for that scenario. Only a scenario's own steps may bypass the safety filter.
pub(super) fn restore_scenario(spec: PageSpec, trail: &mut Trail) -> PageSpec {
    for scenario in &spec.scenarios {
        if let Some(original_trail) = scenario.restore_original_steps(trail) {
            *trail = original_trail;
            return spec.with_scenario(scenario);
        }
    }
    spec
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use soakd_config::{ExpectedFinding, Scenario};

    use super::*;

    const APP_CONFIG: &str = "[app]\nurl = \"https://app.test\"\n[states.home]\npath = \"/\"\n";

    fn parse_config(text: &str) -> Config {
        Config::parse(Path::new("no-such-directory/soakd.toml"), text).unwrap()
    }

    fn create_trail(url: &str) -> Trail {
        let mut trail = Scenario::default().to_trail();
        trail.header.state = "home".into();
        trail.header.url = Some(url.into());
        trail
    }

    #[test]
    fn replay_of_a_finding_adds_only_the_check_of_its_kind() {
        let resolve_checks = |configured_check: &str, kind: &str| {
            let config = parse_config(&format!("{APP_CONFIG}checks = ['{configured_check}']"));
            let mut trail = create_trail("https://app.test/");
            trail.header.finding = Some(ExpectedFinding {
                id: kind.into(),
                kind: kind.into(),
                loop_start_index: None,
                is_read_only: true,
            });
            let resolver = TrailResolver { config: &config, is_config_explicit: true };
            resolver.resolve_start(&trail).unwrap().state.checks.to_string()
        };
        assert_eq!(resolve_checks("visual", "leak"), "leaks,visual");
        assert_eq!(resolve_checks("visual", "error"), "errors,visual");
        assert_eq!(resolve_checks("visual", "rule"), "rules,visual");
        assert_eq!(resolve_checks("visual", "transport"), "rules,visual");
        assert_eq!(resolve_checks("leaks", "visual"), "leaks,visual");
        assert_eq!(resolve_checks("visual", "crash"), "visual");
    }

    #[test]
    fn explicit_config_overrides_the_trail_url() {
        let resolver = TrailResolver { config: &parse_config(APP_CONFIG), is_config_explicit: true };
        let trail = create_trail("https://other.test/");
        assert_eq!(resolver.resolve_connection(&trail).unwrap(), TrailConnection { url: None, discovers_states: true });
        assert_eq!(resolver.resolve_start(&trail).unwrap().state.path, "/");
    }

    #[test]
    fn trail_url_is_trusted_on_the_app_or_without_an_app_on_loopback() {
        let is_trusted = |config_text: &str, url: &str| {
            let resolver = TrailResolver { config: &parse_config(config_text), is_config_explicit: false };
            resolver.resolve_start(&create_trail(url)).unwrap().is_trusted
        };
        assert!(is_trusted(APP_CONFIG, "https://app.test/page"));
        assert!(!is_trusted(APP_CONFIG, "https://other.test/"));
        assert!(!is_trusted(APP_CONFIG, "http://localhost:3000/"));
        assert!(is_trusted("", "http://localhost:3000/"));
        assert!(!is_trusted("", "https://other.test/"));
    }
}
