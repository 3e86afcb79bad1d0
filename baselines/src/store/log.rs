//! The write-ahead log of changes to baselines, and undo.
//!
//! Both versions of a baseline are archived by hash, and the log entry is written, before any baseline is modified. An
//! interrupted change can therefore be undone like a completed one.

use std::{collections::BTreeMap, io::Write, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use soakd_config::Scenario;

use super::{
    baseline_store::BaselineStore,
    error::StoreError,
    files::{compute_sha256, open_for_append, read_file, read_file_if_exists, wrap_io_error, write_file_atomically},
    metadata::{CandidateMetadata, ImageMetadata},
    selection::ReviewedCandidate,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    #[serde(rename = "at")]
    pub timestamp: Timestamp,
    pub action: LogAction,
    pub changes: Vec<BaselineChange>,
    /// The JSONL text of each added scenario, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scenarios: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogAction {
    Approve,
    Prune,
    /// Reverts the latest approval or pruning that has not been undone.
    Undo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineChange {
    pub name: String,
    /// `None` if the baseline was added.
    #[serde(rename = "before")]
    pub old_version: Option<BaselineVersion>,
    /// `None` if the baseline was removed.
    #[serde(rename = "after")]
    pub new_version: Option<BaselineVersion>,
    /// The metadata of the approved candidate. An undo restores the candidate with it.
    #[serde(rename = "notes", default, skip_serializing_if = "CandidateMetadata::is_empty")]
    pub candidate_metadata: CandidateMetadata,
}

/// An archived version of a baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineVersion {
    pub sha256: String,
    #[serde(rename = "record")]
    metadata: Option<ImageMetadata>,
}

impl BaselineStore {
    /// Returns the log entries, oldest first.
    pub fn read_log(&self) -> Result<Vec<LogEntry>, StoreError> {
        let bytes = read_file_if_exists(&self.get_log_path())?.unwrap_or_default();
        // A line that was truncated by a crash is skipped: its changes were never applied.
        Ok(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }

    /// Reverts and returns the latest approval or pruning that has not been undone. Approved screenshots become
    /// candidates again, and added scenarios are removed unless they have been edited.
    pub fn undo_last_change(&self) -> Result<LogEntry, StoreError> {
        self.undo_last_change_if(|_| true)
    }

    /// Like [`Self::undo_last_change`], but fails unless that change approved only `reviewed_candidates`.
    pub fn undo_approval(&self, reviewed_candidates: &[ReviewedCandidate]) -> Result<LogEntry, StoreError> {
        let was_reviewed = |change: &BaselineChange| {
            change.new_version.as_ref().is_some_and(|approved_version| {
                let fingerprint = change.candidate_metadata.compute_fingerprint(&approved_version.sha256);
                reviewed_candidates.contains(&ReviewedCandidate { name: change.name.clone(), fingerprint })
            })
        };
        self.undo_last_change_if(|entry| entry.changes.iter().all(was_reviewed))
    }

    fn undo_last_change_if(&self, is_expected: impl Fn(&LogEntry) -> bool) -> Result<LogEntry, StoreError> {
        let _lock = self.acquire_lock()?;
        let entry = self.find_last_undoable_entry()?;
        if !is_expected(&entry) {
            return Err(StoreError::ApprovalNotLatest);
        }
        let inverse_changes: Vec<_> =
            entry.changes.iter().map(|change| self.invert_change(change)).collect::<Result<_, _>>()?;
        self.apply_changes(&inverse_changes)?;
        for change in &entry.changes {
            self.restore_candidate(change)?;
        }
        for (name, text) in &entry.scenarios {
            self.remove_scenario_if_unchanged(name, text)?;
        }
        // Logged last, so that the next undo completes an interrupted one.
        self.append_log_entry(LogAction::Undo, &inverse_changes, &[])?;
        Ok(entry)
    }

    fn find_last_undoable_entry(&self) -> Result<LogEntry, StoreError> {
        let mut undo_stack = Vec::new();
        for entry in self.read_log()? {
            match entry.action {
                LogAction::Approve | LogAction::Prune => undo_stack.push(entry),
                LogAction::Undo => {
                    undo_stack.pop();
                }
            }
        }
        undo_stack.pop().ok_or(StoreError::NothingToUndo)
    }

    /// Fails if the baseline on disk is neither of the versions in `change`.
    fn invert_change(&self, change: &BaselineChange) -> Result<BaselineChange, StoreError> {
        let BaselineChange { name, old_version: before, new_version: after, .. } = change.clone();
        let current_sha256 = self.baselines.read_png(&name)?.map(|png| compute_sha256(&png));
        let is_current = |version: &Option<BaselineVersion>| {
            version.as_ref().map(|version| &version.sha256) == current_sha256.as_ref()
        };
        if !is_current(&before) && !is_current(&after) {
            return Err(StoreError::BaselineChanged { name });
        }
        Ok(BaselineChange {
            name,
            old_version: after,
            new_version: before,
            candidate_metadata: CandidateMetadata::default(),
        })
    }

    /// Makes the screenshot that `change` approved a candidate again, unless a candidate with its name exists.
    fn restore_candidate(&self, change: &BaselineChange) -> Result<(), StoreError> {
        let Some(approved_version) = &change.new_version else { return Ok(()) };
        if self.get_review_directory().read_metadata(&change.name)?.is_some() {
            return Ok(());
        }
        let candidate_metadata = change.candidate_metadata.clone();
        let metadata =
            approved_version.metadata.clone().map(|metadata| ImageMetadata { candidate_metadata, ..metadata });
        self.local_candidates.write_image(&change.name, &self.read_archived_png(approved_version)?, metadata.as_ref())
    }

    /// Archives the current baseline `name`, and returns the change to `replacement`, where `None` removes the
    /// baseline. The caller must hold the lock.
    pub(super) fn prepare_change(
        &self,
        name: &str,
        replacement: Option<BaselineVersion>,
    ) -> Result<BaselineChange, StoreError> {
        let before = match self.baselines.read_png(name)? {
            Some(png) => Some(self.archive_version(&png, self.baselines.read_metadata(name)?)?),
            None => None,
        };
        let candidate_metadata = CandidateMetadata::default();
        Ok(BaselineChange { name: name.to_owned(), old_version: before, new_version: replacement, candidate_metadata })
    }

    /// Logs and applies prepared changes. The caller must hold the lock.
    pub(super) fn commit_changes(
        &self,
        action: LogAction,
        changes: &[BaselineChange],
        new_scenarios: &[Scenario],
    ) -> Result<(), StoreError> {
        if !changes.is_empty() || !new_scenarios.is_empty() {
            self.append_log_entry(action, changes, new_scenarios)?;
        }
        self.apply_changes(changes)?;
        // The scenarios are added last, so that a concurrent run never loads a scenario whose baselines are missing.
        new_scenarios.iter().try_for_each(|scenario| self.add_scenario(scenario))
    }

    pub(super) fn archive_version(
        &self,
        png: &[u8],
        metadata: Option<ImageMetadata>,
    ) -> Result<BaselineVersion, StoreError> {
        let version = BaselineVersion { sha256: compute_sha256(png), metadata };
        write_file_atomically(&self.get_archive_path(&version), png)?;
        Ok(version)
    }

    fn apply_changes(&self, changes: &[BaselineChange]) -> Result<(), StoreError> {
        for change in changes {
            match &change.new_version {
                Some(version) => {
                    let png = self.read_archived_png(version)?;
                    self.baselines.write_image(&change.name, &png, version.metadata.as_ref())?;
                }
                None => self.baselines.remove_image(&change.name)?,
            }
        }
        Ok(())
    }

    fn append_log_entry(
        &self,
        action: LogAction,
        changes: &[BaselineChange],
        new_scenarios: &[Scenario],
    ) -> Result<(), StoreError> {
        let scenarios = new_scenarios.iter().map(|scenario| (scenario.name.clone(), scenario.to_jsonl())).collect();
        let entry = LogEntry { timestamp: Timestamp::now(), action, changes: changes.to_vec(), scenarios };
        let path = self.get_log_path();
        let last_byte = read_file_if_exists(&path)?.and_then(|bytes| bytes.last().copied());
        // Terminates a line that was truncated by a crash.
        let prefix = if last_byte.is_some_and(|byte| byte != b'\n') { "\n" } else { "" };
        let mut file = open_for_append(&path)?;
        let mut write_line = || {
            writeln!(file, "{prefix}{}", serde_json::to_string(&entry)?)?;
            file.sync_data()
        };
        write_line().map_err(wrap_io_error("write", &path))
    }

    fn read_archived_png(&self, version: &BaselineVersion) -> Result<Vec<u8>, StoreError> {
        read_file(&self.get_archive_path(version))
    }

    fn get_archive_path(&self, version: &BaselineVersion) -> PathBuf {
        self.data_directory.join("approvals").join(format!("{}.png", version.sha256))
    }

    fn get_log_path(&self) -> PathBuf {
        self.data_directory.join("approvals").join("log.jsonl")
    }
}
