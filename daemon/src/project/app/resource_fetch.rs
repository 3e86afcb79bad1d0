//! Fetches the app's pages, scripts and stylesheets, for availability checks and build detection.

use soakd_config::{Credentials, is_same_server};
use ureq::{Body, http::Response};
use url::Url;

use super::{
    error::AppUnavailableError,
    http::{get_response, read_body},
};
use crate::support::secret_urls::redact_url_with_path;

const MAX_BODY_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Resource {
    /// The response body, or the status if the request was not successful.
    pub text: String,
    pub is_html: bool,
    /// The response has a `Last-Modified` header, so it is assumed to contain no per-request content.
    pub is_static_file: bool,
    /// The server rejected the credentials, so the response does not identify the build.
    pub is_unauthorized: bool,
}

/// Succeeds if any of `page_urls` responds without a 5xx status. The runs of the other pages report their errors.
pub fn check_any_page_responds(page_urls: &[Url]) -> Result<(), AppUnavailableError> {
    let mut last_error = AppUnavailableError::NoUrl;
    for url in page_urls {
        match send_request(url, None)?.map(|response| response.status()) {
            Some(status) if status.is_server_error() => {
                let url = redact_url_with_path(url).to_string();
                last_error = AppUnavailableError::ServerError { url, status: status.as_u16() };
            }
            _ => return Ok(()),
        }
    }
    Err(last_error)
}

/// Follows one redirect, and only to another origin of the same server.
pub fn fetch_resource(url: &Url, credentials: Option<&Credentials>) -> Result<Resource, AppUnavailableError> {
    let Some(mut response) = send_request(url, credentials)? else { return Ok(Resource::default()) };
    if let Some(alias_url) = get_redirect_to_alias(&response, url) {
        let mut alias_credentials = credentials.cloned().unwrap_or_default();
        if alias_credentials.is_alias(&alias_url.origin()) {
            alias_credentials.add_alias(&alias_url.origin());
        }
        response = send_request(&alias_url, Some(&alias_credentials))?.unwrap_or(response);
    }
    let status = response.status();
    let is_static_file = response.headers().contains_key("last-modified");
    let is_html = response.body().mime_type() == Some("text/html");
    let is_unauthorized = credentials.is_some() && (status.is_redirection() || matches!(status.as_u16(), 401 | 403));
    let text = if status.is_success() {
        let body = read_body(&mut response, MAX_BODY_BYTES).map_err(|cause| {
            AppUnavailableError::IncompleteResponse { url: redact_url_with_path(url).to_string(), cause }
        })?;
        String::from_utf8_lossy_owned(body)
    } else {
        status.to_string()
    };
    Ok(Resource { text, is_html, is_static_file, is_unauthorized })
}

fn get_redirect_to_alias(response: &Response<Body>, request_url: &Url) -> Option<Url> {
    let location = request_url.join(response.headers().get("location")?.to_str().ok()?).ok()?;
    let is_alias =
        location.origin() != request_url.origin() && is_same_server(&location.origin(), &request_url.origin());
    is_alias.then_some(location)
}

/// Returns `None` if the certificate is not trusted. The server is up in that case, and Chrome, which also trusts the
/// user's own certificate authorities, decides whether the page can be opened.
fn send_request(url: &Url, credentials: Option<&Credentials>) -> Result<Option<Response<Body>>, AppUnavailableError> {
    match get_response(url, credentials) {
        Ok(response) => Ok(Some(response)),
        Err(error) if is_certificate_error(&error) => Ok(None),
        Err(error) => {
            let url = redact_url_with_path(url).to_string();
            Err(AppUnavailableError::RequestFailed { url, cause: Box::new(error) })
        }
    }
}

fn is_certificate_error(error: &ureq::Error) -> bool {
    let tls_error = match error {
        ureq::Error::Rustls(error) => Some(error),
        // rustls wraps a handshake failure in an `io::Error`.
        ureq::Error::Io(error) => error.get_ref().and_then(|source| source.downcast_ref()),
        _ => None,
    };
    matches!(tls_error, Some(rustls::Error::InvalidCertificate(_)))
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn certificate_error_is_distinguished_from_other_connection_errors() {
        let wrap_in_io_error = |error| ureq::Error::from(io::Error::new(io::ErrorKind::InvalidData, error));
        let unknown_issuer = rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer);
        assert!(is_certificate_error(&wrap_in_io_error(unknown_issuer.clone())));
        assert!(is_certificate_error(&ureq::Error::from(unknown_issuer)));
        assert!(!is_certificate_error(&wrap_in_io_error(rustls::Error::DecryptError)));
        assert!(!is_certificate_error(&ureq::Error::from(io::Error::from(io::ErrorKind::ConnectionRefused))));
    }
}
