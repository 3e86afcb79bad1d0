//! The contents and permissions of `.soakd`.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use crate::harness::{FixtureServer, Project, run_checked};

fn read_permission_bits(project: &Project, relative_path: &str) -> u32 {
    fs::metadata(project.resolve_path(relative_path)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_run_with_every_check_stores_samples_and_charted_values_in_the_history_and_the_report() {
    let server = FixtureServer::start();
    let settings = "menu = [{ click = '#add' }]\nobserve = { notesOnTheGrid = 'editor.notes' }\n\
                    chart = ['notesOnTheGrid']";
    let project = Project::for_click_only_page(&server, "/states/editor.html", settings).with_configured_checks();
    let output = project.run_walk(40);
    output.assert_passed();

    let history = project.open_history();
    for query in [
        "SELECT journal_mode = 'wal' FROM pragma_journal_mode",
        "SELECT min(step) = 0 AND max(step) = 40 FROM samples",
        "SELECT min(nodes) > 10 AND min(listeners) > 5 AND min(documents) > 0 AND min(heap) > 100000 FROM samples",
        "SELECT sum(samples) = (SELECT count(*) FROM samples) FROM windows",
        "SELECT min(value) = 0 AND max(value) = 4 FROM points JOIN series ON series = id WHERE name = 'notesOnTheGrid'",
    ] {
        assert_eq!(history.query_one(query, [], |row| row.get(0)), Ok(true), "{query}");
    }
    let report = output.read_report();
    for expected_text in ["<svg", "notesOnTheGrid", "--seed 1"] {
        assert!(report.contains(expected_text), "`{expected_text}` is not in the report");
    }
}

#[test]
fn the_data_directory_is_next_to_the_config_private_and_ignored_by_git() {
    let project = Project::new().with_visual_check();
    project.write_file("web/dist/index.html", "<button onclick='this.textContent ^= 1'>0</button>");
    let config = "[app]\nserve = 'dist'\n[defaults]\nviewports = ['800x600']\nmix = { click = 1 }";
    project.write_file("web/soakd.toml", config);
    project.run_soakd("run --config web/soakd.toml --seed 1 --steps 10").assert_passed();

    assert_eq!(read_permission_bits(&project, "web/.soakd"), 0o700);
    // An inherited `GIT_DIR` would point git at soakd's own repository.
    let run_git = |arguments: &[&str]| {
        run_checked(Command::new("git").env_clear().current_dir(project.get_directory()).args(arguments), "git")
    };
    run_git(&["init"]);
    assert_eq!(run_git(&["ls-files", "--others", "--exclude-standard"]), "web/dist/index.html\nweb/soakd.toml\n");
}

#[test]
fn an_existing_data_directory_is_made_private() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, "/walk/dice.html", "");
    let data_directory = project.resolve_path(".soakd");
    fs::create_dir(&data_directory).unwrap();
    fs::set_permissions(&data_directory, fs::Permissions::from_mode(0o755)).unwrap();
    project.run_without_walk().assert_passed();
    assert_eq!(read_permission_bits(&project, ".soakd"), 0o700);
}
