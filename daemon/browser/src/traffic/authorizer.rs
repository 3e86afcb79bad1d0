//! Applies the request policy to one page's requests and WebSocket messages, and records the outcomes.

use std::sync::Arc;

use url::{Origin, Url};

use super::{
    profile::SharedTrafficProfile,
    socket::{SocketClassifier, SocketMessage},
    write_log::{BlockedWriteExposure, WriteLog, get_endpoint_signature, increment_blocked_count},
};
use crate::request_policy::{Access, BlockedRequest, InputPhase, RequestPolicy};

/// The method that is reported for WebSocket traffic, in place of an HTTP method.
const SOCKET_METHOD: &str = "WebSocket";

#[derive(Clone, Copy)]
pub(crate) struct SocketAuthorization {
    pub is_allowed: bool,
    /// Whether the message is blocked, and the app may depend on a response to it.
    pub may_depend_on_dropped_message: bool,
}

pub(crate) struct RequestAuthorizer {
    pub write_log: WriteLog,
    policy: Arc<RequestPolicy>,
    profile: SharedTrafficProfile,
    socket_classifier: SocketClassifier,
    phase: InputPhase,
    /// The page is ready and has received no input since. A message that it repeats in this state is a heartbeat.
    is_idle: bool,
    is_crypto_seeded: bool,
    has_used_crypto: bool,
}

impl RequestAuthorizer {
    pub fn new(policy: Arc<RequestPolicy>, profile: SharedTrafficProfile, is_crypto_seeded: bool) -> Self {
        Self {
            write_log: WriteLog::default(),
            policy,
            profile,
            socket_classifier: SocketClassifier::new(),
            phase: InputPhase::NoInput,
            is_idle: false,
            is_crypto_seeded,
            has_used_crypto: false,
        }
    }

    pub fn enter_input_phase(&mut self, phase: InputPhase) {
        self.phase = self.phase.max(phase);
        self.is_idle = false;
    }

    pub fn mark_idle(&mut self) {
        self.is_idle = match self.phase {
            InputPhase::NoInput => true,
            // The retries of a setup scenario's blocked write must not be learned as heartbeats.
            InputPhase::UserInput => self.write_log.max_exposure < BlockedWriteExposure::ResponseContent,
            InputPhase::GeneratedInput => false,
        };
    }

    /// Returns whether the request may be sent. Counts a request that the policy blocks, and a write that is sent.
    pub fn authorize_request(&mut self, access: Access, method: &str, origin: &Origin) -> bool {
        if !self.policy.allows_access(access, origin, self.phase) {
            self.record_blocked_request(method, origin);
            return false;
        }
        if access == Access::Write {
            let mut profile = self.profile.lock();
            profile.needs_real_crypto |= self.has_used_crypto;
            // A seeded `crypto` value, such as a UUID, repeats in every run, so it must not reach a server. The engine
            // detects this case through `needs_real_crypto`, and reopens the page without seeding.
            if self.has_used_crypto && self.is_crypto_seeded {
                return false;
            }
            profile.write_counts.sent_count += 1;
        }
        true
    }

    pub fn authorize_socket_message(&mut self, message: &SocketMessage) -> SocketAuthorization {
        self.record_socket_use();
        let origin = get_http_origin(&message.url);
        let access = self.socket_classifier.classify(message, self.is_idle, &mut self.profile.lock().heartbeats);
        let is_allowed = self.authorize_request(access, SOCKET_METHOD, &origin);
        if !is_allowed {
            let text = message.text.as_deref().unwrap_or_default();
            self.write_log.record_observable_blocked_write(get_endpoint_signature(SOCKET_METHOD, &message.url, text));
        } else if access == Access::Write && self.phase < InputPhase::GeneratedInput && !self.is_idle {
            self.socket_classifier.record_handshake(message);
        }
        SocketAuthorization {
            is_allowed,
            may_depend_on_dropped_message: !is_allowed && self.may_depend_on_response(&origin),
        }
    }

    /// Whether the app may depend on the response to a blocked write to `origin`. A write to a third party before any
    /// input is assumed to be telemetry. Otherwise, telemetry would make every result on the page inconclusive.
    pub fn may_depend_on_response(&self, origin: &Origin) -> bool {
        self.phase >= InputPhase::UserInput || self.policy.is_first_party(origin)
    }

    /// Records a blocked HTTP request whose outcome the page can observe.
    pub fn record_observable_blocked_request(&mut self, method: &str, url: &Url, body: &str) {
        let loses_user_input = self.phase >= InputPhase::UserInput && self.policy.is_first_party(&url.origin());
        self.write_log.record_observable_blocked_write(get_endpoint_signature(method, url, body));
        self.write_log.update_max_exposure(if loses_user_input {
            BlockedWriteExposure::StaleBackendData
        } else {
            BlockedWriteExposure::ResponseStatus
        });
    }

    pub fn record_blocked_socket(&mut self, socket_url: &Url) {
        self.record_blocked_request(SOCKET_METHOD, &get_http_origin(socket_url));
    }

    pub fn record_socket_use(&self) {
        self.profile.lock().uses_sockets = true;
    }

    pub fn record_crypto_use(&mut self) {
        self.has_used_crypto = true;
    }

    pub fn needs_real_crypto(&self) -> bool {
        self.is_crypto_seeded && self.profile.lock().needs_real_crypto
    }

    fn record_blocked_request(&mut self, method: &str, origin: &Origin) {
        let request = BlockedRequest {
            method: method.to_owned(),
            origin: origin.ascii_serialization(),
            is_external_origin: self.policy.is_external_origin(origin),
        };
        increment_blocked_count(&mut self.write_log.blocked_request_counts, &request);
        increment_blocked_count(&mut self.profile.lock().write_counts.blocked_request_counts, &request);
    }
}

/// Maps the schemes `ws` and `wss` to `http` and `https`.
fn get_http_origin(socket_url: &Url) -> Origin {
    match socket_url.origin() {
        Origin::Tuple(scheme, host, port) => Origin::Tuple(scheme.replace("ws", "http"), host, port),
        opaque_origin => opaque_origin,
    }
}
