//! No Chrome process or profile outlives a run, however the run ends.

use std::{fs, process::Command};

use rustix::process::{Pid, Signal, kill_process};
use soakd_config::Trail;

use crate::harness::{CommandOutput, FixtureServer, Project, SoakdProcess, run_checked, wait_until};

const PAGE: &str = "/walk/dice.html";
/// The walk is interrupted after at least this many steps.
const MIN_STEP_COUNT: usize = 20;

struct ProcessInfo {
    pid: u32,
    parent_pid: u32,
    group_id: u32,
}

/// Excludes zombies.
fn list_processes() -> Vec<ProcessInfo> {
    let listing = run_checked(Command::new("ps").args(["-A", "-o", "pid=,ppid=,pgid=,stat="]), "listing processes");
    let parse_line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [pid, parent_pid, group_id, status] if !status.starts_with('Z') => Some(ProcessInfo {
            pid: pid.parse().ok()?,
            parent_pid: parent_pid.parse().ok()?,
            group_id: group_id.parse().ok()?,
        }),
        _ => None,
    };
    listing.lines().filter_map(parse_line).collect()
}

/// Lists each parent before its children.
fn list_descendants(ancestor_pid: u32) -> Vec<ProcessInfo> {
    let mut descendants = Vec::new();
    let mut known_pids = vec![ancestor_pid];
    let mut remaining = list_processes();
    while let Some(index) = remaining.iter().position(|process| known_pids.contains(&process.parent_pid)) {
        known_pids.push(remaining[index].pid);
        descendants.push(remaining.swap_remove(index));
    }
    descendants
}

fn count_saved_steps(project: &Project) -> usize {
    let trail_paths = project.list_files(".soakd", ".jsonl");
    trail_paths.iter().filter_map(|path| Trail::load(path).ok()).map(|trail| trail.actions.len()).sum()
}

/// Creates a project whose Chrome profiles go into its `tmp` directory.
fn create_project(server: &FixtureServer) -> Project {
    let project = Project::for_page(server, PAGE, "");
    let temp_directory = project.resolve_path("tmp");
    fs::create_dir(&temp_directory).unwrap();
    project.with_env("TMPDIR", temp_directory)
}

/// Calls `interrupt` during a walk of `duration`, and asserts that Chrome's processes and profiles are then removed.
fn interrupt_walk(project: &Project, duration: &str, interrupt: impl FnOnce(&SoakdProcess)) -> CommandOutput {
    let count_temp_files = || fs::read_dir(project.resolve_path("tmp")).unwrap().count();
    let soakd = project.spawn_soakd(&format!("run --seed 1 --for {duration}"));
    wait_until("the walk has saved enough steps", || count_saved_steps(project) >= MIN_STEP_COUNT);
    let group_ids: Vec<_> = list_descendants(soakd.get_pid()).iter().map(|process| process.group_id).collect();
    assert!(!group_ids.is_empty(), "expected a running Chrome");
    assert!(count_temp_files() > 0, "expected a profile in TMPDIR");

    interrupt(&soakd);
    let output = soakd.wait_for_exit();
    wait_until("Chrome has exited", || list_processes().iter().all(|process| !group_ids.contains(&process.group_id)));
    wait_until("the profiles are removed", || count_temp_files() == 0);
    output
}

#[test]
fn a_completed_run_cleans_up() {
    let server = FixtureServer::start();
    let project = create_project(&server).with_configured_checks();
    interrupt_walk(&project, "2s", |_| ()).assert_passed();
}

#[test]
fn a_terminated_run_cleans_up_and_is_reported_as_inconclusive() {
    let server = FixtureServer::start();
    let project = create_project(&server);
    let output = interrupt_walk(&project, "60s", |soakd| soakd.send_signal(Signal::TERM));
    assert!(output.assert_inconclusive("interrupted").read_report().contains("main"));
}

#[test]
fn a_killed_run_cleans_up_and_leaves_a_trail_that_replays() {
    let server = FixtureServer::start();
    let project = create_project(&server);
    assert_eq!(interrupt_walk(&project, "60s", |soakd| soakd.send_signal(Signal::KILL)).exit_code, None);
    let output = project.replay_file(project.list_files(".soakd", ".jsonl")[0].to_str().unwrap());
    assert!(output.assert_passed().get_first_run()["steps"].as_u64() >= Some(MIN_STEP_COUNT as u64), "{output}");
}

#[test]
fn a_killed_run_cleans_up_full_chrome() {
    let server = FixtureServer::start();
    let project = create_project(&server).with_full_chrome();
    assert_eq!(interrupt_walk(&project, "60s", |soakd| soakd.send_signal(Signal::KILL)).exit_code, None);
}

#[test]
fn a_run_whose_browser_is_killed_is_inconclusive() {
    let kill_chrome = |soakd: &SoakdProcess| {
        // The browser process is killed before its renderers, so soakd observes no renderer crash.
        for process in list_descendants(soakd.get_pid()) {
            let _ = kill_process(Pid::from_raw(process.pid as i32).unwrap(), Signal::KILL);
        }
    };
    let server = FixtureServer::start();
    interrupt_walk(&create_project(&server), "60s", kill_chrome).assert_inconclusive("run_aborted");
}
