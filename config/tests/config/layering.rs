//! How states inherit from `[defaults]`.

use std::{assert_matches, fs, time::Duration};

use soakd_config::{ActionKind, AppSource, Config, GrowthLimit, RuleCondition, Viewport, parse_url};

use crate::helpers::{get_config_error, parse_config, parse_state};

const LAYERED_CONFIG: &str = r#"
[defaults]
walk = "20s"
mix = { click = 1, key = 1 }
observe = { notes = "1", bars = "2" }
rules = [{ name = "shared", always = "true" }]
limits = { nodes = { growth = 9, within = "7s" }, absolute = true }
safety = { lift_words = ["Send", "pay"] }

[states.own]
walk = "5s"
mix = { drag = 2, key = 0 }
observe = { bars = "3" }
start = { notes = 1 }
rules = [{ name = "own", always = "true" }]
limits = { nodes = { growth = 11 } }
safety = { add_words = ["send"] }

[states.bare]
"#;

#[test]
fn empty_state_has_the_documented_defaults() {
    let state = parse_state("");
    assert_eq!(state.walk_duration, Duration::from_secs(60));
    assert_eq!(state.viewports, [Viewport::new(1024, 768), Viewport::new(1280, 800)]);
    assert_eq!(state.action_kind_weights.iter().count(), 8);
    assert_eq!(state.limits.nodes, GrowthLimit { max_growth: 2000, window: Duration::from_secs(30) });
    assert_eq!(state.limits.listeners, GrowthLimit { max_growth: 500, window: Duration::from_secs(5) });
    assert_eq!((state.exploration.min_action_count, state.exploration.min_screen_count), (3, 2));
}

#[test]
fn rule_timeout_and_transport_have_the_documented_defaults() {
    let state = parse_state("rules = [{ name = 'a', eventually = 'b' }]\ntransport = { read = 'c' }");
    assert_matches!(state.rules[0].condition, RuleCondition::Eventually { timeout: within, trigger: None, .. } if within.as_secs() == 10);
    let transport = state.transport.unwrap();
    assert_eq!((transport.max_active_tick_count, transport.max_subscription_count), (1, 1));
    assert_eq!((transport.idle_timeout.as_secs(), transport.max_latency.as_millis()), (10, 150));
}

#[test]
fn state_overrides_scalar_settings_and_action_weights() {
    let state = &parse_config(LAYERED_CONFIG).states[0];
    assert_eq!(state.walk_duration.as_secs(), 5);
    assert_eq!(state.action_kind_weights.iter().collect::<Vec<_>>(), [(ActionKind::Drag, 2.0)]);
}

#[test]
fn state_appends_to_rules_and_observed_values() {
    let state = &parse_config(LAYERED_CONFIG).states[0];
    assert_eq!(state.rules.iter().map(|rule| &rule.name).collect::<Vec<_>>(), ["shared", "own"]);
    assert_eq!(state.observed_expressions.values().map(|value| &value.source).collect::<Vec<_>>(), ["1", "3"]);
}

#[test]
fn limits_are_inherited_per_field() {
    let limits = parse_config(LAYERED_CONFIG).states[0].limits;
    assert_eq!(limits.nodes, GrowthLimit { max_growth: 11, window: Duration::from_secs(7) });
    assert_eq!((limits.listeners.max_growth, limits.is_absolute), (500, true));
}

#[test]
fn state_can_withhold_a_word_that_the_defaults_allow() {
    assert_eq!(parse_config(LAYERED_CONFIG).states[0].safety.allowed_words, ["pay"]);
}

#[test]
fn state_overrides_do_not_affect_later_states() {
    let Config { states, mut defaults, .. } = parse_config(LAYERED_CONFIG);
    defaults.name = "bare".into();
    assert_eq!(states[1], defaults);
}

#[test]
fn default_initial_value_must_be_observed_by_every_state() {
    let text = "[defaults]\nstart = { notes = 1 }\n[states.a]\nobserve = { notes = '1' }\n";
    assert_eq!(parse_config(text).states[0].initial_values["notes"], 1);
    assert!(get_config_error(&format!("{text}[states.b]")).contains("`notes` is not in `observe`"));
}

#[test]
fn bare_url_inherits_the_defaults_and_is_named_after_its_path() {
    let defaults = parse_config(LAYERED_CONFIG).defaults;
    let create_state = |url| defaults.with_url(&parse_url(url).unwrap());
    assert_eq!(create_state("localhost:3000").name, "home");
    assert_eq!(create_state("localhost:3000/songs/new/?key=c#top").name, "songs/new");
    assert_eq!(create_state("localhost:3000").walk_duration.as_secs(), 20);
}

#[test]
fn identity_expression_disables_links() {
    assert_eq!(
        ["", "links = false", "identity = 'id'"].map(|keys| parse_state(keys).follows_links()),
        [true, false, false]
    );
}

#[test]
fn relative_paths_are_resolved_against_the_config_directory() {
    let directory = tempfile::tempdir().unwrap();
    let resolve_path = |name| directory.path().join(name);
    fs::create_dir(resolve_path("dist")).unwrap();
    fs::write(resolve_path("rules.js"), "const one = 1").unwrap();
    fs::write(
        resolve_path("soakd.toml"),
        "[app]\nserve = 'dist'\nchrome = 'bin/chrome'\n[defaults]\nscript = 'rules.js'",
    )
    .unwrap();
    let config = Config::load(&resolve_path("soakd.toml")).unwrap();
    assert_eq!(config.app.source, Some(AppSource::Directory(resolve_path("dist"))));
    assert_eq!(config.app.chrome_path, Some(resolve_path("bin/chrome")));
    assert_eq!(config.defaults.scripts[0].source, "const one = 1");
}
