//! Loop detection. A detected loop is verified as in a real run: by repeating it in a fresh page.

use std::collections::BTreeSet;

use soakd_config::{Action, ClickKind, State, Target};
use soakd_probes::{Counts, Metric, Sample, protocol::calls::Control};
use soakd_search::{Heuristics, Loop, StepHistory};

use crate::{
    simulation::{SimulatedPage, Walker, create_button},
    support::create_target,
};

const TOGGLE_LABELS: [&str; 8] = ["Bold", "Italic", "Grid", "Loop", "Mute", "Solo", "Snap", "Dark"];
const STEPS_PER_SAMPLE: u64 = 8;
/// A real run has time to verify only the first few loops.
const VERIFIED_LOOP_COUNT: usize = 5;

/// An empty string means no view.
struct ButtonSpec {
    label: &'static str,
    parent_view: &'static str,
    opened_view: &'static str,
    closed_view: &'static str,
}

const BUTTONS: [ButtonSpec; 10] = [
    ButtonSpec { label: "Details", parent_view: "", opened_view: "panel", closed_view: "" },
    ButtonSpec { label: "Close", parent_view: "panel", opened_view: "", closed_view: "panel" },
    ButtonSpec { label: "Start", parent_view: "", opened_view: "first page", closed_view: "" },
    ButtonSpec { label: "Next", parent_view: "first page", opened_view: "second page", closed_view: "first page" },
    ButtonSpec { label: "Finish", parent_view: "second page", opened_view: "", closed_view: "second page" },
    ButtonSpec { label: "Refresh", parent_view: "", opened_view: "", closed_view: "" },
    ButtonSpec { label: "Help", parent_view: "", opened_view: "", closed_view: "" },
    ButtonSpec { label: "Advanced", parent_view: "", opened_view: "tab", closed_view: "" },
    ButtonSpec { label: "Preview", parent_view: "tab", opened_view: "preview", closed_view: "" },
    ButtonSpec { label: "Done", parent_view: "preview", opened_view: "", closed_view: "preview" },
];

/// Has toggles, a panel, a three-step wizard, a tooltip, a button with no visible effect, and a tab with a panel.
#[derive(Clone, Default)]
struct LeakingApp {
    /// The control that leaks a listener whenever it has an effect.
    leaking_label: &'static str,
    open_views: BTreeSet<&'static str>,
    listener_count: i64,
}

impl SimulatedPage for LeakingApp {
    fn list_controls(&self) -> Vec<Control> {
        let buttons = BUTTONS.iter().map(|button| (button.label, button.parent_view));
        let toggles = TOGGLE_LABELS.map(|label| (label, ""));
        buttons
            .chain(toggles)
            .enumerate()
            .filter(|(_, (_, parent_view))| parent_view.is_empty() || self.open_views.contains(parent_view))
            .map(|(index, (label, _))| create_button(label, index))
            .collect()
    }

    fn list_content(&self) -> Vec<String> {
        self.open_views.iter().map(|view| format!("showing {view}")).collect()
    }

    fn handle_input(&mut self, input: &Action, control_label: &str) {
        let has_effect = match input {
            Action::Hover { .. } if control_label == "Help" => self.open_views.insert("tooltip"),
            Action::Hover { .. } => {
                self.open_views.remove("tooltip");
                false
            }
            Action::Click { kind: ClickKind::Single, .. } => self.handle_click(control_label),
            _ => false,
        };
        if has_effect && control_label == self.leaking_label {
            self.listener_count += 1;
        }
    }
}

impl LeakingApp {
    /// Returns whether the click had an effect.
    fn handle_click(&mut self, control_label: &str) -> bool {
        if let Some(toggle) = TOGGLE_LABELS.iter().find(|label| **label == control_label) {
            return self.open_views.remove(toggle) || self.open_views.insert(toggle);
        }
        match BUTTONS.iter().find(|button| button.label == control_label) {
            None | Some(ButtonSpec { label: "Help", .. }) => false,
            Some(ButtonSpec { label: "Start", .. }) if self.open_views.contains("second page") => false,
            Some(button) => {
                self.open_views.remove(button.closed_view);
                button.opened_view.is_empty() || self.open_views.insert(button.opened_view)
            }
        }
    }
}

