//! The safety filter and the menu condition filter.

use soakd_config::{Action, ActionKind, Interruption, Key};
use soakd_search::safety::{MenuConditionFilter, build_safety_filter};

use crate::support::{create_key_press, create_target, parse_state};

#[test]
fn the_documented_words_are_withheld_by_default() {
    let filter = build_safety_filter(&parse_state(""));
    assert_eq!(
        filter.withheld_words.join(", "),
        "close, delete, erase, remove, reset, clear, discard, destroy, revoke, unlink, unsubscribe, sign out, \
         log out, logout, pay, buy, purchase, send, publish"
    );
    assert!(filter.allows_close_buttons);
    assert!(filter.allows_links);
}

#[test]
fn add_words_and_lift_words_ignore_case_and_spacing() {
    let default_words = build_safety_filter(&parse_state("")).withheld_words;
    let state = parse_state("safety = { add_words = [' Launch  NOW', ''], lift_words = ['LOGOUT'] }");
    let words = build_safety_filter(&state).withheld_words;
    assert_eq!(words.iter().filter(|word| !default_words.contains(word)).collect::<Vec<_>>(), ["launch now"]);
    assert_eq!(default_words.iter().filter(|word| !words.contains(word)).collect::<Vec<_>>(), ["log out", "logout"]);
}

#[test]
fn the_filter_has_the_configured_selectors_and_dismiss_setting() {
    let state_toml = "confine = '#roll'\nsafety = { add_selectors = ['.a'], lift_selectors = ['.b'], dismiss = false }";
    let filter = build_safety_filter(&parse_state(state_toml));
    assert_eq!(filter.withheld_selectors, [".a"]);
    assert_eq!(filter.allowed_selectors, [".b"]);
    assert_eq!(filter.confine_selector.as_deref(), Some("#roll"));
    assert!(!filter.allows_close_buttons);
}

#[test]
fn a_false_menu_condition_on_a_click_disables_clicks_and_drags() {
    let state = parse_state("menu = [{ click = '.grid', when = 'a' }]");
    let list_disabled_selectors = |is_enabled, kind| {
        MenuConditionFilter { state: &state, menu_condition_results: &[is_enabled] }.list_disabled_selectors(kind)
    };
    assert_eq!(list_disabled_selectors(false, ActionKind::Click), [".grid"]);
    assert_eq!(list_disabled_selectors(false, ActionKind::Drag), [".grid"]);
    assert!(list_disabled_selectors(false, ActionKind::Hover).is_empty());
    assert!(list_disabled_selectors(true, ActionKind::Click).is_empty());
}

#[test]
fn an_enabled_entry_overrides_a_false_menu_condition() {
    let state = parse_state("menu = [{ click = '.grid', when = 'a' }, { drag = '.grid' }]");
    let filter = MenuConditionFilter { state: &state, menu_condition_results: &[false, true] };
    assert_eq!(filter.list_disabled_selectors(ActionKind::Click), [".grid"]);
    assert!(filter.list_disabled_selectors(ActionKind::Drag).is_empty());
}

#[test]
fn a_false_menu_condition_disables_its_keys_also_as_drag_interruptions() {
    let state = parse_state("menu = [{ keys = ['ArrowUp', 'Enter'], when = 'a' }, { keys = ['Enter'] }]");
    let filter = MenuConditionFilter { state: &state, menu_condition_results: &[false, true] };
    let interruption = Some(Interruption::Key(Key::new("ArrowUp")));
    assert!(filter.is_key_disabled(&create_key_press("ArrowUp")));
    assert!(filter.is_key_disabled(&Action::Drag { target: create_target("Note"), delta: [9, 9], interruption }));
    assert!(!filter.is_key_disabled(&create_key_press("Enter")));
    assert!(!filter.is_key_disabled(&create_key_press("Tab")));
}
