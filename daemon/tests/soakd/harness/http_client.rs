//! HTTP requests to soakd's own servers.

/// Creates an agent that ignores the proxy environment variables.
pub(super) fn create_agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().new_agent()
}

/// Returns the response body of a GET request. A 4xx or 5xx status is an error.
pub fn fetch_text(url: &url::Url) -> Result<String, ureq::Error> {
    create_agent().get(url.as_str()).call()?.body_mut().read_to_string()
}
