//! Constructors that several test modules share.

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use soakd_config::{Action, Config, Key, State, Target};

/// Parses `state_toml` as the body of a `[states.NAME]` table.
pub fn parse_state(state_toml: &str) -> State {
    Config::parse("soakd.toml".as_ref(), &format!("[states.a]\n{state_toml}")).unwrap().states.remove(0)
}

pub fn create_target(name: &str) -> Target {
    Target { name: name.into(), ..Target::default() }
}

pub fn create_click(target_name: &str) -> Action {
    Action::new_click(create_target(target_name))
}

pub fn create_key_press(key_name: &str) -> Action {
    Action::Key { key: Key::new(key_name), target: None }
}

/// Has a fixed seed, so that property tests are deterministic.
pub fn create_proptest_config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
