//! An HTTP server on a loopback address, protected by an access token.
//!
//! Protected routes are served under `/TOKEN/`. A cookie is not used, because browsers send it to every port of a host,
//! including the servers of other local users. Handlers never see the token, so **every link, form action, `fetch` and
//! redirect must be relative**: `review/` from `/`, and `../review/` from `/runs/7`. A URL that starts with `/` omits
//! the token and is rejected.
//!
//! A request that changes state must be a POST, which is accepted only from the server's own origin. The response
//! headers forbid framing, caching, cross-origin requests and all inline scripts except the screenshot viewer's. A
//! handler can override `Cache-Control` and `Content-Security-Policy`.

use std::{
    io,
    net::{SocketAddr, TcpListener},
    sync::Arc,
};

use axum::{Router, serve::ListenerExt};
use tokio::sync::oneshot;

use super::auth_middleware::create_authenticating_router;

/// Serves until it is dropped.
pub struct HttpServer {
    address: SocketAddr,
    token: Arc<str>,
    _shutdown_sender: oneshot::Sender<()>,
}

impl HttpServer {
    /// `public_routes` need no token, so their responses must contain no text from the app. Must be called in a Tokio
    /// runtime.
    pub fn start(listen_address: SocketAddr, protected_routes: Router, public_routes: Router) -> io::Result<Self> {
        if !listen_address.ip().is_loopback() {
            let port = listen_address.port();
            let message = format!("{listen_address} is not a loopback address; use one like 127.0.0.1:{port}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let listener = TcpListener::bind(listen_address)
            .map_err(|cause| io::Error::new(cause.kind(), format!("cannot listen on {listen_address}: {cause}")))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));

        let token: Arc<str> = format!("{:032x}", rand::random::<u128>()).into();
        let router = create_authenticating_router(protected_routes, public_routes, Arc::clone(&token));
        let (shutdown_sender, shutdown_receiver) = oneshot::channel();
        let server = axum::serve(listener, router).with_graceful_shutdown(async { drop(shutdown_receiver.await) });
        tokio::spawn(server.into_future());
        Ok(Self { address, token, _shutdown_sender: shutdown_sender })
    }

    /// The URL of the protected route `/`. It ends with a slash.
    pub fn get_url_with_token(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// The bound address, which has the assigned port if port 0 was requested.
    pub fn get_address(&self) -> SocketAddr {
        self.address
    }
}
