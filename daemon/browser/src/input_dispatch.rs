//! Dispatches trusted input events, which go through Chrome's own hit testing and focus handling.

use std::time::Duration;

use chromiumoxide::{
    cdp::browser_protocol::input::{
        DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
        DispatchTouchEventParams, DispatchTouchEventType, MouseButton, TouchPoint,
    },
    keys::{USKEYBOARD_LAYOUT, get_key_definition},
};
use soakd_config::{Key, Point};

use crate::{
    error::Result,
    frame_scheduler::{DrawMode, FrameScheduler},
    input::{Button, Input, Modifier},
    session::{PendingAcknowledgement, Session},
};

/// How long a button or key event may stay unacknowledged before a rendering frame is run, which Chrome may await.
const FRAME_DELAY: Duration = Duration::from_millis(16);
/// The `pressure` that the Pointer Events standard specifies for a pressed mouse button.
const PRESSED_BUTTON_FORCE: f64 = 0.5;

pub(crate) async fn dispatch_input(scheduler: FrameScheduler<'_>, inputs: &[Input]) -> Result<()> {
    // Chrome routes keyboard and pointer events separately, so a key could be delivered before the preceding click.
    let is_keyboard_input = |input: &Input| matches!(input, Input::Key(_));
    for batch in inputs.chunk_by(|left, right| is_keyboard_input(left) == is_keyboard_input(right)) {
        dispatch_batch(scheduler, batch).await?;
    }
    Ok(())
}

pub(crate) async fn click_with_modifier(
    scheduler: FrameScheduler<'_>,
    modifier: Modifier,
    position: Point,
) -> Result<()> {
    let session = scheduler.as_session();
    let modifiers = Some(modifier as i64);
    let [key_down, key_up] = build_key_events(&modifier.to_key());

    let key_down = session.send_ignoring_result(DispatchKeyEventParams { modifiers, ..key_down });
    scheduler.wait_with_frames([key_down], FRAME_DELAY, DrawMode::Skip).await?;

    let click: Vec<_> = Input::build_clicks(position, Button::Left, 1)
        .iter()
        .filter_map(build_mouse_event)
        .map(|event| session.send_ignoring_result(DispatchMouseEventParams { modifiers, ..event }))
        .collect();
    scheduler.wait_with_frames(click, FRAME_DELAY, DrawMode::Skip).await?;

    scheduler.wait_with_frames([session.send_ignoring_result(key_up)], FRAME_DELAY, DrawMode::Skip).await
}

/// `inputs` are either all keyboard input or all pointer input.
async fn dispatch_batch(scheduler: FrameScheduler<'_>, inputs: &[Input]) -> Result<()> {
    let acknowledgements: Vec<_> = inputs.iter().flat_map(|input| send_input(scheduler.as_session(), input)).collect();
    // Chrome queues a move or wheel event until the next frame, unless a press, release or key event follows it.
    // A wheel or touch event also waits until the current layout is drawn.
    let needs_draw =
        inputs.iter().any(|input| matches!(input, Input::Wheel { .. } | Input::TouchStart(_) | Input::TouchMove(_)));
    let needs_frame = needs_draw || matches!(inputs.last(), Some(Input::Move { .. }));
    let frame_delay = if needs_frame { Duration::ZERO } else { FRAME_DELAY };
    let draw_mode = if needs_draw { DrawMode::Draw } else { DrawMode::Skip };
    scheduler.wait_with_frames(acknowledgements, frame_delay, draw_mode).await
}

