//! `soakd mcp`.

use clap::Args;

use super::{common_args::ConfigArg, exit_status::ExitStatus};
use crate::{
    mcp::{Workspace, serve_stdio},
    project::parse_url_argument,
    support::{error::CliError, signals::ShutdownSignals},
};

#[derive(Args)]
pub struct McpArgs {
    /// The page to open. With configured states, the app's base URL instead
    url: Option<String>,
    #[command(flatten)]
    config: ConfigArg,
}

pub async fn execute_mcp(args: McpArgs) -> Result<ExitStatus, CliError> {
    let url = parse_url_argument(args.url.as_deref())?;
    let workspace = Workspace::new(args.config.file, url)?;
    let mut shutdown_signals = ShutdownSignals::listen_to_all()?;
    tokio::select! {
        result = serve_stdio(workspace) => result?,
        _ = shutdown_signals.wait_for_signal() => {}
    }
    Ok(ExitStatus::Pass)
}
