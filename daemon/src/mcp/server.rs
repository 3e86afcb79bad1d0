//! The protocol layer: lists the tools, forwards calls to the dispatcher, reports progress and handles cancellation.

use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
    transport::stdio,
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, timeout_at},
};

use super::{
    request::{ToolRequest, ToolResponse},
    runs::BackgroundRun,
    tools::ToolCall,
};
use crate::support::error::CliError;

/// How long a call waits for a run. Clients time out after 60 s, and not all of them restart that timer on progress.
const RUN_WAIT_TIMEOUT: Duration = Duration::from_secs(45);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct McpServer {
    pub request_sender: mpsc::UnboundedSender<ToolRequest>,
    /// Whether `approve_baselines` is listed.
    pub may_approve: bool,
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("soakd", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.txt"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(ToolCall::list_definitions(self.may_approve)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.forward_call(request, &context).await {
            Ok(content) => CallToolResult::success(content),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}

impl McpServer {
    /// Serves on stdio until the client closes stdin.
    pub async fn serve_until_closed(self) -> Result<(), CliError> {
        let service = match self.serve(stdio()).await {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error @ ServerInitializeError::TransportError { .. }) => return Err(CliError::environment(error)),
            Err(error) => return Err(CliError::usage(error)),
        };
        service.waiting().await.map_err(CliError::environment)?;
        Ok(())
    }

    async fn forward_call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Vec<ContentBlock>> {
        let pending_call = PendingCall { context, start_time: Instant::now() };
        let call = ToolCall::parse(&request.name, request.arguments)?;
        let (response_sender, response_receiver) = oneshot::channel();
        self.request_sender.send(ToolRequest { call, response_sender }).ok().context("soakd is stopping")?;
        let received = pending_call.wait_with_progress(response_receiver, None).await.context("cancelled")?;
        let response = received.context("soakd is stopping")?;
        match response? {
            ToolResponse::Complete(content) => Ok(content),
            ToolResponse::Running(run) => Ok(vec![ContentBlock::text(pending_call.wait_for_run(&run).await?)]),
        }
    }
}

/// A call that has not been responded to yet.
struct PendingCall<'a> {
    context: &'a RequestContext<RoleServer>,
    start_time: Instant,
}

impl PendingCall<'_> {
    /// Returns the result of `run`, or its progress after [`RUN_WAIT_TIMEOUT`]. Cancelling the call cancels `run`.
    async fn wait_for_run(&self, run: &BackgroundRun) -> Result<String> {
        let result_with_timeout = timeout_at(self.start_time + RUN_WAIT_TIMEOUT, run.wait_for_result());
        match self.wait_with_progress(result_with_timeout, Some(run)).await {
            Some(Ok(result)) => result,
            Some(Err(_elapsed)) => Ok(format!(
                "Still running: {}. Call wait_for_run for the result, or cancel_run.",
                run.describe_progress()
            )),
            None => Ok(run.cancel()),
        }
    }

    /// Awaits `work` while sending progress notifications. Returns `None` if the client cancels the call.
    async fn wait_with_progress<T>(&self, work: impl Future<Output = T>, run: Option<&BackgroundRun>) -> Option<T> {
        let send_progress_forever = async {
            self.send_progress_periodically(run).await;
            std::future::pending().await
        };
        tokio::select! {
            output = work => Some(output),
            () = self.context.ct.cancelled() => None,
            never = send_progress_forever => never,
        }
    }

    /// Returns only if the client did not request progress, or a notification cannot be sent.
    async fn send_progress_periodically(&self, run: Option<&BackgroundRun>) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        loop {
            sleep(PROGRESS_INTERVAL).await;
            let mut progress = ProgressNotificationParam::new(token.clone(), self.start_time.elapsed().as_secs_f64());
            progress.message = run.map(BackgroundRun::describe_progress);
            if self.context.peer.notify_progress(progress).await.is_err() {
                return;
            }
        }
    }
}
