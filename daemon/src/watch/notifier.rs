//! Delivers each notification to the log, to `watch.command` and to the webhook.

use std::{
    collections::VecDeque,
    io,
    mem::DropGuard,
    path::Path,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use soakd_config::{Webhook, is_loopback};
use soakd_reports::History;
use tokio::{io::AsyncWriteExt, process::Command, time::Instant};
use tracing::warn;

use super::{context::DaemonContext, notification::Notification};
use crate::support::{
    blocking::run_blocking,
    http_client::{HttpClientOptions, create_http_client},
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MIN_RETRY_DELAY: Duration = Duration::from_secs(1);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(300);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(30);

/// Does not wrap `ureq::Error`, whose message can contain the webhook's secret URL.
#[derive(Debug, thiserror::Error)]
enum WebhookError {
    #[error("response status {0}")]
    Status(u16),
    #[error("{0}")]
    Io(io::ErrorKind),
    #[error("no response within {} s", DELIVERY_TIMEOUT.as_secs())]
    Timeout,
    #[error("connection failed")]
    Connection,
}

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("killed after the timeout of {} s", DELIVERY_TIMEOUT.as_secs())]
    Timeout,
    #[error("ended with {0}")]
    Failed(ExitStatus),
}

/// Never returns. `webhook_override` takes precedence over `watch.webhook`.
pub async fn run_notifier(context: &DaemonContext, config_directory: &Path, webhook_override: Option<Webhook>) {
    let mut webhook_queue = WebhookQueue::new();
    let mut last_sequence_number = i64::MIN;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let settings = context.settings.borrow().clone();
        // A read error is ignored here, because the runs report it.
        let mut changes = context.history.list_unnotified_changes().unwrap_or_default();
        changes.retain(|change| change.sequence_number > last_sequence_number);
        last_sequence_number = changes.last().map_or(last_sequence_number, |change| change.sequence_number);

        let mut notifications: Vec<_> = changes.iter().map(Notification::from_status_change).collect();
        notifications.append(&mut context.pending_notifications.borrow_mut());
        for notification in notifications {
            notification.write_to_log();
            if let Some(command) = &settings.notify_command
                && !notification.is_expired()
                && let Err(error) = run_notify_command(command, config_directory, &notification).await
            {
                warn!(problem = %error, "`watch.command` failed");
            }
            webhook_queue.notifications.push_back(notification);
        }
        webhook_queue.flush(webhook_override.as_ref().or(settings.webhook.as_ref()), &context.history).await;
    }
}

/// Notifications that wait for the webhook. They are delivered in order, with exponential backoff after a failure.
struct WebhookQueue {
    notifications: VecDeque<Notification>,
    retry_delay: Duration,
    next_attempt_at: Instant,
}

impl WebhookQueue {
    fn new() -> Self {
        Self { notifications: VecDeque::new(), retry_delay: MIN_RETRY_DELAY, next_attempt_at: Instant::now() }
    }

    /// Posts notifications until one fails. A change is marked in `history` only after delivery, so that a restart
    /// loses none.
    async fn flush(&mut self, webhook: Option<&Webhook>, history: &History) {
        if Instant::now() < self.next_attempt_at {
            return;
        }
        while let Some(notification) = self.notifications.front() {
            if let Some(webhook) = webhook.cloned()
                && !notification.is_expired()
            {
                let payload = notification.to_payload();
                if let Err(error) = run_blocking(move || post_to_webhook(&webhook, &payload)).await {
                    warn!(problem = %error, retry_seconds = self.retry_delay.as_secs(), "the webhook failed");
                    self.next_attempt_at = Instant::now() + self.retry_delay;
                    self.retry_delay = MAX_RETRY_DELAY.min(self.retry_delay * 2);
                    return;
                }
            }
            self.retry_delay = MIN_RETRY_DELAY;
            if let Some(sequence_number) = notification.sequence_number
                && let Err(error) = history.mark_notified(sequence_number)
            {
                warn!(problem = %error, "cannot mark a notification as delivered, so a restart may send it again");
            }
            self.notifications.pop_front();
        }
    }
}

fn post_to_webhook(webhook: &Webhook, payload: &Value) -> Result<(), WebhookError> {
    let url = webhook.expose_url();
    let client = create_http_client(HttpClientOptions {
        timeout: DELIVERY_TIMEOUT,
        uses_proxy: !is_loopback(&url.origin()),
        verifies_certificates: true,
    });
    let response = client.post(url.as_str()).send_json(payload).map_err(|error| match error {
        ureq::Error::Io(error) => WebhookError::Io(error.kind()),
        ureq::Error::Timeout(_) => WebhookError::Timeout,
        _ => WebhookError::Connection,
    })?;
    match response.status().as_u16() {
        200..300 => Ok(()),
        // The payload itself was rejected, so retrying would block the rest of the queue.
        status @ (400 | 413 | 422) => {
            warn!(status, "the webhook rejected a notification, which is dropped");
            Ok(())
        }
        status => Err(WebhookError::Status(status)),
    }
}

/// Passes `notification` on stdin and in the environment. It contains text from the page, so it must never be part of
/// the command line.
async fn run_notify_command(
    command: &str,
    working_directory: &Path,
    notification: &Notification,
) -> Result<(), CommandError> {
    let mut child = Command::new("/bin/sh")
        .args(["-c", command])
        .current_dir(working_directory)
        .env("SOAKD_TEXT", &notification.text)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .process_group(0)
        .spawn()?;
    // On timeout or cancellation, kills the command and its descendants.
    let group_id = child.id().and_then(|process_id| Pid::from_raw(process_id.cast_signed()));
    let kill_guard = DropGuard::new(group_id, |group_id| {
        if let Some(group_id) = group_id {
            let _ = kill_process_group(group_id, Signal::KILL);
        }
    });
    let input = format!("{}\n", notification.to_payload());
    let completion = async {
        if let Some(mut stdin) = child.stdin.take() {
            // The command is not required to read stdin.
            let _ = stdin.write_all(input.as_bytes()).await;
        }
        child.wait().await
    };
    let wait_result = tokio::time::timeout(DELIVERY_TIMEOUT, completion).await.map_err(|_| CommandError::Timeout)?;
    DropGuard::dismiss(kill_guard);
    let exit_status = wait_result?;
    if exit_status.success() { Ok(()) } else { Err(CommandError::Failed(exit_status)) }
}
