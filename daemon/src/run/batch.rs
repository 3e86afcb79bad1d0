//! The runs of one command, which the history groups as a batch.

use std::num::NonZeroUsize;

use soakd_browser::LaunchMode;
use soakd_probes::Event;
use soakd_reports::{Batch, BatchId, Build, History};

use super::{
    execution::execute_job,
    job::{Job, JobKind},
};
use crate::{
    analysis::visual::capture_opening_screens, project::Project, recording::RunObserver, support::error::CliError,
};

const MAX_DEFAULT_CONCURRENCY: usize = 4;
const CORES_PER_RUN: usize = 2;

/// Returns how many jobs run concurrently if `--jobs` is not given.
pub fn get_default_concurrency() -> usize {
    let core_count = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    (core_count / CORES_PER_RUN).clamp(1, MAX_DEFAULT_CONCURRENCY)
}

/// An open history, and the batch in it to which jobs are added.
pub struct JobBatch<'a> {
    project: &'a Project,
    history: History,
    id: BatchId,
}

impl<'a> JobBatch<'a> {
    pub fn begin(project: &'a Project, build: Option<&Build>) -> Result<Self, CliError> {
        project.create_data_directory()?;
        let history = History::open(&project.data_directory)?;
        let id = history.begin_batch(build)?;
        Ok(Self { project, history, id })
    }

    pub fn get_id(&self) -> BatchId {
        self.id
    }

    /// Captures the opening screens of `jobs` before any of them runs, if the writes of one could change another's.
    pub async fn prepare_jobs(&self, jobs: impl Iterator<Item = &Job>) {
        let contexts: Vec<_> = jobs
            .filter(|job| matches!(job.kind, JobKind::Walk(_)))
            .map(|job| job.inputs.as_context())
            .filter(|context| context.spec.can_data_drift())
            .collect();
        let [first_context, _, ..] = contexts[..] else { return };
        let mut browser = first_context.options.create_browser(LaunchMode::DeterministicHeap);
        for context in contexts.into_iter().filter(|context| context.spec.state.checks.visual) {
            // The job's own run reports a page that cannot be captured.
            Box::pin(capture_opening_screens(&mut browser, context)).await.ok();
        }
    }

    /// Executes `job` as a new run of the batch, and finishes that run.
    pub async fn execute_job(&self, job: &Job, observer: &dyn RunObserver) -> Result<(), CliError> {
        let run_id = self.history.begin_run(self.id)?;
        let run = execute_job(self.project, &self.history, run_id, job, observer).await?;
        Ok(run.finish()?)
    }

    pub fn record_skipped_state(&self, state_name: &str, reason: &str) -> Result<(), CliError> {
        let run_id = self.history.begin_run(self.id)?;
        let event = Event::Skipped { state: state_name.to_owned(), reason: reason.to_owned() };
        Ok(self.history.record_event(run_id, &event)?)
    }

    /// Adds a run that never finishes, so that the batch cannot pass without the jobs that did not start.
    pub fn record_interruption(&self) -> Result<(), CliError> {
        self.history.begin_run(self.id)?;
        Ok(())
    }

    pub fn read_results(&self) -> Result<Batch, CliError> {
        Ok(self.history.read_batch(self.id)?)
    }
}

/// Executes `job` in a batch of its own, and returns that batch.
pub async fn execute_single_job(
    project: &Project,
    build: Option<&Build>,
    job: &Job,
    observer: &dyn RunObserver,
) -> Result<Batch, CliError> {
    let batch = JobBatch::begin(project, build)?;
    batch.execute_job(job, observer).await?;
    batch.read_results()
}
