//! A self-test of leak detection on this machine: a page with a known leak must fail, and the same page without the
//! leak must pass.

use std::{fs, path::Path};

use include_dir::{Dir, include_dir};
use soakd_probes::{FindingKind, Verdict};
use soakd_reports::Run;

use crate::{
    engine::RunInputs,
    project::{CONFIG_FILE, Project},
    recording::SilentObserver,
    run::{Job, JobKind, execute_single_job},
    support::error::CliError,
    walk::WalkLimit,
};

static CANARY_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/canary");
pub const CANARY_SEED: u64 = 1;
const WALK_STEP_COUNT: u64 = 60;
/// The finding must attribute the leak to this file.
const LEAKING_FILE_NAME: &str = "panel.js";

#[derive(Clone, Copy)]
pub enum CanaryCase {
    Leak,
    Clean,
}

#[derive(Debug, thiserror::Error)]
pub enum CanaryError {
    #[error("{0}")]
    WrongVerdict(String),
    #[error("{0}")]
    Inconclusive(String),
}

impl CanaryCase {
    pub const ALL: [Self; 2] = [Self::Leak, Self::Clean];

    /// Runs the case in `directory`, with a separate history. `configure` may change the inputs of the run.
    pub async fn verify_detection(
        self,
        directory: &Path,
        configure: impl Fn(RunInputs) -> RunInputs,
    ) -> Result<(), CanaryError> {
        match self.execute_run(directory, configure).await {
            Ok(run) => self.check_result(&run),
            Err(error) => Err(CanaryError::Inconclusive(error.format_with_sources())),
        }
    }

    async fn execute_run(self, directory: &Path, configure: impl Fn(RunInputs) -> RunInputs) -> Result<Run, CliError> {
        fs::create_dir_all(directory).and_then(|()| CANARY_FILES.extract(directory)).map_err(|error| {
            CliError::environment(error).with_context(format!("cannot extract the canary into {}", directory.display()))
        })?;
        let mut project = Project::load(Some(&directory.join(CONFIG_FILE)))?;
        project.is_ci = false;
        project.connect(None).await?;
        let state_name = match self {
            Self::Leak => "leak",
            Self::Clean => "clean",
        };
        let spec = project.create_page_spec(project.config.get_state(state_name)?.clone(), CANARY_SEED)?;
        let job = Job {
            inputs: configure(project.create_run_inputs(spec)),
            kind: JobKind::Walk(WalkLimit::Steps(WALK_STEP_COUNT)),
            command: Some("soakd doctor".into()),
            replay_url: None,
        };
        let mut batch = execute_single_job(&project, None, &job, &SilentObserver).await?;
        batch.runs.pop().ok_or_else(|| CliError::environment("the canary's run was not recorded"))
    }

    fn check_result(self, run: &Run) -> Result<(), CanaryError> {
        let has_expected_leak = matches!(
            &run.findings[..],
            [finding] if finding.kind == FindingKind::Leak && finding.summary.contains(LEAKING_FILE_NAME)
        );
        let summaries = run.findings.iter().map(|finding| finding.summary.as_str()).collect::<Vec<_>>().join(" ");
        let message = match (self, run.verdict) {
            (Self::Clean, Verdict::Pass) => return Ok(()),
            (Self::Leak, _) if has_expected_leak => return Ok(()),
            (_, Verdict::Inconclusive) => return Err(CanaryError::Inconclusive(run.describe_inconclusive_reasons())),
            (Self::Leak, Verdict::Pass) => "The planted leak was not found.".to_owned(),
            (Self::Leak, Verdict::Fail) => format!("Expected one leak in {LEAKING_FILE_NAME}, but found: {summaries}"),
            (Self::Clean, Verdict::Fail) => format!("Expected no finding in the clean page, but found: {summaries}"),
        };
        Err(CanaryError::WrongVerdict(message))
    }
}
