use std::{collections::HashSet, path::PathBuf};

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const HOUR: Duration = Duration::from_hours(1);
const LONG_WALK_DURATION: Duration = Duration::from_hours(2);
const PASSED_WITHOUT_NOVELTY: TaskOutcome = TaskOutcome::Passed { novelty: 0.0 };

/// The result of every task of one state.
#[derive(Clone, Copy, Debug)]
struct StateBehavior {
    outcome: TaskOutcome,
    /// The duration of every task except a long walk.
    duration_seconds: u64,
}

#[derive(Clone, Debug, PartialEq)]
struct StartedTask {
    task: Task,
    started_at: Duration,
}

/// Drives a scheduler as the daemon does, on a clock with a resolution of 1 s. A state's name is its index.
struct ScheduleSimulation {
    scheduler: Scheduler,
    behaviors: Vec<StateBehavior>,
    max_jobs: usize,
    allows_long_walks: bool,
    now: Duration,
    running: Vec<StartedTask>,
    /// Every task that was started on the current build.
    start_log: Vec<StartedTask>,
}

impl ScheduleSimulation {
    fn new(behaviors: Vec<StateBehavior>, max_jobs: usize) -> Self {
        let mut simulation = Self {
            scheduler: Scheduler::default(),
            behaviors,
            max_jobs,
            allows_long_walks: true,
            now: Duration::ZERO,
            running: Vec::new(),
            start_log: Vec::new(),
        };
        simulation.start_new_build(Vec::new());
        simulation
    }

    fn list_state_names(&self) -> Vec<String> {
        (0..self.behaviors.len()).map(|state_index| state_index.to_string()).collect()
    }

    fn start_new_build(&mut self, replays: Vec<Task>) {
        for StartedTask { task, .. } in self.running.drain(..) {
            self.scheduler.requeue_discarded_task(task);
        }
        self.start_log.clear();
        self.scheduler.restart(&self.list_state_names(), replays);
    }

    fn advance_clock(&mut self, duration: Duration) {
        for _ in 0..duration.as_secs() {
            self.start_tasks();
            self.now += Duration::from_secs(1);
            self.finish_tasks();
        }
    }

    fn start_tasks(&mut self) {
        loop {
            let running_tasks: Vec<_> = self.running.iter().map(|running| running.task.clone()).collect();
            let has_suspendable_walk = self.max_jobs == 1 && running_tasks.iter().any(Task::is_long_walk);
            let max_task_count = self.max_jobs + usize::from(has_suspendable_walk);
            assert!(running_tasks.len() <= max_task_count, "over {max_task_count} concurrent tasks: {running_tasks:?}");
            let workload = Workload {
                running_tasks: &running_tasks,
                max_jobs: self.max_jobs,
                allows_long_walks: self.allows_long_walks,
                can_suspend_long_walk: true,
            };
            let Some(task) = self.scheduler.select_next_task(self.now, workload) else { return };
            let started = StartedTask { task, started_at: self.now };
            self.running.push(started.clone());
            self.start_log.push(started);
        }
    }

    fn finish_tasks(&mut self) {
        self.running.retain(|StartedTask { task, started_at }| {
            let state_index: usize = task.get_state_name().unwrap().parse().unwrap();
            let StateBehavior { outcome, duration_seconds } = self.behaviors[state_index];
            let duration = if task.is_long_walk() { LONG_WALK_DURATION } else { Duration::from_secs(duration_seconds) };
            let is_finished = self.now >= *started_at + duration;
            if is_finished {
                self.scheduler.record_outcome(task, outcome, *started_at..self.now);
            }
            !is_finished
        });
    }

    fn list_walk_start_times(&self, state_index: usize, length: WalkLength) -> Vec<Duration> {
        let walk = Task::Walk(state_index.to_string(), length);
        self.start_log.iter().filter(|started| started.task == walk).map(|started| started.started_at).collect()
    }

    fn count_walks(&self, state_index: usize, length: WalkLength) -> usize {
        self.list_walk_start_times(state_index, length).len()
    }
}

fn generate_behaviors() -> impl Strategy<Value = Vec<StateBehavior>> {
    let passed = (0.0..=1.0).prop_map(|novelty| TaskOutcome::Passed { novelty });
    let outcome = prop_oneof![3 => passed, 1 => Just(TaskOutcome::KnownFindings), 1 => Just(TaskOutcome::Inconclusive)];
    let behavior =
        (outcome, 1..60_u64).prop_map(|(outcome, duration_seconds)| StateBehavior { outcome, duration_seconds });
    prop::collection::vec(behavior, 1..6)
}

fn create_passing_states(state_count: usize, duration_seconds: u64) -> Vec<StateBehavior> {
    vec![StateBehavior { outcome: PASSED_WITHOUT_NOVELTY, duration_seconds }; state_count]
}

