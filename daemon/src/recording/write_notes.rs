//! The messages about the write requests that a run sent or blocked.

use std::collections::BTreeSet;

use soakd_browser::BlockedRequest;
use soakd_probes::{Reason, ReasonCode};

use crate::engine::RunContext;

const MAX_LISTED_CONTROLS: usize = 12;

/// Returns a sentence that tells the user how to allow `blocked_requests`.
pub fn format_allow_writes_hint_for_requests<'a>(
    blocked_requests: impl IntoIterator<Item = &'a BlockedRequest>,
) -> String {
    let (external_requests, app_requests): (Vec<_>, Vec<_>) =
        blocked_requests.into_iter().partition(|request| request.is_external_origin);
    if external_requests.is_empty() {
        return "If the app's data is disposable, add `--allow-writes`.".to_owned();
    }
    let quoted_origins: BTreeSet<_> =
        external_requests.iter().map(|request| format!("\"{}\"", request.origin)).collect();
    let setting = format!("`allow_writes = [{}]` under `[app]`", Vec::from_iter(quoted_origins).join(", "));
    if app_requests.is_empty() {
        format!("If writes there are safe, add {setting}.")
    } else {
        format!("If the app's data is disposable, add `--allow-writes`; the other origins need {setting}.")
    }
}

/// Applies [`format_write_advice`] to the requests that were blocked in any page of the run.
pub fn format_allow_writes_hint(context: RunContext) -> String {
    format_allow_writes_hint_for_requests(
        context.resources.traffic_profile.lock().write_counts.blocked_request_counts.keys(),
    )
}

/// Returns the notes that count the sent and the blocked writes of all pages of the run.
pub fn create_write_notes(context: RunContext) -> Vec<Reason> {
    let writes = context.resources.traffic_profile.lock().write_counts.clone();
    let mut notes = Vec::new();
    if !context.spec.allowed_writes.is_empty() {
        let text = format!("Writes are allowed: sent {}.", format_write_count(writes.sent_count));
        notes.push(Reason::new(ReasonCode::WritesSent, text));
    }

    // With `outside_requests = false`, a request to an external origin is reported as a finding instead.
    let blocked_counts: Vec<(&BlockedRequest, u64)> = writes
        .blocked_request_counts
        .iter()
        .filter(|(request, _)| context.spec.state.allows_external_requests || !request.is_external_origin)
        .map(|(request, count)| (request, *count))
        .collect();
    if !blocked_counts.is_empty() {
        let counts_by_origin: Vec<_> = blocked_counts
            .chunk_by(|(left, _), (right, _)| left.origin == right.origin)
            .map(format_origin_counts)
            .collect();
        let text = format!(
            "Blocked {} ({}). {}",
            format_write_count(blocked_counts.iter().map(|(_, count)| count).sum()),
            counts_by_origin.join("; "),
            format_allow_writes_hint_for_requests(blocked_counts.iter().map(|(request, _)| *request)),
        );
        notes.push(Reason::new(ReasonCode::WritesBlocked, text));
    }
    notes
}

fn format_write_count(count: u64) -> String {
    if count == 1 { "1 write".to_owned() } else { format!("{count} writes") }
}

/// `blocked_counts` is not empty, and all its requests have the same origin.
fn format_origin_counts(blocked_counts: &[(&BlockedRequest, u64)]) -> String {
    let method_counts: Vec<_> =
        blocked_counts.iter().map(|(request, count)| format!("{count} {}", request.method)).collect();
    let (first_request, _) = blocked_counts[0];
    format!("{} to {}", method_counts.join(", "), first_request.origin)
}

/// `labels` names the controls whose writes were blocked. Returns `None` if `labels` is empty.
pub fn create_untested_controls_note(labels: &[String]) -> Option<Reason> {
    if labels.is_empty() {
        return None;
    }
    let (listed_labels, omitted_labels) = labels.split_at(labels.len().min(MAX_LISTED_CONTROLS));
    let suffix = if omitted_labels.is_empty() { String::new() } else { format!(" and {} more", omitted_labels.len()) };
    let text = format!("Not tested, because their writes were blocked: {}{suffix}.", listed_labels.join(", "));
    Some(Reason::new(ReasonCode::ControlsNeedWrites, text))
}
