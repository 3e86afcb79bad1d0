//! The HTTP headers of a login, and the origins that receive its credentials.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::fetch::HeaderEntry;
use soakd_config::Credentials;
use url::{Origin, Url};

use crate::request_policy::{Access, InputPhase, RequestPolicy};

/// Both lists are empty if the tab has no login.
#[derive(Default)]
pub(crate) struct AuthHeaders {
    origins: Vec<Origin>,
    headers: Vec<(String, String)>,
}

impl AuthHeaders {
    pub fn new(credentials: &Credentials) -> Self {
        Self { origins: credentials.origins.clone(), headers: credentials.headers.clone() }
    }

    /// Whether the origin of `url` receives the credentials.
    pub fn sends_credentials_to(&self, url: &str) -> bool {
        self.has_login() && Url::parse(url).is_ok_and(|url| self.origins.contains(&url.origin()))
    }

    /// Whether the origin of `url` may issue the login's tokens. That includes an API on another loopback port.
    pub fn is_login_origin(&self, url: &Url, policy: &RequestPolicy) -> bool {
        let origin = url.origin();
        self.has_login()
            && (self.origins.contains(&origin) || policy.allows_access(Access::Write, &origin, InputPhase::NoInput))
    }

    /// Returns `request_headers` overridden by the login's headers, or `None` if a request to `url` gets none of them.
    /// Chrome pauses each hop of a redirect separately, so the headers never follow a redirect to another origin.
    pub fn merge_headers(&self, url: &str, mut request_headers: HashMap<String, String>) -> Option<Vec<HeaderEntry>> {
        if self.headers.is_empty() || !self.sends_credentials_to(url) {
            return None;
        }
        request_headers
            .retain(|name, _| !self.headers.iter().any(|(auth_name, _)| auth_name.eq_ignore_ascii_case(name)));
        let merged_headers = request_headers.into_iter().chain(self.headers.iter().cloned());
        Some(merged_headers.map(|(name, value)| HeaderEntry::new(name, value)).collect())
    }

    fn has_login(&self) -> bool {
        !self.origins.is_empty()
    }
}
