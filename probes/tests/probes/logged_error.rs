//! Classification of logged errors, with stacks that resemble those of production builds of frameworks.

use soakd_probes::{page::logged_error::LoggedError, stack};

const PROGRAMMING_ERROR: &str = "TypeError: x is not a function";
const APPLICATION_ERROR: &str = "Error: No importer";

/// Each frame is `name:line`, innermost first.
fn format_stack(frames: &str) -> String {
    let format_frame = |frame: &str| match frame.split_once(':').unwrap() {
        ("", line) => format!("\n    at http://app/main.js:{line}:1"),
        (name, "native") => format!("\n    at {name} (<anonymous>)"),
        (name, line) => format!("\n    at {name} (http://app/main.js:{line}:1)"),
    };
    frames.split_whitespace().map(format_frame).collect()
}

fn is_unhandled(
    message: &str,
    throw_frames: &str,
    log_frames: &str,
    label: Option<&str>,
    follows_failed_request: bool,
) -> bool {
    let log_stack = &stack::parse_stack(&format_stack(log_frames));
    let printed_stack = &format_stack(throw_frames);
    LoggedError { message, printed_stack, log_stack, label, follows_failed_request }.is_unhandled()
}

#[test]
fn an_error_that_passes_through_a_generic_reporter_is_unhandled() {
    for message in [PROGRAMMING_ERROR, APPLICATION_ERROR] {
        assert!(is_unhandled(message, "save:1 call:2 invoke:3", "log:7 handle:8 call:9 invoke:3", None, false));
        assert!(is_unhandled(message, "save:1", "log:7 handle:8 :9", Some("ERROR"), false));
        assert!(is_unhandled(message, "save:1 call:2 :3", "log:6 :7 handle:8 call:9 :3", Some("ERROR"), false));
        assert!(is_unhandled(message, ":1 :2", ":9", None, false));
    }
    assert!(is_unhandled(PROGRAMMING_ERROR, "save:1", "log:7 handle:8 :9", Some("[app]"), true));
}

#[test]
fn an_error_that_the_app_catches_is_handled() {
    assert!(!is_unhandled(PROGRAMMING_ERROR, "save:1 :3", "save:2 :3", None, false));
    assert!(!is_unhandled(PROGRAMMING_ERROR, "read:1 save:2", "save:3", Some("Could not save"), false));
    assert!(!is_unhandled(APPLICATION_ERROR, "validate:1 save:2", "save:3", None, false));
    assert!(!is_unhandled(APPLICATION_ERROR, ":1 Array.forEach:native save:2", "save:3", None, false));
    assert!(!is_unhandled(
        "TypeError: Failed to construct 'URL': Invalid URL",
        "parse:1 save:2",
        "save:3",
        None,
        false
    ));
}

#[test]
fn a_logged_request_failure_is_handled() {
    assert!(!is_unhandled("Error: Status 500", "load:1", "write:7 error:8 :9", None, true));
    assert!(!is_unhandled("TypeError: Failed to fetch", "load:1", "write:7 error:8 :9", None, false));
}
