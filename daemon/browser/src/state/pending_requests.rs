//! The page's requests that have not completed.

use std::{collections::HashMap, time::Duration};

use tokio::time::Instant;

/// A `fetch` whose body the page never reads never completes, so it counts as complete after this long without data.
const BODY_IDLE_TIMEOUT: Duration = Duration::from_millis(40);

/// The pending requests, by request id.
#[derive(Default)]
pub(crate) struct PendingRequests(HashMap<String, PendingRequest>);

pub(crate) struct PendingRequest {
    pub is_get: bool,
    pub url: String,
    started_at: Instant,
    /// When data last arrived. It is set only for a `fetch` whose response has started.
    last_data_at: Option<Instant>,
}

impl PendingRequests {
    pub fn insert(&mut self, request_id: String, method: &str, url: String) {
        let request = PendingRequest { is_get: method == "GET", url, started_at: Instant::now(), last_data_at: None };
        self.0.insert(request_id, request);
    }

    pub fn get(&self, request_id: &str) -> Option<&PendingRequest> {
        self.0.get(request_id)
    }

    pub fn remove(&mut self, request_id: &str) -> Option<PendingRequest> {
        self.0.remove(request_id)
    }

    /// Starts [`BODY_IDLE_TIMEOUT`] for a `fetch` that has received its response headers.
    pub fn start_idle_timeout(&mut self, request_id: &str) {
        if let Some(request) = self.0.get_mut(request_id) {
            request.last_data_at = Some(Instant::now());
        }
    }

    /// Restarts the request's idle timeout, if it has one.
    pub fn record_data(&mut self, request_id: &str) {
        if let Some(PendingRequest { last_data_at: Some(time), .. }) = self.0.get_mut(request_id) {
            *time = Instant::now();
        }
    }

    /// Removes the idle requests, and returns the URL of each other request that started at or after `since`.
    pub fn evict_idle_and_list_urls(&mut self, since: Instant) -> impl Iterator<Item = &str> {
        self.0.retain(|_, request| request.last_data_at.is_none_or(|time| time.elapsed() < BODY_IDLE_TIMEOUT));
        self.0.values().filter(move |request| request.started_at >= since).map(|request| request.url.as_str())
    }
}
