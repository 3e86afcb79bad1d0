//! Formats an action as one Playwright expression.

use soakd_config::{Action, ClickKind, Interruption, Key, Point, Target, Viewport};

use super::{
    error::ExportError,
    js_literal::{format_inline_object, format_literal, quote_string},
    locator::{format_locator, is_document_root},
};

const RIGHT_BUTTON_OPTION: &str = r#"button: "right""#;

#[derive(Clone, Copy)]
pub struct StepFormatter {
    /// The viewport in which the test starts.
    pub viewport: Viewport,
    /// Whether a wait advances the page's clock instead of taking real time.
    pub has_virtual_clock: bool,
}

impl StepFormatter {
    /// Returns an expression that the caller must await.
    pub fn format_step(self, action: &Action) -> Result<String, ExportError> {
        let expression = match action {
            Action::Click { target, kind } => self.format_click(target, *kind),
            Action::Hover { target } => format_pointer_call(target, "hover", None),
            Action::Drag { .. } if self.viewport.has_touch => {
                return Err(ExportError::TouchDrag { step: action.to_string() });
            }
            Action::Drag { target, delta, interruption } => {
                let mut options = list_movement_options(target, *delta);
                if let Some(interruption) = interruption {
                    options.push(format!("interrupt: () => {}", self.format_interruption(interruption)?));
                }
                format!("dragElement({}, {})", format_locator(target), format_inline_object(&options))
            }
            Action::Scroll { target, delta } => {
                let options = list_movement_options(target, *delta);
                format!("scrollElement({}, {})", format_locator(target), format_inline_object(&options))
            }
            Action::Key { key, target: None } => format_keyboard_call(key),
            Action::Key { key, target: Some(target) } if is_document_root(target) => {
                format!("page.evaluate(() => document.activeElement?.blur()).then(() => {})", format_keyboard_call(key))
            }
            Action::Key { key, target: Some(target) } => {
                let method = if can_press_key(key) { "press" } else { "pressSequentially" };
                format!("{}.{method}({})", format_locator(target), quote_key(key))
            }
            Action::Type { target, text } => {
                format!("typeAndSubmit({}, {})", format_locator(target), quote_string(text))
            }
            Action::Fill { target, text, variable } => {
                format!("fillField({}, {})", format_locator(target), format_input_text(text, variable.as_deref()))
            }
            Action::AcceptDialog { text, variable: None } if text.is_empty() => "app.acceptNextDialog()".to_owned(),
            Action::AcceptDialog { text, variable } => {
                format!("app.acceptNextDialog({})", format_input_text(text, variable.as_deref()))
            }
            Action::Navigate { path } => format!("app.openPage({})", quote_string(path)),
            Action::Back {} => "page.goBack()".to_owned(),
            Action::Forward {} => "page.goForward()".to_owned(),
            Action::Resize { viewport } => self.format_resize(*viewport)?,
            Action::Wait { ms } if self.has_virtual_clock => format!("advanceClock(app, {ms})"),
            Action::Wait { ms } => format!("page.waitForTimeout({ms})"),
            Action::Burst { actions } => {
                let inputs: Vec<_> = actions.iter().map(format_burst_input).collect();
                format!("sendBurst(page, [{}])", inputs.join(", "))
            }
        };
        Ok(expression)
    }

