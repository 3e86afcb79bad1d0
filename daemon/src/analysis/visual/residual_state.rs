//! Opens and closes the dialogs and menus that a walk used, and notes any UI state that is not restored.

use std::{collections::HashSet, time::Duration};

use soakd_config::Action;
use soakd_probes::{
    ReasonCode,
    protocol::calls::{DiffUiState, SaveUiState},
};
use soakd_search::Loop;

use crate::{
    engine::{Failure, LazyBrowser, Page, PageOptions, Result, RunContext, STEP_DELAY, open_page},
    recording::{AnalysisOutput, AnalysisResult, ProgressPhase, RunRecorder},
};

const MAX_LOOPS: usize = 12;
/// Long enough for any closing animation or timer.
const TIMER_DRAIN_DURATION: Duration = Duration::from_secs(10);

/// Each of `loops` opens something and closes it again. The result has only notes.
pub async fn find_residual_state(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    loops: &[Loop],
) -> AnalysisOutput {
    AnalysisOutput::collect(async |result| match check_loops(browser, context, recorder, loops, result).await {
        // The walk is what reports failures of the page.
        Err(error) if Failure::from_page_error(&error).is_some() => Ok(()),
        outcome => outcome,
    })
    .await
}

/// One page is reused until a loop diverges or leaves a difference. That loop is then retried in a fresh page, because
/// an earlier loop may be the cause.
async fn check_loops(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    loops: &[Loop],
    result: &mut AnalysisResult,
) -> Result<()> {
    let mut pending_loops = loops.iter().take(MAX_LOOPS).peekable();
    let mut reported_differences = HashSet::new();
    while pending_loops.peek().is_some() {
        recorder.report_phase(ProgressPhase::CheckingResidualState);
        let mut page = open_page(browser, context, PageOptions::with_virtual_clock(STEP_DELAY)).await?;
        while let Some(&current_loop) = pending_loops.peek() {
            let is_fresh_page = page.get_step_count() == 0;
            let differences = list_loop_differences(&mut page, current_loop).await?;
            if differences.as_ref().is_some_and(Vec::is_empty) {
                pending_loops.next();
                continue;
            }
            if is_fresh_page {
                pending_loops.next();
                if let Some(differences) = differences
                    && reported_differences.insert(differences.clone())
                {
                    let steps = Action::format_sequence(&[&current_loop.prefix[..], &current_loop.steps].concat());
                    let text = format!("{steps}: the page should be as it was, but {}.", differences.join(", and "));
                    result.add_note(ReasonCode::ResidualState, text);
                }
            }
            break;
        }
    }
    Ok(())
}

/// Describes how the UI state differs after one iteration. Returns `None` if the steps diverge.
async fn list_loop_differences(page: &mut Page<'_>, open_close_loop: &Loop) -> Result<Option<Vec<String>>> {
    if !page.replay_steps(&open_close_loop.prefix, Duration::ZERO).await?.is_completed() {
        return Ok(None);
    }
    page.call_probe(SaveUiState).await?;
    if !page.replay_steps(&open_close_loop.steps, Duration::ZERO).await?.is_completed() {
        return Ok(None);
    }
    page.move_pointer_away().await?;
    page.wait_and_observe(TIMER_DRAIN_DURATION).await?;
    // The end of a transition may have started another timer.
    page.wait_and_observe(STEP_DELAY).await?;
    page.call_probe(DiffUiState).await.map(Some)
}
