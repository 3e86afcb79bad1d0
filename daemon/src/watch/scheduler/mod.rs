//! Selects the next task. It performs no I/O, and every time is an argument: the duration since the daemon started.
//!
//! Queued tasks run first. Otherwise the states share the time by stride scheduling: a walk advances its state's
//! virtual time by its duration divided by a weight that increases with novelty, and the state with the lowest virtual
//! time runs next.

mod task;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, mem, ops::Range, time::Duration};

pub use task::{Task, TaskOutcome, WalkLength};

/// The weight of a passing walk whose screens were all new. With no new screens, the weight is 1.
const MAX_NOVELTY_WEIGHT: f64 = 4.0;
/// The weight of a walk whose findings were all known.
const KNOWN_FINDINGS_WEIGHT: f64 = 0.25;
/// A shorter walk advances the virtual time as if it had taken this long.
const MIN_WALK_COST: Duration = Duration::from_secs(1);
/// From this many consecutive failures, the interval between the starts of a state's walks increases exponentially.
const BACKOFF_FAILURE_THRESHOLD: u32 = 2;
const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_KNOWN_FINDINGS_BACKOFF: Duration = Duration::from_secs(30);
/// Shorter than for known findings, because the cause may be transient.
const MAX_INCONCLUSIVE_BACKOFF: Duration = Duration::from_secs(10);
const MAX_RETRIES: usize = 2;
const FIRST_LONG_WALK_TIME_SLICE: Duration = Duration::from_secs(10);

/// The tasks in progress, and the limits on starting another.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    pub running_tasks: &'a [Task],
    pub max_jobs: usize,
    pub allows_long_walks: bool,
    /// Whether the running long walk can be suspended with its page open. It cannot during its analysis.
    pub can_suspend_long_walk: bool,
}

#[derive(Default)]
pub struct Scheduler {
    states: Vec<StateSchedule>,
    queue: VecDeque<Task>,
    /// One entry per retry of a task on this build.
    retried_tasks: Vec<Task>,
    /// The virtual time of the last selected state. A state that was not eligible for a while resumes from this value.
    global_virtual_time: f64,
    /// With one job, the long walk is not preempted by a normal walk before this time.
    long_walk_time_slice_end: Duration,
    was_last_task_long_walk: bool,
}

#[derive(Default)]
struct StateSchedule {
    name: String,
    /// The weighted duration of the state's walks, in seconds.
    virtual_time: f64,
    has_last_walk_passed: bool,
    /// Consecutive walks that were inconclusive or had only known findings.
    consecutive_failure_count: u32,
    backoff_until: Duration,
    last_walk_finished_at: Option<Duration>,
    last_long_walk_started_at: Option<Duration>,
}

impl Scheduler {
    /// Called for a new build or config. Queues `replays`, then the checkpoints of every state, then a short walk of
    /// every state. The first call queues no checkpoints, because the short walks include them.
    pub fn restart(&mut self, state_names: &[String], replays: Vec<Task>) {
        let previous_states = mem::take(&mut self.states);
        for name in state_names {
            let previous = previous_states.iter().find(|state| state.name == *name);
            self.states.push(StateSchedule {
                name: name.clone(),
                last_walk_finished_at: previous.and_then(|state| state.last_walk_finished_at),
                last_long_walk_started_at: previous.and_then(|state| state.last_long_walk_started_at),
                ..StateSchedule::default()
            });
        }
        // Least recently walked first, so that no state starves if builds arrive faster than the queue drains.
        self.states.sort_by_key(|state| state.last_walk_finished_at);
        self.retried_tasks.clear();
        self.was_last_task_long_walk = false;

        let mut tasks = replays;
        if !previous_states.is_empty() {
            tasks.extend(self.create_task_per_state(Task::Check));
        }
        tasks.extend(self.create_task_per_state(|name| Task::Walk(name, WalkLength::Short)));
        if self.queue.contains(&Task::Canary) {
            tasks.push(Task::Canary);
        }
        self.queue.clear();
        for task in tasks {
            self.enqueue(task);
        }
    }

