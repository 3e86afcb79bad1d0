//! Obtains the credentials of `[login]` on first use, and again after they expire.

use std::{rc::Rc, sync::Arc, time::Duration};

use soakd_browser::SharedTrafficProfile;
use soakd_config::{Credentials, Login, Scenario, State};
use soakd_probes::{page::routes::GetPageLocation, rules::expressions::Expressions};
use tokio::time::Instant;

use super::{
    auth::cache::AuthState,
    error::{LoginError, LoginScenarioError, Result},
    lazy_browser::LazyBrowser,
    page::Page,
    page_options::PageOptions,
    page_spec::{LoginSpec, PageSpec},
    page_startup::start_page,
    run_context::{RunContext, RunResources},
    step_outcome::ReplayOutcome,
};
use crate::support::secret_urls;

const LOGIN_POLL_INTERVAL: Duration = Duration::from_millis(100);

type ScenarioResult<T> = std::result::Result<T, LoginScenarioError>;

/// Returns the cached credentials, or logs in. `None` if the state has no login.
pub async fn load_credentials(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<Option<Arc<Credentials>>> {
    Ok(acquire_auth_state(browser, context).await?.map(|auth_state| auth_state.get_credentials()))
}

/// Returns the cached auth state unless it has expired, or logs in. `None` if the state has no login.
pub(super) async fn acquire_auth_state(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
) -> Result<Option<Rc<AuthState>>> {
    let Some(login_spec) = context.spec.login.as_ref().filter(|_| context.spec.state.uses_login) else {
        return Ok(None);
    };
    let auth_cache = &context.resources.auth_cache;
    let mut cached_state = auth_cache.lock_auth_state().await;
    if cached_state.as_ref().is_some_and(|auth_state| !auth_state.is_expired()) {
        return Ok(cached_state.clone());
    }
    let mut credentials = resolve_credentials(login_spec)?;
    if let Some(scenario) = &login_spec.login.scenario {
        let create_error = |cause| LoginError::Scenario { scenario_name: scenario.name.clone(), cause };
        let was_never_accepted = cached_state.take().is_some_and(|auth_state| !auth_state.was_accepted());
        if let Some(cause) = auth_cache.get_recent_failure() {
            return Err(create_error(cause).into());
        }
        let result = if was_never_accepted {
            Err(LoginScenarioError::SessionRejected)
        } else {
            Box::pin(execute_login_scenario(browser, context, login_spec, scenario, &mut credentials)).await
        };
        match result {
            Ok(()) => {}
            // An error of the browser or the disk says nothing about the scenario, and must not delay a retry.
            Err(LoginScenarioError::Page(error)) if !error.is_app_error() => return Err(error),
            Err(error) => return Err(create_error(auth_cache.record_failure(error)).into()),
        }
    }
    *cached_state = Some(Rc::new(AuthState::new(credentials, cached_state.as_deref())));
    Ok(cached_state.clone())
}

/// Reads the credentials that come from files and environment variables.
fn resolve_credentials(login_spec: &LoginSpec) -> Result<Credentials> {
    let result = login_spec.login.resolve_credentials(&login_spec.app_url, |variable| std::env::var(variable).ok());
    Ok(result.map_err(|error| LoginError::Credentials(error.into()))?)
}

/// Executes `scenario` in a page of its own, and adds the resulting cookies and storage to `credentials`.
async fn execute_login_scenario(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    login_spec: &LoginSpec,
    scenario: &Scenario,
    credentials: &mut Credentials,
) -> ScenarioResult<()> {
    let page_login_spec = LoginSpec {
        login: Login { scenario: None, ..login_spec.login.clone() },
        is_login_page: true,
        ..login_spec.clone()
    };
    let auth_state = Rc::new(AuthState::new(resolve_credentials(&page_login_spec)?, None));
    let spec = create_login_page_spec(context.spec, page_login_spec, credentials).with_scenario(scenario);
    let resources = RunResources {
        // The writes of a login change none of the app's data, so they are not counted and cause no reset.
        traffic_profile: SharedTrafficProfile::default(),
        data_reset: None,
        auth_cache: Rc::default(),
        development_build_libraries: Rc::default(),
        ..context.resources.clone()
    };
    let login_context = RunContext { spec: &spec, options: context.options, resources: &resources };

    let mut page = start_page(browser, login_context, PageOptions::REPLAY, Some(auth_state)).await?;
    if let ReplayOutcome::Diverged(divergence) = page.replay_steps(&scenario.steps, spec.state.ready_timeout).await? {
        return Err(LoginScenarioError::Diverged(divergence));
    }
    wait_until_login_form_closes(&mut page, spec.state.ready_timeout).await?;

    credentials.secrets.extend(scenario.steps.iter().filter_map(|step| std::env::var(step.get_variable_name()?).ok()));
    let storage_state =
        page.get_tab().get_storage_state().await.map_err(|error| LoginScenarioError::Page(error.into()))?;
    let has_session = credentials.add_storage_state(storage_state);
    if has_session { Ok(()) } else { Err(LoginScenarioError::NoSessionStored) }
}

/// The spec of the login page. It has the timeouts of `spec` and otherwise default settings, and may write to the
/// origins of `credentials`.
fn create_login_page_spec(spec: &PageSpec, login_spec: LoginSpec, credentials: &Credentials) -> PageSpec {
    let state = State {
        name: spec.state.name.clone(),
        hang_timeout: spec.state.hang_timeout,
        ready_timeout: spec.state.ready_timeout,
        ..State::default()
    };
    let mut allowed_writes = spec.allowed_writes.clone();
    allowed_writes.origins.extend(credentials.origins.iter().cloned());
    PageSpec {
        expressions: Expressions::from_state(&state),
        state,
        url: secret_urls::redact_url(&login_spec.start_url),
        navigation_url: login_spec.start_url.clone(),
        allowed_writes,
        reset_command: None,
        login: Some(login_spec),
        ..spec.clone()
    }
}

async fn wait_until_login_form_closes(page: &mut Page<'_>, timeout: Duration) -> ScenarioResult<()> {
    let deadline = Instant::now() + timeout;
    loop {
        page.wait_and_observe(LOGIN_POLL_INTERVAL).await?;
        let phase = page.observer.get_page_phase();
        match page.call_probe(GetPageLocation).await {
            Ok(location) if !location.has_login_form && !page.driver.is_navigating(phase) => return Ok(()),
            Err(error) if !page.driver.is_navigation_error(phase, &error) => return Err(error.into()),
            _ if Instant::now() >= deadline => return Err(LoginScenarioError::EndedOnLoginPage),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::page_spec::tests::create_spec;

    #[test]
    fn login_page_has_the_timeouts_of_the_state() {
        let mut spec = create_spec();
        spec.state.hang_timeout = Duration::from_secs(71);
        spec.state.ready_timeout = Duration::from_secs(72);
        let login_spec = LoginSpec {
            login: Login::default(),
            app_url: spec.url.clone(),
            start_url: spec.url.clone(),
            is_login_page: true,
        };
        let login_state = create_login_page_spec(&spec, login_spec, &Credentials::default()).state;
        assert_eq!(login_state.hang_timeout, spec.state.hang_timeout);
        assert_eq!(login_state.ready_timeout, spec.state.ready_timeout);
    }
}
