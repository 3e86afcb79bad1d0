//! The settings of a new tab.

use std::time::Duration;

use soakd_config::Viewport;
use url::Origin;

use crate::{constants::LOAD_TIMEOUT, request_policy::RequestPolicy, traffic::profile::SharedTrafficProfile};

pub struct TabOptions {
    pub viewport: Viewport,
    pub request_policy: RequestPolicy,
    pub traffic_profile: SharedTrafficProfile,
    /// Whether the main-world script seeds `crypto` randomness. If the page then uses it, all its writes are blocked.
    pub is_crypto_seeded: bool,
    /// A script that runs in the main world of every document, before the page's own scripts.
    pub main_world_script: String,
    /// A script that runs in an isolated world of every document, which shares only the DOM with the page.
    pub isolated_world_script: String,
    /// The `(name, value)` of an HTTP-only cookie for the app's origin.
    pub cookie: Option<(String, String)>,
    /// The initial value of `Tab::command_timeout`.
    pub command_timeout: Duration,
    /// The max time that a navigation waits for its response to start. A value below 30 s counts as 30 s.
    pub navigation_timeout: Duration,
}

impl TabOptions {
    /// Options with no page scripts, and with [`RequestPolicy::for_app`].
    pub fn for_app(app_origin: Origin, viewport: Viewport, command_timeout: Duration) -> Self {
        Self {
            viewport,
            request_policy: RequestPolicy::for_app(app_origin),
            traffic_profile: SharedTrafficProfile::default(),
            is_crypto_seeded: false,
            main_world_script: String::new(),
            isolated_world_script: String::new(),
            cookie: None,
            command_timeout,
            navigation_timeout: LOAD_TIMEOUT,
        }
    }
}
