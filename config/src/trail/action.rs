//! The action of one step.

use std::{fmt, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::target::{Point, Target};
use crate::values::{key::Key, viewport::Viewport};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Click {
        target: Target,
        #[serde(rename = "how", default, skip_serializing_if = "ClickKind::is_single")]
        kind: ClickKind,
    },
    Hover {
        target: Target,
    },
    Drag {
        target: Target,
        #[serde(rename = "by")]
        delta: Point,
        /// An input that occurs halfway through the drag, while the button is pressed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        interruption: Option<Interruption>,
    },
    Scroll {
        target: Target,
        #[serde(rename = "by")]
        delta: Point,
    },
    Key {
        key: Key,
        /// The focused element.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        target: Option<Target>,
    },
    /// Replaces a field's content with `text`, key by key, then presses Enter.
    Type {
        target: Target,
        text: String,
    },
    /// Replaces a field's content, or selects an option of a `<select>`, without pressing Enter.
    Fill {
        target: Target,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
        /// The environment variable that holds the text, so that the text is never stored.
        #[serde(rename = "env", default, skip_serializing_if = "Option::is_none")]
        variable: Option<String>,
    },
    /// Navigates to another page of the app, as the address bar does. Only allowed in a user's scenario.
    #[serde(rename = "open")]
    Navigate {
        path: String,
    },
    /// The browser's back button. Only allowed in a user's scenario.
    Back {},
    Forward {},
    /// Accepts the next `confirm` or `prompt`, which is otherwise dismissed. Only allowed in a user's scenario.
    #[serde(rename = "accept")]
    AcceptDialog {
        /// The response to a `prompt`.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
        #[serde(rename = "env", default, skip_serializing_if = "Option::is_none")]
        variable: Option<String>,
    },
    Resize {
        viewport: Viewport,
    },
    Wait {
        ms: u32,
    },
    /// Several inputs with no animation frame between them.
    Burst {
        actions: Vec<Action>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClickKind {
    #[default]
    Single,
    Double,
    Right,
    /// This and the following variants are a single click with that modifier key pressed.
    Shift,
    Control,
    Alt,
    Meta,
}

impl ClickKind {
    fn is_single(&self) -> bool {
        *self == Self::Single
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interruption {
    Key(Key),
    Scroll(Point),
    Resize(Viewport),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum ActionKind {
    Click,
    Drag,
    Key,
    Type,
    Scroll,
    Hover,
    Resize,
    Wait,
}

impl Action {
    /// Whether `actions` send no input to the page.
    pub fn contains_only_waits(actions: &[Self]) -> bool {
        actions.iter().all(|action| matches!(action, Self::Wait { .. }))
    }

    /// Creates a single left click.
    pub fn new_click(target: Target) -> Self {
        Self::Click { target, kind: ClickKind::Single }
    }

    /// A burst counts as the kind of its first input.
    pub fn get_kind(&self) -> ActionKind {
        match self {
            Self::Click { .. } | Self::Navigate { .. } | Self::Back {} | Self::Forward {} => ActionKind::Click,
            Self::Hover { .. } => ActionKind::Hover,
            Self::Drag { .. } => ActionKind::Drag,
            Self::Scroll { .. } => ActionKind::Scroll,
            Self::Key { .. } => ActionKind::Key,
            Self::Type { .. } | Self::Fill { .. } => ActionKind::Type,
            Self::Resize { .. } => ActionKind::Resize,
            Self::Wait { .. } | Self::AcceptDialog { .. } => ActionKind::Wait,
            Self::Burst { actions } => actions.first().map_or(ActionKind::Wait, Self::get_kind),
        }
    }

    pub fn get_target(&self) -> Option<&Target> {
        match self {
            Self::Click { target, .. }
            | Self::Hover { target }
            | Self::Drag { target, .. }
            | Self::Scroll { target, .. }
            | Self::Fill { target, .. }
            | Self::Type { target, .. } => Some(target),
            Self::Key { target, .. } => target.as_ref(),
            _ => None,
        }
    }

    /// Replaces the target, if this kind of action has one.
    pub fn with_target(mut self, new_target: Target) -> Self {
        match &mut self {
            Self::Click { target, .. }
            | Self::Hover { target }
            | Self::Drag { target, .. }
            | Self::Scroll { target, .. }
            | Self::Fill { target, .. }
            | Self::Type { target, .. } => *target = new_target,
            Self::Key { target, .. } => *target = Some(new_target),
            _ => {}
        }
        self
    }

    /// Removes the coordinates that are incidental to one execution: the viewport point, and a default offset.
    pub fn without_coordinates(&self) -> Self {
        if let Self::Burst { actions } = self {
            return Self::Burst { actions: actions.iter().map(Self::without_coordinates).collect() };
        }
        let Some(target) = self.get_target() else { return self.clone() };
        let offset_percent = target.get_non_default_offset();
        self.clone().with_target(Target { offset_percent, ..target.without_coordinates() })
    }

    /// Whether the action navigates, reads a secret or accepts a dialog, which only a user's scenario may do.
    pub fn requires_user_author(&self) -> bool {
        matches!(
            self,
            Self::Navigate { .. }
                | Self::Back {}
                | Self::Forward {}
                | Self::AcceptDialog { .. }
                | Self::Fill { variable: Some(_), .. }
        )
    }

    /// The environment variable that holds the action's text.
    pub fn get_variable_name(&self) -> Option<&str> {
        match self {
            Self::Fill { variable, .. } | Self::AcceptDialog { variable, .. } => variable.as_deref(),
            _ => None,
        }
    }

    /// The actions of a burst, or otherwise the action itself.
    pub fn as_atomic_actions(&self) -> &[Self] {
        match self {
            Self::Burst { actions } => actions,
            _ => std::slice::from_ref(self),
        }
    }

    /// Every viewport that the action sets.
    pub fn list_viewports(&self) -> impl Iterator<Item = Viewport> {
        self.as_atomic_actions().iter().filter_map(|part| match part {
            Self::Resize { viewport } | Self::Drag { interruption: Some(Interruption::Resize(viewport)), .. } => {
                Some(*viewport)
            }
            _ => None,
        })
    }

    /// Formats `actions` for display, such as "Click Details, click Close". For ids, use [`Self::get_sequence_stable_key`].
    pub fn format_sequence(actions: &[Self]) -> String {
        let text = actions.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        let mut characters = text.chars();
        characters.next().map_or_default(|first| first.to_uppercase().chain(characters).collect())
    }
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Click { target, kind: ClickKind::Single } => write!(formatter, "click {target}"),
            Self::Click { target, kind: ClickKind::Double } => write!(formatter, "double-click {target}"),
            Self::Click { target, kind: ClickKind::Right } => write!(formatter, "right-click {target}"),
            Self::Click { target, kind } => write!(formatter, "{kind:?}-click {target}"),
            Self::Hover { target } => write!(formatter, "hover over {target}"),
            Self::Drag { target, interruption, .. } => {
                write!(formatter, "drag {target}")?;
                match interruption {
                    Some(Interruption::Key(key)) => write!(formatter, " and press {key} midway"),
                    Some(Interruption::Scroll(_)) => write!(formatter, " and scroll midway"),
                    Some(Interruption::Resize(viewport)) => write!(formatter, " and resize to {viewport} midway"),
                    None => Ok(()),
                }
            }
            Self::Scroll { target, .. } => write!(formatter, "scroll {target}"),
            Self::Key { key, .. } => write!(formatter, "press {key}"),
            Self::Type { target, text } => write!(formatter, "type \"{text}\" into {target}"),
            Self::Fill { target, variable: Some(variable), .. } => write!(formatter, "fill {target} from ${variable}"),
            Self::Fill { target, text, .. } => write!(formatter, "fill {target} with \"{text}\""),
            Self::Navigate { path } => write!(formatter, "open {path}"),
            Self::Back {} => formatter.write_str("go back"),
            Self::Forward {} => formatter.write_str("go forward"),
            Self::AcceptDialog { .. } => formatter.write_str("accept the next dialog"),
            Self::Resize { viewport } => write!(formatter, "resize to {viewport}"),
            Self::Wait { ms } => {
                write!(formatter, "wait {}", humantime::format_duration(Duration::from_millis((*ms).into())))
            }
            Self::Burst { actions } => {
                write!(
                    formatter,
                    "{} in one frame",
                    actions.iter().map(Self::to_string).collect::<Vec<_>>().join(" + ")
                )
            }
        }
    }
}