    /// Called when baselines change. Puts `replays`, then the checkpoints of every state, at the front of the queue.
    pub fn enqueue_visual_checks(&mut self, replays: Vec<Task>) {
        let checks = self.create_task_per_state(Task::Check);
        for task in replays.into_iter().chain(checks).rev() {
            self.enqueue_at_front(task);
        }
    }

    /// Puts a walk of `state_name`, or of every state if it is `None`, at the front of the queue.
    pub fn enqueue_immediate_walks(&mut self, state_name: Option<&str>) {
        let walks = self.create_task_per_state(|name| Task::Walk(name, WalkLength::Normal));
        for walk in walks.into_iter().rev() {
            if state_name.is_none() || walk.get_state_name() == state_name {
                self.enqueue_at_front(walk);
            }
        }
    }

    /// Ignores a task that is already queued, or whose state is not enabled.
    pub fn enqueue(&mut self, task: Task) {
        if self.is_schedulable(&task) && !self.queue.contains(&task) {
            self.queue.push_back(task);
        }
    }

    /// Adds or moves `task` to the front of the queue. Ignores a task whose state is not enabled.
    pub fn enqueue_at_front(&mut self, task: Task) {
        if self.is_schedulable(&task) {
            self.queue.retain(|queued| *queued != task);
            self.queue.push_front(task);
        }
    }

    /// Queues `task` again, at most [`MAX_RETRIES`] times per build.
    pub fn enqueue_retry(&mut self, task: &Task) {
        let retry_count = self.retried_tasks.iter().filter(|retried| *retried == task).count();
        if retry_count < MAX_RETRIES {
            self.retried_tasks.push(task.clone());
            self.enqueue(task.clone());
        }
    }

    /// Queues a discarded `task` again, unless it is a normal or long walk, which is selected without the queue.
    pub fn requeue_discarded_task(&mut self, task: Task) {
        if !matches!(task, Task::Walk(_, WalkLength::Normal | WalkLength::Long)) {
            self.enqueue_at_front(task);
        }
    }

    pub fn select_next_task(&mut self, now: Duration, workload: Workload) -> Option<Task> {
        let Workload { running_tasks, max_jobs, allows_long_walks, can_suspend_long_walk } = workload;
        let long_walk_count = running_tasks.iter().filter(|task| task.is_long_walk()).count();
        // With one job, the long walk alternates with the other tasks.
        let is_preemption_due = now >= self.long_walk_time_slice_end || !self.queue.is_empty();
        let preempts_long_walk = max_jobs == 1 && long_walk_count == 1 && can_suspend_long_walk && is_preemption_due;
        if running_tasks.len() - usize::from(preempts_long_walk) >= max_jobs {
            return None;
        }
        let max_long_walks = (max_jobs / 2).max(1);
        let is_long_walk_due = allows_long_walks && !self.was_last_task_long_walk && long_walk_count < max_long_walks;
        let task = if let Some(queued_task) = self.queue.pop_front() {
            queued_task
        } else if is_long_walk_due && let Some(long_walk) = self.select_long_walk(now, running_tasks) {
            long_walk
        } else {
            self.select_normal_walk(now, running_tasks)?
        };
        self.was_last_task_long_walk = task.is_long_walk();
        Some(task)
    }

    /// `interval` is from the task's start to its end.
    pub fn record_outcome(&mut self, task: &Task, outcome: TaskOutcome, interval: Range<Duration>) {
        let duration = interval.end - interval.start;
        if !task.is_long_walk() {
            self.long_walk_time_slice_end = interval.end + duration;
        }
        let Task::Walk(state_name, length) = task else {
            if outcome == TaskOutcome::Inconclusive && *task != Task::Canary {
                self.enqueue_retry(task);
            }
            return;
        };
        let Some(state) = self.states.iter_mut().find(|state| state.name == *state_name) else { return };
        state.has_last_walk_passed = matches!(outcome, TaskOutcome::Passed { .. });
        state.update_backoff(outcome, interval.start);
        if *length != WalkLength::Long {
            let cost = duration.max(MIN_WALK_COST).as_secs_f64() / get_weight(outcome);
            state.last_walk_finished_at = Some(interval.end);
            state.virtual_time = state.virtual_time.max(self.global_virtual_time) + cost;
        }
    }

