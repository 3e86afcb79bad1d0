//! Runs every check on pages whose correct verdict is known: those in `tests/pages/leaks.tsv`, and the bug-free demo.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{
    CommandOutput, FixtureServer, LONG_BUDGET, Project, SCENARIO_HEADER, assert_tests_match_table, define_table_tests,
    format_click, format_wait, parse_table,
};

const CORPUS_TSV: &str = include_str!("../pages/leaks.tsv");
const DEMO_CONFIG_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/demo/soakd.toml");
const MAX_LEAK_TRAIL_STEPS: usize = 4;
const MIN_LEAK_ITERATIONS: u32 = 20;

struct CorpusPage {
    /// Relative to `tests/pages`.
    path: &'static str,
    /// The file name without its extension.
    name: &'static str,
    /// `leak` or `clean`.
    expected_verdict: &'static str,
    /// The steps of the loop that the page is about, separated by spaces.
    loop_steps: &'static str,
}

fn list_pages() -> impl Iterator<Item = CorpusPage> {
    let rows = parse_table(CORPUS_TSV, ["page", "expect", "grows", "one loop"]).into_iter();
    rows.map(|[path, expected_verdict, _, loop_steps]| {
        let name = Path::new(path).file_stem().unwrap().to_str().unwrap();
        CorpusPage { path, name, expected_verdict, loop_steps }
    })
}

fn find_page(name: &str) -> CorpusPage {
    list_pages().find(|page| page.name == name).unwrap()
}

/// Gives soakd only the page's URL and the budget.
fn walk_page(server: &FixtureServer, page: &CorpusPage, step_count: u32) -> CommandOutput {
    let project = Project::new().with_configured_checks();
    project.write_file("soakd.toml", &format!("defaults.{LONG_BUDGET}"));
    project.walk_url(&server.get_url(&format!("/{}", page.path)), step_count)
}

/// Asserts that each leak of the page is reported once, with a short trail and the location of its retainer.
fn check_leaking_page(name: &str) {
    // Only one step in fifty is a resize.
    let step_count = if name == "resize-observer" { 700 } else { 250 };
    let expected_count = if name == "two-leaks" { 2 } else { 1 };
    // No code adds to the head of a linked list, so that retainer has a name and no source location.
    let expected_retainer = if name == "linked-list" { "`log.head`".to_owned() } else { format!("{name}.html:") };

    let output = walk_page(&FixtureServer::start(), &find_page(name), step_count);
    let findings = output.assert_exit_code(1).list_findings();
    assert_eq!(findings.len(), expected_count, "{output}");
    for leak in findings {
        assert_eq!(leak.kind, "leak", "{output}");
        assert!(leak.trail_step_count <= MAX_LEAK_TRAIL_STEPS, "{output}");
        assert!(leak.iteration_count >= Some(MIN_LEAK_ITERATIONS), "{output}");
        leak.assert_summary_contains(&expected_retainer);
    }
}

/// Returns the code of the note that explains the page's growth, or `None` if a walk need not investigate any growth.
fn get_expected_note(name: &str) -> Option<&'static str> {
    match name {
        "bounded-cache" | "cache-of-500" | "capped-poll" => Some("growth_plateau"),
        "expiring-cache" => Some("growth_released"),
        "filtered-tasks" => Some("growth_content"),
        "lazy-setup" => Some("growth_finite"),
        "slide-deck" => Some("growth_finite"),
        "typing" => Some("growth_browser_owned"),
        _ => None,
    }
}

/// A pass alone does not show that the page's loop was measured. Either the walk's note shows it, or the loop is
/// measured again as a scenario.
fn check_clean_page(name: &str) {
    let server = FixtureServer::start();
    let page = find_page(name);
    let output = walk_page(&server, &page, 150);
    output.assert_passed();
    match get_expected_note(name) {
        Some(reason_code) => output.assert_note(reason_code),
        None => measure_loop(&server, &page).assert_passed(),
    };
}

fn measure_loop(server: &FixtureServer, page: &CorpusPage) -> CommandOutput {
    let settings = format!("checks = ['leaks', 'errors']\n{LONG_BUDGET}");
    let project = Project::for_page(server, &format!("/{}", page.path), &settings);
    let steps: Vec<_> = match page.name {
        // Growth on a canvas is classified as content by the name in the step's target, which a selector lacks.
        "canvas-shapes" => vec![format_click("Add shape")],
        _ => page.loop_steps.split(' ').map(format_loop_step).collect(),
    };
    project.write_scenario("loop", &[SCENARIO_HEADER, r#"{"loop": true}"#, &steps.join("\n")]);
    project.run_without_walk()
}

/// Converts a step in the notation of `leaks.tsv` to a scenario line.
fn format_loop_step(notation: &str) -> String {
    let create_target = |selector: &str| -> Value { json!({"selector": selector}) };
    match notation.split_once(':') {
        None if notation == "idle" => format_wait(60_000),
        None => json!({"do": "click", "target": create_target(notation)}).to_string(),
        // The drag ends below the body.
        Some(("drag", selector)) => {
            json!({"do": "drag", "target": create_target(selector), "by": [0, 300]}).to_string()
        }
        Some(_) => panic!("unsupported loop step `{notation}`"),
    }
}

fn check_demo_state(name: &str) {
    let output = Project::new().run_soakd(&format!("demo --clean --state {name} --seed 1 --steps 80"));
    assert_eq!(output.assert_passed().get_runs().len(), 1);
}

mod leaking_pages {
    super::define_table_tests!(super::check_leaking_page:
        after_a_request, audio_buffers, behind_a_cache, detached_registry, drag_handlers, frame_loop, hidden_messages,
        hover_tooltip, idle_poll, interval, key_shortcut, keyed_object, linked_list, lost_frames, renamed_button,
        resize_observer, route_change, store_subscriber, style_tags, three_steps, timeout_chain, two_leaks, two_ways_in,
        window_listener,
    );
}

mod clean_pages {
    super::define_table_tests!(super::check_clean_page:
        bounded_cache, cache_of_500, canvas_shapes, capped_poll, churn, console_log, drag_off_the_edge, expiring_cache,
        fading_rows, filtered_tasks, growing_list, iframe_timer, lazy_setup, short_lived_toasts, slide_deck,
        stacked_menus, too_fast, typing, weak_registry,
    );
}

mod demo_states {
    super::define_table_tests!(super::check_demo_state:
        dense, details, drawing, eight_bars, fields, keyboard_editing, phone, playback, pointer_editing, read_only,
        sixteen_bars, stopping,
    );
}

#[test]
fn every_corpus_page_has_a_test() {
    let list_names = |verdict| list_pages().filter(move |page| page.expected_verdict == verdict).map(|page| page.name);
    assert_tests_match_table(leaking_pages::TEST_NAMES, list_names("leak"));
    assert_tests_match_table(clean_pages::TEST_NAMES, list_names("clean"));
    assert_eq!(list_pages().count(), leaking_pages::TEST_NAMES.len() + clean_pages::TEST_NAMES.len());
}

#[test]
fn every_demo_state_has_a_test() {
    let config = soakd_config::Config::load(Path::new(DEMO_CONFIG_PATH)).unwrap();
    let enabled_states = config.states.iter().filter(|state| state.skip_reason.is_none());
    assert_tests_match_table(demo_states::TEST_NAMES, enabled_states.map(|state| &*state.name));
}
