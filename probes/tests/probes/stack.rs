//! Stack trace parsing, frame keys and source maps.

use soakd_probes::stack::{
    SourceMap, StackFrame, compute_error_key, describe_stack, parse_overflow_stack, parse_stack,
};

fn create_frame(function: &str, path: &str, line: u32, column: u32) -> StackFrame {
    StackFrame { function: function.into(), url: format!("http://localhost:4173/{path}"), line, column }
}

#[test]
fn parse_stack_reads_every_frame_format_and_keeps_only_the_frames_of_the_app() {
    let trace = "TypeError: no note at 3:4
    at addEventListener (soakd://hooks:10:2)
    at HTMLButtonElement.open [as onclick] (http://localhost:4173/panel.js?v=2:12:5)
    at Array.forEach (<anonymous>)
    at new Panel (http://localhost:4173/(shop)/panel.js:3:1)
    at eval (eval at run (http://localhost:4173/app.js:1:1), <anonymous>:1:1)
    at Object.<anonymous> (http://localhost:4173/app.js:7:9)
    at async Promise.all (index 0)
    at async http://localhost:4173/:40:3";
    assert_eq!(
        parse_stack(trace),
        [
            create_frame("open", "panel.js?v=2", 12, 5),
            create_frame("new Panel", "(shop)/panel.js", 3, 1),
            create_frame("", "app.js", 7, 9),
            create_frame("", "", 40, 3),
        ]
    );
}

#[test]
fn a_location_includes_the_column_only_in_minified_code() {
    assert_eq!(create_frame("", "js/my%20panel.js?from=a/b", 12, 5).format_location(), "my panel.js:12");
    assert_eq!(create_frame("", "app.js", 1, 48_211).format_location(), "app.js:1:48211");
    assert_eq!(create_frame("", "#/songs", 40, 3).format_location(), "index.html:40");
}

#[test]
fn a_library_frame_is_described_with_its_caller_in_the_app() {
    let app_frame = create_frame("", "booking.js", 12, 1);
    let library_stack =
        [create_frame("", "node_modules/picker.js", 40, 1), create_frame("", "dom.min.js", 1, 1), app_frame.clone()];
    assert_eq!(describe_stack(&library_stack), "picker.js:40, called from booking.js:12");
    assert_eq!(describe_stack(&[app_frame, create_frame("", "main.js", 1, 1)]), "booking.js:12");
}

#[test]
fn a_frame_key_is_equal_across_builds() {
    for (bundle_names, source_name) in [
        (["index-BxK3a9Qz.js", "index-B-x3kd9a.js", "index-Dq_7fh2-.js"], "index.js"),
        (["main.3fa9c01b.js", "main.77e1d0c2b4a5f6e8.js", "main.js?t=17"], "main.js"),
    ] {
        let expected_key = create_frame("", source_name, 7, 1).stable_key();
        for (bundle_name, function) in bundle_names.into_iter().zip(["a", "Xe", ""]) {
            assert_eq!(create_frame(function, bundle_name, 1, 900).stable_key(), expected_key, "{bundle_name}");
        }
    }
}

#[test]
fn a_frame_key_differs_by_file_and_by_function() {
    let get_key = |function, path| create_frame(function, path, 1, 1).stable_key();
    assert_ne!(get_key("open", "date-picker.js"), get_key("open", "date-selector.js"));
    assert_ne!(get_key("open", "panel.js"), get_key("draw", "panel.js"));
}

#[test]
fn an_error_key_depends_on_the_words_and_the_frame_but_not_on_numbers() {
    let get_key = |message, function| compute_error_key(message, &[create_frame(function, "app.js", 1, 1)]);
    let key = get_key("Error: no note 17 in bar a3f9\nnear C", "draw");
    assert_eq!(key, get_key("Error: no note 2.5 in bar 77c0\nnear D", "draw"));
    assert_ne!(key, get_key("Error: no rest 17 in bar a3f9", "draw"));
    assert_ne!(key, get_key("Error: no note 17 in bar a3f9", "play"));
}

#[test]
fn a_source_map_gives_the_original_position() {
    // Maps 1:1 to a.ts:1:1, and 1:11 to panel.ts:12:3.
    let json = br#"{"version":3,"sources":["a.ts","src/panel.ts"],"names":[],"mappings":"AAAA,UCWE"}"#;
    let source_map = SourceMap::parse(json).unwrap();
    let map_position = |line, column| create_frame("e", "app.js", line, column).apply_source_map(&source_map);
    assert_eq!(map_position(1, 10).unwrap().format_location(), "a.ts:1");
    assert_eq!(map_position(1, 11).unwrap().to_string(), "src/panel.ts:12:3");
    assert_eq!(map_position(0, 0), None);
}

#[test]
fn a_line_without_mappings_is_not_mapped() {
    let source_map = SourceMap::parse(br#"{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAAA"}"#).unwrap();
    assert_eq!(create_frame("", "app.js", 9, 1).apply_source_map(&source_map), None);
}

#[test]
fn html_is_rejected_as_a_source_map() {
    assert!(SourceMap::parse(b"<!doctype html>").is_none());
}

#[test]
fn the_last_source_mapping_url_of_a_script_is_used() {
    let script = b"'//# sourceMappingURL=old.map'\xff\r\n//# sourceMappingURL=app.js.map\r\n";
    assert_eq!(SourceMap::find_url(script).as_deref(), Some("app.js.map"));
    assert_eq!(SourceMap::find_url(b"run()"), None);
}

#[test]
fn a_stack_overflow_starts_at_the_same_recursive_call_wherever_it_occurs() {
    let functions = ["helper"].into_iter().chain(["Tree.down", "Tree.across"].repeat(9));
    let full_stack: Vec<_> = functions.map(|function| create_frame(function, "a.js", 1, 1)).collect();
    let get_first_line = |message: &str, printed_frames: &[(&str, u32)]| {
        let printed_stack: String = printed_frames
            .iter()
            .map(|(function, line)| format!("\n    at {function} (http://localhost:4173/a.js:{line}:3)"))
            .collect();
        parse_overflow_stack(message, &full_stack, &printed_stack).map(|frames| frames[0].line)
    };
    let overflow = "RangeError: Maximum call stack size exceeded";
    assert_eq!(get_first_line(overflow, &[("helper", 4), ("down", 7), ("across", 11), ("down", 8)]), Some(11));
    assert_eq!(get_first_line(overflow, &[("across", 10), ("down", 8), ("across", 11)]), Some(11));
    assert_eq!(get_first_line(overflow, &[("helper", 4)]), Some(4));
    assert_eq!(get_first_line(overflow, &[]), None);
    assert_eq!(get_first_line("RangeError: Invalid time value", &[("helper", 4), ("down", 7)]), None);
}
