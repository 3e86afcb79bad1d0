//! Converts a resolved action into browser input.

use std::time::Duration;

use soakd_browser::{Button, Input, Modifier, secrets};
use soakd_config::{Action, ClickKind, Interruption, Key, Point, Target, Viewport};
use soakd_probes::protocol::{
    calls::{SetPickerValue, SetPickerValueResult},
    recorder::MaskField,
};

use super::{
    error::{InputError, NavigationError, Result},
    page_driver::PageDriver,
    run_context::RunOptions,
};

const DRAG_SEGMENT_COUNT: i32 = 3;

/// `options` provides the secrets that `action` may type.
pub(super) async fn dispatch_action(driver: &mut PageDriver<'_>, options: &RunOptions, action: &Action) -> Result<()> {
    match action {
        Action::Wait { ms } => driver.advance_clock(Duration::from_millis((*ms).into())).await,
        Action::Fill { target, text, variable } => {
            let text = resolve_text(options, text, variable.as_deref())?;
            if variable.is_some() {
                driver.call_probe(MaskField).await?;
            }
            fill_field(driver, target, text).await
        }
        Action::Navigate { path } => open_path(driver, path).await,
        Action::Back {} => traverse_history(driver, -1).await,
        Action::Forward {} => traverse_history(driver, 1).await,
        Action::AcceptDialog { text, variable } => {
            driver.get_tab().accept_next_dialog(resolve_text(options, text, variable.as_deref())?);
            Ok(())
        }
        Action::Click { kind, .. } if let Some(modifier) = get_modifier(*kind) => {
            Ok(driver.get_tab().click_with_modifier(modifier, Input::get_pointer_position(action)).await?)
        }
        Action::Resize { viewport } => driver.set_viewport(*viewport).await,
        Action::Drag { delta, interruption, .. } => {
            dispatch_drag(driver, Input::get_pointer_position(action), *delta, interruption.as_ref()).await
        }
        _ => {
            let inputs = Input::from_action(action, driver.get_viewport().has_touch);
            Ok(driver.get_tab().dispatch_input(&inputs).await?)
        }
    }
}

/// Returns the secret in `variable`, which it registers for redaction. Without a `variable`, returns `text`.
fn resolve_text(options: &RunOptions, text: &str, variable: Option<&str>) -> Result<String> {
    let Some(variable) = variable else { return Ok(text.to_owned()) };
    let secret =
        options.read_secret(variable).ok_or_else(|| InputError::MissingSecret { variable: variable.into() })?;
    secrets::register_secret(&secret);
    Ok(secret)
}

async fn fill_field(driver: &PageDriver<'_>, target: &Target, text: String) -> Result<()> {
    match driver.call_probe(SetPickerValue(text.clone())).await? {
        SetPickerValueResult::Selected => Ok(()),
        SetPickerValueResult::Missing => Err(InputError::MissingOption { target: target.to_string() }.into()),
        SetPickerValueResult::RequiresTyping => {
            let inputs: Vec<_> = convert_to_keys(&text).into_iter().map(Input::Key).collect();
            Ok(driver.get_tab().dispatch_input(&inputs).await?)
        }
    }
}

/// The key presses that replace the selected content of a field with `text`.
fn convert_to_keys(text: &str) -> Vec<Key> {
    if text.is_empty() {
        return vec![Key::new("Delete")];
    }
    let convert_character = |character| match character {
        // Enter without Shift would submit a form or send a chat message.
        '\n' => Key { shift: true, ..Key::new("Enter") },
        _ => Key::new(character),
    };
    text.chars().map(convert_character).collect()
}

async fn open_path(driver: &PageDriver<'_>, path: &str) -> Result<()> {
    let spec = driver.get_spec();
    match spec.navigation_url.join(path) {
        Ok(url) if url.origin() == spec.url.origin() => driver.navigate(&url).await,
        _ => Err(NavigationError::CrossOriginPath { path: path.into() }.into()),
    }
}

async fn traverse_history(driver: &PageDriver<'_>, delta: i64) -> Result<()> {
    let has_entry = driver.get_tab().traverse_history(delta).await?;
    if has_entry { Ok(()) } else { Err(NavigationError::NoHistoryEntry.into()) }
}

/// Drags in `DRAG_SEGMENT_COUNT` moves, with the `interruption` after the first.
async fn dispatch_drag(
    driver: &mut PageDriver<'_>,
    start: Point,
    delta: Point,
    interruption: Option<&Interruption>,
) -> Result<()> {
    let viewport = driver.get_viewport();
    let [first_point, second_point, end] = compute_drag_points(start, delta, viewport);
    let create_move = |position| {
        if viewport.has_touch { Input::TouchMove(position) } else { Input::Move { position, is_dragging: true } }
    };
    let mut start_inputs = if viewport.has_touch {
        vec![Input::TouchStart(start)]
    } else {
        vec![
            Input::Move { position: start, is_dragging: false },
            Input::Press { position: start, button: Button::Left, click_count: 1 },
        ]
    };
    start_inputs.push(create_move(first_point));
    driver.get_tab().dispatch_input(&start_inputs).await?;
    match interruption {
        Some(Interruption::Key(key)) => driver.get_tab().dispatch_input(&[Input::Key(key.clone())]).await?,
        Some(Interruption::Scroll(scroll_delta)) => {
            driver.get_tab().dispatch_input(&[Input::Wheel { position: first_point, delta: *scroll_delta }]).await?;
        }
        Some(Interruption::Resize(new_viewport)) => {
            driver.set_viewport(*new_viewport).await?;
            driver.get_tab().advance_frame().await?;
        }
        None => {}
    }
    driver.get_tab().dispatch_input(&[create_move(second_point)]).await?;
    let release = if viewport.has_touch {
        Input::TouchEnd(end)
    } else {
        Input::Release { position: end, button: Button::Left, click_count: 1 }
    };
    Ok(driver.get_tab().dispatch_input(&[create_move(end), release]).await?)
}

/// The end of each segment of a drag, clamped to `viewport`.
fn compute_drag_points(start: Point, delta: Point, viewport: Viewport) -> [Point; DRAG_SEGMENT_COUNT as usize] {
    let max_coordinates = [viewport.width as i32 - 1, viewport.height as i32 - 1];
    std::array::from_fn(|segment_index| {
        std::array::from_fn(|axis| {
            let offset = delta[axis].saturating_mul(segment_index as i32 + 1) / DRAG_SEGMENT_COUNT;
            start[axis].saturating_add(offset).clamp(0, max_coordinates[axis])
        })
    })
}

fn get_modifier(kind: ClickKind) -> Option<Modifier> {
    match kind {
        ClickKind::Single | ClickKind::Double | ClickKind::Right => None,
        ClickKind::Shift => Some(Modifier::Shift),
        ClickKind::Control => Some(Modifier::Control),
        ClickKind::Alt => Some(Modifier::Alt),
        ClickKind::Meta => Some(Modifier::Meta),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drag_points_are_evenly_spaced_and_clamped_to_the_viewport() {
        let viewport = "400x300".parse().unwrap();
        assert_eq!(compute_drag_points([10, 100], [30, -60], viewport), [[20, 80], [30, 60], [40, 40]]);
        assert_eq!(compute_drag_points([10, 100], [i32::MAX, i32::MIN], viewport), [[399, 0]; 3]);
    }

    #[test]
    fn newline_is_typed_as_shift_enter_and_empty_text_as_delete() {
        assert_eq!(convert_to_keys("a\n"), [Key::new('a'), Key { shift: true, ..Key::new("Enter") }]);
        assert_eq!(convert_to_keys(""), [Key::new("Delete")]);
    }
}
