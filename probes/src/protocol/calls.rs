//! The commands of the probe, with their request and response types. `probes/page/protocol.d.ts` mirrors them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use soakd_config::{Action, Point, Target};

use crate::{json::to_json, model::metric::Counts};

/// A command of the probe. The value is serialized as the command's argument.
pub trait Call: Serialize + Sized {
    const NAME: &str;
    type Response: DeserializeOwned;

    /// Returns the expression to evaluate in the isolated world. It resolves to JSON or to a [`RelayRequest`].
    fn to_expression(&self) -> String {
        format!("soakd.call(\"{}\", {})", Self::NAME, to_json(self))
    }

    /// Like [`Self::to_expression`], but waits for the next animation frame or for [`END_ANIMATION_FRAME_WAIT_EXPRESSION`].
    fn to_expression_after_frame(&self) -> String {
        format!("soakd.callAfterFrame(\"{}\", {})", Self::NAME, to_json(self))
    }
}

/// Runs a command that waits for an animation frame. The caller evaluates it after every frame that it requests,
/// because the frame may have run before the command began to wait.
pub const END_ANIMATION_FRAME_WAIT_EXPRESSION: &str = "soakd.endFrameWait()";

/// A request to evaluate `expression` in a cross-origin frame. A command returns it in place of its response, and is
/// suspended until it receives the reply.
pub struct RelayRequest<'a> {
    pub context_id: i64,
    pub expression: &'a str,
}

impl<'a> RelayRequest<'a> {
    /// Parses `>CONTEXT_ID EXPRESSION`. Returns `None` if `message` is an ordinary response.
    pub fn parse(message: &'a str) -> Option<Self> {
        let (context_id, expression) = message.strip_prefix('>')?.split_once(' ')?;
        Some(Self { context_id: context_id.parse().ok()?, expression })
    }

    /// Returns the expression that resumes the suspended command. `response_json` is `None` if the frame was removed.
    pub fn build_reply_expression(response_json: Option<&str>) -> String {
        format!("soakd.resume({})", response_json.unwrap_or("null"))
    }

    /// Returns a function to call with an `iframe` as `this`, which registers its `context_id` with the probe.
    pub fn build_register_frame_function(context_id: i64) -> String {
        format!("function () {{ return String(soakd.registerFrame(this, {context_id})) }}")
    }
}

macro_rules! impl_calls {
    ($($request:ty = $name:literal -> $response:ty;)+) => {
        $(impl Call for $request {
            const NAME: &str = $name;
            type Response = $response;
        })+
    };
}

impl_calls! {
    AdvanceClock = "advanceClock" -> ();
    BeginInput = "beginInput" -> String;
    CheckReady = "checkReady" -> Readiness;
    CountResources = "countResources" -> ResourceMeasurement;
    DescribeAreas = "describeAreas" -> Vec<Option<Target>>;
    DetectDevelopmentBuild = "detectDevelopmentBuild" -> Vec<String>;
    DiffUiState = "diffUiState" -> Vec<String>;
    FreezeAnimations = "freezeAnimations" -> Vec<String>;
    GetCaptureArea = "getCaptureArea" -> Option<CaptureArea>;
    ListLiveAllocations = "listLiveAllocations" -> Vec<LiveAllocation>;
    Observe = "observe" -> Observation;
    ResolveTarget = "resolveTarget" -> TargetResolution;
    SaveUiState = "saveUiState" -> ();
    SetPickerValue = "selectOption" -> SetPickerValueResult;
    SetAllocationTracing = "setAllocationTracing" -> ();
    SuspendTimers = "suspendTimers" -> ();
}

/// Takes the observation that follows a step.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Observe {
    #[serde(rename = "step")]
    pub step_number: u64,
    /// Only timers that were set after this [`PendingWork::timer_sequence`] belong to the step.
    #[serde(rename = "timersSince")]
    pub after_timer_sequence: u64,
    /// If an animation frame callback is pending, the response contains only the [`PendingWork`], and the call must be
    /// repeated.
    #[serde(rename = "skipIfFramePending")]
    pub skip_if_animation_frame_pending: bool,
    #[serde(rename = "includeScreen")]
    pub include_screen_hash: bool,
    pub include_controls: bool,
    /// Whether [`Observation::screen_hash`] covers the pixels of canvases, which are slow to read.
    pub include_pixels: bool,
    pub include_recurring_timers: bool,
    pub rule_inputs: Option<RuleInputs>,
}

