//! Ablation tests: each heuristic has a page whose goal it reaches alone, and that the other three do not reach.

use soakd_config::{Action, State};
use soakd_probes::protocol::calls::{Control, Field};
use soakd_search::Heuristics;

use crate::simulation::{SimulatedPage, Walker, create_button, create_buttons, is_inside};

const SEED_COUNT: u64 = 10;
const NO_HEURISTICS: Heuristics =
    Heuristics { uses_repetition: false, uses_vocabulary: false, uses_pointer_attraction: false, uses_novelty: false };

trait GoalPage: SimulatedPage + Default {
    fn is_goal_reached(&self) -> bool;
}

/// Returns how many seeds reach the goal within `step_count` steps.
fn count_successes<Page: GoalPage>(heuristics: Heuristics, step_count: usize) -> usize {
    let state = State::default();
    let reaches_goal = |seed: &u64| {
        let mut page = Page::default();
        let mut walker = Walker::new(&state, *seed, heuristics);
        (0..step_count).any(|_| {
            walker.run_step(&mut page);
            page.is_goal_reached()
        })
    };
    (0..SEED_COUNT).filter(reaches_goal).count()
}

/// `select_flag` returns the field of the heuristic under test.
fn assert_goal_requires_heuristic<Page: GoalPage>(step_count: usize, select_flag: fn(&mut Heuristics) -> &mut bool) {
    let mut only_selected = NO_HEURISTICS;
    *select_flag(&mut only_selected) = true;
    let mut all_but_selected = Heuristics::ALL;
    *select_flag(&mut all_but_selected) = false;
    for heuristics in [Heuristics::ALL, only_selected] {
        let success_count = count_successes::<Page>(heuristics, step_count);
        assert!(success_count >= 7, "{success_count} of {SEED_COUNT} seeds succeed with {heuristics:?}");
    }
    for heuristics in [all_but_selected, NO_HEURISTICS] {
        let success_count = count_successes::<Page>(heuristics, step_count);
        assert!(success_count <= 2, "{success_count} of {SEED_COUNT} seeds succeed with {heuristics:?}");
    }
}

/// A long feed with tabs. Clicking a tab resets the scroll position.
#[derive(Default)]
struct FeedPage {
    scroll_top: i32,
}

impl SimulatedPage for FeedPage {
    fn list_controls(&self) -> Vec<Control> {
        create_buttons(["New", "Top", "Saved"])
    }

    fn handle_input(&mut self, input: &Action, control_label: &str) {
        match input {
            Action::Scroll { delta: [_, delta_y], .. } => self.scroll_top = (self.scroll_top + delta_y).max(0),
            Action::Click { .. } if !control_label.is_empty() => self.scroll_top = 0,
            _ => {}
        }
    }
}

impl GoalPage for FeedPage {
    fn is_goal_reached(&self) -> bool {
        self.scroll_top >= 2400
    }
}

#[test]
fn repetition_scrolls_to_the_end_of_a_feed() {
    assert_goal_requires_heuristic::<FeedPage>(600, |heuristics| &mut heuristics.uses_repetition);
}

/// A search that has results only for the words in its index.
#[derive(Default)]
struct SearchPage {
    has_results: bool,
}

impl SimulatedPage for SearchPage {
    fn list_controls(&self) -> Vec<Control> {
        vec![Control { field: Some(Field::default()), ..create_button("Search", 0) }, create_button("Help", 1)]
    }

    fn handle_input(&mut self, input: &Action, _control_label: &str) {
        if let Action::Type { text, .. } = input {
            self.has_results = ["river", "winter", "piano"].iter().any(|word| text.contains(word));
        }
    }
}

impl GoalPage for SearchPage {
    fn is_goal_reached(&self) -> bool {
        self.has_results
    }
}

#[test]
fn vocabulary_finds_search_results() {
    assert_goal_requires_heuristic::<SearchPage>(300, |heuristics| &mut heuristics.uses_vocabulary);
}

/// A control with a resize border of four pixels, which is not listed as a control.
#[derive(Default)]
struct ResizablePage {
    is_border_pressed: bool,
}

impl SimulatedPage for ResizablePage {
    fn list_controls(&self) -> Vec<Control> {
        vec![Control { bounds: [600, 300, 24, 16], ..create_button("Note", 0) }]
    }

    fn handle_input(&mut self, input: &Action, control_label: &str) {
        if let Action::Click { target, .. } | Action::Drag { target, .. } = input {
            self.is_border_pressed |=
                control_label.is_empty() && is_inside(target.viewport_point.unwrap(), [596, 296, 32, 24]);
        }
    }
}

impl GoalPage for ResizablePage {
    fn is_goal_reached(&self) -> bool {
        self.is_border_pressed
    }
}

#[test]
fn pointer_attraction_reaches_the_border_of_a_control() {
    assert_goal_requires_heuristic::<ResizablePage>(400, |heuristics| &mut heuristics.uses_pointer_attraction);
}

/// Nested menus in a toolbar with many other buttons. A click anywhere else closes them.
#[derive(Default)]
struct NestedMenuPage {
    open_menu_count: usize,
}

const MENU_LABELS: [&str; 3] = ["File", "Export", "Audio"];

impl SimulatedPage for NestedMenuPage {
    fn list_controls(&self) -> Vec<Control> {
        let tool_labels = (0..30).map(|index| format!("Tool {index}"));
        create_buttons(tool_labels.chain(MENU_LABELS.iter().take(self.open_menu_count + 1).map(ToString::to_string)))
    }

    fn handle_input(&mut self, input: &Action, control_label: &str) {
        if matches!(input, Action::Click { .. }) {
            self.open_menu_count =
                MENU_LABELS.iter().position(|label| *label == control_label).map_or(0, |depth| depth + 1);
        }
    }
}

impl GoalPage for NestedMenuPage {
    fn is_goal_reached(&self) -> bool {
        self.open_menu_count == MENU_LABELS.len()
    }
}

#[test]
fn novelty_opens_all_nested_menus() {
    assert_goal_requires_heuristic::<NestedMenuPage>(1500, |heuristics| &mut heuristics.uses_novelty);
}
