//! Finds the results of shards under directories, and checks that they belong to one command.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use soakd_reports::History;
use walkdir::WalkDir;

use super::manifest::{MANIFEST_DIRECTORY, ShardManifest};
use crate::support::error::CliError;

/// This depth is sufficient for `artifacts/shard-1/app/.soakd/shards/1-of-3.json`.
const MAX_SEARCH_DEPTH: usize = 6;

pub struct ShardOutput {
    /// The canonical path of the shard's `.soakd` directory.
    pub data_directory: PathBuf,
    pub manifest: ShardManifest,
}

/// Returns at least one shard, ordered by index and without duplicates.
pub fn find_shard_outputs(directories: &[PathBuf]) -> Result<Vec<ShardOutput>, CliError> {
    let mut outputs = Vec::new();
    for directory in directories {
        outputs.extend(search_directory(directory)?);
    }
    outputs.sort_by_key(|output| (output.manifest.shard.index, output.manifest.execution_id.clone()));
    outputs.dedup_by(|first, second| first.manifest.execution_id == second.manifest.execution_id);
    for [first, second] in outputs.array_windows() {
        check_compatibility(first, second)?;
    }
    Ok(outputs)
}

fn search_directory(directory: &Path) -> Result<Vec<ShardOutput>, CliError> {
    let mut outputs = Vec::new();
    let entries = WalkDir::new(directory).max_depth(MAX_SEARCH_DEPTH).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != "runs") {
        // The message of a walkdir error already includes that of its source.
        let path = entry.map_err(|error| CliError::usage(error.to_string()))?.into_path();
        if let Some(parent) = path.parent()
            && parent.ends_with(MANIFEST_DIRECTORY)
            && let Some(data_directory) = parent.parent()
            && History::exists_in(data_directory)
        {
            // `data_directory` is an empty path if it is the working directory.
            let data_directory = Path::new(".").join(data_directory).canonicalize()?;
            outputs.push(ShardOutput { data_directory, manifest: read_json_file(&path)? });
        }
    }
    if outputs.is_empty() {
        return Err(CliError::usage(format!("{} contains no result of `soakd run --shard`", directory.display())));
    }
    Ok(outputs)
}

fn check_compatibility(first: &ShardOutput, second: &ShardOutput) -> Result<(), CliError> {
    let commits = first.manifest.get_commit().zip(second.manifest.get_commit());
    let conflict = if first.manifest.plan_hash != second.manifest.plan_hash {
        "come from different commands: their states, checks, seeds, lengths or shard counts differ"
    } else if commits.is_some_and(|(first_commit, second_commit)| first_commit != second_commit) {
        "are of different commits"
    } else if first.manifest.shard == second.manifest.shard {
        "are two executions of the same shard"
    } else {
        return Ok(());
    };
    let format_output =
        |output: &ShardOutput| format!("{} ({})", output.data_directory.display(), output.manifest.shard);
    Err(CliError::usage(format!("{} and {} {conflict}", format_output(first), format_output(second))))
}

pub fn read_json_file<T: DeserializeOwned>(file: &Path) -> Result<T, CliError> {
    serde_json::from_slice(&fs::read(file)?)
        .map_err(|error| CliError::usage(error).with_context(format!("{} is damaged", file.display())))
}
