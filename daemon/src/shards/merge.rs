//! Merges the shards of one command into one batch of this project's history. Merging a shard twice has no effect.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use soakd_reports::{Batch, BatchId, History};
use tempfile::NamedTempFile;

use super::{
    discovery::{ShardOutput, find_shard_outputs, read_json_file},
    manifest::ShardManifest,
    run_import::RunImporter,
    shard::Shard,
};
use crate::{project::Project, support::error::CliError};

const LOCK_FILE: &str = "merge.lock";
const RECORDS_FILE: &str = "merged.json";

pub struct MergeResult {
    pub batch: Batch,
    /// Any missing result prevents the batch from passing.
    pub missing_results: Vec<MissingResult>,
}

pub enum MissingResult {
    MissingShard(Shard),
    UnfinishedShard(Shard),
    InterruptedMerge,
}

impl fmt::Display for MissingResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingShard(shard) => write!(formatter, "Shard {shard} is missing."),
            Self::UnfinishedShard(shard) => write!(formatter, "Shard {shard} did not finish."),
            Self::InterruptedMerge => write!(formatter, "An earlier merge was interrupted. Merge every shard again."),
        }
    }
}

/// A batch in this project's history, and the shards that were merged into it. An element of [`RECORDS_FILE`].
#[derive(Serialize, Deserialize)]
struct MergeRecord {
    #[serde(rename = "batch")]
    batch_id: i64,
    #[serde(rename = "plan")]
    plan_hash: String,
    /// The execution id of each merged shard, by shard index.
    #[serde(rename = "shards")]
    execution_ids: BTreeMap<usize, String>,
    /// The number of runs assigned to the merged shards.
    #[serde(rename = "runs")]
    run_count: usize,
    #[serde(rename = "unfinished")]
    unfinished_shard_indices: BTreeSet<usize>,
}

impl MergeRecord {
    fn new(batch_id: BatchId, plan_hash: String) -> Self {
        Self {
            batch_id: batch_id.0,
            plan_hash,
            execution_ids: BTreeMap::new(),
            run_count: 0,
            unfinished_shard_indices: BTreeSet::new(),
        }
    }

    /// Whether `manifest` is of the same command, and no other execution of its shard was merged.
    fn can_add_shard(&self, manifest: &ShardManifest) -> bool {
        let merged_id = self.execution_ids.get(&manifest.shard.index);
        self.plan_hash == manifest.plan_hash && merged_id.is_none_or(|id| *id == manifest.execution_id)
    }

    fn add_shard(&mut self, manifest: &ShardManifest, shard_batch: &Batch) {
        let index = manifest.shard.index;
        let finished_run_count = shard_batch.runs.iter().filter(|run| run.duration_seconds.is_some()).count();
        if finished_run_count + shard_batch.skipped.len() < manifest.run_count {
            self.unfinished_shard_indices.insert(index);
        } else {
            self.unfinished_shard_indices.remove(&index);
        }
        if self.execution_ids.insert(index, manifest.execution_id.clone()).is_none() {
            self.run_count += manifest.run_count;
        }
    }

    fn list_missing_results(&self, merged_batch: &Batch, shard_count: usize) -> Vec<MissingResult> {
        let create_shard = |index| Shard { index, shard_count };
        let missing_indices = (1..=shard_count).filter(|index| !self.execution_ids.contains_key(index));
        let mut results: Vec<_> = missing_indices.map(create_shard).map(MissingResult::MissingShard).collect();
        results.extend(
            self.unfinished_shard_indices.iter().copied().map(create_shard).map(MissingResult::UnfinishedShard),
        );
        if results.is_empty() && merged_batch.runs.len() + merged_batch.skipped.len() < self.run_count {
            results.push(MissingResult::InterruptedMerge);
        }
        results
    }
}

/// Merges the shards that are found under `directories`.
pub fn merge_shards(project: &Project, directories: &[PathBuf]) -> Result<MergeResult, CliError> {
    let outputs = find_shard_outputs(directories)?;
    project.create_data_directory()?;
    let data_directory = project.data_directory.canonicalize()?;
    if outputs.iter().any(|output| output.data_directory == data_directory) {
        return Err(CliError::usage(
            "a shard cannot be merged into its own history; run `soakd merge` in another directory",
        ));
    }
    let lock_file = File::create(data_directory.join(LOCK_FILE))?;
    lock_file.lock()?;
    let history = History::open(&data_directory)?;

    let mut records = read_records(&data_directory, &history)?;
    let record_index = find_or_add_record(&mut records, &outputs, &history)?;
    let mut shard_batches = Vec::new();
    for output in &outputs {
        let shard_batch = History::open(&output.data_directory)?.read_batch(output.manifest.get_batch_id())?;
        records[record_index].add_shard(&output.manifest, &shard_batch);
        shard_batches.push(shard_batch);
    }
    // The records are written before the runs, so that a merge that is killed resumes in the same batch.
    write_records(&data_directory, &records)?;

    let record = &records[record_index];
    let importer = RunImporter { project, history: &history, batch_id: BatchId(record.batch_id) };
    for (output, shard_batch) in outputs.iter().zip(shard_batches) {
        importer
            .import_batch(&output.data_directory, shard_batch)
            .map_err(|error| error.with_context(format!("cannot merge {}", output.data_directory.display())))?;
    }
    let mut batch = history.read_batch(importer.batch_id)?;
    let missing_results = record.list_missing_results(&batch, outputs[0].manifest.shard.shard_count);
    batch.missing_shard_count = missing_results.len();
    Ok(MergeResult { batch, missing_results })
}

fn read_records(data_directory: &Path, history: &History) -> Result<Vec<MergeRecord>, CliError> {
    let file = data_directory.join(RECORDS_FILE);
    if !file.exists() {
        return Ok(Vec::new());
    }
    let mut records: Vec<MergeRecord> = read_json_file(&file)?;
    // The history may have been pruned or deleted since the records were written.
    records.retain(|record| history.read_batch(BatchId(record.batch_id)).is_ok());
    Ok(records)
}

/// Replaces the file atomically.
fn write_records(data_directory: &Path, records: &[MergeRecord]) -> io::Result<()> {
    let mut temporary_file = NamedTempFile::new_in(data_directory)?;
    serde_json::to_writer(&mut temporary_file, records)?;
    temporary_file.persist(data_directory.join(RECORDS_FILE))?;
    Ok(())
}

/// Returns the index of the latest record that can take all `outputs`, or of a new record with a new batch.
fn find_or_add_record(
    records: &mut Vec<MergeRecord>,
    outputs: &[ShardOutput],
    history: &History,
) -> Result<usize, CliError> {
    let can_add_all = |record: &MergeRecord| outputs.iter().all(|output| record.can_add_shard(&output.manifest));
    if let Some(index) = records.iter().rposition(can_add_all) {
        return Ok(index);
    }
    let manifest = &outputs[0].manifest;
    let batch_id = history.begin_batch(manifest.get_build().as_ref())?;
    records.push(MergeRecord::new(batch_id, manifest.plan_hash.clone()));
    Ok(records.len() - 1)
}
