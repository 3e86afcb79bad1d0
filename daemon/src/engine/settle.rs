//! Waits for the requests, timers and animation frames that a step has started.

use std::time::Duration;

use soakd_config::Action;
use soakd_probes::protocol::calls::Observation;
use tokio::time::Instant;

use super::{
    error::Result,
    page_driver::PageDriver,
    page_observer::{PageObserver, PendingFramePolicy},
    page_options::{ClockMode, ObservationLevel},
};

/// The following limits bound the duration of a step in a page that never becomes idle.
const MAX_REAL_CLOCK_ROUNDS: usize = 8;
const MAX_VIRTUAL_CLOCK_ROUNDS: usize = 3;
const MAX_EXTRA_ANIMATION_FRAMES: usize = 3;

/// Waits for the page to settle after `action`, and returns the step's observation if it needs one. The requests that
/// started at or after `step_start` belong to the step.
pub(super) async fn settle_page(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    action: Option<&Action>,
    step_start: Instant,
) -> Result<Option<Observation>> {
    let ClockMode::Virtual { step_delay } = driver.get_clock().get_mode() else {
        return settle_in_real_time(driver, observer, action, step_start).await.map(Some);
    };
    let is_wait = matches!(action, Some(Action::Wait { .. }));
    driver.wait_for_requests(step_start).await?;
    for round in 0..MAX_VIRTUAL_CLOCK_ROUNDS {
        let round_start = Instant::now();
        // A wait has advanced the clock itself, which replaces the first step delay.
        if !step_delay.is_zero() && (round > 0 || !is_wait) {
            driver.advance_clock(step_delay).await?;
        }
        if !driver.wait_for_requests(round_start).await? {
            break;
        }
    }
    if observer.needs_observation() {
        return observer.observe_after_frame(driver, action, PendingFramePolicy::Observe).await.map(Some);
    }
    driver.get_tab().advance_frame().await?;
    Ok(None)
}

/// Each round waits for requests, else for an animation frame, else for a timer, and then observes the page again.
async fn settle_in_real_time(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    action: Option<&Action>,
    step_start: Instant,
) -> Result<Observation> {
    let mut observation = observer.observe_after_frame(driver, action, PendingFramePolicy::SkipObservation).await?;
    let mut requests_since = step_start;
    let mut extra_frame_count = 0;
    for round in 1..=MAX_REAL_CLOCK_ROUNDS {
        let round_start = Instant::now();
        let mut awaited_timer_delay = None;
        let mut sleep_duration = Duration::ZERO;
        if driver.wait_for_requests(requests_since).await? {
            requests_since = round_start;
        } else if observation.pending_work.is_animation_frame_pending && extra_frame_count < MAX_EXTRA_ANIMATION_FRAMES
        {
            extra_frame_count += 1;
        } else if let Some((delay, remaining_delay)) =
            driver.get_settle_policy_mut().find_next_timer(&observation.pending_work)
        {
            awaited_timer_delay = Some(delay);
            sleep_duration = remaining_delay;
        } else {
            break;
        }
        driver.get_tab().sleep_before_frame(sleep_duration).await?;
        // An observation may be skipped only if another follows it. The observation after a timer is needed below.
        let may_skip_observation = awaited_timer_delay.is_none()
            && extra_frame_count < MAX_EXTRA_ANIMATION_FRAMES
            && round < MAX_REAL_CLOCK_ROUNDS;
        let policy =
            if may_skip_observation { PendingFramePolicy::SkipObservation } else { PendingFramePolicy::Observe };
        let mut next_observation = observer.observe_after_frame(driver, action, policy).await?;
        if let Some(delay) = awaited_timer_delay {
            let had_effect = has_new_content(&observation, &next_observation, observer.get_observation_level())
                || driver.get_tab().has_pending_requests(requests_since);
            driver.get_settle_policy_mut().record_timer_wait(delay, had_effect);
        }
        next_observation.withheld_labels.append(&mut observation.withheld_labels);
        observation = next_observation;
    }
    Ok(observation)
}

/// Whether the page's structure has changed and, if `level` includes controls, has gained a control.
fn has_new_content(previous_observation: &Observation, observation: &Observation, level: ObservationLevel) -> bool {
    if observation.structure_hash == previous_observation.structure_hash {
        return false;
    }
    let is_new_key = |key| previous_observation.controls.iter().all(|control| control.key != key);
    level != ObservationLevel::RulesAndControls || observation.controls.iter().any(|control| is_new_key(control.key))
}
