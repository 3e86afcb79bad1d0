//! Saves the steps of an agent's session as a scenario.

use anyhow::{Context, Result, bail};
use soakd_config::{Action, Author, Checkpoint, Config, Scenario};

use super::session::AgentSession;

pub struct SaveOptions {
    pub name: String,
    /// How many of the last steps form a loop.
    pub loop_step_count: Option<usize>,
    pub replaces_existing: bool,
}

impl AgentSession<'_> {
    /// Returns the steps so far. The author is [`Author::Agent`], so they are never exempt from the safety filter.
    pub fn build_scenario(&self, name: String) -> Scenario {
        let header = self.resolved_state.inputs.spec.create_scenario_header(Author::Agent);
        let steps = self.steps.iter().map(Action::without_coordinates).collect();
        Scenario { name, header, steps, checkpoints: self.checkpoints.clone(), loop_start_index: None }
    }
}

/// Returns the message for the agent.
pub fn save_scenario(config: &Config, session: &AgentSession, options: SaveOptions) -> Result<String> {
    validate_name(config, &options)?;
    let mut scenario = session.build_scenario(options.name);
    scenario.loop_start_index = options.loop_step_count.map(|count| session.compute_loop_start(count)).transpose()?;
    // An empty scenario would test nothing.
    if scenario.steps.is_empty() && scenario.checkpoints.is_empty() {
        scenario.checkpoints.push((0, Checkpoint::new("end")));
    }
    // A scenario file that does not parse would make every command fail in this project.
    Scenario::from_jsonl(&scenario.name, &scenario.to_jsonl()).map_err(|error| error.problem)?;
    let file =
        scenario.save(config.get_directory(), options.replaces_existing).context("the scenario cannot be saved")?;

    let mut message = format!(
        "Saved {} (steps: {}, checkpoints: {}). Call run_scenario to run it.",
        file.display(),
        scenario.steps.len(),
        scenario.checkpoints.len(),
    );
    for step in &scenario.steps {
        if let Action::Fill { variable: Some(variable), .. } = step {
            message += &format!(
                " A password is left out: runs outside this server need it in the environment, as {variable}."
            );
        }
    }
    Ok(message)
}

fn validate_name(config: &Config, options: &SaveOptions) -> Result<()> {
    Scenario::get_path(config.get_directory(), &options.name)?;
    // Some file systems are case-insensitive.
    let lowercase_name = options.name.to_lowercase();
    let Some(existing) = config.list_all_scenarios().find(|other| other.name.to_lowercase() == lowercase_name) else {
        return Ok(());
    };
    if existing.header.author != Author::Agent {
        bail!("the scenario `{}` is not an agent's, so it cannot be replaced; choose another name", existing.name);
    }
    if !options.replaces_existing || existing.name != options.name {
        bail!("there is already a scenario `{}`; choose another name, or give that one with `replace`", existing.name);
    }
    Ok(())
}
