//! The file that identifies a shard's batch in its data directory.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use soakd_reports::{BatchId, Build};

use super::shard::Shard;

/// The directory of the manifests, relative to the data directory.
pub(super) const MANIFEST_DIRECTORY: &str = "shards";

/// The manifest is written before the first run, so that a shard that is killed can be detected as unfinished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardManifest {
    #[serde(flatten)]
    pub(super) shard: Shard,
    /// This hash is equal for the shards of one command, and differs between commands.
    #[serde(rename = "plan")]
    pub(super) plan_hash: String,
    /// Distinguishes two executions of the same shard.
    #[serde(rename = "id")]
    pub(super) execution_id: String,
    #[serde(rename = "batch")]
    batch_id: i64,
    /// The number of runs assigned to the shard, including skipped ones.
    #[serde(rename = "runs")]
    pub(super) run_count: usize,
    /// The build's id and commit.
    build: Option<(String, Option<String>)>,
}

impl ShardManifest {
    /// `plan` describes the work of all shards.
    pub fn new(shard: Shard, plan: &str, run_count: usize) -> Self {
        let digest = Sha256::digest(format!("{} {plan}", shard.shard_count));
        Self {
            shard,
            plan_hash: digest[..8].iter().map(|byte| format!("{byte:02x}")).collect(),
            execution_id: format!("{:032x}", rand::random::<u128>()),
            batch_id: 0,
            run_count,
            build: None,
        }
    }

    pub fn write_file(self, data_directory: &Path, batch_id: BatchId, build: Option<Build>) -> io::Result<()> {
        let directory = data_directory.join(MANIFEST_DIRECTORY);
        let file = directory.join(format!("{}-of-{}.json", self.shard.index, self.shard.shard_count));
        let manifest = Self { batch_id: batch_id.0, build: build.map(|build| (build.id, build.commit)), ..self };
        fs::create_dir_all(directory)?;
        fs::write(file, serde_json::to_vec(&manifest)?)
    }

    pub(super) fn get_batch_id(&self) -> BatchId {
        BatchId(self.batch_id)
    }

    pub(super) fn get_build(&self) -> Option<Build> {
        self.build.clone().map(|(id, commit)| Build { id, commit })
    }

    pub(super) fn get_commit(&self) -> Option<String> {
        self.get_build()?.commit
    }
}
