//! Checks the parts of the schema that are not derived from the types: aliases and defaults.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    helpers::{get_config_error, parse_config},
    schema_tables::list_schema_tables,
};

#[test]
fn schema_has_the_same_keys_as_the_parser() {
    for table in list_schema_tables() {
        // The error for an unknown key lists the valid keys, including aliases.
        let error = get_config_error(&table.build_config(json!({ "????": 1 })));
        let (_, key_list) = error.lines().next().unwrap().split_once("use one of: ").expect(&error);
        let schema_keys: BTreeSet<_> = table.properties.keys().map(String::as_str).collect();
        assert_eq!(schema_keys, key_list.split(", ").collect(), "in {:?}", table.path);
    }
}

#[test]
fn schema_defaults_equal_the_parser_defaults() {
    let mut default_count = 0;
    for table in list_schema_tables() {
        let required_content = match table.path.join(".").as_str() {
            "model" => json!({ "url": "localhost" }),
            "defaults.menu.[]" => json!({ "keys": ["a"] }),
            "defaults.rules.[]" => json!({ "name": "a", "eventually": "b" }),
            "defaults.checkpoints.[]" => json!({ "name": "a" }),
            "defaults.transport" => json!({ "read": "a" }),
            _ => json!({}),
        };
        let parse_settings = |content: &Value| {
            let config = parse_config(&table.build_config(content.clone()));
            (config.app, config.defaults, config.login, config.watch, config.agents, config.model)
        };
        for (key, property) in &table.properties {
            let Some(default_value) = property.get("default") else { continue };
            let mut content = required_content.clone();
            content[key] = default_value.clone();
            assert_eq!(parse_settings(&content), parse_settings(&required_content), "`{key}` in {:?}", table.path);
            default_count += 1;
        }
    }
    assert!(default_count > 30, "only {default_count} defaults were found");
}
