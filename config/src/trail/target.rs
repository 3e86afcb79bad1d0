//! The attributes by which a replay finds the element of an action.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A position or an offset, as `[x, y]` in CSS pixels.
pub type Point = [i32; 2];

const CENTER_OFFSET_PERCENT: Point = [50, 50];
/// The ARIA roles for which a click has the same effect at every position.
const POSITION_INDEPENDENT_ROLES: [&str; 8] =
    ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "textbox"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub test_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// The accessible name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Any CSS selector, for a target that a user writes. It also matches in child frames and shadow roots.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub selector: String,
    /// CSS selectors, joined by ` >>> ` at each child frame or shadow root.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[serde(rename = "path")]
    pub css_path: String,
    /// The pointer's position in the element's box, in percent of its width and height. Defaults to the center.
    #[serde(rename = "at", skip_serializing_if = "Option::is_none")]
    pub offset_percent: Option<Point>,
    /// The pointer's position in the viewport when the step was executed.
    #[serde(rename = "point", skip_serializing_if = "Option::is_none")]
    pub viewport_point: Option<Point>,
}

impl Target {
    /// Whether the position of a click in this element can change its effect.
    pub fn is_click_position_significant(&self) -> bool {
        !POSITION_INDEPENDENT_ROLES.contains(&self.role.as_str())
    }

    /// Returns `offset_percent`, unless that is the center, which is the default.
    pub fn get_non_default_offset(&self) -> Option<Point> {
        self.offset_percent.filter(|offset| *offset != CENTER_OFFSET_PERCENT)
    }

    /// Returns the same element, without the pointer's position.
    pub fn without_coordinates(&self) -> Self {
        Self { offset_percent: None, viewport_point: None, ..self.clone() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_selector = self.css_path.rsplit(['>', ' ']).next().unwrap_or_default();
        let label = [self.name.as_str(), &self.test_id, &self.selector, last_selector]
            .into_iter()
            .find(|label| !label.is_empty());
        formatter.write_str(match label {
            None | Some("html" | "body") => "the page",
            Some(label) => label,
        })
    }
}
