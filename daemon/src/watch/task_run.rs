//! The execution of one task, from its start until it is recorded or discarded.

use std::{
    cell::{Cell, RefCell},
    fs,
    mem::DropGuard,
    rc::Rc,
    time::Instant,
};

use jiff::Timestamp;
use soakd_probes::{Event, Finding, FindingKind, Verdict};
use soakd_reports::{ActiveRun, RunId};
use tracing::{info, warn};

use super::{
    build_context::BuildContext,
    canary::{CANARY_SEED, CanaryCase, CanaryError},
    confirmation::UnconfirmedReason,
    context::DaemonContext,
    disk_space::check_disk_space,
    invalidation::InvalidationReason,
    scheduler::{Task, TaskOutcome, WalkLength},
};
use crate::{
    engine::{RunInputs, RunOptions, RunResources},
    recording::{FindingVeto, Progress, RunObserver},
    run::{Job, execute_job},
    support::{error::CliError, terminal::sanitize_text},
};

pub struct TaskRun {
    pub daemon_context: Rc<DaemonContext>,
    pub build_context: Rc<BuildContext>,
    pub task: Task,
    pub sequence_number: u64,
    pub started_at: Instant,
    /// While true, the page stays open and executes no steps.
    pub is_suspended: Rc<Cell<bool>>,
    pub progress: RefCell<TaskProgress>,
}

/// A summary of the run's events so far.
#[derive(Default)]
pub struct TaskProgress {
    pub is_walking: bool,
    pub has_visual_finding: bool,
    step_count: u64,
    screen_count: u64,
    /// The screens that no earlier run of the state visited.
    new_screen_count: u64,
    unmuted_finding_ids: Vec<String>,
    vetoed_findings: Vec<(Finding, UnconfirmedReason)>,
    first_inconclusive_reason: Option<String>,
    verdict: Option<Verdict>,
}

pub enum TaskResult {
    /// The tasks are the replays that can confirm the run's vetoed findings.
    Recorded(TaskOutcome, Vec<Task>),
    Invalidated(InvalidationReason),
    Failed(CliError),
    Canary(Result<(), CanaryError>),
}

impl TaskRun {
    pub async fn execute(self: Rc<Self>) -> TaskResult {
        let error = match self.execute_task().await {
            Ok(result) => return result,
            Err(error) => error,
        };
        // An expression of the config may have thrown only because the app is down.
        match self.build_context.check_environment_unchanged().await {
            Ok(()) => TaskResult::Failed(error),
            Err(reason) => TaskResult::Invalidated(reason),
        }
    }

