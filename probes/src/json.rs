//! JSON serialization of values that are embedded in JavaScript source.

use serde::Serialize;

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("script settings and call arguments are always serializable")
}
