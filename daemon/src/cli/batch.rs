//! Executes the runs of one command concurrently, and writes their results.

use std::num::NonZeroUsize;

use futures_util::{TryStreamExt, stream};
use indicatif::MultiProgress;
use soakd_reports::Batch;

use super::output::OutputArgs;
use crate::{
    project::Project,
    recording::TerminalObserver,
    run::{Job, JobBatch, get_default_concurrency},
    shards::ShardManifest,
    support::{error::CliError, signals::ShutdownSignals},
};

#[derive(Default)]
pub struct BatchOptions {
    pub concurrency: Option<NonZeroUsize>,
    pub output: OutputArgs,
    pub shard_manifest: Option<ShardManifest>,
}

pub enum BatchEntry {
    Job(Box<Job>),
    /// A state that the config skips. It is only listed in the results.
    Skipped {
        state_name: String,
        reason: String,
    },
}

impl BatchEntry {
    pub fn get_state_name(&self) -> &str {
        match self {
            Self::Job(job) => &job.inputs.spec.state.name,
            Self::Skipped { state_name, .. } => state_name,
        }
    }

    fn as_job(&self) -> Option<&Job> {
        match self {
            Self::Job(job) => Some(job),
            Self::Skipped { .. } => None,
        }
    }
}

impl From<Job> for BatchEntry {
    fn from(job: Job) -> Self {
        Self::Job(Box::new(job))
    }
}

/// On a shutdown signal, stops the runs and writes the results that they have recorded.
pub async fn execute_batch(
    project: &Project,
    entries: Vec<BatchEntry>,
    options: BatchOptions,
) -> Result<Batch, CliError> {
    let build = project.detect_build().await;
    let batch = JobBatch::begin(project, build.as_ref())?;
    if let Some(manifest) = options.shard_manifest {
        manifest.write_file(&project.data_directory, batch.get_id(), build)?;
    }
    let concurrency = options.concurrency.map_or_else(get_default_concurrency, NonZeroUsize::get);
    let mut signals = ShutdownSignals::listen_to_all()?;
    // Dropping the future of the runs closes their browsers.
    let outcome = tokio::select! {
        outcome = execute_entries(&batch, &entries, concurrency) => outcome,
        _ = signals.wait_for_signal() => batch.record_interruption(),
    };

    let results = batch.read_results()?;
    // If an error in one state ends the command, the findings of the other states are still reported.
    let has_findings = results.runs.iter().any(|run| !run.findings.is_empty());
    if outcome.is_ok() || has_findings {
        options.output.write_results(project, &results)?;
    }
    outcome.map(|()| results)
}

async fn execute_entries(batch: &JobBatch<'_>, entries: &[BatchEntry], concurrency: usize) -> Result<(), CliError> {
    batch.prepare_jobs(entries.iter().filter_map(BatchEntry::as_job)).await;
    let progress_bars = MultiProgress::new();
    let execute_entry = async |entry: &BatchEntry| match entry {
        BatchEntry::Job(job) => batch.execute_job(job, &TerminalObserver::new(&progress_bars, &job.inputs.spec)).await,
        BatchEntry::Skipped { state_name, reason } => batch.record_skipped_state(state_name, reason),
    };
    stream::iter(entries.iter().map(Ok)).try_for_each_concurrent(concurrency, execute_entry).await
}