fn create_replay(state_index: usize) -> Task {
    Task::Replay { state: state_index.to_string(), finding_id: "leak-1".into(), trail_path: PathBuf::new() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn short_walks_of_all_states_run_first(behaviors in generate_behaviors(), max_jobs in 1..5_usize) {
        let mut simulation = ScheduleSimulation::new(behaviors, max_jobs);
        simulation.advance_clock(HOUR / 6);
        let expected: Vec<_> =
            simulation.list_state_names().into_iter().map(|name| Task::Walk(name, WalkLength::Short)).collect();
        prop_assert!(simulation.start_log.iter().map(|started| &started.task).take(expected.len()).eq(&expected));
    }

    #[test]
    fn no_state_starves_during_long_walks(behaviors in generate_behaviors(), max_jobs in 1..5_usize) {
        let state_count = behaviors.len();
        let mut simulation = ScheduleSimulation::new(behaviors, max_jobs);
        simulation.advance_clock(HOUR * 8);
        // Weights differ by a factor of at most 16, so for each 60 s walk of the state with the lowest weight, every
        // other state can run 16 times as long. Long walks take half of the time, which doubles the gap.
        let max_gap = Duration::from_secs(2 * 60 * 17 * state_count as u64);
        for state_index in 0..state_count {
            let start_times = simulation.list_walk_start_times(state_index, WalkLength::Normal);
            let times = [vec![Duration::ZERO], start_times, vec![simulation.now]].concat();
            prop_assert!(
                times.windows(2).all(|pair| pair[1] - pair[0] <= max_gap),
                "state {state_index} waited longer than {max_gap:?}"
            );
        }
    }

    #[test]
    fn long_walk_delays_other_states_by_at_most_one_walk_duration(state_count in 1..5_usize, seconds in 30..60_u64) {
        let mut simulation = ScheduleSimulation::new(create_passing_states(state_count, seconds), 1);
        simulation.advance_clock((LONG_WALK_DURATION + HOUR / 10) * state_count as u32);
        let start_log = &simulation.start_log;
        let max_gap = Duration::from_secs(2 * seconds);
        prop_assert!(start_log.windows(2).all(|pair| pair[1].started_at - pair[0].started_at <= max_gap));
        prop_assert!((0..state_count).all(|state_index| simulation.count_walks(state_index, WalkLength::Long) > 0));
        // The long walks get about half of the time.
        prop_assert!(start_log.len() as u64 * seconds < simulation.now.as_secs() * 6 / 10);
    }

    #[test]
    fn new_build_immediately_runs_replays_then_checks_then_short_walks(
        behaviors in generate_behaviors(),
        max_jobs in 1..5_usize,
        minutes in 0..90_u32,
    ) {
        let state_count = behaviors.len();
        let mut simulation = ScheduleSimulation::new(behaviors, max_jobs);
        simulation.advance_clock(HOUR / 60 * minutes);
        let built_at = simulation.now;
        let replay_of_unknown_state = create_replay(state_count);
        simulation.start_new_build(vec![create_replay(0), replay_of_unknown_state]);
        simulation.advance_clock(HOUR / 4);
        prop_assert_eq!(&simulation.start_log[0], &StartedTask { task: create_replay(0), started_at: built_at });

        let tasks: Vec<_> = simulation.start_log[1..].iter().map(|started| &started.task).collect();
        let (checks, walks) = tasks.split_at(state_count);
        prop_assert!(checks.iter().all(|task| matches!(task, Task::Check(_))));
        let checked_states: HashSet<_> = checks.iter().map(|task| task.get_state_name()).collect();
        prop_assert_eq!(checked_states.len(), state_count);
        prop_assert!(walks[..state_count].iter().all(|task| matches!(task, Task::Walk(_, WalkLength::Short))));
    }

    #[test]
    fn novelty_increases_and_known_findings_decrease_the_walk_count(
        novelty in 0.5..=1.0,
        duration_seconds in 10..60_u64,
    ) {
        let outcomes = [TaskOutcome::Passed { novelty }, PASSED_WITHOUT_NOVELTY, TaskOutcome::KnownFindings];
        let behaviors = outcomes.map(|outcome| StateBehavior { outcome, duration_seconds });
        let mut simulation = ScheduleSimulation::new(behaviors.to_vec(), 1);
        simulation.allows_long_walks = false;
        simulation.advance_clock(HOUR * 2);
        let walk_counts = [0, 1, 2].map(|state_index| simulation.count_walks(state_index, WalkLength::Normal));
        let [novel_count, passing_count, failing_count] = walk_counts;
        prop_assert!(
            novel_count > 2 * passing_count && passing_count > 3 * failing_count && failing_count > 0,
            "walk counts: {walk_counts:?}"
        );
    }
}

#[test]
fn state_that_fails_immediately_backs_off_and_gets_no_long_walk() {
    let behavior = StateBehavior { outcome: TaskOutcome::KnownFindings, duration_seconds: 1 };
    let mut simulation = ScheduleSimulation::new(vec![behavior], 2);
    simulation.advance_clock(HOUR);
    let run_count = simulation.start_log.len();
    assert!((100..140).contains(&run_count), "{run_count} runs");
    assert_eq!(simulation.count_walks(0, WalkLength::Long), 0);
}

#[test]
fn every_state_is_walked_when_builds_arrive_faster_than_the_queue_drains() {
    let mut simulation = ScheduleSimulation::new(create_passing_states(3, 10), 1);
    let mut walked_states = HashSet::new();
    for _ in 0..3 {
        simulation.start_new_build(Vec::new());
        simulation.advance_clock(Duration::from_secs(40));
        walked_states.extend((0..3).filter(|state_index| simulation.count_walks(*state_index, WalkLength::Short) > 0));
    }
    assert_eq!(walked_states.len(), 3);
}

#[test]
fn immediate_walk_preempts_a_long_walk() {
    let mut simulation = ScheduleSimulation::new(create_passing_states(2, 1), 1);
    simulation.advance_clock(Duration::from_secs(5));
    assert!(simulation.running[0].task.is_long_walk());
    simulation.scheduler.enqueue_immediate_walks(Some("1"));
    simulation.advance_clock(Duration::from_secs(1));
    let expected = StartedTask { task: Task::Walk("1".into(), WalkLength::Normal), started_at: Duration::from_secs(5) };
    assert_eq!(simulation.start_log.last(), Some(&expected));
}
