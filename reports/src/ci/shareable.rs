//! A summary that is safe to share. It contains numbers and fixed keywords, and no text from the app.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use soakd_probes::{Evidence, Finding, ScreenshotStatus};

use crate::{Batch, Run};

/// A state's name may be a path, so each state is identified by its 1-based index in the batch.
pub fn build_shareable_summary(batch: &Batch) -> Value {
    let mut state_numbers = BTreeMap::new();
    let runs = batch.runs.iter().map(|run| {
        let next_number = state_numbers.len() + 1;
        build_run_json(*state_numbers.entry(&run.start.state).or_insert(next_number), run)
    });
    json!({
        "verdict": batch.get_verdict(),
        "runs": Value::from_iter(runs),
        "skipped": batch.skipped.len(),
        "missing": batch.count_missing(),
    })
}

fn build_run_json(state_number: usize, run: &Run) -> Value {
    let count_screenshots = |status| run.screenshots.iter().filter(|screenshot| screenshot.status == status).count();
    json!({
        "state": state_number,
        "seed": run.start.seed,
        "verdict": run.verdict,
        "seconds": run.duration_seconds,
        "steps": run.walk.as_ref().map_or(0, |walk| walk.step_count),
        "screens": run.walk.as_ref().map_or(0, |walk| walk.screen_count),
        "pictures": {
            "matches": count_screenshots(ScreenshotStatus::Matches),
            "new": count_screenshots(ScreenshotStatus::New),
            "differs": count_screenshots(ScreenshotStatus::Differs),
        },
        "findings": Value::from_iter(run.findings.iter().map(build_finding_json)),
    })
}

fn build_finding_json(finding: &Finding) -> Value {
    let growth = match &finding.evidence {
        Evidence::Leak(leak) => Some(leak.growth.iter().copied().collect::<BTreeMap<_, _>>()),
        _ => None,
    };
    json!({
        "id": finding.id,
        "kind": finding.kind,
        "muted": finding.mute_reason.is_some(),
        "trail_steps": finding.steps.len(),
        "reproduced": finding.reproduction_rate,
        "growth": growth,
    })
}
