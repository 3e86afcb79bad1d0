//! `soakd demo`: extracts the built-in piano roll app, and soaks it like any other project.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;
use include_dir::{Dir, include_dir};
use soakd_probes::{FindingKind, Verdict};
use soakd_reports::Batch;

use super::{
    batch::{BatchOptions, execute_batch},
    common_args::WalkArgs,
    exit_status::ExitStatus,
    walk_jobs::create_walk_jobs,
};
use crate::{
    project::{CONFIG_FILE, DATA_DIRECTORY, Project},
    support::{error::CliError, private_directory::create_private_directory, terminal::print_to_stderr},
};

static DEMO_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");
const BUG_TABLE: &str = include_str!("../../demo/bugs.tsv");
const DEMO_CONFIG: &str = include_str!("../../demo/soakd.toml");

// The settings for `soakd demo` without `--clean` or `--bug`.
const DEFAULT_STATE_NAMES: [&str; 3] = ["pointer-editing", "details", "playback"];
const DEFAULT_WALK_DURATION: Duration = Duration::from_secs(3);
const DEFAULT_BUG_NAME: &str = "leak";

#[derive(Args)]
pub struct DemoArgs {
    /// Soak all of the demo's states, with no bug enabled
    #[arg(long = "clean", conflicts_with = "bug_name")]
    is_clean: bool,
    /// Enable this bug, and soak the state in which it occurs
    #[arg(long = "bug", value_name = "NAME")]
    bug_name: Option<String>,
    #[command(flatten)]
    walk: WalkArgs,
}

/// A row of [`BUG_TABLE`].
struct DemoBug {
    name: &'static str,
    state_name: &'static str,
    description: &'static str,
}

pub async fn execute_demo(args: DemoArgs) -> Result<ExitStatus, CliError> {
    let DemoArgs { is_clean, bug_name, walk: mut walk_args } = args;
    let is_default_demo = !is_clean && bug_name.is_none();
    let bug = if is_clean { None } else { Some(find_bug(bug_name.as_deref().unwrap_or(DEFAULT_BUG_NAME))?) };
    if is_default_demo {
        walk_args.duration.get_or_insert(DEFAULT_WALK_DURATION);
    }
    if walk_args.state_names.is_empty() {
        if is_default_demo {
            walk_args.state_names.extend(DEFAULT_STATE_NAMES.map(str::to_owned));
        } else if let Some(bug) = &bug {
            walk_args.state_names.push(bug.state_name.to_owned());
        }
    }

    let config_file = extract_demo(bug.as_ref())?;
    print_to_stderr(&format!("Soaking the piano roll app, with the config {}.", config_file.display()));
    let mut project = Project::load(Some(&config_file))?;
    project.is_ci = false;
    project.connect(None).await?;
    let seed_count = 1;
    let includes_state_flag = true;
    let command_prefix = project.format_run_command(None);
    let jobs = create_walk_jobs(&project, &walk_args, seed_count, &command_prefix, includes_state_flag)?;
    let options = BatchOptions { concurrency: walk_args.concurrency, output: walk_args.output, shard_manifest: None };
    let batch = execute_batch(&project, jobs, options).await?;
    Ok(if is_default_demo { report_default_demo(&batch) } else { batch.get_verdict().into() })
}

/// The default demo passes if it detects its leak.
fn report_default_demo(batch: &Batch) -> ExitStatus {
    if batch.runs.iter().flat_map(|run| &run.findings).any(|finding| finding.kind == FindingKind::Leak) {
        print_to_stderr(
            "\nThat leak is deliberate, so the demo worked. Now try your own app: soakd run http://localhost:3000",
        );
        return ExitStatus::Pass;
    }
    print_to_stderr("\nThe demo did not detect its deliberate leak.");
    batch.get_verdict().max(Verdict::Inconclusive).into()
}

fn list_bugs() -> impl Iterator<Item = DemoBug> {
    BUG_TABLE.lines().skip(1).filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
        [name, state_name, _, _, description] => Some(DemoBug { name, state_name, description }),
        _ => None,
    })
}

fn find_bug(name: &str) -> Result<DemoBug, CliError> {
    list_bugs().find(|bug| bug.name == name).ok_or_else(|| {
        let bug_lines: String = list_bugs().map(|bug| format!("\n  {:16}{}", bug.name, bug.description)).collect();
        CliError::usage(format!("the demo has no bug `{name}`. It has:{bug_lines}"))
    })
}

/// Writes the app and its config under `.soakd/`, so that the commands in the report work afterwards. Returns the path
/// of the config.
fn extract_demo(bug: Option<&DemoBug>) -> Result<PathBuf, CliError> {
    create_private_directory(Path::new(DATA_DIRECTORY))?;
    let directory = Path::new(DATA_DIRECTORY).join("demo");
    write_demo_files(&directory, bug).map_err(|error| {
        CliError::environment(error).with_context(format!("cannot extract the demo into {}", directory.display()))
    })
}

fn write_demo_files(directory: &Path, bug: Option<&DemoBug>) -> io::Result<PathBuf> {
    fs::create_dir_all(directory)?;
    DEMO_FILES.extract(directory)?;
    let Some(bug) = bug else { return Ok(directory.join(CONFIG_FILE)) };
    let config_file = directory.join(format!("{}.toml", bug.name));
    fs::write(&config_file, create_config_with_bug(bug))?;
    Ok(config_file)
}

/// Returns the demo's config with the query parameter that enables `bug` added to the path of its state.
fn create_config_with_bug(bug: &DemoBug) -> String {
    let path_prefix = format!("[states.{}]\npath = \"/?", bug.state_name);
    DEMO_CONFIG.replace(&path_prefix, &format!("{path_prefix}bug={}&", bug.name))
}
