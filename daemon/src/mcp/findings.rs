//! The tools that describe the findings in the history.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use rmcp::model::ContentBlock;
use serde_json::json;
use soakd_probes::{Evidence, Finding, RunStart};

use super::{
    content::{create_image_block, wrap_page_data},
    workspace::Workspace,
};
use crate::project::Project;

const MAX_LISTED_FINDINGS: usize = 100;
const MAX_LISTED_STEPS: usize = 50;
/// A full-page screenshot can exceed a model's input limit.
const MAX_SCREENSHOT_BYTES: usize = 3_000_000;

/// With `includes_closed`, also lists the fixed and muted findings.
pub fn list_findings(workspace: &Workspace, includes_closed: bool) -> Result<String> {
    let (_, history) = workspace.open_history()?;
    let findings = if includes_closed { history.list_findings()? } else { history.list_open_findings()? };
    if findings.is_empty() {
        let message = if includes_closed { "There is no finding." } else { "There is no open finding." };
        return Ok(message.to_owned());
    }
    let mut lines = Vec::new();
    for finding in findings.iter().take(MAX_LISTED_FINDINGS) {
        let object = json!({
            "id": finding.id,
            "kind": finding.kind,
            "status": finding.status,
            "state": finding.state,
            "summary": finding.summary,
        });
        lines.push(object.to_string());
    }
    Ok(format!(
        "Findings, highest priority first: {} of {}.\n{}",
        lines.len(),
        findings.len(),
        wrap_page_data(lines.join("\n"))
    ))
}

pub fn load_finding(workspace: &Workspace, id: &str) -> Result<(Project, Finding, RunStart)> {
    let (project, history) = workspace.open_history()?;
    let (finding, run_start) = history
        .read_finding(&id.trim().to_lowercase())?
        .with_context(|| format!("there is no finding `{id}`; list_findings gives their ids"))?;
    Ok((project, finding, run_start))
}

/// Returns the steps and evidence of the finding as text, followed by its screenshot if one is available.
pub fn explain_finding(workspace: &Workspace, id: &str) -> Result<Vec<ContentBlock>> {
    let (project, finding, run_start) = load_finding(workspace, id)?;
    let mut content = vec![ContentBlock::text(format!(
        "{}. Its trail is {}. After a fix, call replay_finding.\n{}",
        finding.id,
        project.data_directory.join(&finding.trail_path).display(),
        wrap_page_data(format_finding(&finding, &run_start))
    ))];
    if let Some(file) = find_screenshot_file(&project, &finding)?
        && let Ok(png) = fs::read(file)
        && png.len() <= MAX_SCREENSHOT_BYTES
    {
        content.push(create_image_block(&png));
    }
    Ok(content)
}

/// Returns the candidate of a visual finding, and the last screenshot in the trace of any other.
fn find_screenshot_file(project: &Project, finding: &Finding) -> Result<Option<PathBuf>> {
    if let Evidence::Visual { screenshot_name } = &finding.evidence {
        let candidates = project.open_baseline_store()?.list_candidates()?;
        let candidate = candidates.into_iter().find(|candidate| candidate.name == *screenshot_name);
        return Ok(candidate.map(|candidate| candidate.path));
    }
    let relative_path = finding.trace.last().and_then(|step| step.screenshot_path.as_ref());
    Ok(relative_path.map(|path| project.data_directory.join(path)))
}

fn format_finding(finding: &Finding, run_start: &RunStart) -> String {
    let steps: Vec<_> = (1..).zip(&finding.steps).map(|(number, step)| format!("{number}. {step}")).collect();
    let loop_start_index = finding.loop_start_index.map_or(steps.len(), |index| index.min(steps.len()));
    let (prefix_steps, loop_steps) = steps.split_at(loop_start_index);
    let reproduction = finding.reproduction_rate;
    [
        format!("{}\nState: {} ({})\n", finding.summary, run_start.state, run_start.url),
        format_section("Steps", &prefix_steps[prefix_steps.len().saturating_sub(MAX_LISTED_STEPS)..]),
        format_section("Loop", loop_steps),
        format_evidence(&finding.evidence),
        format_section("Console", finding.trace.last().map_or_default(|step| step.console_messages.as_slice())),
        format_section("Muted", &finding.mute_reason),
        format!("Reproduced in {} of {} replays.\n", reproduction.reproduced_count, reproduction.attempt_count),
    ]
    .concat()
}

fn format_evidence(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Leak(leak) => {
            let growth_lines = leak.growth.iter().map(|(metric, rate)| metric.format_amount(*rate));
            let mut text = format_section("Growth per iteration", growth_lines);
            if let Some(cause) = &leak.cause {
                text += &format_section("Retained by", [&cause.retainer]);
                text += &format_section("Stack", &cause.stack);
                text += &format_section("Retainers, from the root", &cause.retainer_path);
            }
            text
        }
        Evidence::Error { stack, .. } => format_section("Stack", stack),
        Evidence::Rule { condition, values } => {
            let value_lines = values.iter().map(|(name, json)| format!("{name} = {json}"));
            format_section("Condition", [condition]) + &format_section("Values", value_lines)
        }
        Evidence::Visual { screenshot_name } => format_section("Screenshot", [screenshot_name]),
        Evidence::None => String::new(),
    }
}

/// Returns an empty string if there are no `lines`.
fn format_section(title: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let body: String = lines.into_iter().map(|line| format!("  {}\n", line.as_ref())).collect();
    if body.is_empty() { body } else { format!("{title}:\n{body}") }
}
