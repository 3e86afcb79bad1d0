//! The signals that request a shutdown.

use std::io;

use futures_util::future::select_all;
use tokio::signal::unix::{Signal, SignalKind, signal};

pub const INTERRUPT: SignalKind = SignalKind::interrupt();

/// Once this is created, its signals do not terminate the process, and are buffered until they are awaited.
pub struct ShutdownSignals {
    listeners: Vec<(SignalKind, Signal)>,
}

impl ShutdownSignals {
    /// Listens to SIGINT, SIGTERM and SIGHUP.
    pub fn listen_to_all() -> io::Result<Self> {
        Self::listen_to(&[INTERRUPT, SignalKind::terminate(), SignalKind::hangup()])
    }

    /// Listens to SIGINT and SIGTERM, for a server that must keep running under `nohup`.
    pub fn listen_except_hangup() -> io::Result<Self> {
        Self::listen_to(&[INTERRUPT, SignalKind::terminate()])
    }

    fn listen_to(kinds: &[SignalKind]) -> io::Result<Self> {
        let listeners = kinds.iter().map(|&kind| Ok((kind, signal(kind)?))).collect::<io::Result<_>>()?;
        Ok(Self { listeners })
    }

    pub async fn wait_for_signal(&mut self) -> SignalKind {
        let receivers = self.listeners.iter_mut().map(|(_, listener)| Box::pin(listener.recv()));
        let (_, index, _) = select_all(receivers).await;
        let (kind, _) = self.listeners[index];
        kind
    }
}
