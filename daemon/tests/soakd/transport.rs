//! The checks of an audio transport's timers and start latency.

use crate::harness::{Finding, FixtureServer, Project, format_click, format_wait};

/// Disables the latency limit in effect, for tests that share the machine.
const UNTIMED: &str = "max_latency = '10s'";
const TIMED: &str = "max_latency = '150ms'";

fn create_project(server: &FixtureServer, bug_name: &str, latency_setting: &str) -> Project {
    let settings = format!("transport = {{ read = 'transport.snapshot()', rest_within = '1s', {latency_setting} }}");
    Project::for_page(server, &format!("/rules/transport.html?bug={bug_name}"), &settings)
}

/// Clicks each of `button_names` with a wait after it, and asserts that there is one transport finding.
#[track_caller]
fn replay_bug(bug_name: &str, button_names: &[&str]) -> Finding {
    let server = FixtureServer::start();
    let steps: Vec<_> = button_names.iter().flat_map(|name| [format_click(name), format_wait(100)]).collect();
    create_project(&server, bug_name, UNTIMED).replay_steps(&steps).assert_single_finding("transport")
}

#[test]
fn a_walk_finds_a_second_scheduled_tick_and_shrinks_its_trail() {
    let server = FixtureServer::start();
    let finding = create_project(&server, "second-clock", UNTIMED).run_walk(400).assert_single_finding("transport");
    assert!(finding.assert_summary_contains("2 scheduled ticks").trail_step_count <= 3, "{finding:?}");
}

#[test]
fn a_tick_that_outlives_stop_is_a_finding() {
    replay_bug("stop-leaves-tick", &["Play", "Stop"]).assert_summary_contains("1 tick");
}

#[test]
fn a_second_subscription_is_a_finding() {
    replay_bug("resubscribes", &["Play", "Stop", "Play"]).assert_summary_contains("2 timer subscriptions");
}

#[test]
fn a_walk_finds_a_timer_that_the_app_does_not_report_and_shrinks_its_trail() {
    let server = FixtureServer::start();
    let finding = create_project(&server, "unreported-clock", UNTIMED).run_walk(400).assert_single_finding("transport");
    assert!(finding.assert_summary_contains("unreported clock").trail_step_count <= 4, "{finding:?}");
}

mod exclusive {
    use super::*;

    #[test]
    fn a_correct_transport_passes_and_its_starts_are_measured() {
        let server = FixtureServer::start();
        let output = create_project(&server, "none", TIMED).run_walk(150);
        let transport_stats = &output.assert_passed().get_first_run()["transport"];
        assert_eq!(transport_stats["most_ticks"], 1, "{output}");
        assert!(transport_stats["starts"].as_u64() > Some(0), "{output}");
    }

    #[test]
    fn a_walk_finds_a_slow_start_and_shrinks_its_trail() {
        let server = FixtureServer::start();
        let project = create_project(&server, "slow-start", TIMED);
        let finding = project.run_walk(60).assert_single_finding("transport");
        assert!(finding.assert_summary_contains("latency").trail_step_count <= 2, "{finding:?}");
    }
}
