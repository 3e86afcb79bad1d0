//! Detects *drift*: writes of a walk that changed the opening screen, in an app with no `[app] reset`.

use std::rc::Rc;

use soakd_probes::ReasonCode;

use super::screenshot_spec::ScreenshotSpec;
use crate::{
    engine::{Capture, LazyBrowser, Result, RunContext},
    recording::AnalysisResult,
};

/// Returns a message about drift. `consequence` completes the clause that starts with "so".
pub(super) fn format_drift_message(consequence: &str) -> String {
    format!(
        "The opening screen has drifted since the run began, so {consequence}. \
         Set `[app] reset` to a command that restores the app's data."
    )
}

/// Stores `capture` as the reference for drift, if it is the first capture of an opening screen.
pub(super) fn record_opening_capture(context: RunContext, screenshot: &ScreenshotSpec, capture: &Capture) {
    if screenshot.page_spec.can_data_drift() && screenshot.page_spec.active_scenario_name.is_none() {
        context.resources.opening_screens.record_capture(screenshot.key.get_name(), capture);
    }
}

/// Must be called when a new capture of `screenshot` matches its baseline.
pub(super) fn record_baseline_match(context: RunContext, screenshot: &ScreenshotSpec) {
    if screenshot.page_spec.active_scenario_name.is_none() {
        context.resources.opening_screens.clear_drift(&screenshot.page_spec.state.name);
    }
}

pub(super) fn get_first_capture(context: RunContext, screenshot: &ScreenshotSpec) -> Option<Rc<Capture>> {
    context.resources.opening_screens.get_capture(&screenshot.key.get_name())
}

/// Captures the opening screens of `context` before the walk of another state can change them.
pub async fn capture_opening_screens(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<()> {
    for screenshot in ScreenshotSpec::list_for_opening(context.spec) {
        if get_first_capture(context, &screenshot).is_none()
            && let Some(capture) = screenshot.capture(browser, context).await?.into_capture()
        {
            record_opening_capture(context, &screenshot, &capture);
        }
    }
    Ok(())
}

/// Whether an opening screen of `context` differs from its first capture.
pub(super) async fn has_opening_drifted(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<bool> {
    let opening_screens = &context.resources.opening_screens;
    if !context.spec.can_data_drift() {
        return Ok(false);
    }
    if opening_screens.is_unreliable() {
        return Ok(true);
    }
    for screenshot in ScreenshotSpec::list_for_opening(&context.spec.without_active_scenario()) {
        let Some(first_capture) = get_first_capture(context, &screenshot) else { continue };
        let Some(capture) = screenshot.capture(browser, context).await?.into_capture() else { continue };
        if capture.compare_with(&first_capture)?.has_differences() {
            opening_screens.mark_drifted(&context.spec.state.name);
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns a note if the writes that the run has sent changed the opening screen.
pub async fn check_data_drift(browser: &mut LazyBrowser, context: RunContext<'_>) -> AnalysisResult {
    let has_sent_writes = context.resources.traffic_profile.lock().write_counts.sent_count > 0;
    // An error is ignored here, because the triage reports a page that fails to open.
    if has_sent_writes && has_opening_drifted(browser, context).await.unwrap_or(false) {
        let text = format_drift_message("replays may diverge and screenshots may differ");
        return AnalysisResult::from_note(ReasonCode::DataDrifted, text);
    }
    AnalysisResult::default()
}
