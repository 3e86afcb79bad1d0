//! Executes tool calls one at a time, and keeps the open page rendering between them.

use anyhow::{Context, Result, bail};
use soakd_browser::LaunchMode;
use soakd_config::Checkpoint;
use tokio::sync::mpsc::{UnboundedReceiver, error::TryRecvError};

use super::{
    findings::{explain_finding, list_findings},
    request::{ResponseSender, ToolRequest, ToolResponse},
    runs::{self, BackgroundRun},
    scenarios::{SaveOptions, save_scenario},
    session::AgentSession,
    steps::execute_step,
    tools::ToolCall,
    workspace::{ResolvedState, StateSelector, Workspace},
};

pub struct ToolDispatcher {
    workspace: Workspace,
    request_receiver: UnboundedReceiver<ToolRequest>,
    latest_run: Option<BackgroundRun>,
}

/// An `open_state` call whose state is resolved, and not yet opened.
struct OpenRequest {
    selector: StateSelector,
    resolved_state: ResolvedState,
    response_sender: ResponseSender,
}

impl ToolDispatcher {
    pub fn new(workspace: Workspace, request_receiver: UnboundedReceiver<ToolRequest>) -> Self {
        Self { workspace, request_receiver, latest_run: None }
    }

    /// Returns when the request channel is closed. Each iteration owns the browser that its session borrows.
    pub async fn dispatch_requests(mut self) {
        let mut open_request = self.dispatch_until_open_request(None).await;
        while let Some(OpenRequest { selector, resolved_state, mut response_sender }) = open_request {
            // Each session has a new browser, so `open_state` recovers from any failure of the previous one.
            let mut browser = resolved_state.inputs.options.create_browser(LaunchMode::Normal);
            let opening = AgentSession::open(&mut browser, &resolved_state, selector);
            let (mut session, response) = match run_until_cancelled(&mut response_sender, opening).await {
                Ok((session, page_description)) => (Some(session), Ok(page_description.into())),
                Err(error) => (None, Err(error)),
            };
            send_response(response_sender, response);
            open_request = self.dispatch_until_open_request(session.as_mut()).await;
        }
    }

    /// Responds to calls until an `open_state` call names a valid state. Returns `None` if the channel is closed.
    async fn dispatch_until_open_request(&mut self, mut session: Option<&mut AgentSession<'_>>) -> Option<OpenRequest> {
        loop {
            let ToolRequest { call, mut response_sender } = self.receive_request(session.as_deref_mut()).await?;
            if response_sender.is_closed() {
                continue;
            }
            let response = match call {
                ToolCall::OpenState { name, url } => {
                    let selector = StateSelector { name, url };
                    match run_until_cancelled(&mut response_sender, self.resolve_state_to_open(&selector)).await {
                        Ok(resolved_state) => return Some(OpenRequest { selector, resolved_state, response_sender }),
                        Err(error) => Err(error),
                    }
                }
                call => Box::pin(self.execute_call(call, session.as_deref_mut())).await,
            };
            send_response(response_sender, response);
        }
    }

    /// Lets the page of a live `session` render frames while no request is queued.
    async fn receive_request(&mut self, session: Option<&mut AgentSession<'_>>) -> Option<ToolRequest> {
        if let Some(session) = session {
            while session.is_alive() {
                match self.request_receiver.try_recv() {
                    Ok(request) => return Some(request),
                    Err(TryRecvError::Empty) => session.wait_one_frame().await,
                    Err(TryRecvError::Disconnected) => return None,
                }
            }
        }
        self.request_receiver.recv().await
    }

    async fn resolve_state_to_open(&mut self, selector: &StateSelector) -> Result<ResolvedState> {
        let resolved_state = self.workspace.resolve_state(selector).await?;
        if resolved_state.inputs.spec.reset_command.is_some() && self.is_run_in_progress() {
            bail!("a run is resetting the app's data; call wait_for_run or cancel_run first");
        }
        Ok(resolved_state)
    }

    async fn execute_call(
        &mut self,
        call: ToolCall,
        mut session: Option<&mut AgentSession<'_>>,
    ) -> Result<ToolResponse> {
        if call.starts_run() {
            if self.is_run_in_progress() {
                bail!("another run is in progress; call wait_for_run or cancel_run first");
            }
            if let Some(session) = &mut session {
                session.release_app_data().await;
            }
        }
        let session = session.context("no state is open; call open_state first");
        let workspace = &mut self.workspace;
        let response = match call {
            ToolCall::TestLoop { steps } => {
                let run = runs::start_loop_test(workspace, session?, steps).await?;
                self.track_run(run)
            }
            ToolCall::Soak { seconds, steps, seed } => {
                let run = runs::start_walk(workspace, session?, runs::parse_walk_limit(seconds, steps)?, seed).await?;
                self.track_run(run)
            }
            ToolCall::RunScenario { name } => {
                let run = runs::start_scenario(workspace, &name).await?;
                self.track_run(run)
            }
            ToolCall::ReplayFinding { id } => {
                let run = runs::start_finding_replay(workspace, &id).await?;
                self.track_run(run)
            }
            ToolCall::WaitForRun {} => ToolResponse::Running(self.get_latest_run()?.clone()),
            ToolCall::CancelRun {} => self.get_latest_run()?.cancel().into(),
            ToolCall::ListStates {} => workspace.list_states().await?.into(),
            ToolCall::ListFindings { all } => list_findings(workspace, all)?.into(),
            ToolCall::ExplainFinding { id } => ToolResponse::Complete(explain_finding(workspace, &id)?),
            ToolCall::ApproveBaselines { names } => workspace.approve_baselines(names)?.into(),
            ToolCall::MarkCheckpoint { name, element, full_page } => {
                let checkpoint = Checkpoint { element, full_page, ..Checkpoint::new(name) };
                session?.mark_checkpoint(checkpoint).await?.into()
            }
            ToolCall::SaveScenario { name, loop_steps, replace } => {
                let options = SaveOptions { name, loop_step_count: loop_steps, replaces_existing: replace };
                save_scenario(&workspace.load_project()?.config, session?, options)?.into()
            }
            ToolCall::Screenshot {} => ToolResponse::Complete(vec![session?.capture_screenshot().await?]),
            ToolCall::UiTree {} => session?.describe_page().await?.into(),
            ToolCall::ReadCounters {} => session?.read_counters().await?.into(),
            step_call => execute_step(session?, step_call, workspace).await?.into(),
        };
        Ok(response)
    }

    fn track_run(&mut self, run: BackgroundRun) -> ToolResponse {
        self.latest_run = Some(run.clone());
        ToolResponse::Running(run)
    }

    fn get_latest_run(&self) -> Result<&BackgroundRun> {
        self.latest_run.as_ref().context("no run has been started")
    }

    fn is_run_in_progress(&self) -> bool {
        self.latest_run.as_ref().is_some_and(BackgroundRun::is_running)
    }
}

/// If the client has cancelled the call, cancels the run in `response` too, since nobody would receive its result.
fn send_response(response_sender: ResponseSender, response: Result<ToolResponse>) {
    if let Err(Ok(ToolResponse::Running(run))) = response_sender.send(response) {
        run.cancel();
    }
}

/// Drops `work` and returns an error if the client cancels the call.
async fn run_until_cancelled<T>(
    response_sender: &mut ResponseSender,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        result = Box::pin(work) => result,
        () = response_sender.closed() => bail!("cancelled"),
    }
}
