//! Low-level input events, and their derivation from actions.

use soakd_config::{Action, ClickKind, Key, Point};

/// Positions are in CSS pixels, relative to the viewport.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Move {
        position: Point,
        is_dragging: bool,
    },
    Press {
        position: Point,
        button: Button,
        click_count: u8,
    },
    Release {
        position: Point,
        button: Button,
        click_count: u8,
    },
    Wheel {
        position: Point,
        delta: Point,
    },
    /// A key-down event followed by a key-up event.
    Key(Key),
    TouchStart(Point),
    TouchMove(Point),
    TouchEnd(Point),
}

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
}

/// A modifier key. Each discriminant is the key's bit in CDP's `modifiers` field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Alt = 1,
    Control = 2,
    Meta = 4,
    Shift = 8,
}

impl Modifier {
    pub(crate) fn to_key(self) -> Key {
        Key::new(match self {
            Self::Alt => "Alt",
            Self::Control => "Control",
            Self::Meta => "Meta",
            Self::Shift => "Shift",
        })
    }
}

impl Input {
    /// The viewport position of the resolved target of `action`, or `[0, 0]` if it has none.
    pub fn get_pointer_position(action: &Action) -> Point {
        action.get_target().and_then(|target| target.viewport_point).unwrap_or_default()
    }

    /// The events of `action`, whose target must be resolved. Empty for an action that spans several frames, such as a
    /// drag, or that is not input.
    pub fn from_action(action: &Action, has_touch: bool) -> Vec<Self> {
        let position = Self::get_pointer_position(action);
        let pointer_move = Self::Move { position, is_dragging: false };
        match action {
            Action::Burst { actions } => actions.iter().flat_map(|part| Self::from_action(part, has_touch)).collect(),
            Action::Click { kind: ClickKind::Single, .. } if has_touch => {
                vec![Self::TouchStart(position), Self::TouchEnd(position)]
            }
            Action::Click { kind: ClickKind::Single, .. } => Self::build_clicks(position, Button::Left, 1),
            Action::Click { kind: ClickKind::Double, .. } => Self::build_clicks(position, Button::Left, 2),
            Action::Click { kind: ClickKind::Right, .. } => Self::build_clicks(position, Button::Right, 1),
            Action::Hover { .. } => vec![pointer_move],
            Action::Scroll { delta, .. } => vec![pointer_move, Self::Wheel { position, delta: *delta }],
            Action::Key { key, .. } => vec![Self::Key(key.clone())],
            Action::Type { text, .. } => text.chars().map(Key::new).chain([Key::new("Enter")]).map(Self::Key).collect(),
            _ => Vec::new(),
        }
    }

    /// A move to `position`, followed by `total_click_count` presses and releases of `button`.
    pub(crate) fn build_clicks(position: Point, button: Button, total_click_count: u8) -> Vec<Self> {
        let mut inputs = vec![Self::Move { position, is_dragging: false }];
        for click_count in 1..=total_click_count {
            inputs.push(Self::Press { position, button, click_count });
            inputs.push(Self::Release { position, button, click_count });
        }
        inputs
    }
}
