//! Starts the daemon loop, the dashboard and the background services.

use std::{
    env,
    fs::File,
    io::{self, IsTerminal, Write},
    net::SocketAddr,
    os::unix::fs::OpenOptionsExt,
    path::Path,
    rc::Rc,
};

use soakd_browser::{Browser, find_chrome};
use soakd_config::Webhook;
use soakd_reports::History;
use tokio::sync::mpsc;
use tracing::{info, warn};

use super::{
    config_loader::ConfigLoader,
    context::DaemonContext,
    daemon::Daemon,
    data_lock::{DASHBOARD_URL_FILE, lock_data_directory},
    maintenance::run_maintenance,
    notifier::run_notifier,
};
use crate::{
    http::start_dashboard,
    project::app::to_absolute_path,
    support::{error::CliError, terminal::print_to_stdout},
};

/// Returns only if startup fails or the data directory is removed. Must run in a `LocalSet`; dropping the set cancels
/// the runs in progress.
pub async fn run_daemon(
    mut config_loader: ConfigLoader,
    listen_address: SocketAddr,
    max_jobs: usize,
) -> Result<(), CliError> {
    let project = config_loader.load_project(None).await?;
    let webhook_override = read_webhook_variable()?;
    find_chrome(project.config.app.chrome_path.as_deref())?;
    let baseline_store = project.open_baseline_store()?;
    let data_directory = project.data_directory.clone();
    let _data_lock = lock_data_directory(&data_directory)?;
    Browser::remove_stale_profiles();

    let context = Rc::new(DaemonContext::new(History::open(&data_directory)?, project.config.watch.clone(), max_jobs));
    let config_directory = to_absolute_path(project.config.get_directory());
    let (command_sender, command_receiver) = mpsc::unbounded_channel();
    let daemon = Daemon::new(Rc::clone(&context), config_loader, project);
    let server =
        start_dashboard(listen_address, &data_directory, baseline_store, context.status.clone(), command_sender)?;
    let url_path = data_directory.join(DASHBOARD_URL_FILE);
    info!(address = %server.get_address(), jobs = max_jobs, link_in = %url_path.display(), "watching");
    publish_dashboard_url(&server.get_url_with_token(), &url_path);

    tokio::select! {
        () = daemon.run_loop(command_receiver) => Ok(()),
        result = run_maintenance(&context, &data_directory) => result,
        () = run_notifier(&context, &config_directory, webhook_override) => Ok(()),
        () = context.cpu_throttle.track_usage() => Ok(()),
    }
}

fn read_webhook_variable() -> Result<Option<Webhook>, CliError> {
    let url = env::var(Webhook::ENVIRONMENT_VARIABLE).ok().filter(|url| !url.is_empty());
    let webhook = url.map(Webhook::try_from).transpose();
    webhook.map_err(|error| CliError::usage(format!("{}: {error}", Webhook::ENVIRONMENT_VARIABLE)))
}

/// `url` contains the access token, so it is not logged, and is not printed if stdout is the systemd journal, which
/// other users may be able to read.
fn publish_dashboard_url(url: &str, url_path: &Path) {
    let file = File::options().create(true).write(true).truncate(true).mode(0o600).open(url_path);
    if let Err(error) = file.and_then(|mut file| writeln!(file, "{url}")) {
        warn!(problem = %error, "cannot write the dashboard URL to {}", url_path.display());
    }
    if io::stdout().is_terminal() || env::var_os("JOURNAL_STREAM").is_none() {
        print_to_stdout(&format!("Dashboard: {url}"));
    }
}