    /// Only a passing state is eligible: a known finding would end the walk early, or mask a slow leak.
    fn select_long_walk(&mut self, now: Duration, running_tasks: &[Task]) -> Option<Task> {
        let create_task = |state: &StateSchedule| Task::Walk(state.name.clone(), WalkLength::Long);
        let state = self
            .states
            .iter_mut()
            .filter(|state| state.has_last_walk_passed && !running_tasks.contains(&create_task(state)))
            .min_by_key(|state| state.last_long_walk_started_at)?;
        state.last_long_walk_started_at = Some(now);
        self.long_walk_time_slice_end = now + FIRST_LONG_WALK_TIME_SLICE;
        Some(create_task(state))
    }

    fn select_normal_walk(&mut self, now: Duration, running_tasks: &[Task]) -> Option<Task> {
        let count_running_tasks = |state: &StateSchedule| {
            let is_of_state = |task: &&Task| !task.is_long_walk() && task.get_state_name() == Some(&state.name);
            running_tasks.iter().filter(is_of_state).count()
        };
        let state = self
            .states
            .iter_mut()
            .filter(|state| now >= state.backoff_until)
            .filter(|state| state.consecutive_failure_count == 0 || count_running_tasks(state) == 0)
            .min_by(|a, b| {
                count_running_tasks(a).cmp(&count_running_tasks(b)).then(a.virtual_time.total_cmp(&b.virtual_time))
            })?;
        self.global_virtual_time = self.global_virtual_time.max(state.virtual_time);
        state.virtual_time = self.global_virtual_time;
        Some(Task::Walk(state.name.clone(), WalkLength::Normal))
    }

    fn is_schedulable(&self, task: &Task) -> bool {
        task.get_state_name().is_none_or(|name| self.states.iter().any(|state| state.name == name))
    }

    fn create_task_per_state(&self, create_task: impl Fn(String) -> Task) -> Vec<Task> {
        self.states.iter().map(|state| create_task(state.name.clone())).collect()
    }
}

impl StateSchedule {
    fn update_backoff(&mut self, outcome: TaskOutcome, walk_started_at: Duration) {
        self.backoff_until = walk_started_at;
        let max_backoff = match outcome {
            TaskOutcome::Passed { .. } | TaskOutcome::NewFindings => {
                self.consecutive_failure_count = 0;
                return;
            }
            TaskOutcome::KnownFindings => MAX_KNOWN_FINDINGS_BACKOFF,
            TaskOutcome::Inconclusive => MAX_INCONCLUSIVE_BACKOFF,
        };
        self.consecutive_failure_count = self.consecutive_failure_count.saturating_add(1);
        if let Some(exponent) = self.consecutive_failure_count.checked_sub(BACKOFF_FAILURE_THRESHOLD) {
            self.backoff_until += MIN_BACKOFF.saturating_mul(2_u32.saturating_pow(exponent)).min(max_backoff);
        }
    }
}

/// The share of time that a state gets after a walk with this `outcome`, relative to the other states.
fn get_weight(outcome: TaskOutcome) -> f64 {
    match outcome {
        TaskOutcome::Passed { novelty } => 1.0 + (MAX_NOVELTY_WEIGHT - 1.0) * novelty.clamp(0.0, 1.0),
        TaskOutcome::KnownFindings => KNOWN_FINDINGS_WEIGHT,
        TaskOutcome::NewFindings | TaskOutcome::Inconclusive => 1.0,
    }
}
