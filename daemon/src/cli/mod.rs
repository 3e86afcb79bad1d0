//! The command line: parses the arguments, executes the command, and converts its result to an exit code.

mod baselines;
mod batch;
mod common_args;
mod demo;
mod diff;
mod doctor;
mod exit_status;
mod export;
mod init;
mod mcp;
mod merge;
mod output;
mod record;
mod replay;
mod report;
mod review;
mod run;
mod walk_jobs;
mod watch;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use exit_status::ExitStatus;

use crate::support::{error::CliError, terminal};

/// Finds memory leaks, errors and visual regressions in a web app, by driving it with random user input.
#[derive(Parser)]
#[command(
    version,
    name = "soakd",
    after_help = "\
Examples:
  soakd demo                                 Find the leak in a built-in app
  soakd run localhost:3000                   Soak one page for a minute
  soakd init localhost:3000 && soakd watch   Find the app's pages, then soak them continuously

Exit codes: 0 pass, 1 findings, 2 wrong usage or config, 3 inconclusive."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Soak a URL, or the states of soakd.toml
    Run(run::RunArgs),
    /// Soak every state continuously, with a dashboard
    Watch(watch::WatchArgs),
    /// Replay a trail to check whether its finding still occurs, or run one scenario
    Replay(replay::ReplayArgs),
    /// Soak a built-in piano roll app, which has a deliberate leak
    Demo(demo::DemoArgs),
    /// Crawl an app, and write a soakd.toml with its states
    Init(init::InitArgs),
    /// Check that soakd detects a known leak and passes a clean page on this machine
    Doctor(doctor::DoctorArgs),
    /// Review pending screenshots in a browser, and approve or reject them
    Review(review::ReviewArgs),
    /// Accept pending screenshots as baselines
    Approve(baselines::ApproveArgs),
    /// List, reject, undo and prune baselines
    Baselines(baselines::BaselinesArgs),
    /// Compare two PNG files; exits 1 if they differ
    Diff(diff::DiffArgs),
    /// Write the whole history as static HTML
    Report(report::ReportArgs),
    /// Record a scenario in a visible Chrome
    Record(record::RecordArgs),
    /// Convert a finding or a scenario to a Playwright test
    Export(export::ExportArgs),
    /// Merge the results of shards into one history and report
    Merge(merge::MergeArgs),
    /// Serve a coding agent over the Model Context Protocol, on stdio
    Mcp(mcp::McpArgs),
    /// Print the JSON schema of soakd.toml, for editors
    Schema,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let status = execute_command(Cli::parse().command).unwrap_or_else(|error| {
        terminal::print_to_stderr(&format!("error: {}", error.format_with_sources()));
        ExitStatus::from_error(&error)
    });
    status.into()
}

fn execute_command(command: Command) -> Result<ExitStatus, CliError> {
    match command {
        Command::Run(args) => run_async_command(run::execute_run(args)),
        Command::Watch(args) => run_async_command(watch::execute_watch(args)),
        Command::Replay(args) => run_async_command(replay::execute_replay(args)),
        Command::Demo(args) => run_async_command(demo::execute_demo(args)),
        Command::Init(args) => run_async_command(init::execute_init(args)),
        Command::Doctor(args) => run_async_command(doctor::execute_doctor(args)),
        Command::Review(args) => run_async_command(review::execute_review(args)),
        Command::Approve(args) => baselines::execute_approve(args),
        Command::Baselines(args) => run_async_command(baselines::execute_baselines(args)),
        Command::Diff(args) => diff::execute_diff(args),
        Command::Report(args) => report::execute_report(args),
        Command::Record(args) => run_async_command(record::execute_record(args)),
        Command::Export(args) => run_async_command(export::execute_export(args)),
        Command::Merge(args) => merge::execute_merge(args),
        Command::Mcp(args) => run_async_command(mcp::execute_mcp(args)),
        Command::Schema => {
            print_unmodified(soakd_config::SCHEMA.as_bytes());
            Ok(ExitStatus::Pass)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "soakd", &mut script);
            print_unmodified(&script);
            Ok(ExitStatus::Pass)
        }
    }
}

/// A closed pipe is not an error.
fn print_unmodified(bytes: &[u8]) {
    let _ = std::io::stdout().write_all(bytes);
}

fn run_async_command(command: impl Future<Output = Result<ExitStatus, CliError>>) -> Result<ExitStatus, CliError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(Box::pin(command));
    // A pending webhook or model request must not delay the exit.
    runtime.shutdown_background();
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn argument_definitions_are_consistent() {
        Cli::command().debug_assert();
    }
}
