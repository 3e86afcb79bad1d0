//! The tools that start a run. It executes in the background with its own browsers, and is stored in the history.

use std::{fmt::Write, ops::Range, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use soakd_config::{ExpectedFinding, Scenario, Trail};
use soakd_probes::{FindingKind, ScreenshotStatus, Verdict};
use soakd_reports::{Batch, write_report};
use tokio::{
    sync::watch,
    task::{AbortHandle, spawn_local},
};

use super::{
    content::wrap_page_data,
    findings,
    session::AgentSession,
    workspace::{ResolvedState, Workspace},
};
use crate::{
    project::Project,
    recording::{Progress, ProgressPhase, RunObserver},
    run::{Job, JobKind, execute_single_job},
    support::{error::CliError, terminal::format_summary},
    walk::WalkLimit,
};

const DEFAULT_WALK_SECONDS: u16 = 20;
const RANDOM_SEED_RANGE: Range<u32> = 1..1_000_000;

#[derive(Clone)]
pub struct BackgroundRun {
    status: watch::Receiver<RunStatus>,
    task: AbortHandle,
}

#[derive(Default)]
struct RunStatus {
    /// The detail of the progress is omitted, because it may contain text from the page.
    phase: Option<ProgressPhase>,
    /// The result is present once the run has ended. `Ok` has the text for the agent.
    result: Option<Result<String, CliError>>,
}

impl RunObserver for watch::Sender<RunStatus> {
    fn on_progress(&self, progress: &Progress) {
        self.send_modify(|status| status.phase = Some(progress.phase));
    }
}

impl BackgroundRun {
    /// `pass_message` tells the agent what a pass means for this kind of run.
    fn start(state: ResolvedState, kind: JobKind, pass_message: &'static str) -> Self {
        let (sender, receiver) = watch::channel(RunStatus::default());
        let task = spawn_local(async move {
            let result = Box::pin(execute_run(state, kind, pass_message, &sender)).await;
            sender.send_modify(|status| status.result = Some(result));
        });
        Self { status: receiver, task: task.abort_handle() }
    }

    pub fn is_running(&self) -> bool {
        !self.task.is_finished()
    }

    pub fn describe_progress(&self) -> String {
        self.status.borrow().phase.map_or_else(|| "starting".to_owned(), |phase| phase.to_string())
    }

    pub async fn wait_for_result(&self) -> Result<String> {
        let mut receiver = self.status.clone();
        let status = receiver.wait_for(|status| status.result.is_some()).await.ok();
        match status.as_ref().and_then(|status| status.result.as_ref()) {
            Some(Ok(text)) => Ok(text.clone()),
            Some(Err(error)) => Err(anyhow!(error.format_with_sources())),
            None => Err(anyhow!("the run was cancelled")),
        }
    }

    /// Returns the message for the agent.
    pub fn cancel(&self) -> String {
        let message = if self.is_running() { "The run is cancelled." } else { "The run had already ended." };
        self.task.abort();
        message.to_owned()
    }
}

async fn execute_run(
    state: ResolvedState,
    kind: JobKind,
    pass_message: &str,
    observer: &dyn RunObserver,
) -> Result<String, CliError> {
    let ResolvedState { project, inputs, replay_url } = state;
    let command = match (&kind, &inputs.spec.active_scenario_name) {
        (JobKind::Check, Some(name)) => {
            let scenario_path = Scenario::get_path(project.config.get_directory(), name).unwrap_or_default();
            Some(project.format_replay_command(&scenario_path))
        }
        _ => None,
    };
    let job = Job { inputs, kind, command, replay_url };
    let build = project.detect_build().await;
    let batch = execute_single_job(&project, build.as_ref(), &job, observer).await?;
    let summary = wrap_page_data(write_report_and_summary(&project, &batch)?);
    Ok(format!("{}\n{summary}", format_verdict(&batch, pass_message)))
}

/// Writes the HTML report. Returns the terminal summary, followed by the path of each candidate screenshot.
fn write_report_and_summary(project: &Project, batch: &Batch) -> Result<String, CliError> {
    let report_path = write_report(batch, &project.data_directory)?;
    let mut summary = format_summary(batch, &project.data_directory, &report_path);
    for screenshot in batch.runs.iter().flat_map(|run| &run.screenshots) {
        if screenshot.status != ScreenshotStatus::Matches {
            let path = project.data_directory.join(&screenshot.screenshot_path);
            // Writing to a string cannot fail.
            let _ = write!(summary, "\nWaiting: {} ({})", screenshot.name, path.display());
        }
    }
    Ok(summary)
}

fn format_verdict(batch: &Batch, pass_message: &str) -> String {
    match batch.get_verdict() {
        Verdict::Pass if batch.runs.iter().any(|run| run.get_muted_findings().next().is_some()) => {
            "Verdict: pass, but only because the config mutes what was found.".into()
        }
        Verdict::Pass => format!("Verdict: pass. {pass_message}"),
        Verdict::Fail => "Verdict: fail. explain_finding gives the evidence for each id below.".into(),
        Verdict::Inconclusive => "Verdict: inconclusive. This shows nothing either way.".into(),
    }
}

/// Tests whether the last `step_count` steps of `session`, or all of them, leak when repeated.
pub async fn start_loop_test(
    workspace: &mut Workspace,
    session: &AgentSession<'_>,
    step_count: Option<usize>,
) -> Result<BackgroundRun> {
    let loop_start_index = session.compute_loop_start(step_count.unwrap_or(session.steps.len()))?;
    let state = workspace.resolve_state(&session.state_selector).await?;
    let mut trail = session.build_scenario(String::new()).to_trail();
    trail.header.url.clone_from(&state.replay_url);
    trail.header.scenario = None;
    // Only the kind matters: it selects the leak analysis. No real finding has this id.
    trail.header.finding = Some(ExpectedFinding {
        id: FindingKind::Leak.to_string(),
        kind: FindingKind::Leak.to_string(),
        loop_start_index: Some(loop_start_index),
        is_read_only: true,
    });
    Ok(BackgroundRun::start(state, JobKind::Replay(trail), "The loop does not leak."))
}

/// Converts the `seconds` and `steps` arguments of the `soak` tool.
pub fn parse_walk_limit(seconds: Option<u16>, steps: Option<u32>) -> Result<WalkLimit> {
    ensure!(seconds.is_none() || steps.is_none(), "give either `seconds` or `steps`, not both");
    ensure!(seconds != Some(0), "`seconds` must be greater than 0");
    ensure!(steps != Some(0), "`steps` must be greater than 0");
    Ok(match steps {
        Some(step_count) => WalkLimit::Steps(step_count.into()),
        None => WalkLimit::Duration(Duration::from_secs(seconds.unwrap_or(DEFAULT_WALK_SECONDS).into())),
    })
}

/// Starts a walk from the screen that the steps of `session` lead to.
pub async fn start_walk(
    workspace: &mut Workspace,
    session: &AgentSession<'_>,
    limit: WalkLimit,
    seed: Option<u32>,
) -> Result<BackgroundRun> {
    let mut state = workspace.resolve_state(&session.state_selector).await?;
    let seed = seed.unwrap_or_else(|| rand::random_range(RANDOM_SEED_RANGE));
    state.inputs.spec = state.inputs.spec.with_seed(seed.into());
    if !session.steps.is_empty() {
        state.inputs.spec = state.inputs.spec.with_prefix_scenario(session.build_scenario("the agent's steps".into()));
        // The model's proposals would have to start at the state's own opening screen.
        state.inputs.options.model = None;
    }
    Ok(BackgroundRun::start(state, JobKind::Walk(limit), "The walk found nothing."))
}

pub async fn start_scenario(workspace: &mut Workspace, name: &str) -> Result<BackgroundRun> {
    let scenarios = workspace.load_project()?.config.scenarios;
    let scenario = scenarios
        .iter()
        .find(|scenario| scenario.name == name)
        .with_context(|| format!("there is no scenario `{name}`; list_states names them"))?;
    let state = workspace.resolve_trail_state(&mut scenario.to_trail()).await?;
    Ok(BackgroundRun::start(state, JobKind::Check, "The scenario found nothing."))
}

pub async fn start_finding_replay(workspace: &mut Workspace, finding_id: &str) -> Result<BackgroundRun> {
    let (project, finding, _) = findings::load_finding(workspace, finding_id)?;
    let mut trail = Trail::load(&project.data_directory.join(finding.trail_path))?;
    let state = workspace.resolve_trail_state(&mut trail).await?;
    Ok(BackgroundRun::start(state, JobKind::Replay(trail), "The finding did not come back."))
}
