//! `soakd record`: records a user's input as a scenario, saves it, and runs it once.

use std::path::Path;

use clap::Args;
use soakd_config::{Author, Config, Scenario, State};

use super::{
    batch::{BatchOptions, execute_batch},
    common_args::ConfigArg,
    exit_status::ExitStatus,
};
use crate::{
    engine::{PageError, RunInputs, RunOptions},
    project::{Project, parse_url_argument},
    record::{Recording, StopReason, has_display, record_scenario},
    run::{Job, JobKind},
    support::{
        error::CliError,
        terminal::{format_path, print_to_stdout},
    },
};

#[derive(Args)]
pub struct RecordArgs {
    /// The name of the scenario
    name: String,
    /// The URL of the page to start from. With --state, the base URL of the app
    url: Option<String>,
    /// The state to start from [default: the only one]
    #[arg(long, value_name = "NAME")]
    state: Option<String>,
    /// Replace a scenario of that name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    config: ConfigArg,
}

pub async fn execute_record(args: RecordArgs) -> Result<ExitStatus, CliError> {
    let url = parse_url_argument(args.url.as_deref())?;
    let mut project = Project::load(args.config.file.as_deref())?;
    let scenario_path = Scenario::get_path(project.config.get_directory(), &args.name).map_err(CliError::usage)?;
    if scenario_path.exists() && !args.force {
        return Err(CliError::usage(format!(
            "{} exists; choose another name, or add --force to replace it",
            format_path(&scenario_path)
        )));
    }
    if url.is_none() && project.config.file_path.is_none() {
        return Err(CliError::usage(format!(
            "give a URL, as in `soakd record {} http://localhost:3000`, or write a soakd.toml",
            args.name
        )));
    }
    project.connect_and_resolve_states(url.clone(), args.state.is_some()).await?;
    let state = select_state(&project.config, args.state.as_deref())?;
    if state.setup_scenarios.iter().any(|scenario| scenario.name == args.name) {
        return Err(CliError::usage(format!(
            "`{}` sets up the state `{}`, so it cannot also start from there",
            args.name, state.name
        )));
    }
    project.create_data_directory()?;
    let inputs = project.create_run_inputs(project.create_page_spec(state.clone(), 0)?);

    let (Recording { scenario, secrets }, stop_reason) = record_user_input(&project.config, &inputs, args.name).await?;
    save_scenario(&project.config, &scenario, &scenario_path, args.force)?;
    for (variable, _) in &secrets {
        print_to_stdout(&format!("A secret was left out of it. Set {variable} before you replay it again."));
    }
    if stop_reason == StopReason::Terminated {
        return Ok(ExitStatus::Inconclusive);
    }

    let mut spec = inputs.spec.with_scenario(&scenario);
    // The state's own `checks` may leave nothing to check in the recorded steps, which would be inconclusive.
    spec.state.checks.errors = true;
    let job = Job {
        replay_url: url.map(|_| inputs.spec.format_stored_url()),
        inputs: RunInputs {
            spec,
            // The checkpoints of a new scenario cannot have baselines yet.
            options: RunOptions { secrets: secrets.into_iter().collect(), requires_baselines: false, ..inputs.options },
            resources: inputs.resources,
        },
        kind: JobKind::Check,
        command: Some(project.format_replay_command(&scenario_path)),
    };
    Ok(execute_batch(&project, vec![job.into()], BatchOptions::default()).await?.get_verdict().into())
}

fn select_state<'a>(config: &'a Config, state_name: Option<&str>) -> Result<&'a State, CliError> {
    match (state_name, config.states.as_slice()) {
        (Some(name), _) => Ok(config.get_state(name)?),
        (None, [only_state]) => Ok(only_state),
        (None, states) => {
            let names: Vec<_> = states.iter().map(|state| state.name.as_str()).collect();
            Err(CliError::usage(format!("say where to start, with --state and one of: {}", names.join(", "))))
        }
    }
}

async fn record_user_input(
    config: &Config,
    inputs: &RunInputs,
    scenario_name: String,
) -> Result<(Recording, StopReason), CliError> {
    if !has_display() {
        return Err(CliError::environment("recording needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set"));
    }
    let header = inputs.spec.create_scenario_header(Author::User);
    let empty_scenario = Scenario { name: scenario_name, header, ..Scenario::default() };
    record_scenario(inputs.as_context(), empty_scenario).await.map_err(|error| match error {
        PageError::Config(error) => config.create_error_at(error.config_offset, error.message).into(),
        error => error.into(),
    })
}

/// Prints the scenario if it cannot be written, so that the recording is not lost.
fn save_scenario(config: &Config, scenario: &Scenario, path: &Path, replaces_existing: bool) -> Result<(), CliError> {
    if scenario.steps.is_empty() && scenario.checkpoints.is_empty() {
        return Err(CliError::environment("nothing was recorded, so nothing was saved"));
    }
    if let Err(error) = scenario.save(config.get_directory(), replaces_existing) {
        print_to_stdout(&scenario.to_jsonl());
        let context = format!("cannot write {}, so the scenario is printed above", format_path(path));
        return Err(CliError::environment(error).with_context(context));
    }
    print_to_stdout(&format!("Saved {}.", format_path(path)));
    Ok(())
}
