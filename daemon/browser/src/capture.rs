//! Screenshots, as PNG data.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use chromiumoxide::{
    Binary,
    cdp::browser_protocol::{
        headless_experimental::{BeginFrameParams, ScreenshotParams},
        page::{CaptureScreenshotParams, Viewport},
    },
};
use tokio::time::timeout;

use crate::{
    error::{Error, Result},
    frame_scheduler::{DrawMode, FrameScheduler},
};

/// How long to wait for a screenshot after a rendering frame, before running another one.
const FRAME_RETRY_DELAY: Duration = Duration::from_millis(4);

pub(crate) async fn capture_viewport(scheduler: FrameScheduler<'_>) -> Result<Vec<u8>> {
    if scheduler.has_begin_frame_control {
        // Three times as fast as `Page.captureScreenshot`, but returns no data if the frame is not ready to be drawn.
        let screenshot = Some(ScreenshotParams { optimize_for_speed: Some(true), ..Default::default() });
        let frame = scheduler.as_session().call(BeginFrameParams { screenshot, ..Default::default() }).await?;
        if let Some(data) = frame.screenshot_data {
            return decode_screenshot(&data, BeginFrameParams::IDENTIFIER);
        }
    }
    capture_screenshot(scheduler, CaptureScreenshotParams::default()).await
}

pub(crate) async fn capture_region(
    scheduler: FrameScheduler<'_>,
    [x, y, width, height]: [f64; 4],
    is_beyond_viewport: bool,
) -> Result<Vec<u8>> {
    let params = CaptureScreenshotParams {
        clip: Some(Viewport { x, y, width, height, scale: 1.0 }),
        capture_beyond_viewport: Some(is_beyond_viewport),
        ..Default::default()
    };
    capture_screenshot(scheduler, params).await
}

async fn capture_screenshot(scheduler: FrameScheduler<'_>, params: CaptureScreenshotParams) -> Result<Vec<u8>> {
    let mut reply = scheduler.as_session().send(CaptureScreenshotParams { optimize_for_speed: Some(true), ..params });
    let screenshot = if scheduler.has_begin_frame_control {
        loop {
            scheduler.run_frame(DrawMode::Draw).await?;
            if let Ok(result) = timeout(FRAME_RETRY_DELAY, reply.wait()).await {
                break result?;
            }
        }
    } else {
        reply.wait().await?
    };
    decode_screenshot(&screenshot.data, CaptureScreenshotParams::IDENTIFIER)
}

/// `method` is the CDP command that returned `data`.
fn decode_screenshot(data: &Binary, method: &str) -> Result<Vec<u8>> {
    BASE64.decode(data).map_err(|error| Error::Protocol { method: method.into(), message: error.to_string() })
}
