//! The shell commands and config entries that a report offers for copying.

use std::path::Path;

use jiff::{ToSpan, tz::TimeZone};
use soakd_probes::{Finding, RunStart, ScreenshotResult};

pub(super) fn format_replay_command(finding: &Finding, start: &RunStart, data_directory: &Path) -> String {
    format!(
        "soakd replay {}{}",
        quote_shell_word(&data_directory.join(&finding.trail_path).to_string_lossy()),
        start.get_replay_flags()
    )
}

pub(super) fn format_approve_command(screenshot: &ScreenshotResult, start: &RunStart) -> String {
    format!("soakd approve {}{}", quote_shell_word(&screenshot.name), start.config_flag)
}

pub(super) fn format_mute_entry(finding: &Finding, start: &RunStart) -> String {
    // A JSON string is a TOML string too.
    let id = serde_json::Value::from(finding.id.as_str());
    let until = start.started_at.to_zoned_datetime(TimeZone::UTC).date().saturating_add(1.month());
    format!("[[mute]]\nid = {id}\nreason = \"Why this can wait\"\n# until = {until}")
}

pub(super) fn format_git_log_command(good_commit: &str, bad_commit: &str) -> String {
    format!("git log --oneline {}", quote_shell_word(&format!("{good_commit:.12}..{bad_commit:.12}")))
}

fn quote_shell_word(word: &str) -> String {
    // Quoting fails only on NUL, which a shell cannot pass to a program.
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}
