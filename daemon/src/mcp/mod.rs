//! `soakd mcp`: a coding agent chooses the steps, over the Model Context Protocol.
//!
//! The [`server`] parses each call of one of the [`tools`], and sends it to the [`dispatcher`], which executes calls
//! one at a time. The dispatcher has a [`session`] for the open page, and starts [`runs`] in the background.

mod content;
mod dispatcher;
mod findings;
mod request;
mod runs;
mod scenarios;
mod server;
mod session;
mod steps;
mod tools;
mod workspace;

use dispatcher::ToolDispatcher;
use server::McpServer;
use tokio::{sync::mpsc, task::LocalSet};
pub use workspace::Workspace;

use crate::support::error::CliError;

/// Serves until stdin is closed. Dropping the future closes every browser.
pub async fn serve_stdio(workspace: Workspace) -> Result<(), CliError> {
    let (request_sender, request_receiver) = mpsc::unbounded_channel();
    let server = McpServer { request_sender, may_approve: workspace.may_approve };
    let dispatcher = ToolDispatcher::new(workspace, request_receiver);
    let serve_requests = async {
        tokio::select! {
            result = server.serve_until_closed() => result,
            () = Box::pin(dispatcher.dispatch_requests()) => Ok(()),
        }
    };
    LocalSet::new().run_until(serve_requests).await
}
