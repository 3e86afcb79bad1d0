//! Prepares a headed tab for a user to operate.

use std::time::Duration;

use chromiumoxide::cdp::{
    browser_protocol::{browser, emulation::ClearDeviceMetricsOverrideParams, page},
    js_protocol::runtime,
};
use serde::Deserialize;
use soakd_config::Viewport;

use crate::{
    constants::{INTERACTIVE_BINDING_NAME, ISOLATED_WORLD_NAME},
    emulation,
    error::Result,
    evaluation::{Evaluator, build_isolated_script_command},
    frame_scheduler::FrameScheduler,
};

/// The size of a window's decorations can change when it is resized, or when an info bar appears.
const MAX_RESIZE_ATTEMPTS: usize = 8;
const RESIZE_DELAY: Duration = Duration::from_millis(80);
const GET_WINDOW_SIZES_EXPRESSION: &str =
    "JSON.stringify({ inner: [innerWidth, innerHeight], outer: [outerWidth, outerHeight] })";

/// Each size is `[width, height]`.
#[derive(Deserialize)]
struct WindowSizes {
    inner: [i64; 2],
    outer: [i64; 2],
}

/// Adds the session's binding, runs `script` in the isolated world of each current and future frame, and focuses the tab.
pub(crate) async fn install_script(evaluator: Evaluator<'_>, script: &str) -> Result<()> {
    let session = evaluator.session;
    let mut add_binding = runtime::AddBindingParams::new(INTERACTIVE_BINDING_NAME);
    add_binding.execution_context_name = Some(ISOLATED_WORLD_NAME.into());
    session.call(add_binding).await?;
    session.call(build_isolated_script_command(script)).await?;
    evaluator.evaluate_isolated(script).await?;
    let world_ids = evaluator.worlds.lock().list_child_world_ids();
    for world_id in world_ids {
        evaluator.evaluate_in_child_frame(world_id, script).await?;
    }
    session.call(page::BringToFrontParams::default()).await?;
    Ok(())
}

/// Returns true if the window provides `viewport`, and false if the viewport is emulated.
pub(crate) async fn fit_window_to_viewport(scheduler: FrameScheduler<'_>, viewport: Viewport) -> Result<bool> {
    let has_expected_size = resize_window(scheduler, [viewport.width.into(), viewport.height.into()]).await?;
    let is_desktop_viewport = viewport == Viewport::new(viewport.width, viewport.height);
    if has_expected_size && is_desktop_viewport {
        return Ok(true);
    }
    emulation::set_viewport(scheduler, viewport).await?;
    Ok(false)
}

/// Clears the viewport emulation and resizes the window. Returns whether its inner size reached `expected_size`.
async fn resize_window(scheduler: FrameScheduler<'_>, expected_size: [i64; 2]) -> Result<bool> {
    let session = scheduler.as_session();
    let target_id = Some(session.target.target_id.clone().into());
    let window = session.connection.call_browser(browser::GetWindowForTargetParams { target_id }).await?;
    session.call(ClearDeviceMetricsOverrideParams::default()).await?;
    for _ in 0..MAX_RESIZE_ATTEMPTS {
        scheduler.sleep_with_frames(RESIZE_DELAY).await?;
        let sizes_json = scheduler.evaluator.evaluate_isolated(GET_WINDOW_SIZES_EXPRESSION).await?;
        // If the sizes cannot be read, the window is left as it is.
        let Ok(WindowSizes { inner, outer }) = serde_json::from_str(&sizes_json) else { return Ok(true) };
        if inner == expected_size {
            return Ok(true);
        }
        let [width, height] = [0, 1].map(|axis| Some(outer[axis] + expected_size[axis] - inner[axis]));
        let bounds = browser::Bounds { width, height, ..Default::default() };
        session.connection.call_browser(browser::SetWindowBoundsParams::new(window.window_id, bounds)).await?;
    }
    Ok(false)
}
