//! `soakd doctor`: checks the config, Chrome and the disk space, and runs the daemon's canary once.

use std::path::Path;

use clap::Args;
use soakd_browser::{Browser, LaunchMode, find_chrome};

use super::{common_args::ConfigArg, exit_status::ExitStatus};
use crate::{
    engine::{RunInputs, RunOptions},
    project::Project,
    support::{error::CliError, terminal::print_to_stdout},
    watch::{
        canary::{CanaryCase, CanaryError},
        check_disk_space,
    },
};

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    config: ConfigArg,
}

pub async fn execute_doctor(args: DoctorArgs) -> Result<ExitStatus, CliError> {
    let config = Project::load(args.config.file.as_deref())?.config;
    if let Some(config_file) = &config.file_path {
        print_to_stdout(&format!("ok      {} is a valid config.", config_file.display()));
    }
    let chrome_path = find_chrome(config.app.chrome_path.as_deref())?;
    let chrome_version = Browser::launch(&chrome_path, LaunchMode::Normal).await?.get_version().to_owned();
    print_to_stdout(&format!("ok      {chrome_version} starts, from {}.", chrome_path.display()));
    check_disk_space(&Path::new(".").join(config.get_directory())).map_err(CliError::environment)?;

    let with_chrome_path = |inputs: RunInputs| RunInputs {
        options: RunOptions { chrome_path: Some(chrome_path.clone()), ..inputs.options },
        ..inputs
    };
    let mut exit_status = ExitStatus::Pass;
    for case in CanaryCase::ALL {
        let working_directory = tempfile::tempdir()?;
        match case.verify_detection(working_directory.path(), with_chrome_path).await {
            Ok(()) => print_to_stdout(match case {
                CanaryCase::Leak => "ok      The planted leak was found, and traced to its file.",
                CanaryCase::Clean => "ok      The clean page passed.",
            }),
            Err(error) => {
                print_to_stdout(&format!("failed  {error}"));
                if matches!(error, CanaryError::WrongVerdict(_)) {
                    exit_status = ExitStatus::Findings;
                } else if exit_status == ExitStatus::Pass {
                    exit_status = ExitStatus::Inconclusive;
                }
            }
        }
    }
    Ok(exit_status)
}
