//! The tools and their arguments. The doc comments in [`ToolCall`] are the descriptions that an agent receives, and its
//! field names are the argument names.

use anyhow::{Context, Result};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Deserialize;
use serde_json::{Value, json};

const READ_ONLY_TOOL_NAMES: [&str; 7] =
    ["list_states", "screenshot", "ui_tree", "read_counters", "wait_for_run", "list_findings", "explain_finding"];
const APPROVE_TOOL_NAME: &str = "approve_baselines";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
pub enum ToolCall {
    /// Lists the app's states, which are its named starting points, and its saved scenarios.
    ListStates {},
    /// Opens a state in a fresh browser, with the config and the app as they are now, and returns its UI tree. Discards the steps performed so far.
    OpenState {
        /// The first state if omitted.
        name: Option<String>,
        /// A page to open, for a project whose config does not set the app's URL.
        url: Option<String>,
    },
    /// Captures a screenshot of the open page's viewport.
    Screenshot {},
    /// Returns the UI tree of the open page. Each control has a reference like e12, which stays valid across re-renders.
    UiTree {},
    /// Clicks a control.
    Click {
        /// A reference from ui_tree, like e12, or a CSS selector.
        target: String,
        /// The position in the target, as [x, y] in percent of its size. The centre if omitted.
        at: Option<[u8; 2]>,
        #[serde(default)]
        how: ClickArgument,
    },
    /// Moves the pointer over a control.
    Hover {
        /// A reference from ui_tree, or a CSS selector.
        target: String,
    },
    /// Presses on a control, moves the pointer and releases it.
    Drag {
        /// A reference from ui_tree, or a CSS selector.
        target: String,
        /// The press position in the target, as [x, y] in percent of its size.
        at: Option<[u8; 2]>,
        /// The distance, as [right, down] in pixels.
        by: [i16; 2],
    },
    /// Replaces a field's text, or selects an option of a list. Text for a password field is never stored.
    Type {
        /// A reference from ui_tree, or a CSS selector.
        target: String,
        text: String,
        /// Then presses Enter, as a second step.
        #[serde(default)]
        submit: bool,
    },
    /// Presses a key.
    Press {
        /// Like Escape, ArrowDown, a or Control+z.
        key: String,
        /// What to focus first: a reference from ui_tree, or a CSS selector.
        target: Option<String>,
    },
    /// Scrolls with the mouse wheel.
    Scroll {
        /// A reference from ui_tree, or a CSS selector. The page if omitted.
        target: Option<String>,
        /// The distance, as [right, down] in pixels.
        by: [i16; 2],
    },
    /// Resizes the window.
    Resize {
        /// One of the state's viewports, like 1280x800.
        viewport: String,
    },
    /// Waits, as a step. The time between two calls is not recorded in a scenario.
    Wait {
        /// At most 30000.
        ms: u32,
    },
    /// Collects garbage, and counts nodes, listeners, heap bytes, timers and more. An increase is only a hint: test_loop confirms a leak.
    ReadCounters {},
    /// Adds a checkpoint after the current step, at which a scenario compares a screenshot with its baseline.
    MarkCheckpoint {
        name: String,
        /// A CSS selector for the one element to capture.
        element: Option<String>,
        #[serde(default)]
        full_page: bool,
    },
    /// Saves the steps and checkpoints since open_state under soak/scenarios, where every later run executes them.
    SaveScenario {
        /// Letters, digits, - and _.
        name: String,
        /// The number of final steps that form a loop, which every run tests for leaks.
        loop_steps: Option<usize>,
        /// Replaces an agent's scenario of this name.
        #[serde(default)]
        replace: bool,
    },
    /// Runs a saved scenario in a fresh browser, and checks its rules, its screenshots and its loop.
    RunScenario { name: String },
    /// Repeats the last steps in a fresh browser, and reports whether they leak, and where. They should return to their starting screen.
    TestLoop {
        /// The number of final steps that form the loop. Earlier steps run once. All steps if omitted.
        steps: Option<usize>,
    },
    /// Soaks from the current screen: a fresh browser replays the steps so far, walks at random, and investigates any failure.
    Soak {
        /// The duration of the walk. 20 if omitted.
        seconds: Option<u16>,
        /// The number of steps to walk, instead of seconds.
        steps: Option<u32>,
        seed: Option<u32>,
    },
    /// Waits for the result of the latest test_loop, soak, run_scenario or replay_finding, if that call returned while it was still running.
    WaitForRun {},
    /// Stops the run that is in progress.
    CancelRun {},
    /// Lists the findings of this project's runs, with their status.
    ListFindings {
        /// Includes the findings that are fixed or muted.
        #[serde(default)]
        all: bool,
    },
    /// Returns a finding's steps and evidence. For a leak: what grows, what retains it, and the file and line.
    ExplainFinding { id: String },
    /// Replays a finding's steps on the app as it is now. A pass verifies a fix.
    ReplayFinding { id: String },
    /// Accepts pending screenshots as baselines.
    ApproveBaselines {
        /// The names of screenshots or of states.
        names: Vec<String>,
    },
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClickArgument {
    #[default]
    Single,
    Double,
    Right,
}

impl ToolCall {
    pub fn parse(name: &str, arguments: Option<JsonObject>) -> Result<Self> {
        serde_json::from_value(json!({"tool": name, "arguments": arguments.unwrap_or_default()}))
            .with_context(|| format!("invalid call of `{name}`"))
    }

    pub fn starts_run(&self) -> bool {
        matches!(
            self,
            Self::TestLoop { .. } | Self::Soak { .. } | Self::RunScenario { .. } | Self::ReplayFinding { .. }
        )
    }

    /// Returns one definition per variant, derived from this enum's JSON schema.
    pub fn list_definitions(may_approve: bool) -> Vec<Tool> {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<Self>().to_value();
        let variant_schemas = schema["oneOf"].as_array().into_iter().flatten();
        variant_schemas.map(create_definition).filter(|tool| may_approve || tool.name != APPROVE_TOOL_NAME).collect()
    }
}

fn create_definition(variant_schema: &Value) -> Tool {
    let name = variant_schema["properties"]["tool"]["const"].as_str().unwrap_or_default();
    let description = variant_schema["description"].as_str().unwrap_or_default();
    let mut input_schema = variant_schema["properties"]["arguments"].as_object().cloned().unwrap_or_default();
    // Some model APIs reject an object schema that has no `properties`.
    if let Value::Object(properties) = input_schema.entry("properties").or_insert(json!({})) {
        properties.values_mut().for_each(remove_number_format);
    }
    let annotations = ToolAnnotations::new().read_only(READ_ONLY_TOOL_NAMES.contains(&name));
    Tool::new(name.to_owned(), description.to_owned(), input_schema).with_annotations(annotations)
}

/// Validators warn about formats like `uint8`, which `minimum` and `maximum` make redundant.
fn remove_number_format(schema: &mut Value) {
    if let Value::Object(keywords) = schema {
        keywords.remove("format");
        if let Some(item_schema) = keywords.get_mut("items") {
            remove_number_format(item_schema);
        }
    }
}
