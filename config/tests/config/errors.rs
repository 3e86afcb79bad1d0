//! The location and wording of config errors.

use proptest::prelude::*;
use soakd_config::Config;

use crate::helpers::{EXAMPLE_CONFIG, create_proptest_config, get_config_error, parse_config};

#[test]
fn unknown_key_error_has_an_excerpt_a_caret_and_a_suggestion() {
    assert_eq!(
        get_config_error("[states.home]\n  viewport = []\n"),
        "soakd.toml:2:3: `viewport` is not known here; did you mean `viewports`?\n  |   viewport = []\n  |   ^"
    );
}

#[test]
fn misspelled_key_gets_a_suggestion_at_any_depth() {
    for (text, location, suggestion) in [
        ("[state.home]", "1:2", "states"),
        ("[app]\nURL = 'localhost'", "2:1", "url"),
        ("[defaults]\nmix = { clik = 1 }", "2:9", "click"),
        ("[defaults]\nlimits = { node = {} }", "2:12", "nodes"),
        ("[defaults]\nrules = [{ name = 'a', allways = 'b' }]", "2:24", "always"),
        ("[defaults]\nsafety = { add-words = [] }", "2:12", "add_words"),
        ("[defaults]\nobserve = { notes = '1' }\nstart = { note = 1 }", "3:18", "notes"),
        ("[defaults]\nchart = ['consoleerrors']", "2:10", "consoleErrors"),
    ] {
        let error = get_config_error(text);
        assert!(error.starts_with(&format!("soakd.toml:{location}: ")), "{error}");
        assert!(error.contains(&format!("did you mean `{suggestion}`?")), "{error}");
    }
}

#[test]
fn dissimilar_key_error_lists_the_valid_keys() {
    assert!(get_config_error("[app]\nzzz = 1").contains("use one of: url, serve"));
}

#[test]
fn invalid_value_error_names_the_line_and_the_cause() {
    for (line, expected_message) in [
        ("walk = 60", "a number and a unit"),
        ("walk = '0s'", "above zero"),
        ("budget = '31days'", "at most 30 days"),
        ("viewports = []", "at least one viewport"),
        ("viewports = ['wide']", "1024x768"),
        ("viewports = ['99x768']", "from 100 to 8192"),
        ("viewports = ['800x600@9']", "scale"),
        ("mix = { click = 0 }", "every kind of action off"),
        ("mix = { click = -1 }", "above 0"),
        ("mix = { click = nan }", "above 0"),
        ("words = []", "at least one word"),
        ("skip = ' '", "reason"),
        ("ready = ';'", "empty"),
        ("path = 'file:///index.html'", "http://"),
        ("script = 'absent.js'", "cannot read absent.js"),
        ("limits = { nodes = 2000 }", "growth = 2000"),
        ("limits = { nodes = { growth = -1 } }", "-1"),
        ("menu = [{ click = 'a', drag = 'b' }]", "exactly one"),
        ("menu = [{ keys = ['Esc'] }]", "did you mean `Escape`?"),
        ("menu = [{ keys = ['Hyper+a'] }]", "not a modifier"),
        ("rules = [{ name = 'a' }]", "exactly one of `always` and `eventually`"),
        ("rules = [{ name = 'a', always = 'b', within = '1s' }]", "go with `eventually`"),
        ("rules = [{ name = 'a', always = 'b' }, { name = 'a', always = 'c' }]", "already a rule"),
        ("transport = { status = 'a' }", "`read` or `wants_to_play`"),
    ] {
        let error = get_config_error(&format!("[states.a]\n\n{line}\n"));
        let first_line = error.lines().next().unwrap();
        assert!(first_line.starts_with("soakd.toml:3:") && first_line.contains(expected_message), "{error}");
    }
}

