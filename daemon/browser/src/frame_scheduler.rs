//! Runs a page's rendering frames.

use std::{cell::Cell, pin::pin, time::Duration};

use chromiumoxide::cdp::browser_protocol::headless_experimental::BeginFrameParams;
use futures_util::FutureExt;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::{
    constants::FRAME_INTERVAL,
    error::Result,
    evaluation::Evaluator,
    session::{PendingAcknowledgement, Session, wait_for_all},
};

/// Blink retains a record of each input event until a frame is drawn, so one frame in this many is drawn.
const FRAMES_PER_DRAW: u64 = 32;
/// While waiting for a command, this many frames use the caller's delay and draw mode. Later frames are drawn, at the
/// display's rate.
const INITIAL_FRAME_COUNT: usize = 6;
const MAX_FRAMES_PER_WAIT: usize = 60;
const WAIT_FOR_ANIMATION_FRAME_EXPRESSION: &str = "new Promise((done) => requestAnimationFrame(() => done('')))";

/// Whether a frame updates the display. Without begin-frame control, Chrome draws every frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DrawMode {
    Draw,
    Skip,
}

#[derive(Clone, Copy)]
pub(crate) struct FrameScheduler<'a> {
    pub evaluator: Evaluator<'a>,
    /// If true, frames run only on request. Otherwise Chrome runs them itself, and they are awaited.
    pub has_begin_frame_control: bool,
    /// The number of calls of [`Self::advance_frame`].
    pub frame_count: &'a Cell<u64>,
}

impl<'a> FrameScheduler<'a> {
    pub fn as_session(self) -> Session<'a> {
        self.evaluator.session
    }

    /// Runs one frame, and draws one in [`FRAMES_PER_DRAW`].
    pub async fn advance_frame(self) -> Result<()> {
        self.frame_count.update(|count| count + 1);
        let is_draw_due = self.frame_count.get().is_multiple_of(FRAMES_PER_DRAW);
        self.run_frame(if is_draw_due { DrawMode::Draw } else { DrawMode::Skip }).await
    }

    pub async fn run_frame(self, draw_mode: DrawMode) -> Result<()> {
        if self.has_begin_frame_control {
            let no_display_updates = Some(draw_mode == DrawMode::Skip);
            self.as_session().call(BeginFrameParams { no_display_updates, ..Default::default() }).await?;
        } else {
            self.evaluator.evaluate_isolated(WAIT_FOR_ANIMATION_FRAME_EXPRESSION).await?;
        }
        Ok(())
    }

    pub async fn sleep_with_frames(self, duration: Duration) -> Result<()> {
        let deadline = Instant::now() + duration;
        while let Some(remaining) = deadline.checked_duration_since(Instant::now()) {
            sleep(remaining.min(FRAME_INTERVAL)).await;
            if self.has_begin_frame_control {
                self.advance_frame().await?;
            }
        }
        Ok(())
    }

    pub async fn sleep_before_frame(self, duration: Duration) -> Result<()> {
        let deadline = Instant::now() + duration;
        if duration > FRAME_INTERVAL {
            self.sleep_with_frames(duration - FRAME_INTERVAL).await?;
        }
        // Tokio rounds even an expired sleep up to the next millisecond.
        if Instant::now() < deadline {
            sleep_until(deadline).await;
        }
        Ok(())
    }

    /// Awaits commands that may complete only after a frame. Runs a frame each time `frame_delay` passes without them.
    pub async fn wait_with_frames(
        self,
        acknowledgements: impl IntoIterator<Item = PendingAcknowledgement>,
        frame_delay: Duration,
        draw_mode: DrawMode,
    ) -> Result<()> {
        let mut completion = pin!(wait_for_all(acknowledgements));
        for frame_index in 0..MAX_FRAMES_PER_WAIT {
            let is_initial_frame = frame_index < INITIAL_FRAME_COUNT;
            let delay = if is_initial_frame { frame_delay } else { FRAME_INTERVAL };
            // Tokio rounds even a zero timeout up to the next millisecond.
            let result = if delay.is_zero() {
                completion.as_mut().now_or_never()
            } else {
                timeout(delay, completion.as_mut()).await.ok()
            };
            if let Some(result) = result {
                return result;
            }
            self.run_frame(if is_initial_frame { draw_mode } else { DrawMode::Draw }).await?;
        }
        // Every frame completed, so the page is responsive, and only Chrome's acknowledgement is missing.
        Ok(())
    }
}
