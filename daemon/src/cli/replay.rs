//! `soakd replay`.

use std::path::PathBuf;

use clap::Args;
use soakd_config::Scenario;

use super::{
    batch::{BatchOptions, execute_batch},
    common_args::{ConfigArg, WritesArg},
    exit_status::ExitStatus,
    output::OutputArgs,
};
use crate::{
    project::{Project, is_ci, parse_url_argument},
    run::{Job, JobKind},
    support::error::CliError,
};

#[derive(Args)]
#[command(after_help = "\
Examples:
  soakd replay .soakd/runs/4/leak-3fa9c01b7e.jsonl
  soakd replay soak/scenarios/checkout.jsonl")]
pub struct ReplayArgs {
    /// The trail of a finding or a walk, or a scenario file
    trail: PathBuf,
    /// The page to open, instead of the trail's own URL
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    #[command(flatten)]
    writes: WritesArg,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    output: OutputArgs,
}

pub async fn execute_replay(args: ReplayArgs) -> Result<ExitStatus, CliError> {
    args.output.clear_previous_summaries(args.config.file.as_deref(), is_ci())?;
    let mut project = Project::load(args.config.file.as_deref())?;
    project.allows_writes = args.writes.is_allowed;
    let (scenario, mut trail) = Scenario::load_scenario_or_trail(&args.trail)?;
    let url = parse_url_argument(args.url.as_deref())?;
    if let (Some(url), Some(trail_url)) = (&url, &mut trail.header.url) {
        *trail_url = url.to_string();
    }
    let (spec, replay_url) = project.connect_for_trail(&mut trail, url).await?;
    let (spec, kind) = match scenario {
        Some(scenario) => (spec.with_scenario(&scenario), JobKind::Check),
        None => (spec, JobKind::Replay(trail)),
    };
    let command = Some(project.format_replay_command(&args.trail));
    let job = Job { inputs: project.create_run_inputs(spec), kind, command, replay_url };
    let options = BatchOptions { output: args.output, ..BatchOptions::default() };
    Ok(execute_batch(&project, vec![job.into()], options).await?.get_verdict().into())
}
