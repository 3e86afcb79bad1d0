//! Checks that a walk satisfied the state's `explore` requirements, so that a walk with no effect cannot pass.

use std::{collections::HashSet, time::Duration};

use soakd_browser::{BlockedResponse, BlockedWriteExposure};
use soakd_config::Action;
use soakd_probes::{ReasonCode, page::coverage::compute_screen_hash};
use soakd_search::is_input;

use crate::{
    engine::{LazyBrowser, ObservationLevel, Page, PageOptions, Result, RunContext, open_page},
    recording::{AnalysisResult, ProgressPhase, RunRecorder, format_allow_writes_hint},
    walk::{MAX_EXPLORATION_CHECK_STEPS, WalkData},
};

const REPLAY_STEP_DELAY: Duration = Duration::from_millis(200);
const IDLE_ACTION: Action = Action::Wait { ms: REPLAY_STEP_DELAY.as_millis() as u32 };
const PAGE_OPTIONS: PageOptions = PageOptions {
    observation_level: ObservationLevel::RulesAndPixels,
    is_deterministic: true,
    ..PageOptions::with_virtual_clock(REPLAY_STEP_DELAY)
};

pub async fn check_exploration(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    walk: &WalkData,
) -> Result<AnalysisResult> {
    let requirements = &context.spec.state.exploration;
    let requires_screen_change = requirements.min_screen_count > 1;
    if requires_screen_change && !walk.untested_control_labels.is_empty() {
        recorder.report_phase(ProgressPhase::CheckingReadOnlyBehavior);
        if !has_write_independent_effect(browser, context, walk).await? {
            let hint = format_allow_writes_hint(context);
            let text = format!("The app does nothing without writes, so the walk tested nothing. {hint}");
            return Ok(AnalysisResult::from_inconclusive_reason(ReasonCode::AppNeedsWrites, text));
        }
    }

    // The walk's screen count excludes changes on a canvas, and includes changes that only time caused.
    let mut screen_count = walk.coverage.get_screen_count();
    if requires_screen_change && (!walk.has_responded_to_input || screen_count < requirements.min_screen_count) {
        recorder.report_phase(ProgressPhase::CheckingExploration);
        let caused_screen_count =
            count_screens_caused_by_input(browser, context, walk, requirements.min_screen_count - 1).await?;
        screen_count = if caused_screen_count == 0 { 1 } else { screen_count.max(caused_screen_count + 1) };
    }

    let mut result = AnalysisResult::default();
    for requirement in walk.coverage.list_unmet_requirements(requirements, screen_count) {
        result.add_inconclusive_reason(ReasonCode::ExplorationInsufficient, requirement);
    }
    Ok(result)
}

/// Replays the walk's inputs, and counts the screens that an idle page does not show. Stops at `max_count`.
async fn count_screens_caused_by_input(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    walk: &WalkData,
    max_count: u64,
) -> Result<u64> {
    let steps: Vec<_> =
        walk.step_history.iter_actions().filter(|action| is_input(action)).take(MAX_EXPLORATION_CHECK_STEPS).collect();
    let idle_screen_hashes = collect_idle_screens(browser, context, steps.len()).await?;
    let mut page = open_page(browser, context, PAGE_OPTIONS).await?;
    let mut caused_screen_hashes = HashSet::new();
    for step in steps {
        let screen_hash = replay_step_or_idle(&mut page, step).await?;
        if !idle_screen_hashes.contains(&screen_hash) {
            caused_screen_hashes.insert(screen_hash);
        }
        if caused_screen_hashes.len() as u64 >= max_count {
            break;
        }
    }
    Ok(caused_screen_hashes.len() as u64)
}

/// Whether some step leads to the same new screen when blocked writes fail as when their success is simulated.
async fn has_write_independent_effect(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    walk: &WalkData,
) -> Result<bool> {
    let steps: Vec<_> = walk.steps_without_blocked_writes.iter().chain(&walk.steps_with_blocked_writes).collect();
    let idle_screen_hashes = collect_idle_screens(browser, context, steps.len()).await?;

    let simulated_options = PageOptions { blocked_response: BlockedResponse::SimulatedSuccess, ..PAGE_OPTIONS };
    let mut page = open_page(browser, context, simulated_options).await?;
    let mut simulated_screen_hashes = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let previous_block_count = page.count_observable_blocked_requests();
        let screen_hash = replay_step_or_idle(&mut page, step).await?;
        if page.count_observable_blocked_requests() == 0 && !idle_screen_hashes.contains(&screen_hash) {
            return Ok(true);
        }
        let is_blocked_now = page.count_observable_blocked_requests() > previous_block_count;
        let was_blocked_in_walk = index >= walk.steps_without_blocked_writes.len();
        if is_blocked_now
            && was_blocked_in_walk
            && page.get_blocked_write_exposure() == BlockedWriteExposure::ResponseContent
        {
            break;
        }
        simulated_screen_hashes.push(screen_hash);
    }
    drop(page);

    let mut page = open_page(browser, context, PAGE_OPTIONS).await?;
    for (step, simulated_screen_hash) in steps.into_iter().zip(simulated_screen_hashes) {
        let screen_hash = replay_step_or_idle(&mut page, step).await?;
        if screen_hash == simulated_screen_hash && !idle_screen_hashes.contains(&screen_hash) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the hashes of the screens that a page shows without input, during the time of `step_count` steps.
async fn collect_idle_screens(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    step_count: usize,
) -> Result<HashSet<u32>> {
    let mut page = open_page(browser, context, PAGE_OPTIONS).await?;
    let mut screen_hashes = HashSet::from([compute_screen_hash(page.get_observation())]);
    for _ in 0..step_count {
        page.execute_action(&IDLE_ACTION).await?;
        screen_hashes.insert(compute_screen_hash(page.get_observation()));
    }
    Ok(screen_hashes)
}

/// Waits instead if the target of `step` is not found. Returns the hash of the resulting screen.
async fn replay_step_or_idle(page: &mut Page<'_>, step: &Action) -> Result<u32> {
    if !page.replay_step(step).await?.is_executed() {
        page.execute_action(&IDLE_ACTION).await?;
    }
    Ok(compute_screen_hash(page.get_observation()))
}
