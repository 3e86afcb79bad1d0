//! Checks the README, the docs and `deploy/` against the product.

mod commands;
mod links;
#[path = "../../../config/tests/config/docs/markdown.rs"]
mod markdown;
mod outputs;
mod shell;
mod tutorial;

use std::process::Command;

use markdown::{CodeBlock, find_examples, read_pages};

use crate::harness::{Project, run_checked};

/// `commands` checks `sh`, `outputs` checks `json` and `sql`, this module checks `js`, and the tests of `soakd-config`
/// check `toml` and `jsonl`.
const CHECKED_LANGUAGES: [&str; 6] = ["sh", "json", "sql", "js", "toml", "jsonl"];

#[test]
fn every_code_block_has_a_checked_language_or_is_plain_text() {
    for CodeBlock { location, language, .. } in read_pages().flat_map(|page| page.blocks) {
        let is_allowed = language == "text" || CHECKED_LANGUAGES.contains(&language.as_str());
        assert!(is_allowed, "{location}: no test checks the language `{language}`; add one, or use `text`");
    }
}

#[test]
fn every_javascript_example_parses() {
    let project = Project::new();
    for block in find_examples("js") {
        let script_path = project.write_file("example.mjs", &block.text);
        run_checked(Command::new("node").arg("--check").arg(script_path), &block.location);
    }
}
