//! Leak findings, their replay, and growth that is not a leak. `leak_corpus` covers the kinds of leak.

use crate::harness::{CLICK_ONLY, CommandOutput, FixtureServer, LONG_BUDGET, Project, SCENARIO_HEADER, format_click};

#[test]
fn a_leak_trail_fails_until_the_leak_is_fixed() {
    let server = FixtureServer::start();
    let project = Project::for_click_only_page(&server, "/leaks/window-listener.html", LONG_BUDGET).with_leak_check();
    let leak = project.run_walk(60).assert_single_finding("leak");
    leak.assert_summary_contains("Click Details, click Close")
        .assert_summary_contains("`resize` listener")
        .assert_summary_contains("window-listener.html:9");
    assert_eq!(leak.growth["nodes"], 28.0, "{leak:?}");

    let replay_on_page = |path: &str| {
        project.configure_page(&server, path, CLICK_ONLY);
        project.replay_file(&leak.trail_path)
    };
    assert_eq!(replay_on_page("/leaks/window-listener.html").assert_single_finding("leak").id, leak.id);
    replay_on_page("/leaks/window-listener.html?fixed").assert_passed();
    replay_on_page("/clean/churn.html")
        .assert_inconclusive("replay_diverged")
        .assert_reason_contains("replay_diverged", "step 1");
}

#[test]
fn a_limit_exceeded_by_one_time_setup_is_a_note_unless_the_limits_are_absolute() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/clean/lazy-setup.html", CLICK_ONLY).with_leak_check();
    project.run_walk(30).assert_passed().assert_note("growth_finite").assert_reason_contains("growth_finite", "2000");

    let absolute_limits = format!("{CLICK_ONLY}\nlimits = {{ absolute = true }}");
    project.configure_page(&server, "/clean/lazy-setup.html", &absolute_limits);
    let violation = project.run_walk(30).assert_single_finding("leak");
    assert_eq!(project.replay_file(&violation.trail_path).assert_single_finding("leak").id, violation.id);
}

#[test]
fn a_leak_whose_confirmation_exhausts_the_budget_reports_its_iteration_count() {
    let server = FixtureServer::start_with_page(
        "<button id=save>Save</button><script>
        const retainedNodes = [];
        save.onclick = () => {
          for (const end = performance.now() + 25; performance.now() < end; );
          retainedNodes.push(document.createElement('p'));
          save.classList.toggle('on');
        };
        </script>",
    );
    let project = Project::for_click_only_page(&server, "/", "budget = '14s'").with_leak_check();
    let leak = project.run_walk(20).assert_single_finding("leak");
    let iteration_count = leak.iteration_count.unwrap();
    assert!((20..600).contains(&iteration_count), "{leak:?}");
    leak.assert_summary_contains(&format!(" {iteration_count} "));
}

/// Walks a page whose only button appends to an array named `variable_name`.
fn walk_growing_array(variable_name: &str) -> CommandOutput {
    let server = FixtureServer::start_with_page(&format!(
        "<button id=edit>Edit</button><script>
        const {variable_name} = [];
        edit.onclick = () => {variable_name}.push(Array(200).fill(edit.classList.toggle('on')));
        </script>"
    ));
    Project::for_page(&server, "/", CLICK_ONLY).with_leak_check().run_walk(20)
}

#[test]
fn a_growing_undo_history_is_a_note() {
    walk_growing_array("undoStack").assert_passed().assert_note("growth_undo_history");
}

#[test]
fn a_variable_name_that_only_contains_undo_as_a_substring_is_a_leak() {
    walk_growing_array("boundObjects").assert_single_finding("leak").assert_summary_contains("`boundObjects`");
}

#[test]
fn growth_below_the_noise_threshold_per_step_is_not_a_leak_in_a_long_loop() {
    let server = FixtureServer::start_with_page(
        "<button id=next>Next</button><script>
        const entries = [];
        next.onclick = () => entries.push({ at: next.classList.toggle('on'), list: [1, 2, 3] });
        </script>",
    );
    let project = Project::for_page(&server, "/", "checks = ['leaks']");
    let loop_steps = ["Next"; 6].map(format_click).join("\n");
    project.write_scenario("tour", &[SCENARIO_HEADER, r#"{"loop": true}"#, &loop_steps]);
    project.run_without_walk().assert_passed().assert_note("growth_below_noise");
}
