//! Limits the number of intercepted requests that are continued concurrently.
//!
//! Continued requests reach Chrome's network service in a burst. Above about 1,200 concurrent requests, it fails them
//! with `ERR_INSUFFICIENT_RESOURCES`.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use chromiumoxide::cdp::browser_protocol::fetch::ContinueRequestParams;

use crate::connection::Connection;

const MAX_CONCURRENT_REQUESTS: usize = 500;
/// A request's slot is released after this long, because it may be a long poll, or complete without an event.
const SLOT_TIMEOUT: Duration = Duration::from_secs(10);

/// Requests are identified by network id. All requests of workers have an empty id, so they share one slot.
pub(super) struct RequestThrottle {
    connection: Connection,
    /// When each request that has no response yet was continued.
    active_requests: HashMap<String, Instant>,
    queued_requests: VecDeque<(String, ContinueRequestParams)>,
}

impl RequestThrottle {
    pub fn new(connection: Connection) -> Self {
        Self { connection, active_requests: HashMap::new(), queued_requests: VecDeque::new() }
    }

    /// Sends `command` as soon as a slot is free.
    pub fn continue_request(&mut self, network_id: String, command: ContinueRequestParams) {
        self.queued_requests.push_back((network_id, command));
        self.send_queued_requests();
    }

    /// Called when the request `network_id` has received a response or has failed.
    pub fn release_slot(&mut self, network_id: &str) {
        self.active_requests.remove(network_id);
        self.send_queued_requests();
    }

    fn send_queued_requests(&mut self) {
        loop {
            if self.is_full() {
                self.active_requests.retain(|_, continued_at| continued_at.elapsed() < SLOT_TIMEOUT);
            }
            if self.is_full() {
                return;
            }
            let Some((network_id, command)) = self.queued_requests.pop_front() else { return };
            self.active_requests.insert(network_id, Instant::now());
            self.connection.send_without_waiting(None, command);
        }
    }

    fn is_full(&self) -> bool {
        self.active_requests.len() >= MAX_CONCURRENT_REQUESTS
    }
}
