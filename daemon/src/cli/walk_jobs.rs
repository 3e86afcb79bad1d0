//! Converts the walk arguments of a command into jobs.

use std::ops::Range;

use soakd_config::State;

use super::{batch::BatchEntry, common_args::WalkArgs};
use crate::{
    project::Project,
    run::{Job, JobKind},
    support::{error::CliError, terminal::quote_shell_word},
    walk::WalkLimit,
};

const RANDOM_SEED_RANGE: Range<u64> = 1..1_000_000;

/// Creates a walk for each state that `args` selects and each of `seed_count` consecutive seeds. A skipped state gets
/// one entry. Each job's command starts with `command_prefix`, and includes `--state` if `includes_state_flag`.
pub fn create_walk_jobs(
    project: &Project,
    args: &WalkArgs,
    seed_count: u64,
    command_prefix: &str,
    includes_state_flag: bool,
) -> Result<Vec<BatchEntry>, CliError> {
    for name in &args.state_names {
        project.config.get_state(name)?;
    }
    let first_seed = args.seed.unwrap_or_else(|| rand::random_range(RANDOM_SEED_RANGE));
    let checks_flag = args.checks.map_or_default(|checks| format!(" --checks {checks}"));
    let mut entries = Vec::new();
    for seed in first_seed..first_seed + seed_count {
        for state in iter_selected_states(project, args) {
            if let Some(reason) = get_skip_reason(state, args) {
                if seed == first_seed {
                    entries.push(BatchEntry::Skipped { state_name: state.name.clone(), reason: reason.to_owned() });
                }
                continue;
            }
            let limit = match args.step_count {
                Some(step_count) => WalkLimit::Steps(step_count),
                None => WalkLimit::Duration(args.duration.unwrap_or(state.walk_duration)),
            };
            let state_flag =
                if includes_state_flag { format!(" --state {}", quote_shell_word(&state.name)) } else { String::new() };
            let state = State { checks: args.checks.unwrap_or(state.checks), ..state.clone() };
            entries.push(BatchEntry::from(Job {
                inputs: project.create_run_inputs(project.create_page_spec(state, seed)?),
                kind: JobKind::Walk(limit),
                command: Some(format!("{command_prefix}{checks_flag}{state_flag} --seed {seed}")),
                replay_url: None,
            }));
        }
    }
    Ok(entries)
}

/// Counts the states that `args` selects and that are not skipped.
pub fn count_enabled_states(project: &Project, args: &WalkArgs) -> usize {
    iter_selected_states(project, args).filter(|state| get_skip_reason(state, args).is_none()).count()
}

fn iter_selected_states<'a>(project: &'a Project, args: &'a WalkArgs) -> impl Iterator<Item = &'a State> {
    project.config.states.iter().filter(|state| args.state_names.is_empty() || args.state_names.contains(&state.name))
}

/// A state that `--state` names is never skipped.
fn get_skip_reason<'a>(state: &'a State, args: &WalkArgs) -> Option<&'a str> {
    state.skip_reason.as_deref().filter(|_| args.state_names.is_empty())
}
