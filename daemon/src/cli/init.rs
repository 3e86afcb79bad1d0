//! `soakd init`.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use clap::Args;
use soakd_config::{Config, SCHEMA, parse_url};
use url::{Position, Url};

use super::exit_status::ExitStatus;
use crate::{
    project::{CONFIG_FILE, Project},
    state_discovery::{DiscoveredState, discover_states},
    support::{error::CliError, terminal::print_to_stdout},
};

const CONFIG_TEMPLATE: &str = include_str!("init.toml");

#[derive(Args)]
#[command(after_help = "Example:\n  soakd init localhost:3000")]
pub struct InitArgs {
    /// The URL of the running app
    url: String,
    /// The file to write
    #[arg(long = "config", value_name = "FILE", default_value = CONFIG_FILE)]
    config_file: PathBuf,
}

pub async fn execute_init(InitArgs { url, config_file }: InitArgs) -> Result<ExitStatus, CliError> {
    let url = parse_url(&url).map_err(CliError::usage)?;
    if config_file.exists() {
        let message = format!("{} exists already; move it, or name another file with --config", config_file.display());
        return Err(CliError::usage(message));
    }
    let explicit_config_file = (config_file != *CONFIG_FILE).then_some(config_file.as_path());
    let project = Project::from_config(Config::parse(&config_file, "")?, explicit_config_file)?;
    let states = discover_states(&project, &url).await?;

    project.create_data_directory()?;
    fs::write(project.data_directory.join("schema.json"), SCHEMA)?;
    File::create_new(&config_file)
        .and_then(|mut file| file.write_all(format_config(&url, &states).as_bytes()))
        .map_err(|error| {
            CliError::environment(error).with_context(format!("cannot write {}", config_file.display()))
        })?;

    let state_names: Vec<_> = states.iter().map(|state| state.name.as_str()).collect();
    print_to_stdout(&format!("Wrote {}, with these states: {}.", config_file.display(), state_names.join(", ")));
    if states.iter().any(|state| state.requires_login) {
        print_to_stdout("Some states require a login. Fill in `[login]`, then remove their `skip` lines.");
    }
    print_to_stdout(&format!("Next: {}", project.format_run_command(None)));
    Ok(ExitStatus::Pass)
}

fn format_config(url: &Url, states: &[DiscoveredState]) -> String {
    let state_tables: Vec<_> = states.iter().map(format_state_table).collect();
    CONFIG_TEMPLATE
        .replace("ORIGIN", &quote_toml_string(&url[..Position::BeforePath]))
        .replace("STATES", &state_tables.join("\n"))
}

fn format_state_table(state: &DiscoveredState) -> String {
    let skip_line = if state.requires_login { "skip = \"it needs a login\"\n" } else { "" };
    // A path that starts with two slashes would be resolved as a host name.
    let path = format!("/{}", state.url[Position::BeforePath..].trim_start_matches('/'));
    format!("[states.{}]\npath = {}\n{skip_line}", state.name, quote_toml_string(&path))
}

/// `url_part` is ASCII, for which a JSON string literal is also valid TOML.
fn quote_toml_string(url_part: &str) -> String {
    serde_json::Value::from(url_part).to_string()
}