    pub fn get_kind_label(&self) -> &'static str {
        match self.task {
            Task::Replay { .. } => "replay",
            Task::Check(_) => "checkpoints",
            Task::Walk(_, WalkLength::Short) => "short walk",
            Task::Walk(_, WalkLength::Normal) => "walk",
            Task::Walk(_, WalkLength::Long) => "long walk",
            Task::Canary => "canary",
        }
    }

    /// Updates the progress text on the dashboard.
    pub fn publish_progress(&self, text: &str) {
        let text = if self.task.is_long_walk() { format!("long walk: {text}") } else { text.to_owned() };
        self.daemon_context.status.update(|status| {
            if let Some(active_run) = status.active_runs.get_mut(&self.sequence_number) {
                active_run.progress = text;
            }
        });
    }

    fn publish_start(&self, state_name: &str, seed: u64, progress: &str) {
        let active_run =
            ActiveRun { state: state_name.into(), seed, progress: progress.into(), started_at: Timestamp::now() };
        self.daemon_context.status.update(|status| status.active_runs.insert(self.sequence_number, active_run));
    }

    async fn execute_task(&self) -> Result<TaskResult, CliError> {
        let Some(job) = self.build_context.create_job(&self.task)? else {
            return Ok(self.execute_canary().await);
        };
        let job = Job { inputs: self.apply_cpu_throttle(job.inputs), ..job };
        let state_name = &job.inputs.spec.state.name;
        self.publish_start(state_name, job.inputs.spec.seed, self.get_kind_label());

        let history = &self.daemon_context.history;
        let run_id = history.begin_run(self.build_context.batch_id)?;
        // Unless it is dismissed, this deletes the run: on an error, an invalidation, or when the task is aborted.
        let discard_guard = DropGuard::new(run_id, |run_id| {
            if history.discard_run(run_id).is_err() {
                self.daemon_context.runs_to_discard.borrow_mut().push(run_id);
            }
        });
        let run = execute_job(&self.build_context.project, history, run_id, &job, self).await?;
        if let Err(reason) = self.build_context.check_environment_unchanged().await {
            return Ok(TaskResult::Invalidated(reason));
        }
        run.check_history_complete()?;
        // Finishing the run opens its findings, so the known ones are read first.
        let known_findings = history.list_open_findings()?;
        run.finish()?;
        DropGuard::dismiss(discard_guard);

        let progress = self.progress.take();
        let is_known = |id: &String| known_findings.iter().any(|finding| finding.id == *id);
        let outcome = match progress.verdict {
            Some(Verdict::Pass) => {
                TaskOutcome::Passed { novelty: progress.new_screen_count as f64 / progress.screen_count.max(1) as f64 }
            }
            Some(Verdict::Fail) if progress.unmuted_finding_ids.iter().all(is_known) => TaskOutcome::KnownFindings,
            Some(Verdict::Fail) => TaskOutcome::NewFindings,
            Some(Verdict::Inconclusive) | None => TaskOutcome::Inconclusive,
        };
        self.log_finished_run(run_id, &job, &progress);
        Ok(TaskResult::Recorded(outcome, self.schedule_confirmations(state_name, progress.vetoed_findings)))
    }

    fn log_finished_run(&self, run_id: RunId, job: &Job, progress: &TaskProgress) {
        let verdict = match progress.verdict {
            Some(Verdict::Pass) => "pass",
            Some(Verdict::Fail) => "fail",
            Some(Verdict::Inconclusive) | None => "inconclusive",
        };
        info!(
            run = run_id.0,
            state = job.inputs.spec.state.name,
            kind = self.get_kind_label(),
            seed = job.inputs.spec.seed,
            verdict,
            steps = progress.step_count,
            seconds = self.started_at.elapsed().as_secs(),
            why = progress.first_inconclusive_reason.as_deref().map(sanitize_text),
            "run finished"
        );
    }

    /// Makes the page pause to stay within the CPU limit, and extends the analysis budget by the same factor.
    fn apply_cpu_throttle(&self, inputs: RunInputs) -> RunInputs {
        let daemon_context = Rc::clone(&self.daemon_context);
        let is_suspended = Rc::clone(&self.is_suspended);
        let slowdown_factor = daemon_context.cpu_throttle.get_slowdown_factor(daemon_context.max_jobs);
        let budget = inputs.spec.state.analysis_budget.mul_f64(slowdown_factor);
        let should_throttle =
            move |paused_duration| is_suspended.get() || daemon_context.cpu_throttle.should_throttle(paused_duration);
        RunInputs {
            spec: inputs.spec.with_analysis_budget(budget),
            options: inputs.options,
            resources: RunResources { should_throttle: Some(Rc::new(should_throttle)), ..inputs.resources },
        }
    }

    fn get_unconfirmed_reason(&self, finding: &Finding) -> Option<UnconfirmedReason> {
        let open_findings = self.daemon_context.history.list_open_findings().unwrap_or_default();
        let is_known = self.is_replay_of(finding) || open_findings.iter().any(|open| open.id == finding.id);
        self.daemon_context.confirmation_policy.borrow().get_unconfirmed_reason(finding, is_known)
    }

    fn is_replay_of(&self, finding: &Finding) -> bool {
        matches!(&self.task, Task::Replay { finding_id, .. } if *finding_id == finding.id)
    }

    /// Records the first occurrences among `vetoed_findings`. Returns replays for those that need a fresh Chrome.
    fn schedule_confirmations(
        &self,
        state_name: &str,
        vetoed_findings: Vec<(Finding, UnconfirmedReason)>,
    ) -> Vec<Task> {
        let mut replays = Vec::new();
        for (finding, reason) in vetoed_findings {
            match reason {
                UnconfirmedReason::NeedsFreshChrome if !self.is_replay_of(&finding) => replays.push(Task::Replay {
                    state: state_name.into(),
                    finding_id: finding.id,
                    trail_path: finding.trail_path,
                }),
                UnconfirmedReason::NeedsSecondOccurrence => {
                    self.daemon_context.confirmation_policy.borrow_mut().record_occurrence(finding.id);
                }
                _ => {}
            }
        }
        replays
    }

    async fn execute_canary(&self) -> TaskResult {
        let project = &self.build_context.project;
        let directory = project.data_directory.join("canary");
        self.publish_start("canary", CANARY_SEED, "checking that leaks are found");
        let configure = |inputs: RunInputs| {
            self.apply_cpu_throttle(RunInputs {
                spec: inputs.spec,
                options: RunOptions { chrome_path: project.config.app.chrome_path.clone(), ..inputs.options },
                resources: RunResources { exclusive_lock: Rc::clone(&project.exclusive_lock), ..inputs.resources },
            })
        };
        let mut result = Ok(());
        for case in CanaryCase::ALL {
            // An interrupted canary may have left corrupt files.
            let _ = fs::remove_dir_all(&directory);
            result = result.and(case.verify_detection(&directory, configure).await);
        }
        if let Err(problem) = fs::remove_dir_all(&directory) {
            warn!(%problem, "cannot remove the canary's directory");
        }
        match check_disk_space(&project.data_directory) {
            Ok(()) => TaskResult::Canary(result),
            Err(error) => TaskResult::Invalidated(error.into()),
        }
    }
}

