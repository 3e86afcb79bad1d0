//! Stable keys are equal across builds. The file names and code resemble the output of Vite, webpack and esbuild.

use proptest::prelude::*;
use soakd_probes::{
    leak::retainer::Retainer,
    stack::{compute_error_key, parse_stack},
};

use crate::support::{
    create_collection_retainer, create_proptest_config, create_traced_retainer, create_variable_name,
};

const BUNDLE_LOCATION: &str = "http://localhost:4173/assets/index-D4W7Q5SJ.js:1:2900";
const REBUILT_BUNDLE_LOCATION: &str = "http://127.0.0.1:51877/assets/index-BaDNh48e.js:1:3011";
const SOURCE_LOCATION: &str = "http://localhost:5173/src/panel.js:12:5";
/// The page truncates a callback's source to this many characters.
const MAX_SOURCE_CHARS: usize = 120;

fn get_frame_key(function: &str, location: &str) -> String {
    parse_stack(&format!("at {function} ({location})"))[0].stable_key()
}

fn get_error_key(message: &str, location: &str) -> String {
    compute_error_key(message, &parse_stack(&format!("at {location}")))
}

fn create_listener(callback_source: &str, location: &str) -> Retainer {
    let truncated_source: String = callback_source.chars().take(MAX_SOURCE_CHARS).collect();
    create_traced_retainer("listener", "`resize` listener on window", &truncated_source, &format!("at {location}"))
}

fn create_collection(class: &str, variable: &str, location: &str) -> Retainer {
    create_collection_retainer(create_variable_name(class, variable), &["Window"], &format!("at {location}"))
}

#[test]
fn a_frame_key_ignores_content_hashes() {
    for paths in [
        ["assets/date-picker-A3WyRHNc.js", "assets/date-picker-DWy5FmtV.js", "assets/date-picker-D-y_FmtV.js"],
        ["main-3HOUBL7M.js", "main-VLWCNBQR.js", "main.js?v=9"],
        ["main.47e56b4b60e95b9386de.js", "main.07c9125237e45e3da821.js", "main.deadbeef.js"],
        ["396.8e729a802a6be9b7f42e.js", "396.47e56b4b.js", "396.js"],
        ["8e729a802a6be9b7f42e.js", "47e56b4b60e95b9386de.js", "07c91252.js"],
        ["_nuxt/BxK3a9Qz.js", "_nuxt/D-y_FmtV.js", "_nuxt/abcdwxyz.js"],
        [
            "_app/immutable/nodes/2.BxK3a9Qz.js",
            "_app/immutable/nodes/2.B-x3kd9a.js",
            "_app/immutable/nodes/2.Dq7fh2a-.js",
        ],
    ] {
        let keys = paths.map(|path| get_frame_key("open", &format!("http://localhost:4173/{path}:1:900")));
        assert!(keys.iter().all(|key| *key == keys[0]), "{keys:?}");
    }
    assert_eq!(
        get_frame_key("work", "blob:http://localhost/6e1f2a4c-9b1d:3:1"),
        get_frame_key("work", "blob:http://localhost/0c77d2e1-aafe:3:1")
    );
    assert_ne!(
        get_frame_key("open", "http://localhost/Dropdown.js:3:1"),
        get_frame_key("open", "http://localhost/TodoList.js:3:1")
    );
}

#[test]
fn a_frame_key_ignores_minified_function_names_and_keeps_handwritten_ones() {
    for name in ["Xte", "$re", "nte", "new Xe"] {
        assert_eq!(get_frame_key(name, BUNDLE_LOCATION), get_frame_key("t", REBUILT_BUNDLE_LOCATION), "{name}");
    }
    assert_eq!(get_frame_key("add", BUNDLE_LOCATION), "index.js add");
    assert_eq!(get_frame_key("layout", BUNDLE_LOCATION), "index.js layout");
    assert_eq!(get_frame_key("fmt", SOURCE_LOCATION), "panel.js fmt");
}

