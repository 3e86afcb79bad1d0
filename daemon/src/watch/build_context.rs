//! One version of the config and one build of the app, for which tasks are converted to jobs.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use soakd_config::{AllowedWrites, Config, ExplorationRequirements, Scenario, State, Trail};
use soakd_reports::BatchId;
use url::Url;

use super::{
    disk_space::check_disk_space,
    invalidation::InvalidationReason,
    scheduler::{Task, WalkLength},
};
use crate::{
    engine::PageSpec,
    project::Project,
    run::{Job, JobKind, has_enabled_check},
    support::{error::CliError, terminal::quote_shell_word},
    walk::WalkLimit,
};

const RANDOM_SEED_RANGE: Range<u64> = 1..1_000_000_000;
/// The `explore` requirements of a state assume its full walk duration. A shorter walk needs at most this many screens.
const SHORT_WALK_SCREEN_COUNT: u64 = 2;

pub struct BuildContext {
    pub project: Project,
    /// The fingerprint of the app when this context was created.
    pub app_fingerprint: u64,
    pub batch_id: BatchId,
    /// The URL that was given to `soakd watch`.
    pub url_argument: Option<Url>,
}

/// Everything in a [`BuildContext`] that affects the runs of one state.
#[derive(PartialEq)]
struct StateInputs {
    app_fingerprint: u64,
    state: State,
    url: Url,
    scenarios: Vec<Scenario>,
    allowed_writes: AllowedWrites,
    chrome_path: Option<PathBuf>,
    mutes: HashMap<String, String>,
}

impl BuildContext {
    pub fn list_enabled_states(config: &Config) -> Vec<String> {
        config.states.iter().filter(|state| state.skip_reason.is_none()).map(|state| state.name.clone()).collect()
    }

    /// Returns 1 if the app has a reset command, which needs exclusive access to the app's data.
    pub fn limit_concurrency(&self, max_jobs: usize) -> usize {
        if self.project.config.app.reset_command.is_some() { 1 } else { max_jobs }
    }

    /// Fails if the result of a run that has just ended is not valid for this build.
    pub async fn check_environment_unchanged(&self) -> Result<(), InvalidationReason> {
        let Project { app, config, data_directory, .. } = &self.project;
        check_disk_space(data_directory)?;
        self.project.share_credentials().await;
        if app.compute_fingerprint(config).await? != self.app_fingerprint {
            return Err(InvalidationReason::AppChanged);
        }
        app.mark_content_stable();
        Ok(())
    }

    /// Whether a run of `task` that started in this context would have the same result in `other`.
    pub fn has_same_task_inputs(self: &Rc<Self>, task: &Task, other: &Rc<Self>) -> bool {
        let Some(state_name) = task.get_state_name() else { return true };
        Rc::ptr_eq(self, other) || self.collect_state_inputs(state_name) == other.collect_state_inputs(state_name)
    }

    /// Returns `None` if the state is missing or invalid.
    fn collect_state_inputs(&self, state_name: &str) -> Option<StateInputs> {
        let state = self.project.config.get_state(state_name).ok()?.clone();
        let spec = self.project.create_page_spec(state, 0).ok()?;
        let options = self.project.create_run_options();
        Some(StateInputs {
            app_fingerprint: self.app_fingerprint,
            state: spec.state,
            url: spec.url,
            scenarios: spec.scenarios,
            allowed_writes: spec.allowed_writes,
            chrome_path: options.chrome_path,
            mutes: options.mute_reasons,
        })
    }

    /// Whether `task` is a [`Task::Check`] of a state whose `checks` apply to none of its checkpoints and scenarios.
    /// It is false for an invalid state, so that the run reports the error.
    pub fn has_nothing_to_check(&self, task: &Task) -> bool {
        matches!(task, Task::Check(_))
            && matches!(self.create_job(task), Ok(Some(job)) if !has_enabled_check(&job.inputs.spec, &job.kind))
    }

    /// Returns `None` for the canary, which runs in a project of its own.
    pub fn create_job(&self, task: &Task) -> Result<Option<Job>, CliError> {
        Ok(Some(match task {
            Task::Replay { trail_path, .. } => self.create_replay_job(&self.project.data_directory.join(trail_path))?,
            Task::Check(state_name) => {
                self.create_state_job(self.project.config.get_state(state_name)?.clone(), None)?
            }
            Task::Walk(state_name, length) => self.create_walk_job(state_name, *length)?,
            Task::Canary => return Ok(None),
        }))
    }

    fn create_walk_job(&self, state_name: &str, length: WalkLength) -> Result<Job, CliError> {
        let mut state = self.project.config.get_state(state_name)?.clone();
        let settings = &self.project.config.watch;
        let duration = match length {
            WalkLength::Short => state.walk_duration.min(settings.first_pass_duration),
            WalkLength::Normal => state.walk_duration,
            WalkLength::Long => settings.long_walk_duration.unwrap_or(state.walk_duration),
        };
        if duration < state.walk_duration {
            state.exploration = ExplorationRequirements {
                min_screen_count: state.exploration.min_screen_count.min(SHORT_WALK_SCREEN_COUNT),
                ..ExplorationRequirements::default()
            };
        }
        self.create_state_job(state, Some(WalkLimit::Duration(duration)))
    }

    /// Without `walk_limit`, the job checks only screenshots and scenarios.
    fn create_state_job(&self, state: State, walk_limit: Option<WalkLimit>) -> Result<Job, CliError> {
        let spec = self.project.create_page_spec(state, rand::random_range(RANDOM_SEED_RANGE))?;
        let command_prefix = self.project.format_run_command(self.url_argument.as_ref());
        let state_flag =
            if spec.is_ad_hoc { String::new() } else { format!(" --state {}", quote_shell_word(&spec.state.name)) };
        let no_walk_flag = if walk_limit.is_some() { "" } else { " --no-walk" };
        Ok(Job {
            kind: walk_limit.map_or(JobKind::Check, JobKind::Walk),
            command: Some(format!("{command_prefix}{state_flag} --seed {}{no_walk_flag}", spec.seed)),
            replay_url: self.get_replay_url(&spec),
            inputs: self.project.create_run_inputs(spec),
        })
    }

    fn create_replay_job(&self, trail_path: &Path) -> Result<Job, CliError> {
        let mut trail = Trail::load(trail_path)?;
        // The replay opens the watched app, even if the finding was recorded at another URL.
        trail.header.url = None;
        let spec = self.project.create_trail_page_spec(&mut trail)?;
        let replay_url = self.get_replay_url(&spec);
        trail.header.url.clone_from(&replay_url);
        Ok(Job {
            inputs: self.project.create_run_inputs(spec),
            kind: JobKind::Replay(trail),
            command: Some(self.project.format_replay_command(trail_path)),
            replay_url,
        })
    }

    fn get_replay_url(&self, spec: &PageSpec) -> Option<String> {
        self.url_argument.is_some().then(|| spec.format_stored_url())
    }
}
