//! The object that `--json` prints. Scripts read it, so keys are added and never renamed.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Value, json};
use soakd_probes::{Evidence, Finding, WalkStats};

use crate::{Batch, Run};

/// Every path in the result is joined to `data_directory`.
pub fn build_json_summary(batch: &Batch, data_directory: &Path, report_path: &Path) -> Value {
    let skipped_states = batch.skipped.iter().map(|skipped| json!({"state": skipped.state, "reason": skipped.reason}));
    json!({
        "verdict": batch.get_verdict(),
        "report": build_path_json(data_directory, report_path),
        "runs": Value::from_iter(batch.runs.iter().map(|run| build_run_json(run, data_directory))),
        "skipped": Value::from_iter(skipped_states),
    })
}

fn build_run_json(run: &Run, data_directory: &Path) -> Value {
    let empty_walk = WalkStats::default();
    let walk = run.walk.as_ref().unwrap_or(&empty_walk);
    let screenshots =
        run.screenshots.iter().map(|screenshot| json!({"name": screenshot.name, "status": screenshot.status}));
    let annotations = run.model_annotations.iter().map(|annotation| {
        let screenshot = build_path_json(data_directory, &annotation.screenshot_path);
        json!({"text": annotation.text, "screenshot": screenshot, "label": "model-labelled"})
    });
    let reasons =
        [("inconclusive", &run.inconclusive_reasons), ("note", &run.notes)].into_iter().flat_map(|(kind, reasons)| {
            reasons.iter().map(move |reason| json!({"kind": kind, "code": reason.code, "text": reason.text}))
        });
    let convert_finding = |finding| build_finding_json(finding, data_directory);
    json!({
        "state": run.start.state,
        "verdict": run.verdict,
        "url": run.start.url,
        "seed": run.start.seed,
        "steps": walk.step_count,
        "screens": walk.screen_count,
        "walk_seconds": walk.seconds,
        "sampling_seconds": walk.sampling_seconds,
        "seconds": run.duration_seconds,
        "trail": build_path_json(data_directory, &run.start.trail_path),
        "command": run.get_rerun_command(),
        "findings": Value::from_iter(run.get_unmuted_findings().map(convert_finding)),
        "muted": Value::from_iter(run.get_muted_findings().map(convert_finding)),
        "flags": Value::from_iter(annotations),
        "notes": Value::from_iter(run.notes.iter().map(|note| note.text.as_str())),
        "inconclusive": Value::from_iter(run.inconclusive_reasons.iter().map(|reason| reason.text.as_str())),
        "reasons": Value::from_iter(reasons),
        "pictures": Value::from_iter(screenshots),
        "coverage": walk.coverage,
        "transport": walk.transport,
    })
}

fn build_finding_json(finding: &Finding, data_directory: &Path) -> Value {
    let mut object = json!({
        "id": finding.id,
        "kind": finding.kind,
        "summary": finding.summary,
        "trail": build_path_json(data_directory, &finding.trail_path),
        "trail_steps": finding.steps.len(),
        "steps": finding.steps,
        "reproduced": finding.reproduction_rate,
    });
    if let Evidence::Leak(leak) = &finding.evidence {
        object["loop_from"] = json!(finding.loop_start_index);
        object["growth"] = json!(leak.growth.iter().copied().collect::<BTreeMap<_, _>>());
        object["repeats"] = json!(leak.samples.last().map_or(0, |sample| sample.iteration_count));
        object["holder"] = json!(leak.cause.as_ref().map(|cause| &cause.retainer));
    }
    if let Some(reason) = &finding.mute_reason {
        object["reason"] = json!(reason);
    }
    object
}

fn build_path_json(data_directory: &Path, path: &Path) -> Value {
    data_directory.join(path).to_string_lossy().into()
}
