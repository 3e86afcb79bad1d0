//! The controls and gestures that a walk covers, and the minimum exploration for a pass.

use crate::harness::{CLICK_ONLY, FixtureServer, Project};

#[test]
fn the_seed_determines_the_trail_and_the_pages_math_random() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/walk/dice.html", "");
    let [first_trail, same_seed_trail, other_seed_trail] = [7, 7, 8]
        .map(|seed| project.run_soakd(&format!("run --seed {seed} --steps 80")).assert_passed().read_trail_steps());
    assert_eq!(first_trail.len(), 80);
    assert!(first_trail.iter().any(|step| step.to_string().contains("Face ")), "no step depends on Math.random");
    assert_eq!(first_trail, same_seed_trail);
    assert_ne!(first_trail, other_seed_trail);
}

#[test]
fn controls_in_shadow_roots_in_frames_and_without_a_role_are_reached() {
    let server = FixtureServer::start();
    Project::for_page(&server, "/walk/hidden-targets.html", CLICK_ONLY).run_walk(80).assert_passed();
    assert_eq!(server.list_events(), ["frame", "listener", "other-origin-frame", "pointer-cursor", "shadow"]);
}

#[test]
fn an_occluded_control_is_reached_after_the_overlay_is_removed() {
    let server = FixtureServer::start();
    Project::for_page(&server, "/walk/occluded.html", CLICK_ONLY).run_walk(40).assert_passed();
    assert_eq!(server.list_events(), ["occluded-control"]);
}

/// `select_browser` may change the project's Chrome.
fn check_gestures(select_browser: fn(Project) -> Project) {
    let server = FixtureServer::start();
    let settings = "viewports = ['800x600', '700x500']\nwords = ['allegro']\n\
                    mix = { click = 10, drag = 8, key = 1, type = 1, scroll = 0.5, hover = 0.5, resize = 0.5 }";
    select_browser(Project::for_page(&server, "/walk/gestures.html", settings)).run_walk(350).assert_passed();
    let expected_events = "burst click contextmenu dblclick drag hover keydown keydown-mid-drag number resize \
                           resize-mid-drag wheel wheel-mid-drag word";
    assert_eq!(server.list_events().join(" "), expected_events);
}

#[test]
fn every_gesture_is_dispatched_including_bursts_and_interruptions() {
    check_gestures(|project| project);
}

#[test]
fn every_gesture_is_dispatched_in_full_chrome() {
    check_gestures(Project::with_full_chrome);
}

#[test]
fn a_touch_viewport_receives_taps_and_swipes_at_its_device_scale() {
    let server = FixtureServer::start();
    let settings = "viewports = ['390x844@2 touch']\nmix = { click = 1, drag = 1 }";
    Project::for_page(&server, "/walk/touch.html", settings).run_walk(40).assert_passed();
    assert_eq!(server.list_events(), ["390@2", "swipe", "tap"]);
}

/// Asserts that every check, the rules and the safety filter work on the page at `path`.
fn check_restrictive_page(path: &str) {
    let server = FixtureServer::start();
    let settings = "observe = { count = 'Number(counter.textContent)' }\nstart = { count = 0 }\n\
                    rules = [{ name = 'in range', always = 'now.count < 3' }]";
    Project::for_page(&server, path, settings).with_configured_checks().run_walk(30).assert_passed();
    assert_eq!(server.list_events(), ["step"]);
}

#[test]
fn a_page_that_overwrites_builtins_passes_every_check() {
    check_restrictive_page("/walk/overwritten-builtins.html");
}

#[test]
fn a_strict_content_security_policy_stays_enforced_and_the_page_passes_every_check() {
    check_restrictive_page("/walk/strict-csp.html");
}

#[test]
fn a_form_whose_field_names_shadow_its_properties_is_walked() {
    let server = FixtureServer::start_with_page(
        "<form onsubmit='return false'>
        <input name=classification aria-label=Class> <input name=surveyed aria-label=Surveyed>
        <input name=id aria-label=Id> <input name=action aria-label=Action>
        <button type=button onclick='this.title ^= 1'>Toggle</button>
        </form>",
    );
    let output = Project::for_page(&server, "/", "mix = { click = 1, type = 1 }").run_walk(30);
    assert_eq!(output.assert_passed().list_controls("never_reached"), [""; 0]);
}

#[test]
fn a_step_waits_for_a_chain_of_slow_requests() {
    let server = FixtureServer::start();
    let settings = "observe = { busy = 'next.hidden && page < 3' }\nrules = [{ name = 'idle', always = '!now.busy' }]";
    Project::for_click_only_page(&server, "/walk/slow.html", settings).run_walk(12).assert_passed();
    assert_eq!(server.list_events(), ["last-page"]);
}

#[test]
fn rules_are_evaluated_after_the_animation_frames_of_a_step_and_their_callbacks() {
    let server = FixtureServer::start();
    let settings = "observe = { pending = 'pendingCount' }\nrules = [{ name = 'done', always = '!now.pending' }]";
    let create_project = |frame_count: u32| {
        Project::for_click_only_page(&server, &format!("/walk/deferred-work.html?{frame_count}"), settings)
    };
    create_project(3).run_walk(150).assert_passed();
    create_project(3).with_full_chrome().run_walk(30).assert_passed();
    create_project(300).run_walk(20).assert_single_finding("rule");
}

#[test]
fn drawing_on_a_canvas_counts_as_exploration() {
    let server = FixtureServer::start();
    Project::for_page(&server, "/walk/canvas.html", "").run_walk(30).assert_passed();
}

#[test]
fn changes_caused_by_a_timer_do_not_count_as_exploration() {
    let server = FixtureServer::start();
    Project::for_page(&server, "/walk/clock.html", "").run_walk(40).assert_inconclusive("exploration_insufficient");
}

#[test]
fn only_unmet_exploration_requirements_are_reported() {
    let server = FixtureServer::start();
    let settings = "mix = { click = 3, scroll = 1 }\n\
                    explore = { actions = 500, change_after = ['click', 'scroll'], resize = true }";
    let output = Project::for_page(&server, "/walk/dice.html", settings).run_walk(40);
    output.assert_inconclusive("exploration_insufficient");
    for expected_text in ["500", "`scroll`", "resize"] {
        output.assert_reason_contains("exploration_insufficient", expected_text);
    }
    assert_eq!(output.list_reason_texts("exploration_insufficient").len(), 3, "{output}");
}
