//! The files of one run: its trail, the trails of its findings, and its screenshots.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use soakd_config::{Action, ExpectedFinding, Trail, TrailHeader, TrailWriter};
use soakd_probes::{Evidence, Finding, FindingKey, ReproductionRate};
use soakd_reports::RunId;

use crate::engine::PageSpec;

const TRAIL_FILE_NAME: &str = "trail.jsonl";
/// A replay of more steps than this would not finish within any budget.
const MAX_REPLAYED_STEPS: u64 = 20_000;

pub struct ArtifactStore {
    data_directory: PathBuf,
    /// The path of the run's directory, relative to `data_directory`.
    run_directory: PathBuf,
    trail_header: TrailHeader,
    /// The steps of the run's trail that precede the first step of the walk.
    prefix_actions: Vec<Action>,
}

/// The input of [`ArtifactStore::create_finding`].
pub struct NewFinding<'a> {
    pub key: &'a FindingKey,
    pub summary: String,
    pub evidence: Evidence,
    pub reproduction_rate: ReproductionRate,
    /// The steps that reproduce the finding, without the `prefix_actions` of the page spec.
    pub steps: &'a [Action],
    /// For a leak, the index in `steps` of the loop's first step.
    pub loop_start_index: Option<usize>,
}

impl ArtifactStore {
    /// Creates the directory of `run_id`, with an empty trail. `replay_url` is stored in the header of each trail.
    pub fn create(
        data_directory: &Path,
        run_id: RunId,
        spec: &PageSpec,
        replay_url: Option<String>,
    ) -> io::Result<Self> {
        let run_directory = Path::new("runs").join(run_id.to_string());
        let absolute_run_directory = data_directory.join(&run_directory);
        // Run ids restart if the history is deleted. The files of the earlier run with this id are kept.
        if absolute_run_directory.exists() {
            let backup_directory = absolute_run_directory.with_extension(Timestamp::now().as_millisecond().to_string());
            fs::rename(&absolute_run_directory, backup_directory)?;
        }
        fs::create_dir_all(absolute_run_directory)?;

        let store = Self {
            data_directory: data_directory.to_owned(),
            run_directory,
            trail_header: TrailHeader {
                state: spec.state.name.clone(),
                url: replay_url,
                seed: spec.seed,
                scenario: None,
                finding: None,
            },
            prefix_actions: spec.prefix_actions.clone(),
        };
        store.save_trail(&Trail { header: store.trail_header.clone(), actions: Vec::new() })?;
        Ok(store)
    }

    /// Returns the path of the run's trail, relative to the data directory.
    pub fn get_relative_trail_path(&self) -> PathBuf {
        self.run_directory.join(TRAIL_FILE_NAME)
    }

    pub fn get_trail_path(&self) -> PathBuf {
        self.data_directory.join(self.get_relative_trail_path())
    }

    /// Replaces the run's trail with `trail`.
    pub fn save_trail(&self, trail: &Trail) -> io::Result<()> {
        trail.save(&self.get_trail_path())
    }

    /// Replaces the run's trail with its prefix actions, and returns a writer for the steps of a walk.
    pub fn create_trail_writer(&self) -> io::Result<TrailWriter> {
        let mut writer = TrailWriter::create(&self.get_trail_path(), &self.trail_header)?;
        for action in &self.prefix_actions {
            writer.append(action)?;
        }
        Ok(writer)
    }

    /// Reads the first `step_count` steps of the walk, or the last [`MAX_REPLAYED_STEPS`] of them.
    pub fn read_walk_steps(&self, step_count: u64) -> io::Result<Vec<Action>> {
        let prefix_length = self.prefix_actions.len() as u64;
        let start_index = prefix_length + step_count.saturating_sub(MAX_REPLAYED_STEPS);
        Trail::read_steps(&self.get_trail_path(), start_index..prefix_length + step_count)
    }

    /// Writes a file into the run's directory. Returns its path relative to the data directory.
    pub fn save_file(&self, file_name: &str, contents: &[u8]) -> io::Result<PathBuf> {
        let path = self.run_directory.join(file_name);
        fs::write(self.data_directory.join(&path), contents)?;
        Ok(path)
    }

    /// Saves the trail that reproduces a finding in the page of `spec`. Returns the finding, with an empty trace.
    pub fn create_finding(&self, spec: &PageSpec, new_finding: NewFinding) -> io::Result<Finding> {
        let id = spec.compute_finding_id(new_finding.key);
        let kind = new_finding.key.get_kind();
        let loop_start_index = new_finding.loop_start_index.map(|index| index + spec.prefix_actions.len());
        let expected_finding = ExpectedFinding {
            id: id.clone(),
            kind: kind.to_string(),
            loop_start_index,
            is_read_only: !spec.allowed_writes.includes(&spec.url.origin()),
        };
        let trail = Trail {
            header: TrailHeader {
                finding: Some(expected_finding),
                scenario: spec.active_scenario_name.clone(),
                ..self.trail_header.clone()
            },
            actions: [&spec.prefix_actions, new_finding.steps].concat(),
        };
        let trail_path = self.run_directory.join(format!("{id}.jsonl"));
        trail.save(&self.data_directory.join(&trail_path))?;

        Ok(Finding {
            id,
            kind,
            summary: new_finding.summary,
            evidence: new_finding.evidence,
            trail_path,
            steps: trail.actions.iter().map(|step| Action::format_sequence(std::slice::from_ref(step))).collect(),
            loop_start_index,
            reproduction_rate: new_finding.reproduction_rate,
            trace: Vec::new(),
            mute_reason: None,
        })
    }
}
