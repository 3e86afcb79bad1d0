//! The main frame's current document, and the policy for replacing it.

use std::time::Duration;

use tokio::time::Instant;
use url::{Origin, Url};

/// A page can request a navigation that never starts, and Chrome sends no event for that.
const NAVIGATION_START_TIMEOUT: Duration = Duration::from_millis(200);

/// The navigations that the main frame may perform. Any other is aborted before its request is sent.
#[derive(Clone, Debug, Default)]
pub enum NavigationPolicy {
    #[default]
    AllowAll,
    SameOrigin(Origin),
    BlockAll,
}

impl NavigationPolicy {
    pub(crate) fn allows_url(&self, url: &str) -> bool {
        match self {
            Self::AllowAll => true,
            Self::SameOrigin(origin) => Url::parse(url).is_ok_and(|url| url.origin() == *origin),
            Self::BlockAll => false,
        }
    }
}

#[derive(Default)]
pub(crate) struct NavigationState {
    pub policy: NavigationPolicy,
    /// Whether the current document has fired its `load` event.
    pub has_loaded: bool,
    pub document_status: Option<u16>,
    pub document_origin: Option<Origin>,
    pub document_count: u64,
    /// When the pending navigation was requested, if there is one.
    requested_at: Option<Instant>,
    /// Whether the pending navigation has started.
    has_started: bool,
}

impl NavigationState {
    pub fn record_navigation_request(&mut self) {
        self.requested_at = Some(Instant::now());
    }

    pub fn record_navigation_start(&mut self) {
        self.has_started = true;
    }

    pub fn record_navigation_end(&mut self) {
        self.requested_at = None;
        self.has_started = false;
    }

    pub fn record_new_document(&mut self) {
        self.record_navigation_end();
        self.has_loaded = false;
        self.document_count += 1;
    }

    pub fn is_navigating(&self) -> bool {
        self.has_started || self.requested_at.is_some_and(|time| time.elapsed() < NAVIGATION_START_TIMEOUT)
    }
}