fn send_input(session: Session<'_>, input: &Input) -> Vec<PendingAcknowledgement> {
    let send_touch_event = |event_type, [x, y]: Point| {
        vec![session.send_ignoring_result(DispatchTouchEventParams::new(event_type, vec![TouchPoint::new(x, y)]))]
    };
    match input {
        Input::Key(key) => build_key_events(key).map(|event| session.send_ignoring_result(event)).into(),
        Input::TouchStart(position) => send_touch_event(DispatchTouchEventType::TouchStart, *position),
        Input::TouchMove(position) => send_touch_event(DispatchTouchEventType::TouchMove, *position),
        Input::TouchEnd(position) => send_touch_event(DispatchTouchEventType::TouchEnd, *position),
        Input::Move { .. } | Input::Press { .. } | Input::Release { .. } | Input::Wheel { .. } => {
            Vec::from_iter(build_mouse_event(input).map(|event| session.send_ignoring_result(event)))
        }
    }
}

/// Returns `None` for keyboard and touch input.
fn build_mouse_event(input: &Input) -> Option<DispatchMouseEventParams> {
    use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased, MouseWheel};

    let event = match *input {
        Input::Move { position, is_dragging } => {
            build_button_event(MouseMoved, position, is_dragging.then_some(Button::Left), 0)
        }
        Input::Press { position, button, click_count } => {
            build_button_event(MousePressed, position, Some(button), click_count)
        }
        Input::Release { position, button, click_count } => {
            build_button_event(MouseReleased, position, Some(button), click_count)
        }
        Input::Wheel { position, delta: [delta_x, delta_y] } => DispatchMouseEventParams {
            delta_x: Some(delta_x.into()),
            delta_y: Some(delta_y.into()),
            ..build_button_event(MouseWheel, position, None, 0)
        },
        Input::Key(_) | Input::TouchStart(_) | Input::TouchMove(_) | Input::TouchEnd(_) => return None,
    };
    Some(event)
}

fn build_button_event(
    event_type: DispatchMouseEventType,
    [x, y]: Point,
    button: Option<Button>,
    click_count: u8,
) -> DispatchMouseEventParams {
    let (mouse_button, button_bit) = match button {
        Some(Button::Left) => (MouseButton::Left, 1),
        Some(Button::Right) => (MouseButton::Right, 2),
        None => (MouseButton::None, 0),
    };
    let pressed_buttons = if event_type == DispatchMouseEventType::MouseReleased { 0 } else { button_bit };
    DispatchMouseEventParams {
        button: Some(mouse_button),
        buttons: Some(pressed_buttons),
        click_count: Some(click_count.into()),
        force: (pressed_buttons != 0).then_some(PRESSED_BUTTON_FORCE),
        ..DispatchMouseEventParams::new(event_type, x, y)
    }
}

/// Returns the key-down event and the key-up event.
fn build_key_events(key: &Key) -> [DispatchKeyEventParams; 2] {
    let key_value = if key.name == "Space" { " " } else { &key.name };
    let inserted_text = if key.control || key.meta || key.alt {
        None
    } else if key_value == "Enter" {
        Some("\r")
    } else {
        (key_value.chars().count() == 1).then_some(key_value)
    };
    // For some keys, the layout lists the numeric keypad's variant first.
    let definition = USKEYBOARD_LAYOUT
        .iter()
        .find(|definition| definition.key == key_value && !definition.code.starts_with("Numpad"))
        .or_else(|| get_key_definition(key_value));
    let key_up = DispatchKeyEventParams {
        key: Some(key_value.to_owned()),
        code: definition.map(|definition| definition.code.to_owned()),
        windows_virtual_key_code: definition.map(|definition| definition.key_code),
        modifiers: Some(get_modifier_bits(key)),
        ..DispatchKeyEventParams::new(DispatchKeyEventType::KeyUp)
    };
    let key_down = DispatchKeyEventParams {
        r#type: if inserted_text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown },
        text: inserted_text.map(str::to_owned),
        ..key_up.clone()
    };
    [key_down, key_up]
}

fn get_modifier_bits(key: &Key) -> i64 {
    [
        (Modifier::Alt, key.alt),
        (Modifier::Control, key.control),
        (Modifier::Meta, key.meta),
        (Modifier::Shift, key.shift),
    ]
    .into_iter()
    .filter(|(_, is_pressed)| *is_pressed)
    .map(|(modifier, _)| modifier as i64)
    .sum()
}
