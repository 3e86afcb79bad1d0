//! Detects that a page is not logged in, and passes its rotated tokens on to later pages.

use std::{rc::Rc, time::Duration};

use soakd_browser::{Error as BrowserError, Tab, secrets};
use soakd_config::{Credentials, Expression, is_same_host};
use soakd_probes::{page::routes::GetPageLocation, rules::expressions::ExpressionError};
use tokio::time::Instant;
use url::Url;

use super::{
    cache::{AuthCache, AuthState},
    token_rotation::RotationSchedule,
};
use crate::engine::{
    error::{LoggedOut, LogoutSignal, PageError, Result, SessionExpiry},
    page_driver::PageDriver,
    page_observer::PageObserver,
    page_spec::PageSpec,
};

/// How long the `logged_in` condition may be false after the page has opened.
const LOGGED_IN_TIMEOUT: Duration = Duration::from_secs(3);
const LOGGED_IN_POLL_INTERVAL: Duration = Duration::from_millis(100);
const LOGIN_CHECK_INTERVAL_STEPS: u64 = 25;

pub(in crate::engine) struct AuthMonitor<'a> {
    spec: &'a PageSpec,
    auth_cache: &'a AuthCache,
    /// The login that the page uses. `None` if the page opens without a login.
    auth_state: Option<Rc<AuthState>>,
    /// The credentials as this page has them. Other pages may have updated those in `auth_state`.
    page_credentials: Credentials,
    rotation_schedule: RotationSchedule,
    /// Whether a request was rejected while the page opened. If so, only the `logged_in` condition detects a logout.
    /// Always false without that condition.
    ignores_auth_rejections: bool,
    failure_count_at_last_check: usize,
}

impl<'a> AuthMonitor<'a> {
    pub fn new(spec: &'a PageSpec, auth_cache: &'a AuthCache, auth_state: Option<Rc<AuthState>>) -> Self {
        Self {
            spec,
            auth_cache,
            page_credentials: auth_state.as_ref().map_or_default(|state| Credentials::clone(&state.get_credentials())),
            auth_state,
            rotation_schedule: RotationSchedule::default(),
            ignores_auth_rejections: false,
            failure_count_at_last_check: 0,
        }
    }

    pub async fn apply_credentials(&self, tab: &Tab<'_>) -> Result<()> {
        if self.auth_state.is_some() {
            tab.apply_credentials(&self.page_credentials).await?;
        }
        Ok(())
    }

    /// If the app has redirected to another loopback name of its server, extends the credentials to that name.
    /// Returns whether the credentials were extended.
    pub fn add_origin_alias(&self, tab: &Tab<'_>) -> bool {
        if let Some(auth_state) = &self.auth_state
            && let Some(origin) = tab.get_document_origin()
            && auth_state.get_credentials().is_alias(&origin)
        {
            auth_state.update_credentials(|credentials| credentials.add_alias(&origin));
            return true;
        }
        false
    }

    /// Call after each action. Reads the page's storage only if a token was issued recently.
    pub async fn track_token_rotation(&mut self, tab: &Tab<'_>) {
        if self.rotation_schedule.record_step(secrets::count_issued_tokens()) {
            self.save_rotated_tokens(tab).await;
        }
    }

    pub async fn save_rotated_tokens(&mut self, tab: &Tab<'_>) {
        let Some(auth_state) = &self.auth_state else { return };
        // If the page does not respond, its next step reports that.
        let Ok(storage_state) = tab.get_storage_state().await else { return };
        // The shared credentials may be newer than this page's, so they are updated only if this page changed a token.
        let has_rotated = self.page_credentials.update_tokens(&storage_state);
        if has_rotated {
            auth_state.update_credentials(|credentials| credentials.update_tokens(&storage_state));
        }
        self.auth_cache.record_rotation_check(has_rotated);
    }

    /// Fails if the page has opened logged out, unless it is expected to.
    pub async fn check_initial_login(
        &mut self,
        driver: &PageDriver<'_>,
        observer: &mut PageObserver<'_>,
    ) -> Result<()> {
        let expects_login_page = match &self.spec.login {
            Some(login_spec) => login_spec.is_login_page,
            // Without a `[login]`, a user's scenario may start on the login page.
            None => self.spec.is_user_scenario(),
        };
        if expects_login_page || !self.spec.state.uses_login {
            return Ok(());
        }
        observer.collect_activity(driver);
        if let Some(condition) = self.get_logged_in_condition() {
            let deadline = Instant::now() + LOGGED_IN_TIMEOUT;
            while !evaluate_logged_in(driver.get_tab(), condition).await? && Instant::now() < deadline {
                driver.get_tab().sleep_with_frames(LOGGED_IN_POLL_INTERVAL).await?;
            }
            self.ignores_auth_rejections = observer.get_activity_log().has_auth_rejection();
        }
        let result = self.check_login(driver, observer).await;
        match (&self.auth_state, &result) {
            (Some(auth_state), Ok(())) => auth_state.mark_accepted(),
            (Some(auth_state), Err(PageError::LoggedOut(_))) => auth_state.mark_rejected(),
            _ => {}
        }
        result
    }

