//! The commands of the recorder in `probes/page/recorder`, and the events that it reports.

use serde::{Deserialize, Serialize};
use soakd_config::{ClickKind, Point, Target};

use crate::protocol::calls::Call;

/// Makes a page or a child frame report the user's input.
#[derive(Serialize)]
pub struct StartRecording;

impl Call for StartRecording {
    const NAME: &str = "startRecording";
    type Response = ();
}

/// Shows this text over the page temporarily.
#[derive(Serialize)]
pub struct ShowToast(pub String);

impl Call for ShowToast {
    const NAME: &str = "showToast";
    type Response = ();
}

/// Masks the text of the focused field, even if the app later changes the field's type to plain text.
#[derive(Serialize)]
pub struct MaskField;

impl Call for MaskField {
    const NAME: &str = "maskField";
    type Response = ();
}

/// An element at the time when it received an input.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordedElement {
    /// The id is constant for the lifetime of the element.
    pub id: u64,
    pub target: Target,
    /// Whether no other element has the same role and name.
    pub is_unique: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum RecorderEvent {
    /// Hovering over `element` revealed the target of the next event.
    Hover {
        element: RecordedElement,
    },
    PointerDown {
        element: RecordedElement,
        click_kind: ClickKind,
        point: Point,
    },
    PointerUp {
        point: Point,
    },
    /// The last two clicks were a double click.
    DoubleClick,
    Wheel {
        element: RecordedElement,
        /// The id of the element that the wheel scrolls.
        scroller_id: u64,
        delta: Point,
    },
    Key {
        element: Option<RecordedElement>,
        key: String,
    },
    Edit {
        element: RecordedElement,
        /// The field's whole value after the edit.
        value: String,
        is_secret: bool,
        /// Whether the last `Key` event caused this edit.
        is_from_key: bool,
        /// Whether the app emptied the field since its last edit.
        was_cleared: bool,
    },
    /// The field with this id, which earlier events reported as plain, contains a secret.
    Secret {
        id: u64,
    },
    Resize {
        width: u32,
        height: u32,
    },
    /// The app has started a navigation that replaces the document.
    NavigationStarted {
        navigation_type: NavigationType,
    },
    /// A new document has loaded, or the user has traversed the history within one document.
    NavigationFinished {
        navigation_type: NavigationType,
        path: String,
        /// The change in the index of the current history entry.
        history_delta: i32,
    },
    Checkpoint,
    Loop,
    /// The user performed an interaction that no step can replay.
    Unsupported {
        description: String,
    },
}

/// The Navigation API's `navigationType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NavigationType {
    #[serde(alias = "replace")]
    Push,
    Reload,
    Traverse,
}
