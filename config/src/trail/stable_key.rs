//! The frozen text of actions and targets that is hashed into finding ids.
//!
//! Users mute findings by id, so the output of this module must never change. It is deliberately independent of the
//! `Display` implementations of [`Action`] and [`Target`], which may be reworded. Keys and viewports are written as in a
//! trail file, whose format is also frozen.

use std::time::Duration;

use super::{
    action::{Action, ClickKind, Interruption},
    target::Target,
};

impl Action {
    /// The frozen text of `actions`, for hashing into a finding id.
    pub fn get_sequence_stable_key(actions: &[Self]) -> String {
        let key = join_stable_keys(actions, ", ");
        let mut characters = key.chars();
        characters.next().map_or_default(|first| first.to_uppercase().chain(characters).collect())
    }

    /// The frozen text of this action, for hashing into a finding id.
    pub fn stable_key(&self) -> String {
        let target = self.get_target().map_or_default(Target::stable_key);
        match self {
            Self::Click { kind, .. } => format!("{} {target}", get_click_key(*kind)),
            Self::Hover { .. } => format!("hover over {target}"),
            Self::Drag { interruption, .. } => match interruption {
                None => format!("drag {target}"),
                Some(Interruption::Key(key)) => format!("drag {target} and press {key} midway"),
                Some(Interruption::Scroll(_)) => format!("drag {target} and scroll midway"),
                Some(Interruption::Resize(viewport)) => format!("drag {target} and resize to {viewport} midway"),
            },
            Self::Scroll { .. } => format!("scroll {target}"),
            Self::Key { key, .. } => format!("press {key}"),
            Self::Type { text, .. } => format!("type \"{text}\" into {target}"),
            Self::Fill { variable: Some(variable), .. } => format!("fill {target} from ${variable}"),
            Self::Fill { text, .. } => format!("fill {target} with \"{text}\""),
            Self::Navigate { path } => format!("open {path}"),
            Self::Back {} => "go back".to_owned(),
            Self::Forward {} => "go forward".to_owned(),
            Self::AcceptDialog { .. } => "accept the next dialog".to_owned(),
            Self::Resize { viewport } => format!("resize to {viewport}"),
            Self::Wait { ms } => format!("wait {}", humantime::format_duration(Duration::from_millis((*ms).into()))),
            Self::Burst { actions } => format!("{} in one frame", join_stable_keys(actions, " + ")),
        }
    }
}

impl Target {
    /// The frozen text of this target, for hashing into a finding id.
    pub fn stable_key(&self) -> String {
        let last_selector = self.css_path.rsplit(['>', ' ']).next().unwrap_or_default();
        let labels = [self.name.as_str(), &self.test_id, &self.selector, last_selector];
        match labels.into_iter().find(|label| !label.is_empty()) {
            None | Some("html" | "body") => "the page".to_owned(),
            Some(label) => label.to_owned(),
        }
    }
}

fn join_stable_keys(actions: &[Action], separator: &str) -> String {
    actions.iter().map(Action::stable_key).collect::<Vec<_>>().join(separator)
}

fn get_click_key(kind: ClickKind) -> &'static str {
    match kind {
        ClickKind::Single => "click",
        ClickKind::Double => "double-click",
        ClickKind::Right => "right-click",
        ClickKind::Shift => "Shift-click",
        ClickKind::Control => "Control-click",
        ClickKind::Alt => "Alt-click",
        ClickKind::Meta => "Meta-click",
    }
}
