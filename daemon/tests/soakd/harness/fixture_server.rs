//! A loopback HTTP server that serves `tests/pages` and records every request.
//!
//! A request is answered by the first of: the test's handler, a file set with [`FixtureServer::set_file`], or a
//! built-in route:
//!
//! - `/slow/MS` responds after `MS` milliseconds.
//! - `/status/CODE` responds with that status.
//! - `/count` responds with the number of requests for it so far, including the current one.
//! - `/events/NAME` lets a page report an event to its test.
//! - `/socket` is a WebSocket that echoes each message.
//! - Any other path with a file extension is a file in `tests/pages`, and a path without one responds with `{}`.

use std::{
    collections::{BTreeSet, HashMap},
    fs, future,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use axum::{
    Router,
    body::Bytes,
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::any,
};
use serde_json::Value;
use tokio::sync::oneshot;

const PAGES_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages");

#[derive(Clone, Debug)]
pub struct RecordedRequest {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

impl RecordedRequest {
    /// Returns an empty string if the header is absent.
    pub fn get_header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// A response extension that stops the server from sending the response.
#[derive(Clone)]
struct Stalled;

/// Creates a response that is never sent, so that the client waits until its own timeout.
pub fn create_stalled_response() -> Response {
    let mut response = Response::default();
    response.extensions_mut().insert(Stalled);
    response
}

type RequestHandler = Box<dyn FnMut(&RecordedRequest) -> Option<Response> + Send>;
type SharedState = Arc<Mutex<ServerState>>;

struct ServerState {
    handler: RequestHandler,
    /// File contents by URL path.
    file_overrides: HashMap<String, String>,
    requests: Vec<RecordedRequest>,
    /// One entry for each request and each WebSocket message, in order of arrival.
    log: Vec<String>,
}

/// Serves until it is dropped.
pub struct FixtureServer {
    pub port: u16,
    state: SharedState,
    _shutdown_sender: oneshot::Sender<()>,
}

impl FixtureServer {
    pub fn start() -> Self {
        Self::start_with_handler(|_| None)
    }

    /// Serves `html` at `/`.
    pub fn start_with_page(html: &str) -> Self {
        let server = Self::start();
        server.set_file("/", html);
        server
    }

    /// A request for which `handler` returns `None` falls through to the files and the built-in routes.
    pub fn start_with_handler(handler: impl FnMut(&RecordedRequest) -> Option<Response> + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::new(Mutex::new(ServerState {
            handler: Box::new(handler),
            file_overrides: HashMap::new(),
            requests: Vec::new(),
            log: Vec::new(),
        }));
        let router =
            Router::new().route("/socket", any(upgrade_socket)).fallback(handle_request).with_state(Arc::clone(&state));
        let (shutdown_sender, shutdown_receiver) = oneshot::channel();
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, router).into_future());
                drop(shutdown_receiver.await);
            });
        });
        Self { port, state, _shutdown_sender: shutdown_sender }
    }

    pub fn get_origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// `path` starts with a slash.
    pub fn get_url(&self, path: &str) -> String {
        format!("{}{path}", self.get_origin())
    }

    /// Serves `contents` at `path`, whether or not `tests/pages` has such a file.
    pub fn set_file(&self, path: &str, contents: &str) {
        self.state.lock().unwrap().file_overrides.insert(path.to_owned(), contents.to_owned());
    }

    pub fn list_requests(&self) -> Vec<RecordedRequest> {
        self.state.lock().unwrap().requests.clone()
    }

    /// Whether the path and query of any request contain `text`.
    pub fn has_request(&self, text: &str) -> bool {
        self.state.lock().unwrap().requests.iter().any(|request| request.uri.to_string().contains(text))
    }

    /// Lists the log entries that start with `prefix`, in order. An entry is `METHOD URI BODY` or `MESSAGE TEXT`.
    pub fn list_log(&self, prefix: &str) -> Vec<String> {
        self.state.lock().unwrap().log.iter().filter(|entry| entry.starts_with(prefix)).cloned().collect()
    }

    /// Lists the log entries other than GET requests, sorted and deduplicated.
    pub fn list_writes(&self) -> Vec<String> {
        let writes: BTreeSet<_> = self.list_log("").into_iter().filter(|entry| !entry.starts_with("GET ")).collect();
        writes.into_iter().collect()
    }

    /// Lists the names that pages reported to `/events/`, sorted and deduplicated.
    pub fn list_events(&self) -> Vec<String> {
        let requests = self.list_requests();
        let names: BTreeSet<_> =
            requests.iter().filter_map(|request| request.uri.path().strip_prefix("/events/")).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn assert_no_requests(&self) {
        assert_eq!(self.list_log(""), [""; 0], "expected no requests");
    }

    #[track_caller]
    pub fn assert_no_writes(&self) {
        assert_eq!(self.list_writes(), [""; 0], "expected no writes");
    }

    #[track_caller]
    pub fn assert_no_events(&self) {
        assert_eq!(self.list_events(), [""; 0], "expected no events");
    }
}

impl ServerState {
    /// Records `request`, and returns the handler's response or the overriding file, if there is one.
    fn record_and_respond(&mut self, request: &RecordedRequest) -> Option<Response> {
        self.log.push(format!("{} {} {}", request.method, request.uri, request.body).trim().to_owned());
        self.requests.push(request.clone());
        if let Some(response) = (self.handler)(request) {
            return Some(response);
        }
        let path = request.uri.path();
        self.file_overrides.get(path).map(|contents| create_file_response(path, contents.clone().into()))
    }
}

async fn handle_request(
    State(state): State<SharedState>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = RecordedRequest { method, uri, headers, body: String::from_utf8_lossy(&body).into_owned() };
    let custom_response = state.lock().unwrap().record_and_respond(&request);
    let mut response = match custom_response {
        Some(response) => response,
        None => serve_built_in_route(&state, request.uri.path()).await,
    };
    if response.extensions().get::<Stalled>().is_some() {
        future::pending::<()>().await;
    }
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}

async fn serve_built_in_route(state: &SharedState, path: &str) -> Response {
    let relative_path = path.trim_start_matches('/');
    match relative_path.split_once('/').unwrap_or((relative_path, "")) {
        ("events" | "favicon.ico", _) => "".into_response(),
        ("count", _) => {
            let count = state.lock().unwrap().requests.iter().filter(|request| request.uri == "/count").count();
            count.to_string().into_response()
        }
        ("status", code) => code.parse::<StatusCode>().unwrap().into_response(),
        ("slow", delay_ms) => {
            tokio::time::sleep(Duration::from_millis(delay_ms.parse().unwrap())).await;
            "".into_response()
        }
        _ if Path::new(path).extension().is_none() => axum::Json(serde_json::json!({})).into_response(),
        _ => match fs::read(Path::new(PAGES_DIRECTORY).join(relative_path)) {
            Ok(contents) if !path.contains("..") => create_file_response(path, contents),
            _ => (StatusCode::NOT_FOUND, "Not found").into_response(),
        },
    }
}

fn create_file_response(path: &str, contents: Vec<u8>) -> Response {
    let content_type = match Path::new(path).extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("map") => "application/json",
        None if path.ends_with('/') => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, content_type)], contents).into_response()
}

async fn upgrade_socket(State(state): State<SharedState>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(move |socket| echo_messages(socket, state))
}

async fn echo_messages(mut socket: WebSocket, state: SharedState) {
    while let Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) = socket.recv().await {
        state.lock().unwrap().log.push(format!("MESSAGE {}", message.to_text().unwrap_or_default()));
        drop(socket.send(message).await);
    }
}
