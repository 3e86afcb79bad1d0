//! A point at which a screenshot is compared with its baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema_alias::add_aliases;

/// The name of the checkpoint that every state has, at its initial screen.
pub const OPENING_CHECKPOINT: &str = "opening";
/// Must match the `alias` attributes of [`Checkpoint`].
const KEY_ALIASES: &[(&str, &str)] = &[("name", "checkpoint")];

/// A screenshot that is compared with its baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline, transform = add_aliases(KEY_ALIASES))]
pub struct Checkpoint {
    /// The checkpoint's name, which must be unique in the state.
    #[serde(rename = "checkpoint", alias = "name")]
    pub name: String,
    /// A CSS selector for the one element to capture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// Whether to capture the whole page instead of the viewport.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub full_page: bool,
    /// The emulated `prefers-color-scheme`.
    #[serde(default, skip_serializing_if = "ColorScheme::is_light")]
    pub scheme: ColorScheme,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum ColorScheme {
    #[default]
    #[serde(alias = "Light", alias = "LIGHT")]
    Light,
    #[serde(alias = "Dark", alias = "DARK")]
    Dark,
}

impl ColorScheme {
    fn is_light(&self) -> bool {
        *self == Self::Light
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckpointError {
    #[error("a checkpoint needs a name, with no `/` in it")]
    InvalidName,
    #[error("there is already a checkpoint named \"{0}\"")]
    DuplicateName(String),
    #[error("a checkpoint shows either one `element` or the `full_page`, not both")]
    ElementAndFullPage,
}

impl Checkpoint {
    /// Creates a checkpoint that captures the viewport in the light color scheme.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), element: None, full_page: false, scheme: ColorScheme::Light }
    }

    /// `existing_names` are those of the other checkpoints in the same state or scenario.
    pub fn validate<'a>(&self, mut existing_names: impl Iterator<Item = &'a str>) -> Result<(), CheckpointError> {
        if self.name.trim().is_empty() || self.name.contains('/') {
            Err(CheckpointError::InvalidName)
        } else if existing_names.any(|name| name == self.name) {
            Err(CheckpointError::DuplicateName(self.name.clone()))
        } else if self.full_page && self.element.is_some() {
            Err(CheckpointError::ElementAndFullPage)
        } else {
            Ok(())
        }
    }
}
