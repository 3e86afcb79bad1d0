//! `soakd merge`.

use std::path::PathBuf;

use clap::Args;

use super::{common_args::ConfigArg, exit_status::ExitStatus, output::OutputArgs};
use crate::{
    project::{Project, is_ci},
    shards::{MergeResult, merge_shards},
    support::{error::CliError, terminal},
};

#[derive(Args)]
#[command(after_help = "Example:\n  soakd merge artifacts/ --junit soakd.xml")]
pub struct MergeArgs {
    /// Each shard's .soakd directory, or directories that contain them
    #[arg(value_name = "DIR", required = true)]
    directories: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn execute_merge(args: MergeArgs) -> Result<ExitStatus, CliError> {
    args.output.clear_previous_summaries(args.config.file.as_deref(), is_ci())?;
    let project = Project::load(args.config.file.as_deref())?;
    let MergeResult { batch, missing_results } = merge_shards(&project, &args.directories)?;
    for missing_result in missing_results {
        terminal::print_to_stderr(&missing_result.to_string());
    }
    args.output.write_results(&project, &batch)?;
    Ok(batch.get_verdict().into())
}
