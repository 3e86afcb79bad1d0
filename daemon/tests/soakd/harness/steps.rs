//! Lines of trail and scenario files.

use serde_json::json;

/// The header of a user-authored scenario that starts in the state `main`.
pub const SCENARIO_HEADER: &str = r#"{"soakd_scenario": 1, "state": "main"}"#;

/// Formats a step that clicks the control whose accessible name is `control_name`.
pub fn format_click(control_name: &str) -> String {
    json!({"do": "click", "target": {"name": control_name}}).to_string()
}

pub fn format_wait(duration_ms: u32) -> String {
    json!({"do": "wait", "ms": duration_ms}).to_string()
}
