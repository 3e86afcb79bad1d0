//! Emulates the viewport and the user's settings, so that a page renders the same on every machine.

use chromiumoxide::cdp::browser_protocol::emulation;
use soakd_config::{ColorScheme, Viewport};

use crate::{
    constants::FRAME_INTERVAL,
    error::Result,
    frame_scheduler::{DrawMode, FrameScheduler},
    session::{PendingAcknowledgement, Session, wait_for_all},
};

pub(crate) async fn set_viewport(scheduler: FrameScheduler<'_>, viewport: Viewport) -> Result<()> {
    let acknowledgements = send_viewport_commands(scheduler.as_session(), viewport);
    scheduler.wait_with_frames(acknowledgements, FRAME_INTERVAL, DrawMode::Skip).await
}

pub(crate) fn send_viewport_commands(session: Session<'_>, viewport: Viewport) -> [PendingAcknowledgement; 2] {
    let Viewport { width, height, has_touch, .. } = viewport;
    let metrics = emulation::SetDeviceMetricsOverrideParams::new(width, height, viewport.get_scale_factor(), has_touch);
    [
        session.send_ignoring_result(emulation::SetTouchEmulationEnabledParams::new(has_touch)),
        session.send_ignoring_result(metrics),
    ]
}

pub(crate) async fn emulate_user_settings(
    session: Session<'_>,
    time_zone: &str,
    locale: &str,
    scheme: ColorScheme,
) -> Result<()> {
    let scheme_name = match scheme {
        ColorScheme::Light => "light",
        ColorScheme::Dark => "dark",
    };
    let features = Some(vec![
        emulation::MediaFeature::new("prefers-color-scheme", scheme_name),
        emulation::MediaFeature::new("prefers-reduced-motion", "no-preference"),
        emulation::MediaFeature::new("prefers-contrast", "no-preference"),
    ]);
    // Sets both `navigator.language` and `Accept-Language`. An empty user agent keeps the browser's default.
    let mut set_language_command = emulation::SetUserAgentOverrideParams::new("");
    set_language_command.accept_language = Some(locale.into());
    wait_for_all([
        session.send_ignoring_result(emulation::SetTimezoneOverrideParams::new(time_zone)),
        session.send_ignoring_result(emulation::SetLocaleOverrideParams { locale: Some(locale.into()) }),
        session.send_ignoring_result(set_language_command),
        session.send_ignoring_result(emulation::SetEmulatedMediaParams { features, ..Default::default() }),
    ])
    .await
}
