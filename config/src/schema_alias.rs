//! Adds `#[serde(alias)]` keys to a derived JSON schema, because schemars omits them.

use schemars::{Schema, transform::Transform};
use serde_json::Value;

/// Returns a transform that copies the property `key` to `alias`, for each `(alias, key)` in `aliases`.
pub(crate) fn add_aliases(aliases: &[(&str, &str)]) -> impl Transform {
    move |schema: &mut Schema| {
        for (alias, key) in aliases {
            let properties = schema.get_mut("properties").expect("only a struct has aliases");
            let mut property = properties[key].clone();
            let description = property["description"].as_str().unwrap_or_default();
            property["description"] = format!("{description} The same as `{key}`.").into();
            properties[alias] = property;
            // Either spelling satisfies the parser.
            if let Some(Value::Array(required_keys)) = schema.get_mut("required") {
                required_keys.retain(|required_key| required_key != key);
            }
        }
    }
}
