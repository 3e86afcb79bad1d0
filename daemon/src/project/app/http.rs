//! GET requests to the app from outside the browser.

use std::{
    io::{self, Read},
    time::Duration,
};

use soakd_config::{Credentials, is_loopback};
use ureq::{Body, http::Response};
use url::Url;

use crate::support::http_client::{HttpClientOptions, create_http_client};

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);

/// Does not follow redirects, which could send `credentials` to another site.
pub fn get_response(url: &Url, credentials: Option<&Credentials>) -> Result<Response<Body>, ureq::Error> {
    let is_remote = !is_loopback(&url.origin());
    let client = create_http_client(HttpClientOptions {
        timeout: RESPONSE_TIMEOUT,
        uses_proxy: is_remote,
        verifies_certificates: is_remote,
    });
    // A default value, so that an `Accept` header in `credentials` replaces it.
    let mut request = client.get(url.as_str()).config().accept("text/html,*/*").build();
    for (name, value) in credentials.map_or_default(|credentials| credentials.get_request_headers(url)) {
        request = request.header(name, value);
    }
    request.call()
}

/// Reads at most the first `max_bytes` of the body of `response`.
pub fn read_body(response: &mut Response<Body>, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    response.body_mut().as_reader().take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