#[derive(Serialize)]
pub struct RuleInputs {
    #[serde(rename = "step")]
    pub step_number: u64,
    pub action: LastAction,
    /// The built-in observed values, by name.
    pub counts: BTreeMap<&'static str, u64>,
}

/// The value of `action` in a rule's expression.
#[derive(Clone, Debug, Serialize)]
pub struct LastAction {
    kind: serde_json::Value,
    key: String,
    #[serde(rename = "name")]
    target_name: String,
}

impl LastAction {
    /// `action` is `None` for the observation that follows the page load.
    pub fn from_action(action: Option<&Action>) -> Self {
        let kind = match action {
            None => "open".into(),
            Some(Action::Burst { .. }) => "burst".into(),
            Some(action) => serde_json::json!(action.get_kind()),
        };
        let key = if let Some(Action::Key { key, .. }) = action { key.to_string() } else { String::new() };
        let name = action.and_then(Action::get_target).map_or_default(|target| target.name.clone());
        Self { kind, key, target_name: name }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observation {
    /// A sum over the rendered elements, so the differences of two inverse steps add up to zero.
    pub screen_hash: u32,
    /// Like `screen_hash`, but without text, field values and element order.
    pub structure_hash: u32,
    /// Whether the page has ever changed during the dispatch of an input event.
    pub has_responded_to_input: bool,
    /// The labels of the withheld controls for which input was cancelled since the last observation.
    #[serde(rename = "blockedLabels")]
    pub withheld_labels: Vec<String>,
    pub controls: Vec<Control>,
    pub focused_field: Option<Field>,
    #[serde(rename = "pending")]
    pub pending_work: PendingWork,
    pub recurring_timers: Vec<RecurringTimerGroup>,
    pub rule_results: Option<RuleResults>,
}

/// The short recurring timers that have the same delay and callback. The page sends the fields as an array, in order.
#[derive(Clone, Debug, Deserialize)]
pub struct RecurringTimerGroup {
    /// The delay and the callback, as `DELAY ms: CALLBACK`.
    pub name: String,
    pub instance_count: u32,
}

/// A timer that has not fired yet. The page sends the fields as an array, in order.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct PendingTimer {
    pub delay_ms: u32,
    pub remaining_ms: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Control {
    /// A hash that is equal for a re-rendered control, and for controls whose names differ only by a number.
    pub key: u32,
    /// A hash of the tag and the first class of the control and of its parent.
    pub group_key: u32,
    pub label: String,
    /// `[x, y, width, height]` in the viewport.
    pub bounds: [i32; 4],
    #[serde(rename = "isUnsafe")]
    pub is_withheld: bool,
    /// Whether an overlay, such as a dialog, covers the control.
    pub is_covered: bool,
    pub is_draggable: bool,
    pub field: Option<Field>,
}

/// A control that accepts typed text.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Field {
    /// The `type` attribute of an `input`, such as `number`.
    pub kind: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingWork {
    /// The sequence number of the latest timer.
    pub timer_sequence: u64,
    /// The short timers that the step set.
    pub timers: Vec<PendingTimer>,
    /// Whether an animation frame callback that the step requested has not run yet.
    #[serde(rename = "isFramePending")]
    pub is_animation_frame_pending: bool,
    /// The longest delay of any pending timer, including the timers of earlier steps.
    pub max_timer_delay_ms: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct RuleResults {
    /// The value of each expression, serialized as JSON.
    pub values: Vec<String>,
    pub conditions: Vec<bool>,
    pub exception: Option<ExpressionException>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExpressionException {
    /// The index of the expression that threw, in the list of values followed by conditions. It is `None` if the
    /// state's script threw.
    pub expression_index: Option<usize>,
    pub message: String,
}

/// Finds a point that hits an action's target, or focuses the target for keyboard input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolveTarget {
    pub target_spec: TargetSpec,
    /// The preferred position within the element.
    pub position_percent: Option<Point>,
    pub interaction: Interaction,
    pub drag_offset: Option<Point>,
    /// The selectors of the menu entries whose condition is false. A target inside a match is rejected.
    #[serde(rename = "blockedSelectors")]
    pub disabled_selectors: Vec<String>,
    /// Whether the safety filter is bypassed, as it is for a step that a user wrote.
    #[serde(rename = "isExempt")]
    pub bypasses_safety_filter: bool,
    /// Whether a secret will be typed into the target.
    pub is_secret: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetSpec {
    /// An index into the last [`Observation::controls`].
    Control(usize),
    /// A selector, and a random number that selects one of its matches.
    Selector(String, u32),
    Point(Point),
    Target(Target),
    Focus,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Interaction {
    /// Moves the pointer or turns the wheel.
    #[serde(rename = "point")]
    MovePointer,
    /// Presses a pointer button.
    Press,
    /// Presses a key that does not activate a control.
    Key,
    /// Presses a key that activates a control.
    Activate,
    Type,
    Fill,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum TargetResolution {
    Resolved {
        target: Target,
        field: Option<Field>,
    },
    /// The safety filter withholds the control with this label.
    Withheld {
        label: String,
    },
    /// `reason` completes a sentence that starts with the target's name, such as "is disabled".
    NotFound {
        reason: String,
    },
}

/// Sets the focused field to the given text, if the field has a native picker, as a `select` does.
#[derive(Serialize)]
pub struct SetPickerValue(pub String);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetPickerValueResult {
    Selected,
    RequiresTyping,
    /// The `select` has no allowed option with that label or value.
    Missing,
}

/// Advances the virtual clock.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AdvanceClock {
    pub ms: u64,
    /// The clock advances in slices, and a recurring timer fires at most once in each, so the total is close to this.
    pub max_firings: u32,
}

/// Checks that the document is parsed and that the state's `ready` expression is true.
#[derive(Serialize)]
pub struct CheckReady;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    pub is_ready: bool,
    pub exception: Option<String>,
}

/// Signals that input is about to start, so that later changes are attributed to it. Returns the page's URL.
#[derive(Serialize)]
#[serde(transparent)]
pub struct BeginInput {
    /// Whether the safety filter is bypassed.
    pub bypasses_safety_filter: bool,
}

/// Counts the attached nodes, and the resources for which the browser has no counter.
#[derive(Serialize)]
pub struct CountResources;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceMeasurement {
    pub counts: Counts,
    /// The height of the tallest visible element, in pixels.
    pub max_element_height: i64,
    /// Whether canvases cover more than a quarter of the viewport, so that content can grow without new nodes.
    pub is_canvas_page: bool,
}

/// Permanently stops the existing timers from firing on the virtual clock. Animation frame callbacks continue.
#[derive(Serialize)]
pub struct SuspendTimers;

/// Enables or disables recording the call sites of listeners, timers, inserted elements and other resources.
#[derive(Serialize)]
pub struct SetAllocationTracing(pub bool);

/// Returns the traced allocations that are still live, and clears all traces.
#[derive(Serialize)]
pub struct ListLiveAllocations;

/// `kind`, `label`, `source` and `stack` are inputs to finding ids.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LiveAllocation {
    pub kind: String,
    pub label: String,
    /// A prefix of the callback's source, which distinguishes two allocations in one function.
    pub source: String,
    pub stack: String,
    /// Whether the allocation is retained from outside the leaked memory, and so is a cause and not a symptom.
    pub is_rooted: bool,
}

/// Stops animations, media and the caret. Returns descriptions of the resources that are still loading.
#[derive(Serialize)]
#[serde(transparent)]
pub struct FreezeAnimations {
    /// Whether the screenshot includes content outside the viewport.
    pub is_beyond_viewport: bool,
}

/// Identifies the element in each area. The areas use the coordinates of [`CaptureArea`].
#[derive(Serialize)]
pub struct DescribeAreas(pub Vec<[f64; 4]>);

/// Returns the area of a screenshot, or `None` if no visible element matches the element's selector.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GetCaptureArea {
    #[serde(rename = "element")]
    pub element_selector: Option<String>,
    pub full_page: bool,
    #[serde(rename = "masks")]
    pub mask_selectors: Vec<String>,
}

/// Each area is `[x, y, width, height]`, in CSS pixels from the top left of the page.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaptureArea {
    pub area: [f64; 4],
    pub is_beyond_viewport: bool,
    pub masks: Vec<[f64; 4]>,
}

/// Returns the names of the tools, such as Vite, whose development builds the page uses.
#[derive(Serialize)]
pub struct DetectDevelopmentBuild;

/// Saves the state with which [`DiffUiState`] compares.
#[derive(Serialize)]
pub struct SaveUiState;

/// Describes each defect, such as a scroll lock, that the UI has gained since [`SaveUiState`].
#[derive(Serialize)]
pub struct DiffUiState;
