//! Golden tests of finding ids. The expected values are those of soakd 0.3.0.
//!
//! Users write ids into `[[mute]]` entries, so changing an expected value would unmute their findings.

use soakd_config::{Action, Key, Target};
use soakd_probes::{
    FindingKey, Metric, RuleId, TransportCheck,
    leak::{heap::CollectionName, retainer::Retainer},
    stack::{compute_error_key, parse_stack},
};

use crate::support::{create_collection_retainer, create_traced_retainer, create_variable_name};

const STATE_NAME: &str = "home";
const SOURCE_STACK: &str = "Error\n    at open (http://localhost:5173/src/panel.js:12:5)";
const BUNDLE_STACK: &str = "Error\n    at Xte (http://localhost:4173/assets/index-D4W7Q5SJ.js:1:2900)";
const LIBRARY_STACK: &str = "Error
    at bind (http://localhost:5173/node_modules/flatpickr/flatpickr.js:40:3)
    at init (http://localhost:5173/node_modules/flatpickr/flatpickr.js:9:3)
    at open (http://localhost:5173/src/panel.js:12:5)";
const LISTENER_LABEL: &str = "`resize` listener on window";

fn get_leak_id(retainer: &Retainer) -> String {
    retainer.to_finding_key().to_id(STATE_NAME)
}

fn get_specific_leak_id(retainer: &Retainer) -> String {
    retainer.to_specific_finding_key().to_id(STATE_NAME)
}

#[test]
fn rule_and_transport_ids_are_stable() {
    for (rule_id, expected_id) in [
        (RuleId::Named("notes are conserved".into()), "rule-c6bcfcfbd7"),
        (RuleId::InitialValue("notes".into()), "rule-758570c1e3"),
        (RuleId::Identity, "rule-7057d8565e"),
        (RuleId::Ready, "rule-6f7c2bbafe"),
        (RuleId::Viewport, "rule-0ee92cf877"),
        (RuleId::ExternalRequest { origin: "https://example.com".into() }, "rule-407892e6b0"),
        (RuleId::Transport(TransportCheck::Ticks), "transport-bab3066ec1"),
        (RuleId::Transport(TransportCheck::Subscriptions), "transport-367f8cb82e"),
        (RuleId::Transport(TransportCheck::UnreportedClock), "transport-11dd37ada9"),
        (RuleId::Transport(TransportCheck::Rest), "transport-7baae5967f"),
        (RuleId::Transport(TransportCheck::Latency), "transport-23cde83479"),
    ] {
        assert_eq!(FindingKey::from_rule(&rule_id).to_id(STATE_NAME), expected_id, "{rule_id:?}");
    }
}

#[test]
fn an_id_depends_on_the_state_name() {
    let rule_key = FindingKey::from_rule(&RuleId::Named("notes are conserved".into()));
    assert_eq!(rule_key.to_id("editing"), "rule-6a79ef3b23");
    let transport_key = FindingKey::from_rule(&RuleId::Transport(TransportCheck::Ticks));
    assert_eq!(transport_key.to_id("lecture/été"), "transport-26fdf0a728");
}

#[test]
fn error_ids_are_stable() {
    for (message, stack, expected_id) in [
        ("TypeError: no note 17", "at Roll.draw (http://localhost:4173/index-BxK3a9Qz.js:1:900)", "error-b2ea1cdd20"),
        ("Error: cannot save\nsecond line", SOURCE_STACK, "error-5892e755c9"),
        ("TypeError: e.play is not a function", BUNDLE_STACK, "error-3a6dc7f910"),
        ("Error: cannot load /assets/mixer-A3WyRHNc.js", "", "error-72500c5ae4"),
    ] {
        let error_key = compute_error_key(message, &parse_stack(stack));
        assert_eq!(FindingKey::from_error_key(error_key).to_id(STATE_NAME), expected_id, "{message}");
    }
}

#[test]
fn crash_and_hang_ids_are_stable() {
    assert_eq!(FindingKey::from_crash().to_id(STATE_NAME), "crash-7c43a07ad7");
    assert_eq!(FindingKey::from_hang().to_id(STATE_NAME), "hang-7c43a07ad7");
}

#[test]
fn visual_ids_are_stable() {
    for (checkpoint_name, viewport, expected_id) in
        [("opening", "1280x800", "visual-bfb0dce2c3"), ("checkout/paid", "390x844@2.5 touch", "visual-5b86fbb4e0")]
    {
        assert_eq!(
            FindingKey::from_screenshot(checkpoint_name, viewport.parse().unwrap()).to_id(STATE_NAME),
            expected_id
        );
    }
}

#[test]
fn ids_of_traced_retainers_are_stable() {
    for (kind, label, expected_id) in [
        ("element", "div.tooltip", "leak-7ebad895fe"),
        ("listener", "`resize` listener on window", "leak-d61bbb6bf1"),
        ("interval", "250", "leak-beca7bccab"),
        ("timeout", "40", "leak-beca7bccab"),
        ("frame", "", "leak-3df1ff78e1"),
        ("observers", "ResizeObserver", "leak-80c07a719c"),
        ("workers", "Worker", "leak-873a9ec76f"),
        ("sockets", "WebSocket", "leak-4bce550274"),
        ("audio_contexts", "AudioContext", "leak-c0c1b5b85b"),
    ] {
        let retainer = create_traced_retainer(kind, label, "() => fit(el)", SOURCE_STACK);
        assert_eq!([get_leak_id(&retainer), get_specific_leak_id(&retainer)], [expected_id; 2], "{kind}");
    }
}

#[test]
fn the_id_of_a_retainer_in_a_library_is_stable() {
    let retainer = create_traced_retainer("listener", LISTENER_LABEL, "", LIBRARY_STACK);
    assert_eq!(get_leak_id(&retainer), "leak-83a19e9d5c");
}

#[test]
fn ids_of_traced_retainers_in_minified_code_are_stable() {
    let retainer = create_traced_retainer("listener", LISTENER_LABEL, "()=>t(e,innerWidth)", BUNDLE_STACK);
    assert_eq!(get_leak_id(&retainer), "leak-6070bb7674");
    assert_eq!(get_specific_leak_id(&retainer), "leak-24d0237a4c");

    let long_source = format!("function(e){{{}}}", "e.style.top=f(e.y);".repeat(5));
    let retainer = create_traced_retainer("interval", "250", &long_source, BUNDLE_STACK);
    assert_eq!(get_leak_id(&retainer), "leak-890ded9994");
}

#[test]
fn ids_of_collections_are_stable() {
    for (name, expected_id) in [
        (create_variable_name("Set", "store.subscribers"), "leak-1bab0fa67d"),
        (CollectionName::PendingTimers, "leak-6dfac67536"),
        (CollectionName::Unnamed { class: "<div>".into() }, "leak-cc0d628509"),
        (CollectionName::BrowserInternal, "leak-2aa7eedbf6"),
    ] {
        for stack in ["", SOURCE_STACK, BUNDLE_STACK] {
            let retainer = create_collection_retainer(name.clone(), &["Window"], stack);
            assert_eq!([get_leak_id(&retainer), get_specific_leak_id(&retainer)], [expected_id; 2], "{name} {stack}");
        }
    }
}

#[test]
fn ids_of_collections_with_minified_names_are_stable() {
    let retainer = create_collection_retainer(create_variable_name("Xe", "a.items"), &["Window"], BUNDLE_STACK);
    assert_eq!(get_leak_id(&retainer), "leak-d984df421c");
    assert_eq!(get_specific_leak_id(&retainer), "leak-d35a479722");
}

#[test]
fn the_id_of_a_collection_without_a_retainer_path_is_stable() {
    let retainer = create_collection_retainer(create_variable_name("Array", "n"), &[], BUNDLE_STACK);
    assert_eq!(get_leak_id(&retainer), "leak-1acaad7cb2");
}

#[test]
fn ids_of_window_limits_are_stable() {
    let ids = Metric::ALL.map(|metric| FindingKey::from_limit(metric).to_id(STATE_NAME));
    assert_eq!(
        ids,
        [
            "leak-1e7678f544",
            "leak-5b9007109e",
            "leak-a4d2d1f267",
            "leak-26bbf129d2",
            "leak-df1bf74fe9",
            "leak-8a5f77d788",
            "leak-6e592f0ec1",
            "leak-9b97ed03e2",
            "leak-29f06cb47c",
            "leak-ffccf6d0d3",
            "leak-1d4c3f509d",
            "leak-ef19ab9277",
            "leak-220bab2fb7"
        ]
    );
}

#[test]
fn ids_of_leaks_without_a_retainer_are_stable() {
    let get_id = |steps: &[Action]| FindingKey::from_loop_steps(steps).to_id(STATE_NAME);
    let create_click = |name: &str| Action::new_click(Target { name: name.into(), ..Target::default() });
    let press_escape = Action::Key { key: Key::new("Escape"), target: None };
    assert_eq!(get_id(&[create_click("Details"), press_escape]), "leak-0ad802ff9f");
    // The text of these steps has 240 characters, the most that is not truncated, and then one more.
    assert_eq!(get_id(&[create_click(&"é".repeat(234))]), "leak-3e97711a23");
    assert_eq!(get_id(&[create_click(&"é".repeat(235))]), "leak-387cf8cf1c");
}
