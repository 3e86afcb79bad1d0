//! The writes that a page sent or attempted, and how far a block may have changed its behavior.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use url::Url;

use super::socket::TYPE_FIELDS;
use crate::request_policy::BlockedRequest;

const MAX_DISTINCT_BLOCKED_REQUEST_COUNT: usize = 50;
const MAX_ENDPOINT_COUNT: usize = 200;
/// The max length of the leading word that represents a non-JSON body in an endpoint signature.
const MAX_BODY_PREFIX_LENGTH: usize = 20;

/// The number of blocked requests by origin and method. Includes reads, if external requests are forbidden.
pub type BlockedRequestCounts = BTreeMap<BlockedRequest, u64>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WriteCounts {
    pub sent_count: u64,
    pub blocked_request_counts: BlockedRequestCounts,
}

/// What a page has observed of its blocked writes. The variants are in ascending order of their possible influence on
/// the page's behavior, so a page's exposure is the greatest variant that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlockedWriteExposure {
    /// Nothing was blocked, or only beacons, whose outcome a page cannot observe.
    #[default]
    None,
    /// The page received the network error or the simulated success status of a blocked write.
    ResponseStatus,
    /// A blocked write carried input to the app's backend, so the backend's later responses lack that input.
    StaleBackendData,
    /// The page read a simulated response's body, or a WebSocket message was dropped. Real content cannot be simulated.
    ResponseContent,
}

/// The blocked requests of one page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WriteLog {
    pub blocked_request_counts: BlockedRequestCounts,
    /// The number of blocked writes whose outcome the page can observe.
    pub observable_blocked_write_count: u64,
    /// The endpoint signatures of the blocked writes whose outcome the page can observe.
    pub blocked_endpoint_signatures: BTreeSet<String>,
    pub max_exposure: BlockedWriteExposure,
}

pub(crate) fn increment_blocked_count(counts: &mut BlockedRequestCounts, request: &BlockedRequest) {
    if counts.len() < MAX_DISTINCT_BLOCKED_REQUEST_COUNT || counts.contains_key(request) {
        *counts.entry(request.clone()).or_default() += 1;
    }
}

impl WriteLog {
    pub(crate) fn record_observable_blocked_write(&mut self, endpoint: String) {
        self.observable_blocked_write_count += 1;
        if self.blocked_endpoint_signatures.len() < MAX_ENDPOINT_COUNT {
            self.blocked_endpoint_signatures.insert(endpoint);
        }
    }

    /// Keeps the greater of the current exposure and `exposure`.
    pub(crate) fn update_max_exposure(&mut self, exposure: BlockedWriteExposure) {
        self.max_exposure = self.max_exposure.max(exposure);
    }
}

/// Returns a signature that is equal for writes that differ only in their ids and values.
pub(crate) fn get_endpoint_signature(method: &str, url: &Url, body: &str) -> String {
    let route: Vec<_> = url.path().split('/').filter(|segment| !segment.contains(char::is_numeric)).collect();
    // A Socket.IO packet has digits before its JSON.
    let shape = match serde_json::from_str(body.trim_start_matches(char::is_numeric)) {
        Ok(json) => describe_shape(&json),
        Err(_) => body.chars().take_while(|character| character.is_alphabetic()).take(MAX_BODY_PREFIX_LENGTH).collect(),
    };
    format!("{method} {}{} {shape}", url.authority(), route.join("/"))
}

fn describe_shape(json: &Value) -> String {
    match json {
        Value::Object(fields) => {
            let describe_field = |(name, value): (&String, &Value)| match value {
                Value::String(kind) if name == "operationName" || TYPE_FIELDS.contains(&name.as_str()) => kind.clone(),
                Value::Array(items) => format!("{name}[{}]", items.len().min(1)),
                _ => name.clone(),
            };
            fields.iter().map(describe_field).collect::<Vec<_>>().join(",")
        }
        Value::Array(items) => format!("[{}]", items.first().map_or_default(describe_shape)),
        Value::String(event_name) => event_name.clone(),
        _ => String::new(),
    }
}