    /// Fails if credentials that the app had accepted have expired.
    pub async fn verify_login(&mut self, driver: &PageDriver<'_>, observer: &mut PageObserver<'_>) -> Result<()> {
        // User input may log out on purpose.
        let is_check_due =
            !observer.get_page_phase().is_user_input() || observer.get_activity_log().has_auth_rejection();
        if self.was_accepted() && is_check_due { self.check_login(driver, observer).await } else { Ok(()) }
    }

    /// Call after each action. It checks nothing on the virtual clock: hours of virtual time log many apps out, so
    /// there the caller decides when to call `verify_login`.
    pub async fn check_login_if_due(&mut self, driver: &PageDriver<'_>, observer: &mut PageObserver<'_>) -> Result<()> {
        if !self.was_accepted() || !driver.get_clock().is_real() || !observer.get_page_phase().evaluates_rules() {
            return Ok(());
        }
        let activity_log = observer.get_activity_log();
        let has_rejection = activity_log.has_auth_rejection();
        let has_new_failure = activity_log.get_failures().iter().count() > self.failure_count_at_last_check;
        let is_check_due = if observer.get_page_phase().is_user_input() {
            // User input may log out on purpose.
            has_rejection && has_new_failure
        } else {
            has_rejection || has_new_failure || observer.get_step_count().is_multiple_of(LOGIN_CHECK_INTERVAL_STEPS)
        };
        if is_check_due { self.check_login(driver, observer).await } else { Ok(()) }
    }

    fn was_accepted(&self) -> bool {
        self.auth_state.as_ref().is_some_and(|auth_state| auth_state.was_accepted())
    }

    fn get_logged_in_condition(&self) -> Option<&'a Expression> {
        self.spec.login.as_ref()?.login.logged_in_condition.as_ref()
    }

    async fn check_login(&mut self, driver: &PageDriver<'_>, observer: &mut PageObserver<'_>) -> Result<()> {
        let has_rejection = observer.take_auth_rejection() && !self.ignores_auth_rejections;
        let failures = observer.get_activity_log().get_failures();
        let Some(signal) = self.detect_logout(driver, has_rejection).await? else {
            self.failure_count_at_last_check = failures.iter().count();
            return Ok(());
        };
        if let Some(auth_state) = &self.auth_state {
            auth_state.mark_expired();
        }
        let step_count = observer.get_step_count();
        // The expiry itself may have caused the failures of the last two steps.
        let expiry = self.was_accepted().then(|| SessionExpiry {
            step_count,
            occurrences: failures
                .iter()
                .filter(|occurrence| occurrence.step_number + 1 < step_count)
                .cloned()
                .collect(),
        });
        Err(PageError::LoggedOut(LoggedOut { signal, has_credentials: self.auth_state.is_some(), expiry }))
    }

    async fn detect_logout(&self, driver: &PageDriver<'_>, has_rejection: bool) -> Result<Option<LogoutSignal>> {
        let has_credentials = self.auth_state.is_some();
        let is_document_rejected = matches!(driver.get_tab().get_document_status(), Some(401 | 403));
        if has_rejection || (has_credentials && is_document_rejected) {
            return Ok(Some(LogoutSignal::RequestRejected));
        }
        if let Some(condition) = self.get_logged_in_condition() {
            let is_logged_in = evaluate_logged_in(driver.get_tab(), condition).await?;
            return Ok((!is_logged_in).then_some(LogoutSignal::ConditionFalse));
        }
        let location = driver.call_probe(GetPageLocation).await?;
        let is_other_host = Url::parse(&location.url).is_ok_and(|url| !is_same_host(&url, &self.spec.url));
        let is_login_page = (has_credentials && is_other_host)
            || location.is_unexpected_login_page(&self.spec.url, &self.spec.state.name);
        Ok(is_login_page.then_some(LogoutSignal::LoginPageShown))
    }
}

/// A runtime exception in `condition` counts as false. A syntax error is a config error.
async fn evaluate_logged_in(tab: &Tab<'_>, condition: &Expression) -> Result<bool> {
    let script = format!("try {{ String(!!({condition}\n)) }} catch {{ 'false' }}");
    match tab.evaluate_in_main_world(&script).await {
        Err(BrowserError::Script(exception)) => Err(PageError::Config(ExpressionError {
            config_offset: condition.offset,
            message: format!("`logged_in` threw {exception}"),
        })),
        result => Ok(result? == "true"),
    }
}
