//! Measures the baseline cost of a step: its input and one frame, with no observation or rule evaluation.
//!
//! - `baseline_benchmark URL SECONDS` clicks the page's buttons in rotation.
//! - `baseline_benchmark URL SECONDS TRAIL TIMES` replays a trail's clicks once. `TIMES` is a JSON file with the
//!   timestamp of each step of the walk, in milliseconds. The replay keeps those intervals, so that the app's timers and
//!   animations cause the same work. The delays and the target resolution are not measured.
//!
//! Both print a [`Measurement`] as JSON.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use serde::Serialize;
use soakd_browser::{Browser, FRAME_INTERVAL, Input, LaunchMode, NavigationPolicy, Tab, TabOptions, find_chrome};
use soakd_config::{Action, Point, Target, Trail, Viewport};
use url::Url;

const PAGE_TIMEOUT: Duration = Duration::from_secs(10);
const WARM_UP_DURATION: Duration = Duration::from_secs(2);
const TARGET_TIMEOUT: Duration = Duration::from_millis(40);
const ROUND_TRIP_SAMPLE_COUNT: usize = 51;
/// Every sleep overshoots slightly. A step that is late by up to this much shortens the next delay.
const MAX_COMPENSATED_LAG: Duration = Duration::from_millis(8);
/// This expression is evaluated once, before the measurement, so the buttons must not move.
const GET_BUTTON_CENTERS: &str = "JSON.stringify([...document.querySelectorAll('button')]
    .map((button) => button.getBoundingClientRect())
    .map((box) => [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)]))";
