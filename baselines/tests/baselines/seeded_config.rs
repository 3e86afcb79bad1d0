//! Makes the property tests deterministic.

use proptest::test_runner::{Config, RngSeed};

pub fn create_seeded_config(case_count: u32) -> Config {
    Config { cases: case_count, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
