//! A short Markdown summary, for a job's page or a pull request.

use soakd_probes::ScreenshotStatus;

use crate::{
    Batch, Run,
    format::{MISSING_WORK_MESSAGE, format_count, format_duration, format_integer, format_verdict},
};

/// GitHub refuses a comment of over 65,536 characters.
const MAX_SECTION_LINES: usize = 50;
const MAX_TEXT_LENGTH: usize = 400;

pub fn render_markdown(batch: &Batch) -> String {
    let iter_runs = || batch.runs.iter();
    let findings = iter_runs().flat_map(|run| {
        run.get_unmuted_findings().map(|finding| {
            format!(
                "- {} in {}: {}",
                finding.id,
                format_code_span(&run.start.state),
                format_code_span(&finding.summary)
            )
        })
    });
    let inconclusive_reasons = iter_runs()
        .flat_map(|run| {
            run.inconclusive_reasons
                .iter()
                .map(|reason| format!("- {}: {}", format_code_span(&run.start.state), format_code_span(&reason.text)))
        })
        .chain((batch.count_missing() > 0).then(|| format!("- {}", MISSING_WORK_MESSAGE)));
    let candidate_count = iter_runs()
        .flat_map(|run| &run.screenshots)
        .filter(|screenshot| screenshot.status != ScreenshotStatus::Matches)
        .count();
    let heading = "| State | Seed | Verdict | Steps | Findings | Time |\n|---|---|---|---|---|---|\n";
    let parts = [
        format!("## soakd: {}", format_verdict(batch.get_verdict())),
        format_section("### Findings\n\n", findings),
        format_section("### Inconclusive\n\n", inconclusive_reasons),
        format_section(heading, iter_runs().map(format_row)),
        if candidate_count > 0 {
            format!("To review: {}.", format_count(candidate_count as u64, "screenshot"))
        } else {
            String::new()
        },
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn format_section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    match lines.split_at(lines.len().min(MAX_SECTION_LINES)) {
        ([], _) => String::new(),
        (included, []) => format!("{heading}{}", included.join("\n")),
        (included, omitted) => format!("{heading}{}\n\nAnd {} more.", included.join("\n"), omitted.len()),
    }
}

fn format_row(run: &Run) -> String {
    let cells = [
        format_code_span(&run.start.state).replace('|', "\\|"),
        run.start.seed.to_string(),
        format_verdict(run.verdict).to_owned(),
        format_integer(run.walk.as_ref().map_or(0, |walk| walk.step_count)),
        run.get_unmuted_findings().count().to_string(),
        run.duration_seconds.map_or_default(format_duration),
    ];
    format!("| {} |", cells.join(" | "))
}

/// Only inside a code span can text not become a link, an image or a mention.
fn format_code_span(text: &str) -> String {
    let sanitized = text.chars().take(MAX_TEXT_LENGTH).map(|character| match character {
        '`' => '\'',
        character if character.is_control() => ' ',
        character => character,
    });
    format!("`{}`", sanitized.collect::<String>().trim_end_matches('\\'))
}
