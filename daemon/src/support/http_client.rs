//! The HTTP client for all requests that do not come from the browser.

use std::time::Duration;

use ureq::{Agent, tls::TlsConfig};

#[derive(Clone, Copy, Debug)]
pub struct HttpClientOptions {
    /// The timeout of a whole request, including the response body.
    pub timeout: Duration,
    /// Whether a proxy that is set in the environment is used.
    pub uses_proxy: bool,
    pub verifies_certificates: bool,
}

/// The client follows no redirects, which could send credentials to another origin. It returns 4xx and 5xx responses
/// as `Ok`.
pub fn create_http_client(options: HttpClientOptions) -> Agent {
    let tls_config = TlsConfig::builder().disable_verification(!options.verifies_certificates).build();
    let mut config = Agent::config_builder()
        .timeout_global(Some(options.timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .tls_config(tls_config);
    if !options.uses_proxy {
        config = config.proxy(None);
    }
    config.build().new_agent()
}
