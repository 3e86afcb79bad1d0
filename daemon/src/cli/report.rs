//! `soakd report`.

use std::path::PathBuf;

use clap::Args;
use jiff::ZonedDateTime;
use soakd_reports::{History, Site, SiteError};

use super::{common_args::ConfigArg, exit_status::ExitStatus};
use crate::{
    project::Project,
    support::{
        error::CliError,
        terminal::{format_path, print_to_stdout},
    },
};

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    config: ConfigArg,
    /// A directory that is new, empty or an earlier report [default: .soakd/site]
    #[arg(long = "output", value_name = "DIR")]
    output_directory: Option<PathBuf>,
}

pub fn execute_report(args: ReportArgs) -> Result<ExitStatus, CliError> {
    let data_directory = Project::load(args.config.file.as_deref())?.data_directory;
    if !History::exists_in(&data_directory) {
        return Err(CliError::usage(format!(
            "{} has no history yet: start with `soakd run` or `soakd watch`",
            format_path(&data_directory)
        )));
    }
    let history = History::open(&data_directory)?;
    let output_directory = args.output_directory.unwrap_or_else(|| data_directory.join("site"));
    let site = Site::new(&history, &data_directory, ZonedDateTime::now());
    let index_file = site.write_to_directory(&output_directory).map_err(|error| match error {
        SiteError::DirectoryNotEmpty(_) => CliError::usage(error),
        _ => CliError::environment(error),
    })?;
    print_to_stdout(&format_path(&index_file));
    Ok(ExitStatus::Pass)
}