fn record_walk(mut app: LeakingApp, seed: u64, step_count: u64) -> StepHistory {
    let state = State::default();
    let mut history = StepHistory::new(&state.viewports, &app.observe());
    let mut walker = Walker::new(&state, seed, Heuristics::ALL);
    for step in 0..step_count {
        if step % STEPS_PER_SAMPLE == 0 {
            let mut counts = Counts::default();
            counts[Metric::Listeners] = app.listener_count;
            history.add_sample(Sample { at_ms: step * 10, step, counts });
        }
        let action = walker.run_step(&mut app);
        history.record_step(&action, None, &app.observe());
    }
    history
}

fn reproduces_leak(mut app: LeakingApp, Loop { prefix, steps }: &Loop) -> bool {
    for action in prefix.iter().chain(steps.iter().cycle().take(steps.len() * 20)) {
        app.execute_action(action);
    }
    app.listener_count >= 19
}

fn assert_leaking_loop_is_found(leaking_label: &'static str, max_loop_length: usize) {
    let app = LeakingApp { leaking_label, ..LeakingApp::default() };
    for seed in 0..5 {
        let mut loops = record_walk(app.clone(), seed, 600).find_loops();
        loops.truncate(VERIFIED_LOOP_COUNT);
        let descriptions: Vec<_> = loops
            .iter()
            .map(|Loop { prefix, steps }| {
                format!("{} | {}", Action::format_sequence(prefix), Action::format_sequence(steps))
            })
            .collect();
        let is_found = loops
            .iter()
            .any(|candidate| candidate.steps.len() <= max_loop_length && reproduces_leak(app.clone(), candidate));
        assert!(is_found, "seed {seed}: {descriptions:#?}");
    }
}

#[test]
fn an_open_close_loop_is_found() {
    assert_leaking_loop_is_found("Details", 2);
}

#[test]
fn a_leaking_toggle_is_found_among_other_toggles() {
    assert_leaking_loop_is_found("Snap", 2);
}

#[test]
fn a_loop_of_three_steps_is_found() {
    // It may include one irrelevant step, which shrinking would remove.
    assert_leaking_loop_is_found("Next", 4);
}

#[test]
fn a_hover_is_found_with_its_inverse_action() {
    assert_leaking_loop_is_found("Help", 2);
}

#[test]
fn a_click_with_no_visible_effect_is_found() {
    assert_leaking_loop_is_found("Refresh", usize::MAX);
}

#[test]
fn a_loop_inside_a_tab_is_found_with_its_prefix() {
    assert_leaking_loop_is_found("Preview", 2);
}

#[test]
fn shortcuts_of_a_trail_that_ends_inside_a_tab_contain_the_prefix_once() {
    let prefixes = record_walk(LeakingApp::default(), 1, 600).prefix_index;
    // Trails are written as the names of the clicked buttons, separated by spaces.
    let list_shortcuts = |names: &str| -> Vec<String> {
        let create_click = |name| Action::new_click(Target { role: "button".into(), ..create_target(name) });
        let trail: Vec<_> = names.split(' ').map(create_click).collect();
        let format_trail = |steps: &Vec<Action>| {
            steps.iter().filter_map(Action::get_target).map(|target| target.name.as_str()).collect::<Vec<_>>().join(" ")
        };
        prefixes.list_shortcuts(&trail).iter().map(format_trail).collect()
    };
    assert_eq!(
        list_shortcuts("Advanced Bold Grid Mute Solo Preview Done"),
        ["Advanced Preview Done", "Advanced Mute Solo Preview Done"]
    );
    assert!(list_shortcuts("Advanced Bold Grid Mute Solo Snap").is_empty());
    assert!(list_shortcuts("Advanced Preview Done").is_empty());
}

#[test]
fn loops_are_found_after_the_oldest_steps_are_evicted() {
    let app = LeakingApp { leaking_label: "Preview", ..LeakingApp::default() };
    let history = record_walk(app.clone(), 1, 10_500);
    assert!(history.iter_actions().count() < 10_500);
    assert!(history.find_steepest_segment().is_some());
    assert!(
        history.find_loops().iter().take(VERIFIED_LOOP_COUNT).any(|candidate| reproduces_leak(app.clone(), candidate))
    );
}

#[test]
fn an_empty_walk_has_no_loops() {
    let history = record_walk(LeakingApp::default(), 1, 0);
    assert_eq!(history.find_loops(), []);
    assert_eq!(history.find_steepest_segment(), None);
}
