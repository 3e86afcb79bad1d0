//! The `Fetch` domain: continues or blocks each intercepted request.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, FulfillRequestParams, HeaderEntry},
    network::ErrorReason,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use url::{Origin, Url};

use super::{
    params::{ResourceType, parse_params},
    request_throttle::RequestThrottle,
};
use crate::{
    connection::Connection,
    constants::SIMULATED_STATUS_TEXT,
    context::PageTarget,
    request_policy::{Access, BlockedResponse, RequestPolicy},
    secrets,
    shared::Shared,
    state::{
        TabState,
        auth_headers::AuthHeaders,
        navigation::NavigationState,
        user_events::{UserEvent, UserEventLog},
    },
    traffic::{authorizer::RequestAuthorizer, http::HttpRequest},
};

pub(super) enum FetchEvent {
    RequestPaused(PausedRequest),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PausedRequest {
    request_id: String,
    /// The request's id in the events of the `Network` domain.
    network_id: String,
    frame_id: String,
    resource_type: ResourceType,
    request: Request,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    url: String,
    method: String,
    headers: HashMap<String, String>,
    post_data_entries: Vec<PostDataEntry>,
}

#[derive(Deserialize)]
struct PostDataEntry {
    /// A part of the request body, in Base64. It is absent for a file or a stream.
    bytes: Option<String>,
}

impl FetchEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "requestPaused" => parse_params(params).map(Self::RequestPaused),
            _ => None,
        }
    }
}

impl Request {
    fn get_header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Returns `None` unless the whole body is available and is valid UTF-8.
    fn decode_body(&self) -> Option<String> {
        let mut body = Vec::new();
        for entry in &self.post_data_entries {
            body.extend(BASE64.decode(entry.bytes.as_ref()?).ok()?);
        }
        String::from_utf8(body).ok()
    }

    fn register_tokens(&self) {
        if let Some((_, query)) = self.url.split_once('?') {
            secrets::register_tokens_in_text(query);
        }
        for (name, value) in &self.headers {
            secrets::register_tokens_in_header(name, value);
        }
    }
}

pub(super) struct FetchHandler {
    connection: Connection,
    main_frame_id: String,
    request_policy: Arc<RequestPolicy>,
    authorizer: Shared<RequestAuthorizer>,
    auth_headers: Shared<AuthHeaders>,
    navigation: Shared<NavigationState>,
    user_events: Shared<UserEventLog>,
    throttle: Shared<RequestThrottle>,
    /// The target ids of popups, which are also the ids of their main frames.
    popup_ids: Shared<HashSet<String>>,
}

impl FetchHandler {
    pub fn new(
        connection: &Connection,
        target: &PageTarget,
        state: &TabState,
        throttle: Shared<RequestThrottle>,
        popup_ids: Shared<HashSet<String>>,
    ) -> Self {
        Self {
            connection: connection.clone(),
            main_frame_id: target.target_id.clone(),
            request_policy: Arc::clone(&state.request_policy),
            authorizer: state.authorizer.clone(),
            auth_headers: state.auth_headers.clone(),
            navigation: state.navigation.clone(),
            user_events: state.user_events.clone(),
            throttle,
            popup_ids,
        }
    }

    pub fn handle_event(&self, FetchEvent::RequestPaused(paused_request): FetchEvent) {
        let is_from_popup = self.popup_ids.lock().contains(&paused_request.frame_id);
        if self.is_forbidden_navigation(&paused_request) {
            if let Ok(url) = Url::parse(&paused_request.request.url) {
                self.user_events.lock().record_event(UserEvent::NavigationBlocked(url.origin().ascii_serialization()));
            }
            self.abort_request(paused_request);
        } else if is_from_popup {
            self.abort_request(paused_request);
        } else {
            self.apply_request_policy(paused_request);
        }
    }

    fn is_forbidden_navigation(&self, paused_request: &PausedRequest) -> bool {
        paused_request.resource_type == ResourceType::Document
            && paused_request.frame_id == self.main_frame_id
            && !self.navigation.lock().policy.allows_url(&paused_request.request.url)
    }

    fn apply_request_policy(&self, paused_request: PausedRequest) {
        let request = &paused_request.request;
        request.register_tokens();
        let Some(url) = Url::parse(&request.url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return self.continue_request(paused_request);
        };
        let origin = url.origin();
        let body = request.decode_body().unwrap_or_default();
        let content_type = request.get_header("content-type").unwrap_or_default();
        let access =
            self.classify_request(&HttpRequest { method: &request.method, url: &url, content_type, body: &body });
        let is_allowed = self.authorizer.lock().authorize_request(access, &request.method, &origin);
        if is_allowed {
            return self.continue_request(paused_request);
        }
        // A page cannot observe the outcome of a beacon or a CSP report.
        if !matches!(paused_request.resource_type, ResourceType::Ping | ResourceType::CspViolationReport) {
            self.authorizer.lock().record_observable_blocked_request(&request.method, &url, &body);
        }
        self.block_request(paused_request, access, &origin);
    }

    /// A token refresh counts as a read, so that the login stays valid.
    fn classify_request(&self, request: &HttpRequest) -> Access {
        let is_login_origin = self.auth_headers.lock().is_login_origin(request.url, &self.request_policy);
        if is_login_origin && request.is_token_refresh() { Access::Read } else { request.classify() }
    }

    fn continue_request(&self, PausedRequest { request_id, network_id, request, .. }: PausedRequest) {
        let mut command = ContinueRequestParams::new(request_id);
        command.headers = self.auth_headers.lock().merge_headers(&request.url, request.headers);
        self.throttle.lock().continue_request(network_id, command);
    }

    fn block_request(&self, paused_request: PausedRequest, access: Access, origin: &Origin) {
        if paused_request.resource_type == ResourceType::Document {
            self.abort_request(paused_request);
        } else if access == Access::Read || self.request_policy.blocked_response == BlockedResponse::NetworkError {
            let command = FailRequestParams::new(paused_request.request_id, ErrorReason::BlockedByClient);
            self.connection.send_without_waiting(None, command);
        } else {
            self.simulate_success(paused_request, origin);
        }
    }

    /// Unlike any other failure, an aborted navigation does not replace the frame's document with an error page.
    fn abort_request(&self, paused_request: PausedRequest) {
        self.connection
            .send_without_waiting(None, FailRequestParams::new(paused_request.request_id, ErrorReason::Aborted));
    }

    fn simulate_success(&self, PausedRequest { request_id, request, .. }: PausedRequest, origin: &Origin) {
        let (status, body) = if request.method == "POST" { (200, "{}") } else { (204, "") };
        let may_depend_on_response = self.authorizer.lock().may_depend_on_response(origin);
        let status_text = if may_depend_on_response { SIMULATED_STATUS_TEXT } else { "OK" };
        let command = FulfillRequestParams {
            response_phrase: Some(status_text.to_owned()),
            body: Some(BASE64.encode(body).into()),
            response_headers: Some(vec![
                HeaderEntry::new("Content-Type", "application/json"),
                HeaderEntry::new("Access-Control-Allow-Origin", request.get_header("origin").unwrap_or("*")),
                HeaderEntry::new("Access-Control-Allow-Credentials", "true"),
            ]),
            ..FulfillRequestParams::new(request_id, status)
        };
        self.connection.send_without_waiting(None, command);
    }
}
