//! Replaying and muting findings.

use crate::harness::{CLICK_ONLY, FixtureServer, Project};

const WIZARD_PAGE: &str = "/errors/wizard.html";

#[test]
fn a_replay_distinguishes_a_present_finding_from_a_fixed_or_unreachable_one() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, WIZARD_PAGE, CLICK_ONLY);
    let finding = project.run_walk(40).assert_single_finding("error");
    finding.assert_trail_step_count(2);
    let replay_with_query = |query: &str| {
        project.configure_page(&server, &format!("{WIZARD_PAGE}{query}"), CLICK_ONLY);
        project.replay_file(&finding.trail_path)
    };
    assert_eq!(replay_with_query("").assert_single_finding("error").id, finding.id);
    replay_with_query("?fixed").assert_passed();
    replay_with_query("?missing")
        .assert_inconclusive("replay_diverged")
        .assert_reason_contains("replay_diverged", "step 2");
    replay_with_query("?unsafe")
        .assert_inconclusive("replay_diverged")
        .assert_reason_contains("replay_diverged", "step 2")
        .assert_reason_contains("replay_diverged", "withheld");
}

#[test]
fn a_mute_applies_across_seeds_until_it_expires() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, WIZARD_PAGE, CLICK_ONLY);
    let finding_id = project.run_walk(30).assert_single_finding("error").id;
    let run_with_mute = |expiry_date: &str| {
        let mute = format!("[[mute]]\nid = '{finding_id}'\nreason = 'Known upstream'\nuntil = {expiry_date}");
        project.configure_page(&server, WIZARD_PAGE, &format!("{CLICK_ONLY}\n{mute}"));
        project.run_soakd("run --seed 2 --steps 30")
    };
    let muted_output = run_with_mute("2999-01-01");
    muted_output.assert_passed().assert_output_contains("Known upstream");
    assert_eq!(muted_output.get_first_run()["muted"][0]["id"], finding_id);
    assert_eq!(run_with_mute("2001-01-01").assert_single_finding("error").id, finding_id);
}

#[test]
fn the_trail_of_a_command_line_url_replays_without_a_config() {
    let server = FixtureServer::start_with_page("<button onclick='missing()'>Run</button>");
    let project = Project::new();
    let finding = project.walk_url(&server.get_url("/"), 20).assert_single_finding("error");
    assert_eq!(Project::new().replay_file(&finding.trail_path).assert_single_finding("error").id, finding.id);
    server.set_file("/", "<button>Run</button>");
    Project::new().replay_file(&finding.trail_path).assert_passed();
}
