//! Checks the `Host` header, the `Origin` header and the access token of each request, and adds security headers to
//! each response.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header, uri::Authority},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
};
use sha2::{Digest, Sha256};

/// Internal path prefixes. [`authorize_request`] adds one to every path, so a client cannot choose its prefix.
const PROTECTED_PREFIX: &str = "/protected";
const PUBLIC_PREFIX: &str = "/public";

/// The policy without its `script-src` directive, which is appended at run time.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; \
                                       connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const DEFAULT_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    // With `no-referrer`, a browser would submit the dashboard's forms with `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// Serves `protected_routes` under `/TOKEN/`, and `public_routes` under `/`.
pub fn create_authenticating_router(protected_routes: Router, public_routes: Router, token: Arc<str>) -> Router {
    let public_routes = public_routes
        .fallback(async || reject_request("Open the URL that soakd printed at startup: it contains the access token."));
    // A layer runs after its own router has matched a route, so the rewritten path is matched by an inner router.
    let inner_router =
        Router::new().nest_service(PROTECTED_PREFIX, protected_routes).nest_service(PUBLIC_PREFIX, public_routes);
    Router::new()
        .fallback_service(inner_router)
        .layer(middleware::from_fn_with_state(token, authorize_request))
        .layer(middleware::map_response(add_default_headers))
}

/// Replaces a leading token segment with [`PROTECTED_PREFIX`], and prepends [`PUBLIC_PREFIX`] to any other path.
async fn authorize_request(State(token): State<Arc<str>>, mut request: Request, next: Next) -> Response {
    let headers = request.headers();
    let get_header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let host = get_header(header::HOST);
    if !is_loopback_host(host) {
        return reject_request("The Host header must be localhost or a loopback address.");
    }
    let is_read_only = [Method::GET, Method::HEAD].contains(request.method());
    let is_same_origin = get_header(header::ORIGIN).strip_prefix("http://") == Some(host);
    if !is_read_only && !is_same_origin {
        return reject_request("The Origin header of a request that changes state must be this server's origin.");
    }
    let path = request.uri().path_and_query().and_then(|path| path.as_str().strip_prefix('/')).unwrap_or_default();
    let (first_segment, remainder) = path.split_at(path.find(['/', '?']).unwrap_or(path.len()));
    // Hashes are compared so that the comparison time reveals nothing about the token.
    let has_token = Sha256::digest(first_segment) == Sha256::digest(token.as_bytes());
    let internal_path = if !has_token {
        format!("{PUBLIC_PREFIX}/{path}")
    } else if remainder.starts_with('/') {
        format!("{PROTECTED_PREFIX}{remainder}")
    } else {
        // Relative URLs need the trailing slash.
        return Redirect::temporary(&format!("/{token}/{remainder}")).into_response();
    };
    let Ok(internal_uri) = internal_path.parse() else { return StatusCode::URI_TOO_LONG.into_response() };
    *request.uri_mut() = internal_uri;
    next.run(request).await
}

/// Prevents DNS rebinding. Any port is accepted, because a tunnel can change it. `*.localhost` is rejected, unlike in
/// `soakd_config::is_loopback`, because some resolvers query DNS for those names.
fn is_loopback_host(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

fn reject_request(reason: &'static str) -> Response {
    (StatusCode::FORBIDDEN, reason).into_response()
}

async fn add_default_headers(mut response: Response) -> Response {
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    let viewer_script_source = soakd_reports::review::get_viewer_script_csp_source();
    let policy = format!("{CONTENT_SECURITY_POLICY}; script-src 'self' {viewer_script_source}");
    let policy = HeaderValue::try_from(policy).expect("the policy is ASCII");
    response.headers_mut().entry(header::CONTENT_SECURITY_POLICY).or_insert(policy);
    response
}
