//! Waits for a document to load and become ready, and prepares it for input.

use std::time::Duration;

use soakd_browser::NavigationPolicy;
use soakd_config::is_same_host;
use soakd_probes::{
    RuleId,
    protocol::calls::{BeginInput, CheckReady, Observation},
    rules::expressions::ExpressionError,
};
use tokio::time::Instant;
use url::Url;

use super::{
    error::{NavigationError, PageError, Result},
    page_driver::PageDriver,
    page_observer::PageObserver,
    page_options::ObservationLevel,
    page_spec::PageSpec,
    rule_monitor::create_violation,
    settle::settle_page,
};

pub(super) const LOAD_POLL_INTERVAL: Duration = Duration::from_millis(4);
/// How far the page's clock advances between two checks for readiness or for a first control.
const STARTUP_CLOCK_INCREMENT: Duration = Duration::from_millis(40);
/// An app may render nothing until long after its load event.
const FIRST_CONTROL_TIMEOUT: Duration = Duration::from_secs(3);
/// A virtual clock advances by these amounts after the load, the same in every run. Requests complete between them.
const EARLY_STARTUP_ADVANCES_MS: [u64; 4] = [0, 16, 84, 400];
/// A virtual clock advances by these amounts after navigation is blocked. A walk on the real clock also reaches these
/// times only with navigation blocked.
const LATE_STARTUP_ADVANCES_MS: [u64; 3] = [500, 1000, 3000];

/// Waits until the document has loaded, or until `deadline`, and gives it its initial virtual time.
pub(super) async fn wait_for_document(
    driver: &mut PageDriver<'_>,
    observer: &PageObserver<'_>,
    navigation_start: Instant,
    deadline: Instant,
) -> Result<()> {
    let spec = driver.get_spec();
    let tab = driver.get_tab();
    // On the real clock, the `ready` condition replaces the load event, and may become true before it.
    let uses_ready_condition = spec.state.ready_condition.is_some()
        && observer.get_page_phase().evaluates_rules()
        && driver.get_clock().is_real();
    while !uses_ready_condition && !tab.has_loaded() && Instant::now() < deadline {
        tab.sleep_with_frames(LOAD_POLL_INTERVAL).await?;
    }
    if let Some(status) = tab.get_document_status().filter(|status| *status >= 400) {
        let error = match observer.get_step_count() {
            0 => NavigationError::InitialStatus { url: spec.url.to_string(), status },
            _ => NavigationError::StepStatus { status },
        };
        return Err(error.into());
    }
    driver.record_document();
    advance_startup_clock(driver, &EARLY_STARTUP_ADVANCES_MS, navigation_start).await
}

/// Restricts the page to its current document or, for user input, to its origin. Fails if it is on another site.
pub(super) async fn begin_input(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    is_user_input: bool,
) -> Result<()> {
    let state_url = &driver.get_spec().url;
    driver.get_tab().set_navigation_policy(NavigationPolicy::BlockAll).await?;
    let location = driver.call_probe(BeginInput { bypasses_safety_filter: is_user_input }).await?;
    let document_url = Url::parse(&location).unwrap_or_else(|_| state_url.clone());
    if !is_same_host(&document_url, state_url) {
        // The query and the fragment may contain secrets.
        let final_url = location.split(['?', '#']).next().unwrap_or_default().to_owned();
        return Err(NavigationError::CrossSiteRedirect { url: state_url.to_string(), final_url }.into());
    }
    if is_user_input {
        driver.get_tab().set_navigation_policy(NavigationPolicy::SameOrigin(document_url.origin())).await?;
    }
    observer.set_user_input(is_user_input);
    driver.record_document();
    Ok(())
}