#[test]
fn invalid_array_item_is_reported_on_its_own_line() {
    for (key, valid_item, invalid_item) in [
        ("viewports", "'800x600'", "'wide'"),
        ("rules", "{ name = 'a', always = 'b' }", "{ name = 'c' }"),
        ("menu", "{ click = 'a' }", "{ weight = 2 }"),
    ] {
        let error = get_config_error(&format!("[states.a]\n{key} = [\n  {valid_item},\n  {invalid_item},\n]"));
        assert!(error.starts_with("soakd.toml:4:3:"), "{error}");
    }
}

#[test]
fn app_source_must_be_unique_and_exist() {
    assert!(get_config_error("[app]\nurl = 'localhost'\nserve = '.'").contains("not both"));
    assert!(get_config_error("[app]\nserve = 'absent'").contains("absent is not a directory"));
}

#[test]
fn no_break_space_is_named_in_the_error() {
    for text in ["[app]\nurl =\u{a0}'localhost'", "[app]\n\u{a0}url = 'localhost'"] {
        assert!(get_config_error(text).contains("no-break"), "{}", get_config_error(text));
    }
}

#[test]
fn columns_count_characters_and_not_bytes() {
    assert!(get_config_error("[defaults]\nsafety = { add_words = ['東京'], x = 1 }").starts_with("soakd.toml:2:32:"));
}

#[test]
fn long_line_is_truncated_around_the_error() {
    let error = get_config_error(&format!("[defaults]\nsafety = {{ add_words = ['{}'], zzz = 1 }}", "a".repeat(5000)));
    let [_, excerpt, caret] = error.lines().collect::<Vec<_>>()[..] else { panic!("{error}") };
    assert!(excerpt.len() < 200);
    assert_eq!(excerpt.find("zzz"), caret.find('^'));
}

#[test]
fn runtime_error_of_an_expression_names_its_line() {
    let config = parse_config(EXAMPLE_CONFIG);
    let error = config.create_error_at(config.states[0].observed_expressions["notes"].offset, "it threw".into());
    assert!(error.to_string().starts_with("soakd.toml:12:21: it threw"), "{error}");
}

#[test]
fn unknown_state_error_has_a_suggestion_or_lists_the_states() {
    let config = parse_config(EXAMPLE_CONFIG);
    assert!(config.get_state("Playbak").unwrap_err().to_string().contains("did you mean `playback`?"));
    assert!(config.get_state("zzz").unwrap_err().to_string().contains("editing, playback"));
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn corrupted_config_parses_or_fails_with_a_valid_line_number(offset in 0..EXAMPLE_CONFIG.chars().count(), removed_count in 0..9usize, inserted_text in "[]\\[\"'=,{}\n\té0]{0,3}") {
        let text: String = EXAMPLE_CONFIG.chars().take(offset).chain(inserted_text.chars()).chain(EXAMPLE_CONFIG.chars().skip(offset + removed_count)).collect();
        if let Err(error) = Config::parse("soakd.toml".as_ref(), &text) {
            let line: usize = error.0.split(':').nth(1).and_then(|line| line.parse().ok()).expect(&error.0);
            prop_assert!((1..=text.lines().count() + 1).contains(&line), "{}", error);
        }
    }
}

#[test]
fn errors_omit_secrets_in_invalid_lines() {
    for text in [
        "[login]\ncookies = 'id=hunter2'",
        "[login]\nheaders = { Authorization = 12342 }",
        "login.cookies.id = 'hunter2$'",
        "login = { cookies = { id = 'hunter2' }, scenaro = 'a' }",
        "[model]\nurl = 'a'\nkey_env = 'sk-hunter2'",
        "[model]\nurl = 'a'\napi_key = 'hunter2'",
        "[app]\nurl = 'https://ann:hunter2@app.test'",
        "[app]\nurl = 'ann:hunter2@app.test'",
    ] {
        let error = get_config_error(text);
        assert!(error.starts_with("soakd.toml:") && !error.contains("hunter2") && !error.contains("12342"), "{error}");
    }
}
