//! The `Network` domain: tracks pending requests, counts failures, and registers the tokens in headers.

use std::{collections::HashMap, sync::Arc};

use serde::Deserialize;
use serde_json::value::RawValue;
use url::Url;

use super::{
    params::{ResourceType, parse_params},
    request_throttle::RequestThrottle,
};
use crate::{
    context::PageTarget,
    page_events::{PageEvents, push_bounded},
    request_policy::RequestPolicy,
    secrets,
    shared::Shared,
    state::{TabState, auth_headers::AuthHeaders, navigation::NavigationState, pending_requests::PendingRequests},
    traffic::authorizer::RequestAuthorizer,
};

/// The prefixes of Chrome's error codes for an invalid or cancelled request or response. `ERR_FAILED` is a CORS error.
/// Network and server failures have far more codes, so every other code counts as an outage.
const REQUEST_ERROR_PREFIXES: &[&str] = &[
    "ERR_ABORTED",
    "ERR_ALPN_",
    "ERR_BLOCKED_",
    "ERR_CACHE_MISS",
    "ERR_CONTENT_DECODING_",
    "ERR_DISALLOWED_",
    "ERR_FAILED",
    "ERR_H2_OR_QUIC_REQUIRED",
    "ERR_INSUFFICIENT_RESOURCES",
    "ERR_INVALID_REDIRECT",
    "ERR_INVALID_URL",
    "ERR_RESPONSE_HEADERS_MULTIPLE_",
    "ERR_SSL_PROTOCOL_ERROR",
    "ERR_TOO_MANY_REDIRECTS",
    "ERR_UNKNOWN_URL_SCHEME",
    "ERR_UNSAFE_",
    "ERR_UPLOAD_",
];

pub(super) enum NetworkEvent {
    RequestWillBeSent(RequestWillBeSent),
    /// The complete headers of a request or a response, including cookies.
    ExtraInfo(ExtraInfo),
    ResponseReceived(ResponseReceived),
    DataReceived(RequestReference),
    LoadingFinished(RequestReference),
    LoadingFailed(LoadingFailed),
    WebSocketCreated,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct RequestWillBeSent {
    request_id: String,
    r#type: ResourceType,
    request: Request,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
    method: String,
}

#[derive(Deserialize)]
pub(super) struct ExtraInfo {
    headers: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ResponseReceived {
    request_id: String,
    frame_id: String,
    r#type: ResourceType,
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    url: String,
    status: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RequestReference {
    request_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LoadingFailed {
    request_id: String,
    r#type: ResourceType,
    error_text: String,
    #[serde(rename = "canceled")]
    is_cancelled: bool,
    blocked_reason: Option<String>,
}

impl NetworkEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "requestWillBeSent" => parse_params(params).map(Self::RequestWillBeSent),
            "requestWillBeSentExtraInfo" | "responseReceivedExtraInfo" => parse_params(params).map(Self::ExtraInfo),
            "responseReceived" => parse_params(params).map(Self::ResponseReceived),
            "dataReceived" => parse_params(params).map(Self::DataReceived),
            "loadingFinished" => parse_params(params).map(Self::LoadingFinished),
            "loadingFailed" => parse_params(params).map(Self::LoadingFailed),
            "webSocketCreated" => Some(Self::WebSocketCreated),
            _ => None,
        }
    }
}

pub(super) struct NetworkHandler {
    main_frame_id: String,
    request_policy: Arc<RequestPolicy>,
    authorizer: Shared<RequestAuthorizer>,
    auth_headers: Shared<AuthHeaders>,
    navigation: Shared<NavigationState>,
    pending_requests: Shared<PendingRequests>,
    page_events: Shared<PageEvents>,
    throttle: Shared<RequestThrottle>,
}

impl NetworkHandler {
    pub fn new(target: &PageTarget, state: &TabState, throttle: Shared<RequestThrottle>) -> Self {
        Self {
            main_frame_id: target.target_id.clone(),
            request_policy: Arc::clone(&state.request_policy),
            authorizer: state.authorizer.clone(),
            auth_headers: state.auth_headers.clone(),
            navigation: state.navigation.clone(),
            pending_requests: state.pending_requests.clone(),
            page_events: state.page_events.clone(),
            throttle,
        }
    }