#[test]
fn an_error_key_ignores_minified_variable_names() {
    for template in [
        "TypeError: @ is not a function",
        "TypeError: @.notes.at(...).play is not a function",
        "TypeError: (0 , @.pick) is not a function",
        "TypeError: @ is not iterable",
        "TypeError: Cannot destructure property 'id' of '@' as it is undefined.",
        "ReferenceError: Cannot access '@' before initialization",
    ] {
        let get_key = |variable, location| get_error_key(&template.replace('@', variable), location);
        assert_eq!(get_key("e", BUNDLE_LOCATION), get_key("Xte", REBUILT_BUNDLE_LOCATION), "{template}");
        assert_ne!(get_key("el", SOURCE_LOCATION), get_key("cb", SOURCE_LOCATION), "{template}");
    }
    assert_ne!(
        get_error_key("TypeError: e.on is not a function", BUNDLE_LOCATION),
        get_error_key("TypeError: e.at is not a function", BUNDLE_LOCATION)
    );
    assert_eq!(get_error_key("Error: no bar is at C", BUNDLE_LOCATION), "Error no bar is at C\nindex.js ");
}

#[test]
fn an_error_key_ignores_the_hash_and_port_of_a_chunk_url_in_the_message() {
    let get_key =
        |url| get_error_key(&format!("TypeError: Failed to fetch dynamically imported module: {url}"), BUNDLE_LOCATION);
    let key = get_key("http://localhost:4173/assets/date-picker-A3WyRHNc.js");
    assert_eq!(key, get_key("http://localhost:4174/assets/date-picker-DWyAFmtV.js"));
    assert_eq!(key, get_key("http://localhost:4173/assets/date-picker.js?t=1798880000"));
    assert_ne!(key, get_key("http://localhost:4173/assets/mixer-A3WyRHNc.js"));
}

#[test]
fn a_listener_key_ignores_minified_variable_names() {
    let long_template = format!("function(@){{{}}}", "@.style.top=`${@.y}px`,f(...@);".repeat(9));
    for template in ["()=>@(e,innerWidth)", "function(@){t(e,@.timeStamp)}", &long_template] {
        let get_key = |variable, location| create_listener(&template.replace('@', variable), location).to_finding_key();
        assert_eq!(get_key("n", BUNDLE_LOCATION), get_key("Xte", REBUILT_BUNDLE_LOCATION), "{template}");
    }
    let get_key = |source| create_listener(source, BUNDLE_LOCATION).to_finding_key();
    assert_ne!(get_key("()=>t(e,innerWidth)"), get_key("()=>t(e,innerHeight)"));
    assert_ne!(get_key("()=>t('up')"), get_key("()=>t('on')"));
}

#[test]
fn a_collection_key_ignores_minified_names_and_its_specific_key_does_not() {
    for (original, rebuilt) in [
        (create_collection("Array", "n", BUNDLE_LOCATION), create_collection("Array", "i", REBUILT_BUNDLE_LOCATION)),
        (
            create_collection("Xe", "a.items", BUNDLE_LOCATION),
            create_collection("Qt", "ee.items", REBUILT_BUNDLE_LOCATION),
        ),
    ] {
        assert_eq!(original.to_finding_key(), rebuilt.to_finding_key());
        assert_ne!(original.to_specific_finding_key(), rebuilt.to_specific_finding_key());
    }
}

#[test]
fn without_minified_names_a_retainer_key_equals_its_specific_key() {
    for retainer in [
        create_listener("() => fit(el, 'px')", SOURCE_LOCATION),
        create_listener(
            "()=>window.log.push(\"px\",innerWidth,innerHeight,scrollX,scrollY,devicePixelRatio)",
            BUNDLE_LOCATION,
        ),
        create_collection("Array", "q", SOURCE_LOCATION),
        create_collection("Set", "store.subscribers", BUNDLE_LOCATION),
    ] {
        assert_eq!(retainer.to_finding_key(), retainer.to_specific_finding_key());
    }
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn keys_of_arbitrary_text_are_equal_across_builds(text in "[aé$`'\"\\\\{}./ -]{0,24}") {
        prop_assert_eq!(
            create_listener(&text, BUNDLE_LOCATION).to_finding_key(),
            create_listener(&text, REBUILT_BUNDLE_LOCATION).to_finding_key()
        );
        let message = format!("TypeError: {text} is not a function in /{text}.js");
        prop_assert_eq!(get_error_key(&message, BUNDLE_LOCATION), get_error_key(&message, REBUILT_BUNDLE_LOCATION));
    }
}
