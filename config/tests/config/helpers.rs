//! Helpers that several test modules share.

use std::{fs, path::Path};

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use soakd_config::{Config, State};
use tempfile::NamedTempFile;

pub const EXAMPLE_CONFIG: &str = include_str!("../fixtures/soakd.toml");
/// Users commit trails, so this file must always load. A new format version gets another fixture.
pub const FORMAT_1_TRAIL: &str = include_str!("../fixtures/format-1.jsonl");

pub fn parse_config(text: &str) -> Config {
    Config::parse(Path::new("soakd.toml"), text).unwrap_or_else(|error| panic!("{error}"))
}

/// Returns the error message for the invalid config `text`.
pub fn get_config_error(text: &str) -> String {
    Config::parse(Path::new("soakd.toml"), text).expect_err(text).to_string()
}

/// Parses a state whose table has the content `keys`.
pub fn parse_state(keys: &str) -> State {
    parse_config(&format!("[states.a]\n{keys}")).states.remove(0)
}

pub fn create_proptest_config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn create_temp_file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}
