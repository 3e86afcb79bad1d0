//! `soakd review`.

use std::{net::SocketAddr, path::PathBuf};

use axum::{Router, response::Redirect, routing::get};
use clap::Args;
use soakd_reports::review::render_standalone_page;

use super::{common_args::ConfigArg, exit_status::ExitStatus};
use crate::{
    http::{HttpServer, review::create_review_router},
    project::Project,
    support::{error::CliError, signals::ShutdownSignals, terminal},
};

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    config: ConfigArg,
    /// Review the candidates in this directory, such as an extracted CI artifact
    #[arg(long = "from", value_name = "DIR")]
    source_directory: Option<PathBuf>,
    /// The loopback address to listen on; port 0 selects a free port
    #[arg(long = "listen", value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen_address: SocketAddr,
}

pub async fn execute_review(args: ReviewArgs) -> Result<ExitStatus, CliError> {
    let mut store = Project::load(args.config.file.as_deref())?.open_baseline_store()?;
    if let Some(directory) = args.source_directory {
        store = store.with_candidates_from(directory)?;
    }
    let pending_count = store.list_pending_candidates()?.len();
    let router = create_review_router(store, |content| Ok(render_standalone_page(content)))
        .route("/", get(async || Redirect::to("review/")));
    let mut shutdown_signals = ShutdownSignals::listen_except_hangup()?;
    // The address is an argument, so a failure to bind it is a usage error.
    let server = HttpServer::start(args.listen_address, router, Router::new()).map_err(CliError::usage)?;
    terminal::print_to_stderr(&format!(
        "Pending screenshots: {pending_count}. Review them at this link, and press Ctrl-C when done."
    ));
    terminal::print_to_stdout(&format!("{}review/", server.get_url_with_token()));
    shutdown_signals.wait_for_signal().await;
    Ok(ExitStatus::Pass)
}