    fn format_click(self, target: &Target, kind: ClickKind) -> String {
        let (method, option) = match kind {
            ClickKind::Single if self.viewport.has_touch => ("tap", None),
            ClickKind::Single => ("click", None),
            ClickKind::Double => ("dblclick", None),
            ClickKind::Right => ("click", Some(RIGHT_BUTTON_OPTION)),
            ClickKind::Shift => ("click", Some(r#"modifiers: ["Shift"]"#)),
            ClickKind::Control => ("click", Some(r#"modifiers: ["Control"]"#)),
            ClickKind::Alt => ("click", Some(r#"modifiers: ["Alt"]"#)),
            ClickKind::Meta => ("click", Some(r#"modifiers: ["Meta"]"#)),
        };
        format_pointer_call(target, method, option)
    }

    fn format_interruption(self, interruption: &Interruption) -> Result<String, ExportError> {
        match interruption {
            Interruption::Key(key) => Ok(format_keyboard_call(key)),
            Interruption::Scroll([delta_x, delta_y]) => Ok(format!("page.mouse.wheel({delta_x}, {delta_y})")),
            Interruption::Resize(viewport) => self.format_resize(*viewport),
        }
    }

    fn format_resize(self, viewport: Viewport) -> Result<String, ExportError> {
        if viewport.has_touch != self.viewport.has_touch || viewport.scale_percent != self.viewport.scale_percent {
            return Err(ExportError::DeviceChange { from: self.viewport, to: viewport });
        }
        Ok(format!("page.setViewportSize({{ width: {}, height: {} }})", viewport.width, viewport.height))
    }
}

/// Returns `None` for the centre of the target, which is the helpers' default.
fn format_position_option(target: &Target) -> Option<String> {
    target.get_non_default_offset().map(|offset| format!("at: {}", format_literal(&offset)))
}

fn list_movement_options(target: &Target, delta: Point) -> Vec<String> {
    let mut options = Vec::from_iter(format_position_option(target));
    options.push(format!("by: {}", format_literal(&delta)));
    options
}

/// Formats a call of the locator's `method`. `option` is a property of its options object.
fn format_pointer_call(target: &Target, method: &str, option: Option<&str>) -> String {
    let locator = format_locator(target);
    let offset = target.get_non_default_offset().filter(|_| target.is_click_position_significant());
    let position_options =
        offset.map(|offset| format!("await getClickPosition({locator}, {})", format_literal(&offset)));
    let argument = match (option, position_options) {
        (None, None) => String::new(),
        (None, Some(position_options)) => position_options,
        (Some(option), None) => format!("{{ {option} }}"),
        (Some(option), Some(position_options)) => format!("{{ {option}, ...({position_options}) }}"),
    };
    format!("{locator}.{method}({argument})")
}

/// Playwright can press only the keys of a US keyboard. Any other character must be typed.
fn can_press_key(key: &Key) -> bool {
    key.name.is_ascii()
}

fn quote_key(key: &Key) -> String {
    if can_press_key(key) { quote_string(&key.to_string()) } else { quote_string(&key.name) }
}

fn format_keyboard_call(key: &Key) -> String {
    let method = if can_press_key(key) { "press" } else { "type" };
    format!("page.keyboard.{method}({})", quote_key(key))
}

/// Reads the environment variable `variable_name` if there is one, and otherwise uses `text`.
fn format_input_text(text: &str, variable_name: Option<&str>) -> String {
    match variable_name {
        Some(variable_name) => format!("readSecret({})", quote_string(variable_name)),
        None => quote_string(text),
    }
}

/// Formats one element of the `inputs` argument of the `sendBurst` helper.
fn format_burst_input(action: &Action) -> String {
    let mut properties = match action {
        Action::Key { key, .. } => vec![format!("key: {}", quote_key(key))],
        Action::Click { kind: ClickKind::Double, .. } => vec!["clicks: 2".to_owned()],
        Action::Click { kind: ClickKind::Right, .. } => vec!["clicks: 1".to_owned(), RIGHT_BUTTON_OPTION.to_owned()],
        Action::Click { .. } => vec!["clicks: 1".to_owned()],
        Action::Scroll { delta, .. } => vec![format!("wheel: {}", format_literal(delta))],
        _ => Vec::new(),
    };
    if let Some(target) = action.get_target() {
        properties.push(format!("target: {}", format_locator(target)));
        properties.extend(format_position_option(target));
    }
    format_inline_object(&properties)
}
