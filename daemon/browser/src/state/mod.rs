//! The state that a tab's commands and event handlers share.

pub(crate) mod auth_headers;
pub(crate) mod isolated_worlds;
pub(crate) mod navigation;
pub(crate) mod pending_requests;
pub(crate) mod snapshot_sink;
pub(crate) mod user_events;

use std::{collections::VecDeque, sync::Arc};

use self::{
    auth_headers::AuthHeaders, isolated_worlds::IsolatedWorlds, navigation::NavigationState,
    pending_requests::PendingRequests, snapshot_sink::SnapshotSink, user_events::UserEventLog,
};
use crate::{
    error::Error, page_events::PageEvents, request_policy::RequestPolicy, shared::Shared, tab_options::TabOptions,
    traffic::authorizer::RequestAuthorizer,
};

/// Each part has its own lock, and each command module or event handler receives only the parts that it uses.
/// No code holds two of these locks at once, or one of them across an `await`.
pub(crate) struct TabState {
    pub request_policy: Arc<RequestPolicy>,
    pub authorizer: Shared<RequestAuthorizer>,
    pub auth_headers: Shared<AuthHeaders>,
    pub navigation: Shared<NavigationState>,
    pub isolated_worlds: Shared<IsolatedWorlds>,
    pub pending_requests: Shared<PendingRequests>,
    pub page_events: Shared<PageEvents>,
    pub user_events: Shared<UserEventLog>,
    /// The texts with which the next `confirm` and `prompt` dialogs are accepted. While it is empty, they are dismissed.
    pub dialog_responses: Shared<VecDeque<String>>,
    /// The sink is present while a heap snapshot is being taken.
    pub snapshot_sink: Shared<Option<SnapshotSink>>,
    /// The error is present once the renderer has crashed or was killed.
    pub crash_error: Shared<Option<Error>>,
}

impl TabState {
    pub fn new(options: &TabOptions) -> Self {
        let request_policy = Arc::new(options.request_policy.clone());
        let authorizer = RequestAuthorizer::new(
            Arc::clone(&request_policy),
            options.traffic_profile.clone(),
            options.is_crypto_seeded,
        );
        Self {
            request_policy,
            authorizer: Shared::new(authorizer),
            auth_headers: Shared::default(),
            navigation: Shared::default(),
            isolated_worlds: Shared::default(),
            pending_requests: Shared::default(),
            page_events: Shared::default(),
            user_events: Shared::default(),
            dialog_responses: Shared::default(),
            snapshot_sink: Shared::default(),
            crash_error: Shared::default(),
        }
    }
}
