//! Runs the commands of `docs/getting-started.md` in order, against a two-page app.

use super::{
    markdown::{MarkdownPage, get_repository_root},
    shell::parse_commands,
};
use crate::harness::{FixtureServer, Project, ReviewServer, WatchDaemon, fetch_text, wait_until};

const TOGGLE_BUTTON: &str =
    "<button onclick='this.textContent = this.textContent === `On` ? `Off` : `On`'>Off</button>";

#[test]
fn each_command_succeeds_after_the_preceding_ones() {
    let server = FixtureServer::start();
    server.set_file("/index.html", &format!("<!doctype html><a href='cart.html'>Cart</a>{TOGGLE_BUTTON}"));
    server.set_file("/cart.html", &format!("<!doctype html>{TOGGLE_BUTTON}"));
    let project = Project::new().with_visual_check().with_env("DISPLAY", "").with_env("WAYLAND_DISPLAY", "");
    let page = MarkdownPage::read(get_repository_root().join("docs/getting-started.md"));
    let shell_blocks = page.blocks.iter().filter(|block| block.language == "sh");
    let commands: Vec<_> = shell_blocks.flat_map(|block| block.text.lines()).flat_map(parse_commands).collect();
    assert!(!commands.is_empty(), "the tutorial has no commands");
    for words in commands {
        let command_line = words[1..].join(" ").replace("http://localhost:3000", &server.get_url("/index.html"));
        match [words[0].as_str(), words[1].as_str()] {
            // These are slow and do not affect the project. `scripts/install-check` and the `doctor` tests run them.
            ["cargo", "install"] | ["soakd", "doctor"] => {}
            ["soakd", "run"] => {
                project.run_soakd(&shorten_walk(&command_line)).assert_passed();
            }
            ["soakd", "review"] => review_candidates(&project, &command_line),
            // The display is checked after the name and the state. The `record` tests cover the rest.
            ["soakd", "record"] => {
                project.run_soakd(&command_line).assert_exit_code(3).assert_output_contains("display");
            }
            ["soakd", "watch"] => {
                let daemon = WatchDaemon::start(&project, &command_line);
                wait_until("a run is in progress", || daemon.fetch_status()["runs_in_progress"] != 0);
                assert!(daemon.fetch_path("index.html").unwrap().contains("states/cart.html"));
                daemon.stop();
            }
            ["soakd", _] => {
                project.run_soakd(&command_line).assert_exit_code(0);
            }
            _ => panic!("this test does not support the command {words:?}"),
        }
    }
}

/// Replaces the duration of a `run` command with a few seeded steps.
fn shorten_walk(command_line: &str) -> String {
    let mut words: Vec<_> = command_line.split(' ').collect();
    if let Some(index) = words.iter().position(|word| *word == "--for") {
        words.drain(index..index + 2);
    }
    format!("{} --seed 1 --steps 12 --jobs 2", words.join(" "))
}

/// Asserts that the review server lists the candidates, then approves them.
fn review_candidates(project: &Project, command_line: &str) {
    let review_server = ReviewServer::start(project, command_line);
    assert!(fetch_text(&review_server.url.join("candidates").unwrap()).unwrap().contains("cart"));
    project.approve_all();
}
