//! The entry point of every run.

use soakd_probes::ReasonCode;
use soakd_reports::{History, RunId};

use super::{
    job::{Job, JobKind},
    open_run::OpenRun,
    pipeline::execute_pipeline,
};
use crate::{
    engine::PageError,
    project::{Project, enable_finding_check},
    recording::{AnalysisResult, ProgressPhase, RunObserver, create_write_notes},
    support::error::CliError,
};

/// Executes `job` as the run `run_id`. The caller must finish or discard the returned run.
///
/// An error of the page or its environment makes the run inconclusive. `Err` is for errors in the config, the baseline
/// directory and the data directory.
pub async fn execute_job<'a>(
    project: &Project,
    history: &'a History,
    run_id: RunId,
    job: &Job,
    observer: &'a dyn RunObserver,
) -> Result<OpenRun<'a>, CliError> {
    let mut spec = job.inputs.spec.clone();
    if let JobKind::Replay(trail) = &job.kind {
        enable_finding_check(&mut spec.state.checks, trail);
    }
    let context = job.inputs.as_context().with_spec(&spec);

    let baseline_store = project.open_baseline_store()?;
    let run = OpenRun::begin(project, history, run_id, job, observer)?;
    let disabled_checks = spec.state.checks.list_disabled();
    if !disabled_checks.is_empty() {
        let text = format!("Disabled by `checks`: {}.", disabled_checks.join(", "));
        run.record_result(AnalysisResult::from_note(ReasonCode::ChecksDisabled, text));
    }

    let outcome = async {
        let _data_lock = context.lock_app_data(|| run.recorder.report_phase(ProgressPhase::WaitingForReset)).await?;
        Box::pin(execute_pipeline(context, &run, &baseline_store, &job.kind)).await
    }
    .await;
    run.record_result(AnalysisResult { notes: create_write_notes(context), ..AnalysisResult::default() });
    match outcome {
        Ok(()) => {}
        Err(PageError::Config(error)) => {
            let message = format!("in the state `{}`, {}", spec.state.name, error.message);
            return Err(project.config.create_error_at(error.config_offset, message).into());
        }
        Err(error) => {
            let text = format!("The run could not go on: {error}.");
            run.record_result(AnalysisResult::from_inconclusive_reason(get_abort_code(&error), text));
        }
    }
    Ok(run)
}

fn get_abort_code(error: &PageError) -> ReasonCode {
    match error {
        PageError::LoggedOut(_) | PageError::Login(_) => ReasonCode::LoginRequired,
        PageError::Navigation(_) => ReasonCode::CannotOpen,
        _ => ReasonCode::RunAborted,
    }
}