/// Waits until the state's own document is ready for its first step, and records its first observation.
pub(super) async fn load_state(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    navigation_start: Instant,
    deadline: Instant,
) -> Result<()> {
    let spec = driver.get_spec();
    wait_for_document(driver, observer, navigation_start, deadline).await?;
    wait_until_ready(driver, deadline).await?;
    // The `start` values are checked as soon as `ready` is true, before a timer or a response can correct them.
    if spec.state.ready_condition.is_some() && observer.get_observation_level() != ObservationLevel::None {
        observer.record_initial_observation(driver).await?;
    }
    let mut observation = settle_until_first_control(driver, observer, navigation_start).await?;
    begin_input(driver, observer, spec.is_user_scenario()).await?;
    if !driver.get_clock().is_real() {
        advance_startup_clock(driver, &LATE_STARTUP_ADVANCES_MS, navigation_start).await?;
        observation = settle_page(driver, observer, None, navigation_start).await?;
    }
    observer.record_observation(driver, observation)
}

/// Settles the page. If observations include controls, repeats until a control exists, up to a timeout.
async fn settle_until_first_control(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    navigation_start: Instant,
) -> Result<Option<Observation>> {
    let mut observation = settle_page(driver, observer, None, navigation_start).await?;
    let deadline = Instant::now() + FIRST_CONTROL_TIMEOUT;
    while observer.get_observation_level() == ObservationLevel::RulesAndControls
        && observation.as_ref().is_some_and(|observation| observation.controls.is_empty())
        && Instant::now() < deadline
    {
        driver.advance_clock(STARTUP_CLOCK_INCREMENT).await?;
        observation = settle_page(driver, observer, None, Instant::now()).await?;
    }
    Ok(observation)
}

/// Does nothing on the real clock.
async fn advance_startup_clock(
    driver: &mut PageDriver<'_>,
    advances_ms: &[u64],
    navigation_start: Instant,
) -> Result<()> {
    if driver.get_clock().is_real() {
        return Ok(());
    }
    for &advance_ms in advances_ms {
        driver.advance_clock(Duration::from_millis(advance_ms)).await?;
        driver.get_tab().advance_frame().await?;
        driver.wait_for_requests(navigation_start).await?;
    }
    Ok(())
}

async fn wait_until_ready(driver: &mut PageDriver<'_>, deadline: Instant) -> Result<()> {
    loop {
        let readiness = driver.call_probe(CheckReady).await?;
        if readiness.is_ready {
            return Ok(());
        }
        if Instant::now() >= deadline {
            return Err(create_ready_timeout_error(driver.get_spec(), readiness.exception));
        }
        driver.get_tab().sleep_with_frames(LOAD_POLL_INTERVAL).await?;
        if !driver.get_clock().is_real() {
            driver.advance_clock(STARTUP_CLOCK_INCREMENT).await?;
        }
    }
}

/// `exception` is what the `ready` condition threw in its last evaluation.
fn create_ready_timeout_error(spec: &PageSpec, exception: Option<String>) -> PageError {
    let timeout = spec.state.ready_timeout;
    match (&spec.state.ready_condition, exception) {
        (None, _) => NavigationError::LoadTimeout { url: spec.url.to_string(), timeout }.into(),
        (Some(condition), Some(exception)) => PageError::Config(ExpressionError {
            config_offset: condition.offset,
            message: format!("`ready` threw {exception}"),
        }),
        (Some(condition), None) => {
            let summary = format!("The state was not `ready` within {} s.", timeout.as_secs_f64());
            PageError::NotReady(Box::new(create_violation(RuleId::Ready, summary, &condition.source).into()))
        }
    }
}

#[cfg(test)]
mod tests {
    use soakd_config::{Expression, State};

    use super::*;
    use crate::engine::page_spec::tests::create_spec;

    #[test]
    fn ready_timeout_is_a_failure_only_if_the_condition_was_false() {
        let default_spec = create_spec();
        let state = State { ready_condition: Some(Expression::new("window.app")), ..State::default() };
        let spec = PageSpec::new(state, default_spec.url.clone());
        assert!(matches!(create_ready_timeout_error(&spec, None), PageError::NotReady(_)));
        assert!(matches!(create_ready_timeout_error(&spec, Some("TypeError".into())), PageError::Config(_)));
        assert!(matches!(create_ready_timeout_error(&default_spec, None), PageError::Navigation(_)));
    }
}
