//! The text and JSON payload of a notification.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use soakd_probes::truncate_text;
use soakd_reports::{StatusChange, StatusChangeKind};
use tracing::info;

use crate::support::terminal::sanitize_text;

/// An older notification is logged but not delivered.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(72);
const MAX_SUMMARY_LENGTH: usize = 1000;

pub struct Notification {
    /// The sequence number of the status change in the history. It is `None` for a canary failure, which has no record.
    pub sequence_number: Option<i64>,
    pub text: String,
    created_at: Timestamp,
    /// The `soakd` object of the payload.
    details: Value,
}

impl Notification {
    pub fn from_canary_failure(error_message: &str) -> Self {
        Self {
            sequence_number: None,
            text: format!("soakd's canary failed, so passing runs may be unreliable: {error_message}"),
            created_at: Timestamp::now(),
            details: json!({ "change": "canary" }),
        }
    }

    pub fn from_status_change(change: &StatusChange) -> Self {
        let finding = &change.finding;
        let label = match change.kind {
            StatusChangeKind::Appeared => "New",
            StatusChangeKind::Fixed => "Fixed",
            StatusChangeKind::Regressed => "Regressed",
            StatusChangeKind::Muted => "Muted",
            StatusChangeKind::Unmuted => "No longer muted",
        };
        let build_suffix = change.build.as_ref().map_or_default(|build| format!(", build {build}"));
        let summary = truncate_text(&finding.summary, MAX_SUMMARY_LENGTH);
        let text = sanitize_text(&format!("{label}: {} in {}{build_suffix}\n{summary}", finding.id, finding.state));
        let details = json!({
            "seq": change.sequence_number,
            "change": change.kind,
            "at": change.changed_at,
            "build": change.build,
            "finding": {
                "id": finding.id,
                "state": finding.state,
                "kind": finding.kind,
                "status": finding.status,
                "summary": finding.summary,
                "trail": finding.trail,
                "first_bad": finding.first_bad,
                "last_good": finding.last_good,
            },
        });
        Self { sequence_number: Some(change.sequence_number), text, created_at: change.changed_at, details }
    }

    /// In the format of a Slack webhook, escaped so that text from the page cannot add markup, links or mentions.
    pub fn to_payload(&self) -> Value {
        let text = self.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "soakd": self.details })
    }

    pub fn is_expired(&self) -> bool {
        Timestamp::now().duration_since(self.created_at) > MAX_AGE
    }

    pub fn write_to_log(&self) {
        let change_kind = self.details["change"].as_str();
        let finding_id = self.details["finding"]["id"].as_str();
        info!(change = change_kind, finding = finding_id, "{}", self.text.replace('\n', ": "));
    }
}