    pub fn handle_event(&self, event: NetworkEvent) {
        match event {
            NetworkEvent::RequestWillBeSent(event) => self.handle_request(event),
            NetworkEvent::ExtraInfo(ExtraInfo { headers }) => {
                for (name, value) in &headers {
                    secrets::register_tokens_in_header(name, value);
                }
            }
            NetworkEvent::ResponseReceived(event) => self.handle_response(event),
            NetworkEvent::DataReceived(event) => self.pending_requests.lock().record_data(&event.request_id),
            NetworkEvent::LoadingFinished(event) => {
                self.throttle.lock().release_slot(&event.request_id);
                self.pending_requests.lock().remove(&event.request_id);
            }
            NetworkEvent::LoadingFailed(event) => self.handle_failure(event),
            NetworkEvent::WebSocketCreated => self.authorizer.lock().record_socket_use(),
        }
    }

    fn handle_request(&self, RequestWillBeSent { request_id, r#type: resource_type, request }: RequestWillBeSent) {
        use ResourceType::{Document, EventSource, Media, Other, Ping};

        if !request.url.starts_with("http") {
            return;
        }
        self.page_events.lock().request_count += 1;
        // Each hop of a redirect has the id of the original request.
        let previous_url = self.pending_requests.lock().get(&request_id).map(|previous| previous.url.clone());
        let is_redirect_from_credentialed_url =
            previous_url.is_some_and(|url| self.auth_headers.lock().sends_credentials_to(&url));
        if is_redirect_from_credentialed_url && resource_type != Document {
            push_bounded(&mut self.page_events.lock().redirect_urls, request.url.clone());
        }
        // Streams and beacons need not complete, and a worker's script completes in the worker's own session.
        if !matches!(resource_type, EventSource | Media | Ping | Other) {
            self.pending_requests.lock().insert(request_id, &request.method, request.url);
        }
    }

    fn handle_response(&self, event: ResponseReceived) {
        let ResponseReceived { request_id, frame_id, r#type: resource_type, response } = event;
        self.throttle.lock().release_slot(&request_id);
        if resource_type == ResourceType::Fetch {
            self.pending_requests.lock().start_idle_timeout(&request_id);
        }
        if resource_type == ResourceType::Document && frame_id == self.main_frame_id {
            let mut navigation = self.navigation.lock();
            navigation.document_status = Some(response.status);
            navigation.document_origin = Url::parse(&response.url).ok().map(|url| url.origin());
        }
        if response.status == 401 && self.is_read_from_login_origin(&request_id, &response.url) {
            self.page_events.lock().is_unauthorized = true;
        }
        let is_default_favicon = resource_type == ResourceType::Other && response.url.ends_with("/favicon.ico");
        if response.status >= 400 && !is_default_favicon {
            self.page_events.lock().failed_request_count += 1;
        }
    }

    /// Only a read indicates an expired login. A write may get 401 because of generated input, such as a wrong password.
    fn is_read_from_login_origin(&self, request_id: &str, url: &str) -> bool {
        let is_get = self.pending_requests.lock().get(request_id).is_some_and(|request| request.is_get);
        is_get && Url::parse(url).is_ok_and(|url| self.auth_headers.lock().is_login_origin(&url, &self.request_policy))
    }

    fn handle_failure(&self, event: LoadingFailed) {
        use ResourceType::{Fetch, Script, Stylesheet, Xhr};

        self.throttle.lock().release_slot(&event.request_id);
        let request = self.pending_requests.lock().remove(&event.request_id);
        let mut page_events = self.page_events.lock();
        // A font or an image that fails to load causes no exception.
        let may_cause_exception = matches!(event.r#type, Fetch | Xhr | Script | Stylesheet);
        if may_cause_exception
            && is_outage(&event.error_text)
            && let Some(request) = request
            && let Ok(url) = Url::parse(&request.url)
        {
            page_events.unreachable_origin = Some(url.origin().ascii_serialization());
        }
        let is_blocked = event.blocked_reason.is_some() || event.error_text.contains("BLOCKED_BY_CLIENT");
        if !event.is_cancelled && !is_blocked {
            page_events.failed_request_count += 1;
        }
    }
}

/// Whether `error_text`, such as `net::ERR_CONNECTION_REFUSED`, indicates a failure of the server or the network.
fn is_outage(error_text: &str) -> bool {
    let Some(code) = error_text.strip_prefix("net::") else { return false };
    !REQUEST_ERROR_PREFIXES.iter().any(|prefix| code.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::is_outage;

    #[test]
    fn network_error_is_an_outage_unless_listed_as_a_request_error() {
        for code in ["CONNECTION_REFUSED", "SOCKET_NOT_CONNECTED", "NETWORK_CHANGED", "HTTP2_PROTOCOL_ERROR"] {
            assert!(is_outage(&format!("net::ERR_{code}")), "{code}");
        }
        for error in ["net::ERR_FAILED", "net::ERR_INVALID_REDIRECT", "net::ERR_BLOCKED_BY_CLIENT.Inspector", ""] {
            assert!(!is_outage(error), "{error}");
        }
    }
}
