//! Imports a shard's runs by recording their events in another history.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use soakd_probes::{Event, Evidence, ScreenshotStatus};
use soakd_reports::{Batch, BatchId, History, Run, RunId};

use crate::{project::Project, support::error::CliError};

/// The destination of an import.
pub struct RunImporter<'a> {
    pub project: &'a Project,
    pub history: &'a History,
    pub batch_id: BatchId,
}

impl RunImporter<'_> {
    /// Skips the runs that were already imported, and those that were interrupted before their first finding.
    pub fn import_batch(&self, shard_directory: &Path, shard_batch: Batch) -> Result<(), CliError> {
        let merged_batch = self.history.read_batch(self.batch_id)?;
        let (imported_runs, partial_runs): (Vec<_>, Vec<_>) =
            merged_batch.runs.iter().partition(|run| run.duration_seconds.is_some());
        // Partial and unstarted runs remain from a merge that was killed.
        for run_id in partial_runs.iter().map(|run| run.id).chain(merged_batch.unstarted_runs) {
            self.history.discard_run(run_id)?;
        }

        for skipped in shard_batch.skipped {
            if !merged_batch.skipped.contains(&skipped) {
                let run_id = self.history.begin_run(self.batch_id)?;
                self.history.record_event(run_id, &Event::Skipped { state: skipped.state, reason: skipped.reason })?;
            }
        }
        for run in shard_batch.runs {
            let has_result = run.duration_seconds.is_some() || !run.findings.is_empty();
            let is_imported = imported_runs.iter().any(|imported_run| {
                imported_run.start.state == run.start.state && imported_run.start.started_at == run.start.started_at
            });
            if has_result && !is_imported {
                self.import_run(shard_directory, run)?;
            }
        }
        Ok(())
    }

    fn import_run(&self, shard_directory: &Path, mut run: Run) -> Result<(), CliError> {
        let run_id = self.history.begin_run(self.batch_id)?;
        let run_directory = get_run_directory(run_id);
        copy_files(
            &shard_directory.join(get_run_directory(run.id)),
            &self.project.data_directory.join(&run_directory),
        )?;
        self.copy_candidates(shard_directory, &run)?;
        let cleared_finding_ids = self.list_cleared_findings(&run)?;
        relocate_artifact_paths(&mut run, &run_directory);
        for event in convert_to_events(run, cleared_finding_ids) {
            self.history.record_event(run_id, &event)?;
        }
        Ok(())
    }

    fn copy_candidates(&self, shard_directory: &Path, run: &Run) -> Result<(), CliError> {
        if run.screenshots.iter().all(|screenshot| screenshot.status == ScreenshotStatus::Matches) {
            return Ok(());
        }
        let store = self.project.open_baseline_store()?;
        for candidate in store.clone().with_candidates_from(shard_directory)?.list_candidates()? {
            if run.screenshots.iter().any(|screenshot| screenshot.name == candidate.name) {
                let png = fs::read(&candidate.path)?;
                store.save_candidate(&candidate.key, &png, &candidate.browser, &candidate.metadata)?;
            }
        }
        Ok(())
    }

    /// Returns the ids of the open visual findings whose screenshots match their baselines in `run`. The shard could
    /// not clear them, because they are not in its own history.
    fn list_cleared_findings(&self, run: &Run) -> Result<Vec<String>, CliError> {
        let matches_baseline = |name: &str| {
            run.screenshots
                .iter()
                .any(|screenshot| screenshot.name == name && screenshot.status == ScreenshotStatus::Matches)
        };
        let mut finding_ids = Vec::new();
        for open_finding in self.history.list_open_findings()? {
            if open_finding.state == run.start.state
                && let Some((finding, _)) = self.history.read_finding(&open_finding.id)?
                && let Evidence::Visual { screenshot_name } = &finding.evidence
                && matches_baseline(screenshot_name)
            {
                finding_ids.push(open_finding.id);
            }
        }
        Ok(finding_ids)
    }
}

/// Returns the directory of `run_id`, relative to the data directory.
fn get_run_directory(run_id: RunId) -> PathBuf {
    Path::new("runs").join(run_id.to_string())
}

/// Skips symbolic links, because a shard's files are untrusted.
fn copy_files(source_directory: &Path, destination_directory: &Path) -> io::Result<()> {
    fs::create_dir_all(destination_directory)?;
    for entry in fs::read_dir(source_directory)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), destination_directory.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Replaces the directory of every path in `run` with `run_directory`.
fn relocate_artifact_paths(run: &mut Run, run_directory: &Path) {
    let mut paths = vec![&mut run.start.trail_path];
    for finding in &mut run.findings {
        paths.push(&mut finding.trail_path);
        paths.extend(finding.trace.iter_mut().flat_map(|step| &mut step.screenshot_path));
    }
    for screenshot in &mut run.screenshots {
        paths.extend(&mut screenshot.baseline_path);
        paths.extend(&mut screenshot.diff_path);
        paths.push(&mut screenshot.screenshot_path);
    }
    paths.extend(run.model_annotations.iter_mut().map(|annotation| &mut annotation.screenshot_path));
    for path in paths {
        *path = run_directory.join(path.file_name().unwrap_or_default());
    }
}

fn convert_to_events(run: Run, cleared_finding_ids: Vec<String>) -> impl Iterator<Item = Event> {
    let value_events = run.value_series.into_iter().flat_map(|series| {
        series.points.into_iter().map(move |(at_ms, value)| Event::SeriesPoint {
            name: series.name.clone(),
            at_ms,
            value,
        })
    });
    std::iter::once(Event::Started(run.start))
        .chain(run.screenshots.into_iter().map(Event::Screenshot))
        .chain(run.counter_windows.into_iter().map(Event::Window))
        .chain(value_events)
        .chain(run.walk.map(Event::WalkFinished))
        .chain(run.findings.into_iter().map(|finding| Event::Finding(Box::new(finding))))
        .chain(cleared_finding_ids.into_iter().map(Event::FindingNotReproduced))
        .chain(run.model_annotations.into_iter().map(Event::Annotation))
        .chain(run.notes.into_iter().map(Event::Note))
        .chain(run.inconclusive_reasons.into_iter().map(Event::Inconclusive))
        .chain([Event::Finished { verdict: run.verdict, seconds: run.duration_seconds.unwrap_or_default() }])
}