impl RunObserver for TaskRun {
    fn on_event(&self, event: &Event) {
        let mut progress = self.progress.borrow_mut();
        match event {
            // `screen_count` is 0 until the walk has finished.
            Event::Sample(_) if progress.screen_count == 0 => progress.is_walking = true,
            Event::WalkFinished(walk) => {
                progress.is_walking = false;
                progress.step_count = walk.step_count;
                progress.screen_count = walk.screen_count;
            }
            Event::Finding(finding) if finding.mute_reason.is_none() => {
                progress.has_visual_finding |= finding.kind == FindingKind::Visual;
                progress.unmuted_finding_ids.push(finding.id.clone());
            }
            Event::Inconclusive(reason) => {
                progress.first_inconclusive_reason.get_or_insert_with(|| reason.text.clone());
            }
            Event::Finished { verdict, .. } => progress.verdict = Some(*verdict),
            _ => {}
        }
    }

    fn on_progress(&self, progress: &Progress) {
        self.publish_progress(&progress.to_string());
    }

    fn on_screen_visited(&self, screen_hash: u32) {
        if let Some(state_name) = self.task.get_state_name()
            && self.daemon_context.visited_screens.borrow_mut().insert(state_name, screen_hash)
        {
            self.progress.borrow_mut().new_screen_count += 1;
        }
    }

    fn get_finding_veto(&self) -> Option<&dyn FindingVeto> {
        Some(self)
    }
}

impl FindingVeto for TaskRun {
    fn get_veto_reason(&self, finding: &Finding) -> Option<String> {
        self.get_unconfirmed_reason(finding).map(|reason| reason.format_message(finding))
    }

    fn on_finding_vetoed(&self, finding: Finding) {
        if let Some(reason) = self.get_unconfirmed_reason(&finding) {
            self.progress.borrow_mut().vetoed_findings.push((finding, reason));
        }
    }
}
