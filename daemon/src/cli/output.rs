//! Writes the result of a command in each requested format.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;
use soakd_reports::{Batch, build_json_summary, ci, write_report};

use crate::{
    project::{DATA_DIRECTORY, Project},
    support::{error::CliError, terminal},
};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print the result as one JSON object
    #[arg(long = "json")]
    prints_json: bool,
    /// Write JUnit XML [default in CI: .soakd/ci/junit.xml]
    #[arg(long = "junit", value_name = "FILE")]
    junit_file: Option<PathBuf>,
    /// Write a Markdown summary [default in CI: .soakd/ci/summary.md]
    #[arg(long = "markdown", value_name = "FILE")]
    markdown_file: Option<PathBuf>,
    /// Write a summary with no page text, typed text, URL, path or screenshot [default in CI: .soakd/ci/shareable.json]
    #[arg(long = "shareable", value_name = "FILE")]
    shareable_file: Option<PathBuf>,
}

/// The path of each summary that is to be written.
struct SummaryFiles {
    junit_path: Option<PathBuf>,
    markdown_path: Option<PathBuf>,
    shareable_path: Option<PathBuf>,
}

impl OutputArgs {
    /// Writes the HTML report, the terminal summary and the requested summary files.
    pub fn write_results(&self, project: &Project, batch: &Batch) -> Result<(), CliError> {
        project.create_data_directory()?;
        let report_file = write_report(batch, &project.data_directory)?;
        let summary = terminal::format_summary(batch, &project.data_directory, &report_file);
        if self.prints_json {
            terminal::print_to_stderr(&summary);
            terminal::print_json(&build_json_summary(batch, &project.data_directory, &report_file));
        } else {
            terminal::print_to_stdout(&summary);
        }

        let files = self.get_summary_files(&project.data_directory, project.is_ci);
        if let Some(file) = files.junit_path {
            write_file(&file, &ci::render_junit(batch).map_err(CliError::environment)?)?;
        }
        if let Some(file) = files.markdown_path {
            write_file(&file, &ci::render_markdown(batch))?;
        }
        if let Some(file) = files.shareable_path {
            write_file(&file, &format!("{:#}\n", ci::build_shareable_summary(batch)))?;
        }
        Ok(())
    }

    /// Truncates the summary files, so that a command that fails does not leave the previous command's passing results.
    /// The config may be invalid, so this is called before `config_file` is read.
    pub fn clear_previous_summaries(&self, config_file: Option<&Path>, is_ci: bool) -> Result<(), CliError> {
        let project_directory = config_file.and_then(Path::parent).unwrap_or(Path::new(""));
        let files = self.get_summary_files(&project_directory.join(DATA_DIRECTORY), is_ci);
        for file in [files.junit_path, files.markdown_path, files.shareable_path].into_iter().flatten() {
            if file.exists() {
                write_file(&file, "")?;
            }
        }
        Ok(())
    }

    fn get_summary_files(&self, data_directory: &Path, is_ci: bool) -> SummaryFiles {
        let get_default_path = |file_name| is_ci.then(|| data_directory.join("ci").join(file_name));
        SummaryFiles {
            junit_path: self.junit_file.clone().or_else(|| get_default_path("junit.xml")),
            markdown_path: self.markdown_file.clone().or_else(|| get_default_path("summary.md")),
            shareable_path: self.shareable_file.clone().or_else(|| get_default_path("shareable.json")),
        }
    }
}

/// Creates the parent directories of `file` if they are missing.
pub fn write_file(file: &Path, text: &str) -> Result<(), CliError> {
    let add_context = |error| CliError::environment(error).with_context(format!("cannot write {}", file.display()));
    if let Some(directory) = file.parent() {
        fs::create_dir_all(directory).map_err(add_context)?;
    }
    fs::write(file, text).map_err(add_context)
}
