//! The policy that decides which requests and WebSocket messages may leave the browser.

use soakd_config::{AllowedWrites, is_loopback, is_same_domain, is_same_server};
use url::Origin;

#[derive(Clone, Debug)]
pub struct RequestPolicy {
    /// The app's origin, which may always be read.
    pub app_origin: Origin,
    /// The origins that may be read and written in every input phase.
    pub allowed_writes: AllowedWrites,
    /// Whether any other origin may be read.
    pub allows_external_reads: bool,
    pub blocked_response: BlockedResponse,
}

/// What the page receives for a blocked write. A finding must not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockedResponse {
    NetworkError,
    /// A 2xx status that no server sent.
    SimulatedSuccess,
}

/// The source of the page's input so far. The phase only advances,
/// because a write may be sent long after the input that caused it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputPhase {
    NoInput,
    /// Only steps that the user wrote or recorded.
    UserInput,
    /// Steps of a walk, an agent or a model.
    GeneratedInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockedRequest {
    pub origin: String,
    pub method: String,
    /// The origin is neither the app's nor loopback, so `--allow-writes` does not cover it.
    pub is_external_origin: bool,
}

impl Access {
    pub fn from_is_read(is_read: bool) -> Self {
        if is_read { Self::Read } else { Self::Write }
    }
}

impl RequestPolicy {
    /// Allows reads from `app` and loopback, and the writes that [`InputPhase`] allows to loopback.
    pub fn for_app(app: Origin) -> Self {
        Self {
            app_origin: app,
            allowed_writes: AllowedWrites::default(),
            allows_external_reads: false,
            blocked_response: BlockedResponse::NetworkError,
        }
    }

    pub(crate) fn allows_access(&self, access: Access, origin: &Origin, phase: InputPhase) -> bool {
        if self.allowed_writes.includes(origin) {
            return true;
        }
        match access {
            Access::Read => self.allows_external_reads || !self.is_external_origin(origin),
            Access::Write => is_loopback(origin) && phase < InputPhase::GeneratedInput,
        }
    }

    /// Whether `origin` is neither the app's nor loopback.
    pub(crate) fn is_external_origin(&self, origin: &Origin) -> bool {
        !is_loopback(origin) && !is_same_server(origin, &self.app_origin)
    }

    /// Whether `origin` may be the app's own backend.
    pub(crate) fn is_first_party(&self, origin: &Origin) -> bool {
        !self.is_external_origin(origin) || is_same_domain(origin, &self.app_origin)
    }
}

#[cfg(test)]
mod tests {
    use super::{Access::*, InputPhase::*, *};

    fn parse_origin(url: &str) -> Origin {
        url::Url::parse(url).unwrap().origin()
    }

    fn create_policy(origins: &[&str], includes_loopback: bool) -> RequestPolicy {
        let origins = origins.iter().copied().map(parse_origin).collect();
        let allowed_writes = AllowedWrites { origins, includes_loopback };
        RequestPolicy {
            allowed_writes,
            allows_external_reads: true,
            ..RequestPolicy::for_app(parse_origin("https://app.test"))
        }
    }

    #[test]
    fn loopback_is_writable_only_before_generated_input_unless_it_is_allowed() {
        for url in ["http://localhost:9", "http://127.0.0.2", "http://[::1]:8", "http://a.localhost"] {
            let origin = parse_origin(url);
            let allowed = [NoInput, UserInput, GeneratedInput]
                .map(|phase| create_policy(&[], false).allows_access(Write, &origin, phase));
            assert_eq!(allowed, [true, true, false], "{url}");
            assert!(create_policy(&[], true).allows_access(Write, &origin, GeneratedInput), "{url}");
        }
    }

    #[test]
    fn listed_origin_allows_writes_only_to_that_server() {
        let policy = create_policy(&["https://api.test", "http://localhost:3000"], false);
        for url in ["https://api.test", "http://localhost:3000", "http://127.0.0.1:3000"] {
            assert!(policy.allows_access(Write, &parse_origin(url), GeneratedInput), "{url}");
        }
        for url in [
            "https://app.test",
            "http://api.test",
            "https://api.test:8443",
            "http://localhost:3001",
            "http://a.localhost:3000",
        ] {
            assert!(!policy.allows_access(Write, &parse_origin(url), GeneratedInput), "{url}");
            assert!(policy.allows_access(Read, &parse_origin(url), GeneratedInput), "{url}");
        }
        assert!(!policy.allows_access(Write, &parse_origin("http://localhost.other.test"), NoInput));
    }

    #[test]
    fn app_origin_is_readable_when_external_reads_are_forbidden() {
        let policy = RequestPolicy::for_app(parse_origin("https://app.test"));
        assert!(policy.allows_access(Read, &parse_origin("https://app.test"), GeneratedInput));
        assert!(!policy.allows_access(Read, &parse_origin("https://fonts.test"), NoInput));
    }
}
