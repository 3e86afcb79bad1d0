//! The arguments that several commands share.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::Args;
use soakd_config::{Checks, parse_duration};

use super::output::OutputArgs;

/// Every seed below this limit is exact as a JavaScript number.
const SEED_LIMIT: u64 = 1 << 53;

#[derive(Args)]
pub struct ConfigArg {
    /// The config file [default: soakd.toml, if there is one]
    #[arg(long = "config", value_name = "FILE", global = true)]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
pub struct WritesArg {
    /// Let the walk change the app's data: allow write requests to the app's origin and to loopback
    #[arg(long = "allow-writes")]
    pub is_allowed: bool,
}

#[derive(Args)]
pub struct WalkArgs {
    /// Soak only this state; may be repeated
    #[arg(long = "state", value_name = "NAME")]
    pub state_names: Vec<String>,
    /// Run only these checks, out of leaks, errors, rules and visual [default: the state's `checks`]
    #[arg(long, value_name = "LIST")]
    pub checks: Option<Checks>,
    /// The seed for every random choice of the walk [default: random]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..SEED_LIMIT))]
    pub seed: Option<u64>,
    /// The duration of each state's walk [default: 60s]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration, conflicts_with = "step_count")]
    pub duration: Option<Duration>,
    /// The number of steps in each state's walk
    #[arg(long = "steps", value_name = "N")]
    pub step_count: Option<u64>,
    /// The number of states to soak concurrently [default: half of the cores, at most 4]
    #[arg(long = "jobs", value_name = "N")]
    pub concurrency: Option<NonZeroUsize>,
    #[command(flatten)]
    pub output: OutputArgs,
}
