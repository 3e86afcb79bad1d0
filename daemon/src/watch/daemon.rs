//! The event loop, which serializes environment changes, dashboard commands and task results.

use std::{
    collections::HashMap,
    mem,
    rc::Rc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use soakd_config::ConfigError;
use soakd_probes::FindingKind;
use soakd_reports::{CanaryStatus, DaemonPhase, FindingStatus, TrackedFinding};
use tokio::{
    sync::mpsc::UnboundedReceiver,
    task::{self, AbortHandle, JoinSet},
};
use tracing::{error, info, warn};

use super::{
    build_context::BuildContext,
    canary::CanaryError,
    config_loader::ConfigLoader,
    config_reloader::ConfigReloader,
    context::DaemonContext,
    environment_monitor::{EnvironmentMonitor, EnvironmentStatus},
    invalidation::InvalidationReason,
    notification::Notification,
    scheduler::{Scheduler, Task, TaskOutcome, Workload},
    task_run::{TaskResult, TaskRun},
};
use crate::{
    http::ControlCommand,
    project::Project,
    support::{error::CliError, terminal::sanitize_text},
};

/// The loop iterates at least this often.
const TICK_INTERVAL: Duration = Duration::from_millis(250);
/// An open finding that has not occurred for this long is replayed, because it can disappear without a new build.
const REPLAY_INTERVAL: Duration = Duration::from_hours(1);
const CANARY_RETRY_INTERVAL: Duration = Duration::from_mins(5);

pub struct Daemon {
    context: Rc<DaemonContext>,
    environment: EnvironmentMonitor,
    scheduler: Scheduler,
    readiness: Readiness,
    is_paused: bool,
    join_set: JoinSet<TaskResult>,
    active_runs: HashMap<task::Id, SpawnedRun>,
    started_run_count: u64,
    /// The origin of the scheduler's clock.
    started_at: Instant,
    last_periodic_replay_at: Instant,
    last_canary: Option<CanaryHistory>,
}

enum Readiness {
    Ready(Rc<BuildContext>),
    Waiting(DaemonPhase),
}

struct SpawnedRun {
    task_run: Rc<TaskRun>,
    abort_handle: AbortHandle,
}

#[derive(Clone, Copy)]
struct CanaryHistory {
    finished_at: Instant,
    consecutive_failure_count: u32,
}

impl Daemon {
    pub fn new(context: Rc<DaemonContext>, config_loader: ConfigLoader, project: Project) -> Self {
        let config_reloader = ConfigReloader::new(Rc::clone(&context), config_loader, project);
        Self {
            environment: EnvironmentMonitor::new(Rc::clone(&context), config_reloader),
            context,
            scheduler: Scheduler::default(),
            readiness: Readiness::Waiting(DaemonPhase::Soaking),
            is_paused: false,
            join_set: JoinSet::new(),
            active_runs: HashMap::new(),
            started_run_count: 0,
            started_at: Instant::now(),
            last_periodic_replay_at: Instant::now(),
            last_canary: None,
        }
    }

    /// Never returns.
    pub async fn run_loop(mut self, mut commands: UnboundedReceiver<ControlCommand>) {
        loop {
            if self.environment.is_poll_due() {
                self.poll_environment().await;
            }
            self.enqueue_periodic_replays();
            self.enqueue_canary_if_due();
            self.start_next_tasks();
            self.update_long_walk_suspension();
            self.publish_phase();
            tokio::select! {
                Some(command) = commands.recv() => self.handle_command(command),
                Some(join_result) = self.join_set.join_next_with_id() => match join_result {
                    Ok((task_id, result)) => self.finish_run(task_id, result),
                    Err(error) => self.finish_run(error.id(), TaskResult::Failed(CliError::environment(error))),
                },
                () = self.environment.wait_for_file_event() => {}
                () = tokio::time::sleep(TICK_INTERVAL) => {}
            }
        }
    }

    async fn poll_environment(&mut self) {
        let (build_context, has_new_config_or_build) = match self.environment.poll().await {
            EnvironmentStatus::Ready { build_context, has_new_config_or_build } => {
                (build_context, has_new_config_or_build)
            }
            EnvironmentStatus::Waiting(phase) => {
                self.readiness = Readiness::Waiting(phase);
                self.discard_runs(|run| (run.task != Task::Canary).then_some(InvalidationReason::EnvironmentNotReady));
                return;
            }
        };
        self.discard_runs(|run| {
            let has_same_inputs = run.build_context.has_same_task_inputs(&run.task, &build_context);
            (!has_same_inputs).then_some(InvalidationReason::ConfigChanged)
        });
        if has_new_config_or_build {
            let state_names = BuildContext::list_enabled_states(&build_context.project.config);
            self.scheduler.restart(&state_names, self.list_replay_tasks(|_| true));
            self.environment.config_reloader.clear_run_error();
        }
        let have_baselines_changed = self.environment.have_baselines_changed().await;
        if have_baselines_changed && !has_new_config_or_build {
            info!("the baselines have changed");
            self.discard_runs(|run| {
                run.progress.borrow().has_visual_finding.then_some(InvalidationReason::BaselineChanged)
            });
            self.scheduler.enqueue_visual_checks(self.list_replay_tasks(|finding| finding.kind == FindingKind::Visual));
        }
        self.readiness = Readiness::Ready(build_context);
    }

    /// A replay of each unfixed finding that satisfies `predicate`. Includes muted findings, as a mute can expire.
    fn list_replay_tasks(&self, predicate: impl Fn(&TrackedFinding) -> bool) -> Vec<Task> {
        let findings = self.context.history.list_findings().unwrap_or_else(|error| {
            warn!(problem = %error, "cannot list the findings");
            Vec::new()
        });
        findings
            .into_iter()
            .filter(|finding| finding.status != FindingStatus::Fixed && predicate(finding))
            .map(|finding| Task::Replay { state: finding.state, finding_id: finding.id, trail_path: finding.trail })
            .collect()
    }

    fn handle_command(&mut self, command: ControlCommand) {
        self.is_paused = command == ControlCommand::Pause;
        match command {
            ControlCommand::Pause => self.discard_runs(|run| (!can_suspend(run)).then_some(InvalidationReason::Paused)),
            ControlCommand::Resume => {}
            ControlCommand::SoakNow(state_name) => self.scheduler.enqueue_immediate_walks(state_name.as_deref()),
        }
    }

    fn enqueue_periodic_replays(&mut self) {
        if self.last_periodic_replay_at.elapsed() < REPLAY_INTERVAL {
            return;
        }
        self.last_periodic_replay_at = Instant::now();
        let is_stale = |finding: &TrackedFinding| {
            Timestamp::now().duration_since(finding.last_seen).unsigned_abs() >= REPLAY_INTERVAL
        };
        for replay in self.list_replay_tasks(is_stale) {
            self.scheduler.enqueue(replay);
        }
    }

    fn enqueue_canary_if_due(&mut self) {
        let Some(interval) = self.context.settings.borrow().canary_interval else { return };
        let is_due = self.last_canary.is_none_or(|last_canary| {
            let has_failed = last_canary.consecutive_failure_count > 0;
            let interval = if has_failed { interval.min(CANARY_RETRY_INTERVAL) } else { interval };
            last_canary.finished_at.elapsed() >= interval
        });
        if is_due && self.iter_active_runs().all(|run| run.task != Task::Canary) {
            self.scheduler.enqueue(Task::Canary);
        }
    }

    fn start_next_tasks(&mut self) {
        let Readiness::Ready(build_context) = &self.readiness else { return };
        let must_wait_for_cpu = self.active_runs.is_empty() && self.context.cpu_throttle.is_over_budget();
        if self.is_paused || must_wait_for_cpu {
            return;
        }
        let build_context = Rc::clone(build_context);
        while let Some(task) = self.select_next_task(&build_context) {
            if !build_context.has_nothing_to_check(&task) {
                self.start_run(Rc::clone(&build_context), task);
            }
        }
    }

    fn select_next_task(&mut self, build_context: &BuildContext) -> Option<Task> {
        let config = &build_context.project.config;
        let running_tasks: Vec<_> = self.iter_active_runs().map(|run| run.task.clone()).collect();
        // A suspended page keeps running, which would interfere with the next run's `app.reset`.
        let can_suspend_long_walk = config.app.reset_command.is_none()
            && self.iter_active_runs().filter(|run| run.task.is_long_walk()).all(can_suspend);
        let workload = Workload {
            running_tasks: &running_tasks,
            max_jobs: build_context.limit_concurrency(self.context.max_jobs),
            allows_long_walks: config.watch.long_walk_duration.is_some(),
            can_suspend_long_walk,
        };
        self.scheduler.select_next_task(self.started_at.elapsed(), workload)
    }

    fn update_long_walk_suspension(&self) {
        let should_suspend = self.is_paused || self.active_runs.len() > self.context.max_jobs;
        for run in self.iter_active_runs().filter(|run| run.task.is_long_walk()) {
            let was_suspended = run.is_suspended.replace(should_suspend);
            if should_suspend && !was_suspended {
                run.publish_progress("suspended, with its page open");
            }
        }
    }

    fn iter_active_runs(&self) -> impl Iterator<Item = &TaskRun> {
        self.active_runs.values().map(|spawned_run| &*spawned_run.task_run)
    }

    fn start_run(&mut self, build_context: Rc<BuildContext>, task: Task) {
        self.started_run_count += 1;
        let task_run = Rc::new(TaskRun {
            daemon_context: Rc::clone(&self.context),
            build_context,
            task,
            sequence_number: self.started_run_count,
            started_at: Instant::now(),
            is_suspended: Rc::default(),
            progress: Default::default(),
        });
        let abort_handle = self.join_set.spawn_local(Rc::clone(&task_run).execute());
        self.active_runs.insert(abort_handle.id(), SpawnedRun { task_run, abort_handle });
    }

    /// Aborts each unfinished run for which `get_reason` returns a reason.
    fn discard_runs(&mut self, get_reason: impl Fn(&TaskRun) -> Option<InvalidationReason>) {
        let invalid_runs: Vec<_> = self
            .active_runs
            .iter()
            .filter(|(_, spawned_run)| !spawned_run.abort_handle.is_finished())
            .filter_map(|(task_id, spawned_run)| Some((*task_id, get_reason(&spawned_run.task_run)?)))
            .collect();
        for (task_id, reason) in invalid_runs {
            self.finish_run(task_id, TaskResult::Invalidated(reason));
        }
    }

    fn finish_run(&mut self, task_id: task::Id, result: TaskResult) {
        // This is called a second time for a discarded run, when its aborted task is joined.
        let Some(SpawnedRun { task_run, abort_handle }) = self.active_runs.remove(&task_id) else { return };
        abort_handle.abort();
        self.context.status.update(|status| status.active_runs.remove(&task_run.sequence_number));
        let task = &task_run.task;
        let state = task.get_state_name();
        let kind = task_run.get_kind_label();
        let outcome = match result {
            TaskResult::Invalidated(reason) => {
                info!(state, kind, why = sanitize_text(&reason.to_string()), "run discarded");
                self.environment.request_immediate_poll();
                self.scheduler.requeue_discarded_task(task.clone());
                return;
            }
            TaskResult::Recorded(outcome, confirmation_replays) => {
                // One passing replay does not show that a flaky finding is fixed.
                if matches!((task, outcome), (Task::Replay { .. }, TaskOutcome::Passed { .. }))
                    && self.list_replay_tasks(TrackedFinding::is_flaky).contains(task)
                {
                    self.scheduler.enqueue_retry(task);
                }
                for replay in confirmation_replays {
                    self.scheduler.enqueue_at_front(replay);
                }
                outcome
            }
            TaskResult::Failed(error) => {
                let message = sanitize_text(&error.format_with_sources());
                error!(state, kind, problem = message, "run failed");
                if matches!(&error, CliError::Usage(source) if source.is::<ConfigError>()) {
                    self.environment.config_reloader.record_run_error(message);
                }
                TaskOutcome::Inconclusive
            }
            TaskResult::Canary(result) => {
                self.handle_canary_result(result);
                TaskOutcome::Inconclusive
            }
        };
        self.scheduler.record_outcome(task, outcome, task_run.started_at - self.started_at..self.started_at.elapsed());
    }

    fn handle_canary_result(&mut self, result: Result<(), CanaryError>) {
        let previous_failure_count = self.last_canary.map_or(0, |last_canary| last_canary.consecutive_failure_count);
        let consecutive_failure_count = if result.is_ok() { 0 } else { previous_failure_count + 1 };
        self.last_canary = Some(CanaryHistory { finished_at: Instant::now(), consecutive_failure_count });
        match &result {
            Ok(()) => info!("the canary passed"),
            // One inconclusive result is not published, because a killed Chrome process also causes one.
            Err(error @ CanaryError::Inconclusive(_)) if consecutive_failure_count == 1 => {
                warn!(problem = %error, "the canary was inconclusive, and will be retried");
                return;
            }
            Err(error) => error!(problem = %error, "the canary failed"),
        }
        let canary = CanaryStatus { checked_at: Timestamp::now(), result: result.map_err(|error| error.to_string()) };
        let previous_canary = self.context.status.update(|status| status.canary.replace(canary.clone()));
        if let Err(message) = &canary.result
            && previous_canary.is_none_or(|previous| previous.result.is_ok())
        {
            self.context.pending_notifications.borrow_mut().push(Notification::from_canary_failure(message));
        }
    }

    fn publish_phase(&self) {
        let phase = match &self.readiness {
            _ if self.is_paused => DaemonPhase::Paused,
            Readiness::Ready(_) => DaemonPhase::Soaking,
            Readiness::Waiting(phase) => phase.clone(),
        };
        let previous_phase = self.context.status.update(|status| mem::replace(&mut status.phase, phase.clone()));
        if phase == previous_phase {
            return;
        }
        match &phase {
            DaemonPhase::WaitingForApp(reason) => info!(why = reason, "waiting for the app"),
            DaemonPhase::WaitingForDisk(reason) => warn!(why = reason, "waiting for free disk space"),
            DaemonPhase::Soaking | DaemonPhase::Paused => info!("{}", phase.as_str()),
        }
    }
}

/// Only a long walk can be suspended with its page open, and only until its analysis starts.
fn can_suspend(run: &TaskRun) -> bool {
    run.task.is_long_walk() && run.progress.borrow().is_walking
}
