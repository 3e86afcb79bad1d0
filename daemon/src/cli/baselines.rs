//! `soakd approve` and `soakd baselines`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use soakd_baselines::{BaselineStore, CandidateSelection};

use super::{common_args::ConfigArg, exit_status::ExitStatus};
use crate::{
    analysis::visual::ScreenshotSpec,
    project::Project,
    support::{error::CliError, terminal::print_to_stdout},
};

const NO_CANDIDATES_MESSAGE: &str = "No screenshot is pending.";

#[derive(Args)]
#[group(required = true, multiple = false)]
struct CandidateArgs {
    /// Every pending screenshot
    #[arg(long)]
    all: bool,
    /// A state, or the full name of one screenshot
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

impl From<CandidateArgs> for CandidateSelection {
    fn from(args: CandidateArgs) -> Self {
        if args.all { Self::All } else { Self::Names(args.names) }
    }
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  soakd approve home                         Every pending screenshot of a state
  soakd approve --all --from artifact/       The screenshots that CI captured")]
pub struct ApproveArgs {
    #[command(flatten)]
    candidates: CandidateArgs,
    /// Read the screenshots from this directory, such as a CI artifact
    #[arg(long = "from", value_name = "DIR")]
    source_directory: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigArg,
}

#[derive(Args)]
pub struct BaselinesArgs {
    #[command(subcommand)]
    command: BaselinesCommand,
    #[command(flatten)]
    config: ConfigArg,
}

#[derive(Subcommand)]
enum BaselinesCommand {
    /// List the baselines and the pending screenshots
    List,
    /// Discard pending screenshots
    Reject(CandidateArgs),
    /// Reverse the last approval or pruning
    Undo,
    /// Remove the baselines that no configured state uses
    Prune,
}

pub fn execute_approve(args: ApproveArgs) -> Result<ExitStatus, CliError> {
    let mut store = Project::load(args.config.file.as_deref())?.open_baseline_store()?;
    if let Some(directory) = args.source_directory {
        store = store.with_candidates_from(directory)?;
    }
    let candidates = store.approve_candidates(&args.candidates.into())?;
    print_names("approved", candidates.iter().map(|candidate| &candidate.name), NO_CANDIDATES_MESSAGE);
    Ok(ExitStatus::Pass)
}

pub async fn execute_baselines(args: BaselinesArgs) -> Result<ExitStatus, CliError> {
    let mut project = Project::load(args.config.file.as_deref())?;
    let store = project.open_baseline_store()?;
    match args.command {
        BaselinesCommand::List => {
            let baselines = store.list_baselines()?;
            print_names("baseline", baselines.iter().map(|baseline| &baseline.name), "There is no baseline.");
            let candidates = store.list_candidates()?;
            print_names("waiting ", candidates.iter().map(|candidate| &candidate.name), NO_CANDIDATES_MESSAGE);
        }
        BaselinesCommand::Reject(candidate_args) => {
            let candidates = store.reject_candidates(&candidate_args.into())?;
            print_names("rejected", candidates.iter().map(|candidate| &candidate.name), NO_CANDIDATES_MESSAGE);
        }
        BaselinesCommand::Undo => {
            let changes = store.undo_last_change()?.changes;
            print_names("restored", changes.iter().map(|change| &change.name), "Nothing changed.");
        }
        BaselinesCommand::Prune => prune_baselines(&mut project, &store).await?,
    }
    Ok(ExitStatus::Pass)
}

async fn prune_baselines(project: &mut Project, store: &BaselineStore) -> Result<(), CliError> {
    if project.config.file_path.is_none() {
        return Err(CliError::usage("pruning needs a config file, whose states determine the baselines in use"));
    }
    let is_base_url = true;
    project.connect_and_resolve_states(None, is_base_url).await?;
    let mut used_keys = Vec::new();
    for state in &project.config.states {
        let page_spec = project.create_page_spec(state.clone(), 0)?;
        used_keys.extend(ScreenshotSpec::list_all(&page_spec).map(|screenshot| screenshot.key));
    }
    let baselines = store.prune_baselines(&used_keys)?;
    print_names("pruned", baselines.iter().map(|baseline| &baseline.name), "Every baseline is in use.");
    Ok(())
}

/// Prints one line per name, starting with `label`, or `empty_message` if there are no names.
fn print_names<'a>(label: &str, names: impl Iterator<Item = &'a String>, empty_message: &str) {
    let lines: Vec<_> = names.map(|name| format!("{label} {name}")).collect();
    if lines.is_empty() {
        print_to_stdout(empty_message);
    } else {
        print_to_stdout(&lines.join("\n"));
    }
}
