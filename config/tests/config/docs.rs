//! Checks the README and the docs against the parsers and the schema.

// The tests of `daemon` use the remaining items.
#[allow(dead_code)]
mod markdown;

use std::{fs, path::Path};

use markdown::{CodeBlock, MarkdownPage, find_examples, get_repository_root};
use soakd_config::{Config, Scenario};

use crate::{helpers::create_temp_file, schema_tables::list_schema_tables};

/// Creates each script file, scenario and served directory that `table` refers to, under `directory`.
fn create_referenced_files(table: &toml::Table, directory: &Path) {
    for (key, value) in table {
        match (key.as_str(), value) {
            ("serve", toml::Value::String(path)) => fs::create_dir_all(directory.join(path)).unwrap(),
            ("script", toml::Value::String(path)) => {
                let script_path = directory.join(path);
                fs::create_dir_all(script_path.parent().unwrap()).unwrap();
                fs::write(script_path, "").unwrap();
            }
            ("setup" | "scenario", toml::Value::String(name)) => {
                let scenario = Scenario::from_jsonl(name, r#"{"soakd_scenario": 1, "state": "editor"}"#).unwrap();
                scenario.save(directory, true).unwrap();
            }
            (_, toml::Value::Table(nested_table)) => create_referenced_files(nested_table, directory),
            _ => {}
        }
    }
}

#[test]
fn every_toml_example_is_a_valid_config() {
    for CodeBlock { location, text, .. } in find_examples("toml") {
        let directory = tempfile::tempdir().unwrap();
        create_referenced_files(&toml::from_str(&text).unwrap_or_default(), directory.path());
        if let Err(error) = Config::parse(&directory.path().join("soakd.toml"), &text) {
            panic!("at {location}: {error}");
        }
    }
}

#[test]
fn every_jsonl_example_is_a_valid_scenario_or_trail() {
    for CodeBlock { location, text, .. } in find_examples("jsonl") {
        if let Err(error) = Scenario::load_scenario_or_trail(create_temp_file(text).path()) {
            panic!("at {location}: {error}");
        }
    }
}

/// Returns the page in `docs/` that is the reference for `key` of the table at `table_path`.
fn get_reference_page(table_path: &[String], key: &str) -> &'static str {
    let table_path: Vec<_> = table_path.iter().map(String::as_str).collect();
    let is_camel_case = key.contains(char::is_uppercase);
    match table_path[..] {
        ["login"] => "login.md",
        ["watch"] => "daemon.md",
        ["agents" | "model"] => "agents.md",
        ["defaults", "checkpoints", _] if key == "checkpoint" => "scenarios.md",
        ["defaults", "checkpoints", _] => "baselines.md",
        ["defaults", "transport"] if is_camel_case => "rules.md",
        _ => "config.md",
    }
}

/// Whether a code span or a code block of `page` has `key` as a whole word.
fn is_key_mentioned(page: &MarkdownPage, key: &str) -> bool {
    let code_fragments = page.inline_code.iter().chain(page.blocks.iter().map(|block| &block.text));
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    code_fragments.flat_map(|code| code.split(is_separator)).any(|word| word == key)
}

#[test]
fn every_key_is_documented_on_its_reference_page() {
    let mut undocumented_keys = Vec::new();
    for table in list_schema_tables() {
        for key in table.properties.keys() {
            let page_name = get_reference_page(&table.path, key);
            let page = MarkdownPage::read(get_repository_root().join("docs").join(page_name));
            if !is_key_mentioned(&page, key) {
                undocumented_keys.push(format!("docs/{page_name} omits `{key}` of [{}]", table.path.join(".")));
            }
        }
    }
    assert!(undocumented_keys.is_empty(), "{undocumented_keys:#?}");
}
