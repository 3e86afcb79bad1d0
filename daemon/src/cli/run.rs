//! `soakd run`.

use std::num::NonZeroUsize;

use clap::Args;

use super::{
    batch::{BatchEntry, BatchOptions, execute_batch},
    common_args::{ConfigArg, WalkArgs, WritesArg},
    exit_status::ExitStatus,
    walk_jobs::{count_enabled_states, create_walk_jobs},
};
use crate::{
    engine::BrowserPool,
    project::{Project, is_ci, parse_url_argument},
    run::{Job, JobKind, get_default_concurrency},
    shards::{Shard, ShardManifest},
    support::error::CliError,
};

/// A walk uses two cores, while a screenshot mostly waits, so `--no-walk` runs more jobs concurrently.
const NO_WALK_CONCURRENCY_FACTOR: usize = 2;

#[derive(Args)]
#[command(after_help = "\
Examples:
  soakd run localhost:3000                   One page, for a minute
  soakd run --state editor --for 10m         One state of soakd.toml, for longer
  soakd run --no-walk                        Only screenshots and scenarios
  soakd run --ci --seed 7 --shard 2/5        The second of five shards")]
pub struct RunArgs {
    /// A page to soak. With --state or --config, the app's base URL instead
    url: Option<String>,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    writes: WritesArg,
    /// Only compare screenshots and run scenarios
    #[arg(long, conflicts_with_all = ["duration", "step_count", "propose"])]
    no_walk: bool,
    /// Propose up to N scenarios from each walk, with their screenshots as candidates for approval
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "5", require_equals = true)]
    propose: Option<usize>,
    /// Fail on a missing baseline, and write summaries into .soakd/ci [default: when CI=true]
    #[arg(long)]
    ci: bool,
    /// Walk each state with this many seeds, counting up from --seed [default: 1, or enough for every shard]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000), conflicts_with = "no_walk")]
    seeds: Option<u16>,
    /// Run only shard I of N of the states and seeds, like 2/5
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    walk: WalkArgs,
}

pub async fn execute_run(args: RunArgs) -> Result<ExitStatus, CliError> {
    args.walk.output.clear_previous_summaries(args.config.file.as_deref(), args.ci || is_ci())?;
    let url = parse_url_argument(args.url.as_deref())?;
    let mut project = Project::load(args.config.file.as_deref())?;
    project.allows_writes = args.writes.is_allowed;
    let is_base_url = project.uses_url_as_base() || (project.config.has_states() && !args.walk.state_names.is_empty());
    let command_prefix = project.format_run_command(url.as_ref());
    project.is_ci |= args.ci;
    project.max_proposals = args.propose.unwrap_or_default();
    project.connect_and_resolve_states(url.clone(), is_base_url).await?;

    // A URL that names a single page has no configured state, so the printed command must not have `--state`.
    let includes_state_flag = url.is_none() || is_base_url;
    let seed_count = compute_seed_count(&project, &args);
    let mut entries = create_walk_jobs(&project, &args.walk, seed_count, &command_prefix, includes_state_flag)?;
    let browser_pool = BrowserPool::default();
    for entry in &mut entries {
        let BatchEntry::Job(job) = entry else { continue };
        if args.no_walk {
            remove_walk(job, &browser_pool);
        }
        if url.is_some() {
            job.replay_url = Some(job.inputs.spec.format_stored_url());
        }
    }

    let mut shard_manifest = None;
    if let Some(shard) = args.shard {
        let plan = format_shard_plan(&entries, &args);
        entries = select_shard_entries(entries, shard)?;
        shard_manifest = Some(ShardManifest::new(shard, &plan, entries.len()));
    }
    let mut concurrency = args.walk.concurrency;
    if args.no_walk && concurrency.is_none() {
        concurrency = NonZeroUsize::new(NO_WALK_CONCURRENCY_FACTOR * get_default_concurrency());
    }
    let options = BatchOptions { concurrency, output: args.walk.output, shard_manifest };
    Ok(execute_batch(&project, entries, options).await?.get_verdict().into())
}

/// Without `--seeds`, returns the smallest count that gives every shard a walk.
fn compute_seed_count(project: &Project, args: &RunArgs) -> u64 {
    match (args.seeds, args.shard) {
        (Some(seed_count), _) => seed_count.into(),
        (None, Some(shard)) if !args.no_walk => {
            shard.shard_count.div_ceil(count_enabled_states(project, &args.walk).max(1)) as u64
        }
        (None, _) => 1,
    }
}

fn remove_walk(job: &mut Job, browser_pool: &BrowserPool) {
    job.kind = JobKind::Check;
    if let Some(command) = &mut job.command {
        command.push_str(" --no-walk");
    }
    // A tab that is kept for reuse would still be running during a reset.
    if job.inputs.spec.reset_command.is_none() {
        job.inputs.resources.browser_pool = Some(browser_pool.clone());
    }
}

/// Returns a text that is equal for all shards of one command, and by which `soakd merge` detects a mismatch.
fn format_shard_plan(entries: &[BatchEntry], args: &RunArgs) -> String {
    let state_names: Vec<_> = entries.iter().map(BatchEntry::get_state_name).collect();
    let WalkArgs { seed, step_count, duration, checks, .. } = args.walk;
    let plan = format!("{:?}", (state_names, seed, step_count, duration, args.no_walk));
    match checks {
        Some(checks) => format!("{plan} {checks}"),
        None => plan,
    }
}

fn select_shard_entries(entries: Vec<BatchEntry>, shard: Shard) -> Result<Vec<BatchEntry>, CliError> {
    let (jobs, skipped_states): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| matches!(entry, BatchEntry::Job(_)));
    if jobs.len() < shard.shard_count {
        let message =
            format!("{} runs cannot fill {} shards; use fewer, or more --seeds", jobs.len(), shard.shard_count);
        return Err(CliError::usage(message));
    }
    Ok(shard.select_runs(jobs).into_iter().chain(shard.select_runs(skipped_states)).collect())
}
