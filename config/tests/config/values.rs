//! Keys, viewports, durations and URLs.

use soakd_config::{Key, Viewport, parse_duration, parse_url};

use crate::helpers::parse_state;

#[test]
fn keys_are_case_insensitive_and_normalized() {
    for (input, expected) in [
        ("arrowup", "ArrowUp"),
        ("shift + CTRL + z", "Control+Shift+z"),
        ("Cmd+Option+ENTER", "Alt+Meta+Enter"),
        ("Control++", "Control++"),
        ("+", "+"),
        ("É", "É"),
    ] {
        assert_eq!(input.parse::<Key>().unwrap().to_string(), expected);
    }
}

#[test]
fn viewport_spellings_are_normalized() {
    for (input, expected) in [
        ("1024 X 768", "1024x768"),
        ("100×8192@1", "100x8192"),
        ("390x844 @3x Touch", "390x844@3 touch"),
        ("412x915@2.63", "412x915@2.63"),
    ] {
        assert_eq!(input.parse::<Viewport>().unwrap().to_string(), expected);
    }
}

#[test]
fn duplicate_viewports_are_removed() {
    let state = parse_state("viewports = ['800x600', '640x480', '800X600']");
    assert_eq!(state.viewports, [Viewport::new(800, 600), Viewport::new(640, 480)]);
}

#[test]
fn duration_units_are_case_insensitive() {
    for (input, ms) in [
        ("150ms", 150),
        ("150MS", 150),
        ("1.5s", 1500),
        ("60 S", 60_000),
        ("1m 30s", 90_000),
        ("2 Minutes", 120_000),
        ("2MIN", 120_000),
        ("8H", 28_800_000),
    ] {
        assert_eq!(parse_duration(input).map(|duration| duration.as_millis()), Ok(ms), "{input}");
    }
}

#[test]
fn uppercase_m_unit_is_rejected_as_ambiguous() {
    assert!(parse_duration("5M").unwrap_err().to_string().contains("`m` for minutes"));
}

#[test]
fn url_scheme_defaults_to_http() {
    assert_eq!(parse_url(" LOCALHOST:3000/App ").unwrap().as_str(), "http://localhost:3000/App");
}

#[test]
fn file_path_error_suggests_the_serve_key() {
    for input in ["./dist", "/srv/app", "file:///srv/app"] {
        assert!(parse_url(input).unwrap_err().to_string().contains("serve ="), "{input}");
    }
}

#[test]
fn url_with_password_is_rejected_without_quoting_it() {
    let error = parse_url("http://ann:hunter2@localhost").unwrap_err().to_string();
    assert!(error.contains("password") && !error.contains("hunter2"));
}
