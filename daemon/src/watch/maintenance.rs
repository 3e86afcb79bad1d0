//! Periodically prunes the history, to keep the data directory within `watch.disk`.

use std::{path::Path, sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use super::{context::DaemonContext, data_lock::LOCK_FILE};
use crate::support::{blocking::run_blocking, error::CliError};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const PRUNE_INTERVAL: Duration = Duration::from_secs(60);

/// Returns only if the history cannot be opened or `data_directory` is removed.
pub async fn run_maintenance(context: &DaemonContext, data_directory: &Path) -> Result<(), CliError> {
    // Pruning runs on another thread with a separate connection, so that it does not block the runs on this thread.
    let history = Arc::new(context.history.reopen()?);
    let mut next_prune_at = Instant::now();
    let mut was_over_limit = false;
    loop {
        sleep(POLL_INTERVAL).await;
        if !data_directory.join(LOCK_FILE).exists() {
            return Err(CliError::environment(format!(
                "{} was removed, so no more runs can be recorded. Start soakd again",
                data_directory.display()
            )));
        }
        context.runs_to_discard.borrow_mut().retain(|run_id| context.history.discard_run(*run_id).is_err());
        if Instant::now() < next_prune_at {
            continue;
        }
        next_prune_at = Instant::now() + PRUNE_INTERVAL;
        let history = Arc::clone(&history);
        let max_bytes = context.settings.borrow().max_disk_bytes;
        match run_blocking(move || history.run_maintenance(Timestamp::now(), max_bytes)).await {
            Ok(report) if report.has_remaining_work => next_prune_at = Instant::now(),
            Ok(report) => {
                let bytes = report.data_directory_bytes;
                if report.pruned_run_count > 0 {
                    info!(runs = report.pruned_run_count, bytes, "pruned old runs");
                }
                let is_over_limit = bytes > max_bytes;
                if is_over_limit && !was_over_limit {
                    warn!(bytes, cap = max_bytes, "the data directory exceeds `watch.disk`, and no run can be pruned");
                }
                was_over_limit = is_over_limit;
            }
            Err(error) => warn!(problem = %error, "history maintenance failed"),
        }
    }
}
