//! `soakd watch`.

use std::{
    env,
    io::{self, IsTerminal},
    net::SocketAddr,
    num::NonZeroUsize,
    os::unix::process::CommandExt,
    process::Command,
};

use clap::{Args, ValueEnum};
use rustix::process::{Signal, getpriority_process, setpriority_process};
use tokio::{
    signal::unix::{SignalKind, signal},
    task::LocalSet,
};

use super::{
    common_args::{ConfigArg, WritesArg},
    exit_status::ExitStatus,
};
use crate::{
    project::parse_url_argument,
    run::get_default_concurrency,
    support::{error::CliError, signals::ShutdownSignals},
    watch::{ConfigLoader, run_daemon},
};

const MIN_NICENESS: i32 = 10;
const MMAP_THRESHOLD_VARIABLE: &str = "MALLOC_MMAP_THRESHOLD_";
const MMAP_THRESHOLD_BYTES: &str = "131072";

#[derive(Args)]
pub struct WatchArgs {
    /// A page to watch. With --config, the app's base URL instead
    url: Option<String>,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    writes: WritesArg,
    /// The loopback address of the dashboard; port 0 selects a free port
    #[arg(long = "listen", value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7625")]
    #[arg(value_parser = parse_listen_address)]
    listen_address: SocketAddr,
    /// The number of concurrent runs [default: half of the cores, at most 4]
    #[arg(long = "jobs", value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// The format of the log on stderr [default: text on a terminal, otherwise json]
    #[arg(long = "log", value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, thiserror::Error)]
#[error("expected a loopback address and a port, like 127.0.0.1:7625")]
struct ListenAddressError;

pub async fn execute_watch(args: WatchArgs) -> Result<ExitStatus, CliError> {
    restart_with_fixed_mmap_threshold()?;
    let url = parse_url_argument(args.url.as_deref())?;
    let mut shutdown_signals = ShutdownSignals::listen_except_hangup()?;
    // With a handler for SIGXFSZ, a write beyond the file size limit returns an error instead of killing the process.
    let _file_size_signal = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
    // Threads and Chrome inherit the priority, so it is set before any of them starts.
    lower_process_priority().map_err(CliError::environment)?;
    initialize_logging(args.log_format);

    let concurrency = args.concurrency.map_or_else(get_default_concurrency, NonZeroUsize::get);
    let config_loader = ConfigLoader::new(args.config.file, url, args.writes.is_allowed);
    // Dropping the tasks discards their runs and closes their browsers.
    let tasks = LocalSet::new();
    tokio::select! {
        result = tasks.run_until(run_daemon(config_loader, args.listen_address, concurrency)) => result?,
        _ = shutdown_signals.wait_for_signal() => {}
    }
    tracing::info!("stopped");
    Ok(ExitStatus::Pass)
}

fn parse_listen_address(text: &str) -> Result<SocketAddr, ListenAddressError> {
    let address = text.replace("localhost", "127.0.0.1").parse::<SocketAddr>().ok();
    address.filter(|address| address.ip().is_loopback()).ok_or(ListenAddressError)
}

/// After glibc frees a large block, it allocates blocks of that size from arenas that it seldom returns to the system,
/// so the daemon's RSS would stay at the size of its largest heap snapshot. A fixed threshold prevents that. glibc reads
/// the variable only at startup, so the process replaces itself.
fn restart_with_fixed_mmap_threshold() -> io::Result<()> {
    if !cfg!(target_env = "gnu") || env::var_os(MMAP_THRESHOLD_VARIABLE).is_some() {
        return Ok(());
    }
    let mut arguments = env::args_os();
    let program_name = arguments.next().unwrap_or_default();
    let mut command = Command::new(env::current_exe()?);
    command.arg0(program_name).args(arguments).env(MMAP_THRESHOLD_VARIABLE, MMAP_THRESHOLD_BYTES);
    Err(command.exec())
}

fn lower_process_priority() -> rustix::io::Result<()> {
    setpriority_process(None, getpriority_process(None)?.max(MIN_NICENESS))
}

fn initialize_logging(format: Option<LogFormat>) {
    let default_format = if io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json };
    // A failure to write the log, as on a full disk, must not stop the daemon.
    let subscriber = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    match format.unwrap_or(default_format) {
        LogFormat::Text => subscriber.init(),
        LogFormat::Json => subscriber.json().flatten_event(true).init(),
    }
}
