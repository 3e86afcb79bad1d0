//! The state shared by the handlers of the dashboard and of the monitoring endpoints.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use soakd_baselines::BaselineStore;
use soakd_reports::History;
use tokio::sync::mpsc::UnboundedSender;

use super::shared_status::SharedStatus;
use crate::support::blocking::start_blocking;

/// A command from the dashboard to the daemon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ControlCommand {
    Pause,
    Resume,
    /// Walks the named state next, or all states if `None`.
    SoakNow(Option<String>),
}

pub struct DashboardState {
    /// A separate connection, so that a request does not delay the recording of a run's events.
    pub history: History,
    pub data_directory: PathBuf,
    pub baseline_store: BaselineStore,
    pub status: SharedStatus,
    pub command_sender: UnboundedSender<ControlCommand>,
}

impl DashboardState {
    /// Returns 0 on error: the review page reports an unreadable candidate, and the other pages must still load.
    pub fn count_pending_candidates(&self) -> usize {
        self.baseline_store.list_pending_candidates().map_or(0, |candidates| candidates.len())
    }

    /// Runs `handler` on a blocking thread, because the runs' timeouts are measured on the runtime's only thread.
    pub async fn run_blocking_handler<T: IntoResponse>(
        self: Arc<Self>,
        handler: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Response {
        let join_result = start_blocking(move || handler(&self).map(IntoResponse::into_response)).await;
        join_result.map_err(Into::into).flatten().unwrap_or_else(|error| {
            // The error is only logged, because it may contain file paths and some routes need no token.
            tracing::error!("a dashboard request failed: {error:#}");
            let message = "soakd cannot read its history. See its log for the error.";
            (StatusCode::INTERNAL_SERVER_ERROR, message).into_response()
        })
    }
}
