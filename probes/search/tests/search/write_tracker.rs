//! Detection of controls that depend on blocked writes.

use soakd_config::Action;
use soakd_probes::protocol::calls::{Control, Observation};
use soakd_search::WriteTracker;

use crate::support::create_click;

fn create_screen(labels: &[&str]) -> Observation {
    let create_control = |(key, label): (u32, &&str)| Control { key, label: label.to_string(), ..Control::default() };
    Observation { controls: (0..).zip(labels).map(create_control).collect(), ..Observation::default() }
}

#[test]
fn a_control_requires_writes_only_if_at_least_half_of_its_uses_are_blocked() {
    let screen = create_screen(&["Save", "Inbox"]);
    let mut tracker = WriteTracker::default();
    for (name, has_blocked_write) in [("Save", true), ("Inbox", true), ("Inbox", false), ("Inbox", false)] {
        tracker.record_step(&create_click(name), &screen, &screen, has_blocked_write);
    }
    assert_eq!(tracker.list_controls_requiring_writes(), ["Save"]);
    let burst = Action::Burst { actions: vec![create_click("Inbox"), create_click("Save")] };
    let actions = [create_click("Save"), create_click("Inbox"), burst];
    assert_eq!(actions.map(|action| tracker.requires_blocked_write(&action, &screen)), [true, false, true]);
}

#[test]
fn a_control_that_adds_other_controls_does_not_require_writes() {
    let closed_screen = create_screen(&["Details"]);
    let open_screen = create_screen(&["Details", "Done"]);
    let mut tracker = WriteTracker::default();
    let has_blocked_write = true;
    tracker.record_step(&create_click("Details"), &closed_screen, &open_screen, has_blocked_write);
    assert!(!tracker.requires_blocked_write(&create_click("Details"), &closed_screen));
}
