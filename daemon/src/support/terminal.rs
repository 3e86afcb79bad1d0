//! Terminal output: printing untrusted text safely, and the summary of a batch.

use std::{
    io::{self, Write},
    path::Path,
};

use soakd_probes::{FindingKind, ScreenshotStatus, Verdict};
use soakd_reports::{Batch, Run};

/// Replaces the characters with which page text could move the cursor, change colors or reorder a line.
pub fn sanitize_text(text: &str) -> String {
    let is_unsafe = |character: char| {
        let is_bidi_control = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        is_bidi_control || (character.is_control() && character != '\n')
    };
    text.replace(is_unsafe, "\u{fffd}")
}

/// Replaces line breaks and tabs with spaces.
pub fn to_single_line(text: &str) -> String {
    text.replace(['\n', '\r', '\t'], " ")
}

/// A closed pipe is not an error: the exit code still reports the verdict.
pub fn print_to_stdout(text: &str) {
    let _ = writeln!(io::stdout(), "{}", sanitize_text(text));
}

pub fn print_json(value: &serde_json::Value) {
    let _ = writeln!(io::stdout(), "{value:#}");
}

pub fn print_to_stderr(text: &str) {
    let _ = writeln!(io::stderr(), "{}", sanitize_text(text));
}

/// Quotes `word` as one argument of a shell command.
pub fn quote_shell_word(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

/// Formats `path` relative to the working directory, if it is inside it.
pub fn format_path(path: &Path) -> String {
    let working_directory = std::env::current_dir().unwrap_or_default();
    path.trim_prefix(working_directory).display().to_string()
}

/// Formats the result of each run in `batch`, followed by the overall verdict.
pub fn format_summary(batch: &Batch, data_directory: &Path, report_path: &Path) -> String {
    let mut lines: Vec<_> = batch.runs.iter().flat_map(|run| format_run_lines(run, data_directory)).collect();
    for skipped_state in &batch.skipped {
        lines.push(format!("skipped  {}: {}", skipped_state.state, to_single_line(&skipped_state.reason)));
    }
    if let Some(run) = batch.runs.iter().find(|run| count_pending_screenshots(run) > 0) {
        let subject = match batch.runs.iter().map(count_pending_screenshots).sum::<usize>() {
            1 => "1 screenshot is".to_owned(),
            count => format!("{count} screenshots are"),
        };
        lines.push(format!("\n{subject} pending approval: soakd approve --all{}", run.start.config_flag));
    }
    lines.push(format!("\n{}. Report: {}", format_verdict(batch.get_verdict()), format_path(report_path)));
    lines.join("\n")
}

fn count_pending_screenshots(run: &Run) -> usize {
    run.screenshots.iter().filter(|screenshot| screenshot.status != ScreenshotStatus::Matches).count()
}

fn format_run_lines(run: &Run, data_directory: &Path) -> Vec<String> {
    let mut lines = vec![format_run_heading(run)];
    for finding in run.get_unmuted_findings() {
        lines.push(format!("  {}: {}", finding.id, to_single_line(&finding.summary)));
        if finding.kind != FindingKind::Visual {
            let trail_argument = quote_shell_word(&format_path(&data_directory.join(&finding.trail_path)));
            lines.push(format!("    soakd replay {trail_argument}{}", run.start.get_replay_flags()));
        }
    }
    for finding in run.get_muted_findings() {
        let mute_reason = finding.mute_reason.as_deref().unwrap_or_default();
        lines.push(format!("  muted {}: {}", finding.id, to_single_line(mute_reason)));
    }
    lines.extend(run.inconclusive_reasons.iter().map(|reason| format!("  {}", to_single_line(&reason.text))));
    lines.extend(run.notes.iter().map(|note| format!("  note: {}", to_single_line(&note.text))));
    lines
}

fn format_run_heading(run: &Run) -> String {
    let state_name = to_single_line(&run.start.state);
    let mut heading = format!("{}  {state_name} (seed {})", format_verdict(run.verdict), run.start.seed);
    if let Some(walk) = &run.walk {
        heading += &format!(": {} steps in {:.1} s", walk.step_count, walk.seconds);
        // A replay does not count screens.
        if walk.screen_count > 0 {
            heading += &format!(", {} screens", walk.screen_count);
        }
    }
    heading
}

fn format_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "Pass",
        Verdict::Inconclusive => "Inconclusive",
        Verdict::Fail => "Fail",
    }
}
