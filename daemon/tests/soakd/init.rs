//! `soakd init`, `soakd schema` and `soakd completions`.

use soakd_config::Config;

use crate::harness::{FixtureServer, Project};

const HOME_PAGE: &str = r##"<!doctype html>
<a href="item-1.html">One</a> <a href="item-2.html">Two</a> <a href="gone.html">Gone</a> <a href="#top">Top</a>
<a href="/events/logout">Bye</a> <a href="/events/wipe">Delete all</a>
<a href="terms.pdf">Terms</a> <a href="//other.test/">Out</a>
<nav><a href="#/settings">Settings</a> <a href="account.html">Account</a>
<button onclick="history.pushState(null, '', 'inbox.html?q=&quot;')">Inbox</button></nav>"##;

#[test]
fn init_writes_one_state_per_route_pattern_and_does_not_overwrite_a_config() {
    let server = FixtureServer::start();
    server.set_file("/shop/index.html", HOME_PAGE);
    server.set_file("/shop/account.html", include_str!("../pages/login/login.html"));
    for page_name in ["item-1", "item-2", "inbox"] {
        server.set_file(&format!("/shop/{page_name}.html"), "<!doctype html><p>Page");
    }
    let project = Project::new();
    let init_command = format!("init {}", server.get_url("/shop/index.html"));
    project.run_soakd(&init_command).assert_exit_code(0).assert_output_contains("login");

    let config = Config::load(&project.resolve_path("soakd.toml")).unwrap();
    let states: Vec<_> =
        config.states.iter().map(|state| (&*state.name, &*state.path, state.skip_reason.is_some())).collect();
    let expected_states = [
        ("home", "/shop/index.html", false),
        ("inbox", "/shop/inbox.html?q=%22", false),
        ("settings", "/shop/index.html#/settings", false),
        ("account", "/shop/account.html", true),
        ("item", "/shop/item-1.html", false),
    ];
    assert_eq!(states, expected_states);
    server.assert_no_events();
    assert!(!server.has_request("terms.pdf"));
    assert_eq!(project.read_file(".soakd/schema.json"), project.run_soakd("schema").stdout);

    project.write_file("soakd.toml", "# mine");
    project.run_soakd(&init_command).assert_exit_code(2).assert_output_contains("exists");
    assert_eq!(project.read_file("soakd.toml"), "# mine");
}

#[test]
fn completions_include_the_commands_and_flags() {
    let output = Project::new().run_soakd("completions zsh");
    output.assert_exit_code(0).assert_output_contains("#compdef soakd").assert_output_contains("--shard");
}
