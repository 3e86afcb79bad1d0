//! Simulates a month of history and times every page, before and after old samples are rolled up.
//!
//! `cargo run --release -p soakd-reports --example month -- DIRECTORY [RUNS]` exits 1 if a page takes 200 ms.

#[allow(dead_code)]
#[path = "../../tests/reports/fixtures.rs"]
mod fixtures;
mod simulate;

use std::{
    error::Error,
    fs,
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

use jiff::ZonedDateTime;
use soakd_reports::{DaemonStatus, History, Route, RunId, Site};

const MAX_PAGE_TIME: Duration = Duration::from_millis(200);
const RUNS_PER_MONTH: u64 = 40_000;

fn main() -> ExitCode {
    match measure_slowest_page() {
        Ok(max_page_time) => ExitCode::from(u8::from(max_page_time >= MAX_PAGE_TIME)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns the rendering time of the slowest page.
fn measure_slowest_page() -> Result<Duration, Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let directory = args.next().ok_or("usage: month DIRECTORY [RUNS]")?;
    let runs =
        args.next().map_or(Ok(RUNS_PER_MONTH), |runs| runs.parse()).map_err(|_| "RUNS must be a whole number")?;
    let directory = Path::new(&directory);
    let now = ZonedDateTime::now();
    if History::exists_in(directory) {
        return Err(format!("{} already has a history", directory.display()).into());
    }
    fs::create_dir_all(directory)?;

    let start_time = Instant::now();
    let sampled_runs = simulate::simulate_month(directory, runs, now.timestamp())?;
    println!("Simulated {runs} runs in {:.0?}: {}", start_time.elapsed(), describe_history_size(directory)?);
    let time_before_rollup = time_pages(directory, &now, &sampled_runs)?;

    let history = History::open(directory)?;
    let start_time = Instant::now();
    let mut call_count = 0;
    let mut max_call_time = Duration::ZERO;
    let mut has_remaining_work = true;
    while has_remaining_work {
        let call_start = Instant::now();
        has_remaining_work = history.run_maintenance(now.timestamp(), u64::MAX)?.has_remaining_work;
        call_count += 1;
        max_call_time = max_call_time.max(call_start.elapsed());
    }
    println!(
        "Rolled up in {:.0?}, in {call_count} calls of {max_call_time:.1?} at most: {}",
        start_time.elapsed(),
        describe_history_size(directory)?
    );
    let time_after_rollup = time_pages(directory, &now, &sampled_runs)?;

    let start_time = Instant::now();
    let front_page_path = Site::new(&history, directory, now).write_to_directory(&directory.join("site"))?;
    println!("Wrote {} in {:.1?}", front_page_path.display(), start_time.elapsed());
    Ok(time_before_rollup.max(time_after_rollup))
}

fn describe_history_size(directory: &Path) -> Result<String, Box<dyn Error>> {
    let file = directory.join("history.sqlite");
    let samples: u64 =
        rusqlite::Connection::open(&file)?.query_row("SELECT count(*) FROM samples", [], |row| row.get(0))?;
    Ok(format!("{samples} samples, {} MB", file.metadata()?.len() / 1_000_000))
}

/// Renders each page once, as the dashboard does, and prints the slowest of each kind.
fn time_pages(directory: &Path, now: &ZonedDateTime, runs: &[RunId]) -> Result<Duration, Box<dyn Error>> {
    let history = History::open(directory)?;
    let status = DaemonStatus { state_names: simulate::STATES.map(str::to_owned).into(), ..DaemonStatus::default() };
    let site = Site::new(&history, directory, now.clone()).with_daemon_status(status, 0);
    let route_groups = [
        vec![Route::Overview],
        vec![Route::Findings],
        history.list_findings()?.iter().map(|finding| Route::from_finding_id(&finding.id)).collect(),
        simulate::STATES.map(Route::from_state_name).into(),
        runs.iter().copied().map(Route::Run).collect(),
    ];
    let mut max_page_time = Duration::ZERO;
    for routes in route_groups {
        let mut times = Vec::new();
        for route in &routes {
            let start_time = Instant::now();
            site.render_page(route)?.ok_or_else(|| format!("{} is missing", route.to_path()))?;
            times.push((start_time.elapsed(), route.to_path()));
        }
        if let Some((time, path)) = times.into_iter().max() {
            println!("  {:>4} ms  {path} (the slowest of {})", time.as_millis(), routes.len());
            max_page_time = max_page_time.max(time);
        }
    }
    Ok(max_page_time)
}
