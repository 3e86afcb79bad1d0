//! Serves the directory of `app.serve` on a loopback port, only to clients that have its access token.

use std::{
    io,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderName, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use tokio::{net::TcpListener, task::JoinHandle};
use tower_http::services::ServeDir;
use url::Url;

/// The name of the cookie or query parameter that carries the access token.
const TOKEN_NAME: &str = "soakd-token";

/// A file server that runs until it is dropped.
pub struct StaticServer {
    pub url: Url,
    pub directory: PathBuf,
    token: String,
    server_task: JoinHandle<()>,
}

struct AccessPolicy {
    /// The required value of the `Host` header.
    host: String,
    /// `NAME=TOKEN`, as it appears in a `Cookie` header or a query string.
    token_pair: String,
}

impl StaticServer {
    pub async fn start(directory: &Path) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let host = listener.local_addr()?.to_string();
        let url = Url::parse(&format!("http://{host}/")).map_err(io::Error::other)?;
        let token = format!("{:032x}", rand::random::<u128>());
        let policy = Arc::new(AccessPolicy { host, token_pair: format!("{TOKEN_NAME}={token}") });
        let router = Router::new()
            .fallback_service(ServeDir::new(directory))
            .layer(middleware::map_request_with_state(Arc::<Path>::from(directory), rewrite_client_side_route))
            .layer(middleware::from_fn_with_state(policy, authorize_request));
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server_task = tokio::spawn(async move { drop(axum::serve(listener, router).await) });
        Ok(Self { url, directory: directory.to_owned(), token, server_task })
    }

    /// Returns the name and value of the cookie that carries the access token.
    pub fn get_access_cookie(&self) -> (String, String) {
        (TOKEN_NAME.to_owned(), self.token.clone())
    }
}

impl Drop for StaticServer {
    fn drop(&mut self) {
        self.server_task.abort();
    }
}

async fn authorize_request(State(policy): State<Arc<AccessPolicy>>, request: Request, next: Next) -> Response {
    let cookies = get_header(&request, header::COOKIE).split("; ");
    let query_parameters = request.uri().query().unwrap_or_default().split('&');
    let has_token = cookies.chain(query_parameters).any(|pair| pair == policy.token_pair);
    if get_header(&request, header::HOST) != policy.host || !has_token {
        return StatusCode::FORBIDDEN.into_response();
    }
    next.run(request).await
}

/// Serves the index page for a route of a single-page app, which has no file of its own.
async fn rewrite_client_side_route(State(directory): State<Arc<Path>>, mut request: Request) -> Request {
    let path = Path::new(request.uri().path().trim_start_matches('/'));
    let accepts_html = get_header(&request, header::ACCEPT).contains("text/html");
    if accepts_html && path.extension().is_none() && !directory.join(path).exists() {
        *request.uri_mut() = Uri::from_static("/");
    }
    request
}

/// Returns an empty string if the header is absent or not ASCII.
fn get_header(request: &Request, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
