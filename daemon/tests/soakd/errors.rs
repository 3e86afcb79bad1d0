//! Exceptions, unhandled rejections and renderer crashes.

use crate::harness::{CLICK_ONLY, CommandOutput, FixtureServer, Project};

/// Asserts that `output` has exactly one error finding for each pair of a message and a source location.
#[track_caller]
fn assert_errors(output: &CommandOutput, expected_errors: &[(&str, &str)]) {
    let findings = output.assert_exit_code(1).list_findings();
    assert_eq!(findings.len(), expected_errors.len(), "{output}");
    for (message, location) in expected_errors {
        let finding = findings.iter().find(|finding| finding.summary.contains(message));
        let finding = finding.unwrap_or_else(|| panic!("expected the error `{message}` from {output}"));
        assert_eq!(finding.assert_summary_contains(location).kind, "error");
    }
}

#[test]
fn each_error_is_one_finding_at_its_source_mapped_line_and_a_rejection_handled_late_is_ignored() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/errors/several.html", CLICK_ONLY).run_walk(40);
    assert_errors(
        &output,
        &[("No order", "several.html:10"), ("Nobody listens", "several.html:11"), ("Out of tune", "tuner.ts:42")],
    );
    assert_eq!(server.list_events(), ["late"]);
    assert_eq!(output.get_first_run()["steps"], 40, "an error must not end the walk");
}

#[test]
fn infinite_recursion_is_one_finding_at_the_recursive_call() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/errors/recursion.html", CLICK_ONLY).run_walk(12);
    output.assert_single_finding("error").assert_summary_contains("recursion.html:11").assert_trail_step_count(1);
}

fn walk_with_small_heap(path: &str) -> CommandOutput {
    let server = FixtureServer::start();
    Project::for_page(&server, path, CLICK_ONLY).with_chrome_flags("--js-flags=--max-old-space-size=32").run_walk(30)
}

#[test]
fn a_reproducible_crash_is_a_finding() {
    let crash = walk_with_small_heap("/errors/crash.html").assert_single_finding("crash");
    crash.assert_summary_contains("Load").assert_trail_step_count(1);
}

#[test]
fn a_crash_that_does_not_reproduce_is_inconclusive() {
    let output = walk_with_small_heap("/errors/crash.html?once");
    output.assert_inconclusive("not_reproduced").assert_reason_contains("not_reproduced", "crashed");
}

#[test]
fn a_trail_is_reported_unshrunk_with_a_note_when_the_budget_is_exhausted() {
    let server = FixtureServer::start_with_page(
        "<button id=go style='width:90vw;height:90vh'>Go</button><script>
        let clickCount = 0;
        go.onclick = () => {
          go.title = ++clickCount;
          if (clickCount > 90) throw Error('too many clicks');
        };
        </script>",
    );
    let output = Project::for_click_only_page(&server, "/", "budget = '1ms'").run_walk(120);
    let error = output.assert_note("shrink_incomplete").assert_single_finding("error");
    assert!(error.trail_step_count > 40, "{error:?}");
}

#[test]
fn an_error_that_a_framework_logs_is_a_finding_and_one_that_the_app_handles_is_not() {
    let server = FixtureServer::start();
    let output = Project::for_page(&server, "/errors/logged.html", CLICK_ONLY).run_walk(50);
    assert_errors(
        &output,
        &[
            ("Unhandled Error: No importer", "logged.html:13"),
            ("Unhandled TypeError: Cannot read properties of null (reading 'refresh')", "logged.html:12"),
        ],
    );
    assert_eq!(output.list_controls("never_reached"), [""; 0]);
}

#[test]
fn an_error_that_does_not_reproduce_is_a_note() {
    let server = FixtureServer::start_with_page(
        "<button id=go>Go</button><script>
        go.onclick = async () => {
          go.title ^= 1;
          const response = await fetch('/count');
          if ((await response.text()) === '1') throw Error('503');
        };
        </script>",
    );
    let output = Project::for_page(&server, "/", CLICK_ONLY).run_walk(6);
    output.assert_passed().assert_note("not_reproduced").assert_reason_contains("not_reproduced", "error-");
}
