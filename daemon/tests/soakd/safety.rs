//! The safety filter, and the state settings that change it.

use crate::harness::{FixtureServer, Project};

const CLICKS_AND_KEYS: &str = "mix = { click = 3, key = 1 }";

/// Walks `safety/{page_name}.html`, asserts a pass, and returns the events that the page reported.
#[track_caller]
fn collect_walk_events(page_name: &str, state_settings: &str, step_count: u32) -> Vec<String> {
    let server = FixtureServer::start();
    Project::for_page(&server, &format!("/safety/{page_name}.html"), state_settings)
        .run_walk(step_count)
        .assert_passed();
    server.list_events()
}

#[test]
fn no_pointer_or_key_input_activates_an_unsafe_control_even_if_the_menu_selects_it() {
    let server = FixtureServer::start();
    let settings = "menu = [{ click = 'svg, span, [title], form button' }, { type = 'input' }, { click = 'nav button' }, \
                    { keys = ['Tab'], weight = 3 }, { keys = ['Enter', 'Space'], weight = 3 }]";
    // The leak search replays steps in other orders, where the focus differs, and must apply the filter too.
    Project::for_page(&server, "/safety/words.html", settings).with_leak_check().run_walk(300).assert_passed();
    assert_eq!(server.list_events(), ["safe-declined", "safe-focus", "safe-form", "safe-part-of-a-word"]);
}

#[test]
fn a_state_can_add_and_lift_words_and_selectors() {
    let settings = "mix = { click = 1 }\nsafety = { add_words = ['archive'], lift_words = ['clear'], \
                    add_selectors = ['#Launch'], lift_selectors = ['#Remove'] }";
    assert_eq!(collect_walk_events("settings", settings, 60), ["Clear", "Remove"]);
}

#[test]
fn a_close_button_is_allowed_only_in_an_element_that_the_walk_opened() {
    assert_eq!(collect_walk_events("dismiss", CLICKS_AND_KEYS, 100), ["closed-panel", "opened"]);
}

#[test]
fn a_state_can_disable_the_dismiss_exception() {
    let settings = format!("{CLICKS_AND_KEYS}\nsafety = {{ dismiss = false }}");
    assert_eq!(collect_walk_events("dismiss", &settings, 100), ["opened"]);
}

#[test]
fn client_side_routes_are_followed_and_the_document_is_never_unloaded() {
    assert_eq!(collect_walk_events("links", CLICKS_AND_KEYS, 100), ["hash", "route"]);
}

#[test]
fn no_link_is_followed_if_links_is_false_or_identity_is_set() {
    for setting in ["links = false", "identity = 'document.title'"] {
        assert_eq!(collect_walk_events("links", &format!("{CLICKS_AND_KEYS}\n{setting}"), 60), [""; 0], "{setting}");
    }
}

#[test]
fn popups_are_closed_and_downloads_are_denied() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/safety/popups.html", "mix = { click = 3, wait = 1 }").with_full_chrome();
    let home_directory = project.get_directory().to_owned();
    let project = project.with_env("HOME", home_directory);
    project.run_walk(60).assert_passed();
    assert_eq!(server.list_events(), ["download-requested", "popup-closed"]);
    assert!(project.list_files("", "ledger.txt").is_empty());
}
