//! Runs blocking work on another thread, because page timeouts are measured on the async runtime's single thread.

use std::panic::resume_unwind;

use tokio::task::{JoinHandle, spawn_blocking};

/// Starts `work` immediately. A panic in `work` is returned by the handle as a `JoinError`.
pub fn start_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    spawn_blocking(work)
}

/// Returns the result of `work`. A panic in `work` is resumed in the caller.
pub async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    start_blocking(work).await.unwrap_or_else(|error| resume_unwind(error.into_panic()))
}
