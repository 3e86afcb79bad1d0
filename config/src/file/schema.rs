//! Generates `schema.json` from the serde types, and checks that the committed file is up to date.

use std::{env, fs, path::Path};

use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::raw_config::RawConfig;

const UPDATE_VARIABLE: &str = "UPDATE_SCHEMA";

fn generate_schema() -> Value {
    let generator = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(remove_nulls))
        .with_transform(RecursiveTransform(remove_redundant_keywords))
        .into_generator();
    serde_json::to_value(generator.into_root_schema_for::<RawConfig>()).unwrap()
}

/// TOML has no null. An `Option` is a key that may be omitted.
fn remove_nulls(schema: &mut Schema) {
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|type_name| type_name != "null");
        if let [only_type] = types.clone().as_slice() {
            schema.insert("type".to_owned(), only_type.clone());
        }
    }
}

/// Removes Rust's numeric formats, such as `uint32`, which validators do not know, and empty `required` lists.
fn remove_redundant_keywords(schema: &mut Schema) {
    schema.remove("format");
    if schema.get("required") == Some(&json!([])) {
        schema.remove("required");
    }
}

#[test]
fn committed_schema_matches_the_serde_types() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema.json");
    let generated_schema = generate_schema();
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(&path, format!("{generated_schema:#}\n")).unwrap();
    }
    let committed_schema: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    assert!(
        committed_schema == generated_schema,
        "config/schema.json is stale; regenerate it with `{UPDATE_VARIABLE}=1 cargo test -p soakd-config --lib`"
    );
}
