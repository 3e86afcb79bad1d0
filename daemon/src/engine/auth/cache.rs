//! The credentials of a project's login, shared by all its pages.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use soakd_config::Credentials;
use tokio::{
    sync::{Mutex, MutexGuard},
    time::Instant,
};

use crate::engine::error::LoginScenarioError;

/// A failed login scenario is not repeated for this long, since retrying a wrong password could lock the account.
const LOGIN_RETRY_DELAY: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct AuthCache {
    /// The result of the last login. The mutex is held for the duration of a login.
    auth_state: Mutex<Option<Rc<AuthState>>>,
    /// The time and error of the last failed login scenario.
    last_failure: RefCell<Option<(Instant, Arc<LoginScenarioError>)>>,
    page_open_lock: Mutex<()>,
    /// Whether no page has rotated a token so far. `None` until a page has opened with credentials.
    has_stable_tokens: Cell<Option<bool>>,
}

impl AuthCache {
    /// The credentials of the last login. `None` before the first login, and during a login.
    pub fn get_credentials(&self) -> Option<Arc<Credentials>> {
        self.auth_state.try_lock().ok()?.as_ref().map(|auth_state| auth_state.get_credentials())
    }

    /// Allows the login scenario to be retried immediately.
    pub fn clear_failure(&self) {
        self.last_failure.take();
    }

    pub(in crate::engine) fn record_failure(&self, error: LoginScenarioError) -> Arc<LoginScenarioError> {
        let error = Arc::new(error);
        self.last_failure.replace(Some((Instant::now(), Arc::clone(&error))));
        error
    }

    /// The error of the login scenario, if it failed within `LOGIN_RETRY_DELAY`.
    pub(in crate::engine) fn get_recent_failure(&self) -> Option<Arc<LoginScenarioError>> {
        let (failed_at, error) = self.last_failure.borrow().clone()?;
        (failed_at.elapsed() < LOGIN_RETRY_DELAY).then_some(error)
    }

    pub(in crate::engine) async fn lock_auth_state(&self) -> MutexGuard<'_, Option<Rc<AuthState>>> {
        self.auth_state.lock().await
    }

    /// Makes the next page log in again. An expired state is kept, since the next login checks whether it was accepted.
    pub(in crate::engine) async fn discard_auth_state(&self) {
        self.auth_state.lock().await.take_if(|auth_state| !auth_state.is_expired());
    }

    /// Serializes the opening of pages unless tokens are known to be stable. Two pages that open concurrently would
    /// both present the same single-use refresh token.
    pub(in crate::engine) async fn lock_page_opening(&self) -> Option<MutexGuard<'_, ()>> {
        if self.has_stable_tokens.get() == Some(true) { None } else { Some(self.page_open_lock.lock().await) }
    }

    pub(super) fn record_rotation_check(&self, has_rotated: bool) {
        let has_rotated_before = self.has_stable_tokens.get() == Some(false);
        self.has_stable_tokens.set(Some(!has_rotated && !has_rotated_before));
    }
}

/// The credentials from one login, and how the app has responded to them.
pub(in crate::engine) struct AuthState {
    credentials: RefCell<Arc<Credentials>>,
    /// The secrets before any token rotation. New secrets that differ show that the storage state file or an
    /// environment variable has changed.
    initial_secrets: Vec<String>,
    /// Whether a page was logged in when it opened with these credentials.
    was_accepted: Cell<bool>,
    /// Whether a page was logged out when it opened with these credentials, which makes their rotated tokens useless.
    was_rejected: Cell<bool>,
    /// Whether a page was found to be logged out at any time.
    is_expired: Cell<bool>,
}

impl AuthState {
    /// If `credentials` has the same secrets as `previous` had initially, their source is unchanged and still has the
    /// tokens that earlier pages consumed. The rotated credentials of `previous` are then used instead.
    pub fn new(credentials: Credentials, previous: Option<&Self>) -> Self {
        let initial_secrets = credentials.secrets.clone();
        let credentials = match previous {
            Some(previous) if previous.initial_secrets == initial_secrets && !previous.was_rejected.get() => {
                previous.get_credentials()
            }
            _ => Arc::new(credentials),
        };
        Self {
            credentials: RefCell::new(credentials),
            initial_secrets,
            was_accepted: Cell::new(false),
            was_rejected: Cell::new(false),
            is_expired: Cell::new(false),
        }
    }

    pub fn get_credentials(&self) -> Arc<Credentials> {
        Arc::clone(&self.credentials.borrow())
    }

    pub fn was_accepted(&self) -> bool {
        self.was_accepted.get()
    }

    pub fn is_expired(&self) -> bool {
        self.is_expired.get()
    }

    pub(super) fn update_credentials<T>(&self, update: impl FnOnce(&mut Credentials) -> T) -> T {
        update(Arc::make_mut(&mut self.credentials.borrow_mut()))
    }

    pub(super) fn mark_accepted(&self) {
        self.was_accepted.set(true);
    }

    pub(super) fn mark_rejected(&self) {
        self.was_rejected.set(true);
    }

    pub(super) fn mark_expired(&self) {
        self.is_expired.set(true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_credentials(secret: &str) -> Credentials {
        Credentials { secrets: vec![secret.into()], ..Credentials::default() }
    }

    #[test]
    fn rotated_credentials_are_kept_until_the_source_changes_or_they_are_rejected() {
        let previous = AuthState::new(create_credentials("initial"), None);
        previous.update_credentials(|credentials| *credentials = create_credentials("rotated"));
        let renew_credentials = |secret| AuthState::new(create_credentials(secret), Some(&previous)).get_credentials();
        assert_eq!(renew_credentials("initial").secrets, ["rotated"]);
        assert_eq!(renew_credentials("edited").secrets, ["edited"]);
        previous.mark_rejected();
        assert_eq!(renew_credentials("initial").secrets, ["initial"]);
    }

    #[tokio::test]
    async fn pages_open_concurrently_only_while_no_token_has_ever_rotated() {
        let cache = AuthCache::default();
        assert!(cache.lock_page_opening().await.is_some());
        cache.record_rotation_check(false);
        assert!(cache.lock_page_opening().await.is_none());
        cache.record_rotation_check(true);
        cache.record_rotation_check(false);
        assert!(cache.lock_page_opening().await.is_some());
    }

    #[test]
    fn login_failure_is_remembered_until_it_is_cleared() {
        let cache = AuthCache::default();
        cache.record_failure(LoginScenarioError::EndedOnLoginPage);
        assert!(matches!(cache.get_recent_failure().as_deref(), Some(LoginScenarioError::EndedOnLoginPage)));
        cache.clear_failure();
        assert!(cache.get_recent_failure().is_none());
    }
}
