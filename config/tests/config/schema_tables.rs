//! Lists the tables that the JSON schema describes.

use serde_json::{Map, Value, json};
use soakd_config::SCHEMA;

const ARRAY_SEGMENT: &str = "[]";

pub struct SchemaTable {
    /// The keys from the root to this table. [`ARRAY_SEGMENT`] stands for an item of an array.
    pub path: Vec<String>,
    /// The schema of each key.
    pub properties: Map<String, Value>,
}

impl SchemaTable {
    /// Returns a TOML config in which this table has `content`.
    pub fn build_config(&self, content: Value) -> String {
        let config = self.path.iter().rev().fold(content, |inner, segment| match segment.as_str() {
            ARRAY_SEGMENT => json!([inner]),
            key => json!({ key: inner }),
        });
        toml::to_string(&config).unwrap()
    }
}

/// A state's tables are listed once, under `defaults`.
pub fn list_schema_tables() -> Vec<SchemaTable> {
    let root_schema = serde_json::from_str(SCHEMA).unwrap();
    let mut tables = Vec::new();
    collect_tables(&root_schema, &root_schema, Vec::new(), &mut tables);
    assert!(tables.len() > 15, "only {} tables were found", tables.len());
    tables
}

fn collect_tables(schema: &Value, root_schema: &Value, path: Vec<String>, tables: &mut Vec<SchemaTable>) {
    let extend_path = |segment: &str| [&path[..], &[segment.to_owned()]].concat();
    // Draft 7 wraps a reference in `allOf` if it has a description.
    if let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
        collect_tables(root_schema.pointer(reference.trim_prefix('#')).unwrap(), root_schema, path, tables);
    } else if let Some(properties) = schema["properties"].as_object() {
        for (key, property) in properties {
            collect_tables(property, root_schema, extend_path(key), tables);
        }
        tables.push(SchemaTable { path, properties: properties.clone() });
    } else if schema["items"].is_object() {
        collect_tables(&schema["items"], root_schema, extend_path(ARRAY_SEGMENT), tables);
    }
}