/// A function that returns the viewport position of a trail's target. If another element is at that position, it scrolls
/// to the target and returns null, so that the frame after the scroll is not measured.
const FIND_TARGET_POSITION: &str = "({ path, at: [xPercent, yPercent], point: recordedPoint }) => {
    const selectors = path.replace(/\\.[\\w-]+/, '').split('>')
        .map((selector) => (/^#|:nth/.test(selector) ? selector : `${selector}:first-of-type`));
    const element = document.querySelector(selectors.join('>'));
    if (!element) return 'null';
    const { x, y, width, height } = element.getBoundingClientRect();
    const currentPoint = [x + (width * xPercent) / 100, y + (height * yPercent) / 100].map(Math.floor);
    const position = [currentPoint, recordedPoint].find((point) => element.contains(document.elementFromPoint(...point)));
    if (!position) element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    return JSON.stringify(position ?? null);
}";
/// As in a walk, prevents the native popup of a `<select>`, which would consume the next click.
const PREVENT_SELECT_POPUPS: &str =
    "addEventListener('mousedown', (event) => event.target.localName === 'select' && event.preventDefault())";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The benchmark scripts read these fields by their serialized names.
#[derive(Default, Serialize)]
struct Measurement {
    #[serde(rename = "steps")]
    step_count: u32,
    /// The time spent on input and frames.
    #[serde(rename = "seconds")]
    step_seconds: f64,
    /// How long the page stayed busy after the frames, which would have delayed the next input.
    #[serde(rename = "deferred")]
    deferred_seconds: f64,
    /// The script, style and layout time during the delays between steps.
    #[serde(rename = "between")]
    background_seconds: f64,
    /// The duration of the same steps in the walk.
    #[serde(rename = "walked")]
    walk_seconds: f64,
    /// The steps with an unresolved target. They are excluded from the other fields.
    #[serde(rename = "missed")]
    unresolved_step_count: u32,
}

struct ResolvedStep {
    inputs: Vec<Input>,
    /// A click that hits no target would make the baseline too low.
    has_all_targets: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let ([url, max_seconds] | [url, max_seconds, _, _]) = arguments.as_slice() else {
        return Err("usage: baseline_benchmark URL SECONDS [TRAIL TIMES]".into());
    };
    let url = Url::parse(url)?;
    let max_seconds = max_seconds.parse()?;

    let mut browser = Browser::launch(&find_chrome(None)?, LaunchMode::Normal).await?;
    let tab = browser.open_fresh_tab(TabOptions::for_app(url.origin(), Viewport::new(1024, 768), PAGE_TIMEOUT)).await?;
    load_page(&tab, &url).await?;
    tab.sleep_with_frames(WARM_UP_DURATION).await?;
    tab.set_navigation_policy(NavigationPolicy::BlockAll).await?;
    tab.evaluate_isolated(PREVENT_SELECT_POPUPS).await?;
    let measurement = match &arguments[2..] {
        [trail_path, timestamps_path] => {
            let timestamps_ms: Vec<f64> = serde_json::from_slice(&std::fs::read(timestamps_path)?)?;
            replay_trail(&tab, &Trail::load(trail_path.as_ref())?.actions, &timestamps_ms, max_seconds).await?
        }
        _ => click_buttons(&tab, max_seconds).await?,
    };
    println!("{}", serde_json::to_string(&measurement)?);
    Ok(())
}

async fn load_page(tab: &Tab<'_>, url: &Url) -> Result<()> {
    tab.navigate(url).await?;
    let deadline = Instant::now() + PAGE_TIMEOUT;
    while !tab.has_loaded() {
        if Instant::now() > deadline {
            return Err(format!("{url} did not load within {PAGE_TIMEOUT:?}").into());
        }
        tab.sleep_with_frames(FRAME_INTERVAL).await?;
    }
    Ok(())
}

async fn click_buttons(tab: &Tab<'_>, max_seconds: f64) -> Result<Measurement> {
    let positions: Vec<Point> = serde_json::from_str(&tab.evaluate_isolated(GET_BUTTON_CENTERS).await?)?;
    let mut positions = positions.into_iter().cycle();
    let mut measurement = Measurement::default();
    while measurement.step_seconds < max_seconds {
        let position = positions.next().ok_or("the page has no button")?;
        let click = Action::new_click(Target { viewport_point: Some(position), ..Target::default() });
        measurement.step_seconds += measure_step(tab, &Input::from_action(&click, false)).await?.as_secs_f64();
        measurement.step_count += 1;
    }
    Ok(measurement)
}

async fn replay_trail(
    tab: &Tab<'_>,
    actions: &[Action],
    timestamps_ms: &[f64],
    max_seconds: f64,
) -> Result<Measurement> {
    let idle_round_trip = measure_idle_round_trip(tab).await?;
    let mut measurement = Measurement::default();
    let mut next_step_time = Instant::now();
    let mut main_thread_time = tab.get_main_thread_time().await?;
    for (action, [start_ms, end_ms]) in actions.iter().zip(timestamps_ms.array_windows()) {
        let recorded_duration = Duration::try_from_secs_f64((end_ms - start_ms) / 1000.0)?;
        let step = resolve_step(tab, action).await?;
        let background_duration = tab.get_main_thread_time().await?.saturating_sub(main_thread_time);
        let started_at = Instant::now();
        let step_duration = measure_step(tab, &step.inputs).await?;
        let deferred_duration = measure_round_trip(tab).await?.saturating_sub(idle_round_trip);
        main_thread_time = tab.get_main_thread_time().await?;
        if step.has_all_targets {
            measurement.step_count += 1;
            measurement.step_seconds += step_duration.as_secs_f64();
            measurement.deferred_seconds += deferred_duration.as_secs_f64();
            measurement.background_seconds += background_duration.as_secs_f64();
            measurement.walk_seconds += recorded_duration.as_secs_f64();
        } else {
            measurement.unresolved_step_count += 1;
        }
        if measurement.step_seconds >= max_seconds {
            break;
        }
        next_step_time = next_step_time.max(started_at - MAX_COMPENSATED_LAG) + recorded_duration;
        wait_for_next_step(tab, started_at, next_step_time).await?;
    }
    Ok(measurement)
}

async fn measure_step(tab: &Tab<'_>, inputs: &[Input]) -> Result<Duration> {
    let started_at = Instant::now();
    tab.dispatch_input(inputs).await?;
    tab.advance_frame().await?;
    Ok(started_at.elapsed())
}

/// Waits for the requests since `step_started_at`, and then until `next_step_time`.
async fn wait_for_next_step(tab: &Tab<'_>, step_started_at: Instant, next_step_time: Instant) -> Result<()> {
    while tab.has_pending_requests(step_started_at.into()) && step_started_at.elapsed() < PAGE_TIMEOUT {
        tab.sleep_with_frames(FRAME_INTERVAL).await?;
    }
    let remaining = next_step_time.saturating_duration_since(Instant::now());
    if remaining > FRAME_INTERVAL {
        tab.sleep_before_frame(remaining).await?;
        tab.advance_frame().await?;
    } else if !remaining.is_zero() {
        tokio::time::sleep(remaining).await;
    }
    Ok(())
}

async fn measure_round_trip(tab: &Tab<'_>) -> Result<Duration> {
    let started_at = Instant::now();
    tab.evaluate_isolated("''").await?;
    Ok(started_at.elapsed())
}

/// Returns the median duration of a round trip to the idle page.
async fn measure_idle_round_trip(tab: &Tab<'_>) -> Result<Duration> {
    let mut samples = Vec::new();
    for _ in 0..ROUND_TRIP_SAMPLE_COUNT {
        tab.advance_frame().await?;
        samples.push(measure_round_trip(tab).await?);
    }
    samples.sort();
    Ok(samples[ROUND_TRIP_SAMPLE_COUNT / 2])
}

async fn resolve_step(tab: &Tab<'_>, action: &Action) -> Result<ResolvedStep> {
    let mut step = ResolvedStep { inputs: Vec::new(), has_all_targets: true };
    for part in action.as_atomic_actions() {
        let mut target = part.get_target().cloned().unwrap_or_default();
        if !target.css_path.is_empty() {
            target.viewport_point = find_target_position(tab, &target).await?;
        }
        if target.viewport_point.is_some() {
            step.inputs.extend(Input::from_action(&part.clone().with_target(target), false));
        } else {
            step.has_all_targets = false;
        }
    }
    Ok(step)
}

/// Retries until [`TARGET_TIMEOUT`], because the app may render the target late, or only on hover.
async fn find_target_position(tab: &Tab<'_>, target: &Target) -> Result<Option<Point>> {
    let expression = format!("({FIND_TARGET_POSITION})({})", serde_json::json!(target));
    let deadline = Instant::now() + TARGET_TIMEOUT;
    loop {
        let position: Option<Point> = serde_json::from_str(&tab.evaluate_isolated(&expression).await?)?;
        if position.is_some() || Instant::now() >= deadline {
            return Ok(position);
        }
        let recorded_position = target.viewport_point.unwrap_or_default();
        tab.dispatch_input(&[Input::Move { position: recorded_position, is_dragging: false }]).await?;
        tab.sleep_with_frames(FRAME_INTERVAL).await?;
    }
}
