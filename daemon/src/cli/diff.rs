//! `soakd diff`.

use std::{fs, path::PathBuf};

use clap::Args;
use soakd_baselines::{CompareOptions, compare_files};

use super::exit_status::ExitStatus;
use crate::support::{error::CliError, terminal::print_to_stdout};

#[derive(Args)]
pub struct DiffArgs {
    #[arg(value_name = "OLD.png")]
    old_file: PathBuf,
    #[arg(value_name = "NEW.png")]
    new_file: PathBuf,
    /// Write an image of the differences
    #[arg(long = "output", value_name = "DIFF.png")]
    output_file: Option<PathBuf>,
}

/// Every path is an argument, so a file that cannot be read or written is a usage error.
pub fn execute_diff(args: DiffArgs) -> Result<ExitStatus, CliError> {
    let options = CompareOptions { masks: &[], render_diff_image: args.output_file.is_some() };
    let output = compare_files(&args.old_file, &args.new_file, options).map_err(CliError::usage)?;
    if let Some((file, png)) = args.output_file.zip(output.diff_png) {
        fs::write(&file, png)
            .map_err(|error| CliError::usage(error).with_context(format!("cannot write {}", file.display())))?;
    }
    let comparison = output.comparison;
    let region_lines: String = comparison.regions.iter().map(|region| format!("\n  {region}")).collect();
    print_to_stdout(&format!("{comparison}{region_lines}"));
    Ok(if comparison.has_differences() { ExitStatus::Findings } else { ExitStatus::Pass })
}
