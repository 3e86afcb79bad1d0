//! Combines raw input events into steps, as they arrive.

use std::time::Duration;

use soakd_config::{Action, ClickKind, Interruption, Key, Point, Viewport};
use soakd_probes::protocol::recorder::{NavigationType, RecordedElement, RecorderEvent};

/// A press that moves less than this on both axes is a click.
const MIN_DRAG_DISTANCE_PX: i32 = 5;
/// A longer gap between wheel events starts a new scroll step, since the page may load more content in between.
const MAX_WHEEL_EVENT_GAP: Duration = Duration::from_millis(500);
/// A navigation within this time after a browser shortcut is attributed to the shortcut.
const MAX_SHORTCUT_DELAY: Duration = Duration::from_secs(2);
/// The answer to a dialog whose message contains one of these words is a secret.
const SECRET_PROMPT_WORDS: [&str; 7] = ["password", "passcode", "passphrase", "code", "pin", "secret", "token"];

/// Input that no step can represent. Its text completes the sentence "Not recorded: ...".
#[derive(Debug, thiserror::Error)]
pub enum UnsupportedInput {
    #[error("the key {0}")]
    Key(String),
    #[error("the key held during a drag")]
    DragModifier,
    #[error("a window size of {width}x{height}")]
    WindowSize { width: u32, height: u32 },
    /// Any other input, with the page script's description.
    #[error("{0}")]
    Other(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordingEntryKind {
    Step(Action),
    Checkpoint,
    LoopStart,
}

/// A recorded step or marker. Times are measured from the start of the recording.
#[derive(Clone, Debug)]
pub struct RecordingEntry {
    pub kind: RecordingEntryKind,
    /// The element that received the input. For a scroll, its `id` identifies the scroll container.
    pub element: Option<RecordedElement>,
    pub start_time: Duration,
    pub end_time: Duration,
    pub is_secret: bool,
    /// The position at which the pointer button was pressed, until it is released.
    press_point: Option<Point>,
}

impl RecordingEntry {
    fn new(kind: RecordingEntryKind, element: Option<RecordedElement>, time: Duration) -> Self {
        Self { kind, element, start_time: time, end_time: time, is_secret: false, press_point: None }
    }

    pub fn get_action(&self) -> Option<&Action> {
        match &self.kind {
            RecordingEntryKind::Step(action) => Some(action),
            RecordingEntryKind::Checkpoint | RecordingEntryKind::LoopStart => None,
        }
    }

    pub fn get_element_path(&self) -> Option<&str> {
        self.element.as_ref().map(|element| element.target.css_path.as_str())
    }

    fn is_on_element(&self, element_id: u64) -> bool {
        self.element.as_ref().is_some_and(|element| element.id == element_id)
    }
}

pub struct RecordingBuilder {
    pub entries: Vec<RecordingEntry>,
    /// The current viewport. `None` if the viewport does not follow the window's size.
    viewport: Option<Viewport>,
    /// The navigation that the app itself has started, until it finishes.
    app_navigation: Option<NavigationType>,
    /// The time of the event that is being handled.
    event_time: Duration,
}

impl RecordingBuilder {
    pub fn new(viewport: Option<Viewport>) -> Self {
        Self { entries: Vec::new(), viewport, app_navigation: None, event_time: Duration::ZERO }
    }

    pub fn handle_event(&mut self, event_time: Duration, event: RecorderEvent) -> Result<(), UnsupportedInput> {
        self.event_time = event_time;
        match event {
            RecorderEvent::Hover { element } => {
                self.push_step(Action::Hover { target: element.target.clone() }, Some(element));
            }
            RecorderEvent::PointerDown { element, click_kind, point } => {
                let click = Action::Click { target: element.target.clone(), kind: click_kind };
                self.push_step(click, Some(element)).press_point = Some(point);
            }
            RecorderEvent::PointerUp { point } => self.handle_pointer_up(point)?,
            RecorderEvent::DoubleClick => self.merge_double_click(),
            RecorderEvent::Wheel { element, scroller_id, delta } => {
                self.handle_wheel(RecordedElement { id: scroller_id, ..element }, delta);
            }
            RecorderEvent::Key { element, key: key_name } => {
                let key = key_name.parse().map_err(|_| UnsupportedInput::Key(key_name))?;
                let target = element.as_ref().map(|element| element.target.clone());
                self.push_step(Action::Key { key, target }, element);
            }
            RecorderEvent::Edit { element, value, is_secret, is_from_key, was_cleared } => {
                let element_id = element.id;
                self.handle_edit(element, value, is_from_key, was_cleared);
                if is_secret {
                    self.mark_field_as_secret(element_id);
                }
            }
            RecorderEvent::Secret { id } => self.mark_field_as_secret(id),
            RecorderEvent::Resize { width, height } => self.handle_resize(width, height)?,
            RecorderEvent::NavigationStarted { navigation_type } => self.app_navigation = Some(navigation_type),
            RecorderEvent::NavigationFinished { navigation_type, path, history_delta } => {
                self.handle_finished_navigation(navigation_type, path, history_delta);
            }
            RecorderEvent::Checkpoint => {
                if self.entries.last().is_none_or(|entry| entry.kind != RecordingEntryKind::Checkpoint) {
                    self.entries.push(RecordingEntry::new(RecordingEntryKind::Checkpoint, None, event_time));
                }
            }
            RecorderEvent::Loop => {
                self.entries.retain(|entry| entry.kind != RecordingEntryKind::LoopStart);
                self.entries.push(RecordingEntry::new(RecordingEntryKind::LoopStart, None, event_time));
            }
            RecorderEvent::Unsupported { description } => return Err(UnsupportedInput::Other(description)),
        }
        Ok(())
    }

    /// A dialog blocks the step that opens it, so the answer is inserted before that step.
    pub fn record_dialog_answer(&mut self, answer_time: Duration, dialog_message: &str, answer: String) {
        let is_secret = dialog_message
            .to_lowercase()
            .split(|character: char| !character.is_alphabetic())
            .any(|word| SECRET_PROMPT_WORDS.contains(&word));
        let opener_index = self.entries.iter().rposition(|entry| entry.get_action().is_some()).unwrap_or_default();
        let start_time = self.entries.get(opener_index).map_or(answer_time, |opener| opener.start_time);
        // The page was blocked while the dialog was open, so that time is no pause, and no pointerup event follows.
        for entry in &mut self.entries[opener_index..] {
            entry.end_time = answer_time;
            entry.press_point = None;
        }
        let kind = RecordingEntryKind::Step(Action::AcceptDialog { text: answer, variable: None });
        self.entries.insert(opener_index, RecordingEntry { is_secret, ..RecordingEntry::new(kind, None, start_time) });
    }

    pub fn count_checkpoints(&self) -> usize {
        self.entries.iter().filter(|entry| entry.kind == RecordingEntryKind::Checkpoint).count()
    }

    fn push_step(&mut self, action: Action, element: Option<RecordedElement>) -> &mut RecordingEntry {
        self.entries.push_mut(RecordingEntry::new(RecordingEntryKind::Step(action), element, self.event_time))
    }

    /// Removes the last entry if it is a step that satisfies `predicate`.
    fn pop_step_if(&mut self, predicate: impl Fn(&RecordingEntry, &Action) -> bool) -> Option<RecordingEntry> {
        self.entries.pop_if(|entry| entry.get_action().is_some_and(|action| predicate(entry, action)))
    }

    /// Converts the last click to a drag if the pointer has moved since the press.
    fn handle_pointer_up(&mut self, release_point: Point) -> Result<(), UnsupportedInput> {
        let is_click = |entry: &RecordingEntry| matches!(entry.get_action(), Some(Action::Click { .. }));
        let Some(click_index) = self.entries.iter().rposition(is_click) else { return Ok(()) };
        let click_entry = &mut self.entries[click_index];
        let Some(press_point) = click_entry.press_point.take() else { return Ok(()) };
        let Some(Action::Click { target, kind }) = click_entry.get_action().cloned() else { return Ok(()) };
        click_entry.end_time = self.event_time;

        let delta = [0, 1].map(|axis| release_point[axis].saturating_sub(press_point[axis]));
        if kind == ClickKind::Right || delta.iter().all(|distance| distance.saturating_abs() < MIN_DRAG_DISTANCE_PX) {
            return Ok(());
        }
        let interruption = match self.entries.get(click_index + 1).and_then(RecordingEntry::get_action) {
            Some(Action::Key { key, .. }) => Some(Interruption::Key(key.clone())),
            Some(Action::Scroll { delta, .. }) => Some(Interruption::Scroll(*delta)),
            _ => None,
        };
        if interruption.is_some() {
            self.entries.remove(click_index + 1);
        }
        self.entries[click_index].kind = RecordingEntryKind::Step(Action::Drag { target, delta, interruption });
        if kind == ClickKind::Single { Ok(()) } else { Err(UnsupportedInput::DragModifier) }
    }

    fn merge_double_click(&mut self) {
        if let [.., first, second] = &mut self.entries[..]
            // The first click may have moved another element under the pointer.
            && first.get_element_path() == second.get_element_path()
            && let RecordingEntryKind::Step(Action::Click { kind: first_kind @ ClickKind::Single, .. }) = &mut first.kind
            && matches!(second.get_action(), Some(Action::Click { kind: ClickKind::Single, .. }))
        {
            *first_kind = ClickKind::Double;
            first.end_time = self.event_time;
            self.entries.pop();
        }
    }

    fn handle_wheel(&mut self, element: RecordedElement, wheel_delta: Point) {
        if let Some(last_entry) = self.entries.last_mut()
            && last_entry.is_on_element(element.id)
            && self.event_time.saturating_sub(last_entry.end_time) < MAX_WHEEL_EVENT_GAP
            && let RecordingEntryKind::Step(Action::Scroll { delta, .. }) = &mut last_entry.kind
            // Opposite deltas cannot be summed, because the first may have been clamped at the end of the content.
            && !is_direction_reversed(*delta, wheel_delta)
        {
            *delta = [0, 1].map(|axis| delta[axis].saturating_add(wheel_delta[axis]));
            last_entry.end_time = self.event_time;
        } else if wheel_delta != [0, 0] {
            self.push_step(Action::Scroll { target: element.target.clone(), delta: wheel_delta }, Some(element));
        }
    }

    /// Replaces the steps that led to this edit of `field` with one fill step.
    fn handle_edit(&mut self, mut field: RecordedElement, value: String, is_from_key: bool, was_cleared: bool) {
        let field_id = field.id;
        let mut start_time = self.event_time;
        let mut is_secret = false;

        let is_key_press = |entry: &RecordingEntry, action: &Action| {
            entry.is_on_element(field_id) && matches!(action, Action::Key { .. })
        };
        if is_from_key && let Some(key_entry) = self.pop_step_if(is_key_press) {
            start_time = key_entry.start_time;
        }
        // A fill step focuses the field and selects its text, so a click that only moved the caret is redundant.
        // A click on a combobox is kept, because it also opens the list.
        let is_caret_move = |entry: &RecordingEntry, action: &Action| {
            entry.is_on_element(field_id) && matches!(action, Action::Click { .. } | Action::Drag { .. })
        };
        if field.target.role != "combobox" {
            while let Some(pointer_entry) = self.pop_step_if(is_caret_move) {
                start_time = pointer_entry.start_time;
            }
        }
        let is_fill = |entry: &RecordingEntry, action: &Action| {
            entry.is_on_element(field_id) && matches!(action, Action::Fill { .. })
        };
        if !was_cleared && let Some(fill_entry) = self.pop_step_if(is_fill) {
            start_time = fill_entry.start_time;
            is_secret = fill_entry.is_secret;
            // Typing may change the field's name, and a replay must find it by the name that it had before.
            field = fill_entry.element.unwrap_or(field);
        }

        let entry =
            self.push_step(Action::Fill { target: field.target.clone(), text: value, variable: None }, Some(field));
        entry.start_time = start_time;
        entry.is_secret = is_secret;
    }

    /// Also applies to earlier entries, since the field may have shown plain text at first.
    fn mark_field_as_secret(&mut self, field_id: u64) {
        let is_character_key = |entry: &RecordingEntry| match entry.get_action() {
            Some(Action::Key { key, .. }) => key.name == "Space" || key.name.chars().count() == 1,
            _ => false,
        };
        self.entries.retain(|entry| !(entry.is_on_element(field_id) && is_character_key(entry)));
        for entry in self.entries.iter_mut().filter(|entry| entry.is_on_element(field_id)) {
            entry.is_secret = true;
        }
    }

    fn handle_resize(&mut self, width: u32, height: u32) -> Result<(), UnsupportedInput> {
        // Parsing enforces the size limits of a scenario file.
        let viewport: Viewport =
            format!("{width}x{height}").parse().map_err(|_| UnsupportedInput::WindowSize { width, height })?;
        if self.viewport.is_some_and(|current_viewport| current_viewport != viewport) {
            self.viewport = Some(viewport);
            let previous_resize = self.pop_step_if(|_, action| matches!(action, Action::Resize { .. }));
            let start_time = previous_resize.map_or(self.event_time, |entry| entry.start_time);
            self.push_step(Action::Resize { viewport }, None).start_time = start_time;
        }
        Ok(())
    }

    /// Only a navigation through the browser's UI is a step. One that the app started is the effect of another step.
    fn handle_finished_navigation(&mut self, navigation_type: NavigationType, path: String, history_delta: i32) {
        if self.app_navigation.take() == Some(navigation_type) {
            return;
        }
        let event_time = self.event_time;
        self.pop_step_if(|entry, action| {
            matches!(action, Action::Key { key, .. } if is_browser_shortcut(key))
                && event_time.saturating_sub(entry.end_time) < MAX_SHORTCUT_DELAY
        });
        if navigation_type == NavigationType::Traverse && history_delta != 0 {
            let action = if history_delta < 0 { Action::Back {} } else { Action::Forward {} };
            for _ in 0..history_delta.unsigned_abs() {
                self.push_step(action.clone(), None);
            }
        } else {
            self.push_step(Action::Navigate { path }, None);
        }
    }
}

fn is_browser_shortcut(key: &Key) -> bool {
    key.name == "F5" || key.alt || key.meta || (key.control && key.name != "Enter")
}

/// Whether `next_delta` opposes `delta` on the axis on which `delta` is larger.
fn is_direction_reversed(delta: Point, next_delta: Point) -> bool {
    let main_axis = usize::from(delta[1].unsigned_abs() >= delta[0].unsigned_abs());
    delta[main_axis].signum() * next_delta[main_axis].signum() < 0
}
