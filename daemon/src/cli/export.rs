//! `soakd export`.

use std::path::{Path, PathBuf};

use clap::Args;
use soakd_config::{AppSource, Scenario, Trail};
use soakd_probes::FindingKind;
use soakd_reports::{History, HistoryError};
use url::{Position, Url};

use super::{common_args::ConfigArg, exit_status::ExitStatus, output::write_file};
use crate::{
    engine::PageSpec,
    export::{AppAddress, AppBase, FindingContext, TestCase, format_test_file},
    project::{Project, app::App, parse_trail_url},
    support::{
        error::CliError,
        terminal::{format_path, print_to_stdout},
    },
};

#[derive(Args)]
pub struct ExportArgs {
    /// A finding's id, a scenario's name, or the file of a trail or scenario
    #[arg(value_name = "FINDING|SCENARIO|FILE")]
    source: String,
    /// The test file to write, like tests/notes.spec.js [default: standard output]
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    output_file: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long = "force", requires = "output_file")]
    replaces_existing: bool,
    #[command(flatten)]
    config: ConfigArg,
}

pub async fn execute_export(args: ExportArgs) -> Result<ExitStatus, CliError> {
    let mut project = Project::load(args.config.file.as_deref())?;
    let history = if project.data_directory.is_dir() { Some(History::open(&project.data_directory)?) } else { None };
    let source_file = find_source_file(&project, history.as_ref(), &args.source)?;
    let (scenario, mut trail) = Scenario::load_scenario_or_trail(&source_file)?;
    let page_spec = resolve_page_spec(&mut project, &mut trail).await?;
    let test_case = match &scenario {
        Some(scenario) => TestCase::from_scenario(&page_spec, scenario),
        None => TestCase::from_trail(&page_spec, &trail, &read_finding_context(history.as_ref(), &trail)?),
    };
    let address = get_app_address(&project, &page_spec);
    let code = test_case
        .and_then(|test_case| format_test_file(&test_case, &address))
        .map_err(|error| CliError::usage(error).with_context(format!("{} cannot be exported", args.source)))?;

    let Some(output_file) = args.output_file else {
        print_to_stdout(code.trim_end());
        return Ok(ExitStatus::Pass);
    };
    if output_file.exists() && !args.replaces_existing {
        return Err(CliError::usage(format!("{} exists; add --force to replace it", output_file.display())));
    }
    write_file(&output_file, &code)?;
    print_to_stdout(&format!("Wrote {}. Run it with `npx playwright test`.", output_file.display()));
    if let AppBase::Directory(directory) = address.base {
        print_to_stdout(&format!(
            "Serve {directory} first, and set SOAKD_URL or Playwright's `baseURL` to its address."
        ));
    }
    Ok(ExitStatus::Pass)
}

/// Tries `source` as a path, as a scenario name and as a finding id, in that order.
fn find_source_file(project: &Project, history: Option<&History>, source: &str) -> Result<PathBuf, CliError> {
    if Path::new(source).is_file() {
        return Ok(source.into());
    }
    if let Ok(scenario_file) = Scenario::get_path(project.config.get_directory(), source)
        && scenario_file.is_file()
    {
        return Ok(scenario_file);
    }
    if let Some(history) = history
        && let Some((finding, _)) = history.read_finding(&source.to_lowercase())?
    {
        return Ok(project.data_directory.join(finding.trail_path));
    }
    Err(CliError::usage(format!("`{source}` is not a file, a scenario, or a finding in this project's history")))
}

/// The app need not be running, unless its Direct manifest lists the states.
async fn resolve_page_spec(project: &mut Project, trail: &mut Trail) -> Result<PageSpec, CliError> {
    let url = parse_trail_url(trail)?.filter(|_| project.config.app.source.is_none());
    project.app = if project.config.app.direct_manifest_path.is_some() {
        App::connect(&project.config, url).await?
    } else {
        App::from_config(&project.config, url).await?
    };
    project.discover_states().await?;
    project.create_trail_page_spec(trail)
}

fn read_finding_context(history: Option<&History>, trail: &Trail) -> Result<FindingContext, HistoryError> {
    let (Some(history), Some(expected_finding)) = (history, &trail.header.finding) else {
        return Ok(FindingContext::default());
    };
    let read_finding = |id: &str| history.read_finding(id).map(|stored| stored.map(|(finding, _)| finding));
    let mut other_errors = Vec::new();
    for other in history.list_findings()? {
        let is_other_error =
            other.kind == FindingKind::Error && other.state == trail.header.state && other.id != expected_finding.id;
        let is_unfixed = other.fixed_in.is_none() && (other.status.is_open() || other.mute_reason.is_some());
        if is_other_error && is_unfixed {
            other_errors.extend(read_finding(&other.id)?);
        }
    }
    Ok(FindingContext { finding: read_finding(&expected_finding.id)?, other_errors })
}

fn get_app_address(project: &Project, page_spec: &PageSpec) -> AppAddress {
    let state_path = &page_spec.state.path;
    let is_relative = Url::parse(state_path).is_err();
    if is_relative && let Some(base_url) = project.app.get_base_url() {
        if let Some(AppSource::Directory(directory)) = &project.config.app.source {
            return AppAddress { base: AppBase::Directory(format_path(directory)), path: state_path.clone() };
        }
        // If the two differ, `base_url` or `state_path` contains a secret, which must not be exported.
        if page_spec.url == page_spec.navigation_url {
            return AppAddress { base: AppBase::Url(base_url.to_string()), path: state_path.clone() };
        }
    }
    AppAddress {
        base: AppBase::Url(page_spec.url.origin().ascii_serialization()),
        path: page_spec.url[Position::BeforePath..].to_owned(),
    }
}
