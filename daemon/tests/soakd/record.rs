//! `soakd record`, with real input on a virtual display.

mod x11_driver;

use rustix::process::Signal;
use soakd_config::{Action, Scenario};
use x11_driver::{VirtualDisplay, X11Driver};

use crate::harness::{FixtureServer, Project, SCENARIO_HEADER, format_click};

const FORM_PAGE: &str = "/record/form.html";
const PASSWORD: &str = "tr0ub4dor";

/// The zero-based row of each control in `record/form.html`.
mod row {
    pub const NAME: i32 = 0;
    pub const KEY: i32 = 1;
    pub const SHOW: i32 = 2;
    pub const SIZE: i32 = 3;
    pub const DELETE: i32 = 4;
    pub const MENU: i32 = 5;
    pub const CARD: i32 = 6;
    pub const SHADOW_ROOT: i32 = 7;
    pub const FRAME: i32 = 8;
    pub const LINK: i32 = 9;
    pub const COPY: i32 = 10;
}

fn load_scenario(project: &Project, name: &str) -> Scenario {
    Scenario::load(&project.resolve_path(format!("soak/scenarios/{name}.jsonl"))).unwrap()
}

/// Describes each step other than a wait.
fn describe_steps(scenario: &Scenario) -> Vec<String> {
    scenario.steps.iter().filter(|step| !matches!(step, Action::Wait { .. })).map(Action::to_string).collect()
}

mod exclusive {
    use super::*;

    fn send_every_kind_of_input(driver: &X11Driver) {
        driver.send_at(100, row::NAME, "click 1 type Adx").send("key BackSpace a ctrl+a ctrl+c");
        driver.send_at(100, row::COPY, "click 1 key ctrl+v");
        driver.send_at(100, row::KEY, &format!("click 1 type {}", &PASSWORD[..5]));
        driver.send_at(100, row::SHOW, "click 1");
        driver.send_at(250, row::KEY, &format!("click 1 type {}", &PASSWORD[5..]));
        driver.send_at(100, row::SIZE, "click 1").send_until_request("key End Return", "size-Large");
        driver.send_at(100, row::DELETE, "click 1").send_until_request("key Return", "confirmed-true");
        driver.send_at(100, row::MENU, "sleep 0.3").send_at(350, row::MENU, "click 1").wait_for_request("exported");
        driver.send_at(100, row::CARD, "click --repeat 2 --delay 30 1").wait_for_request("double-clicked");
        driver.send_at(50, row::CARD, "mousedown 1").send_at(90, row::CARD, "");
        driver.send_at(130, row::CARD, "mouseup 1").wait_for_request("dragged-80");
        driver.send_at(200, row::CARD, "keydown shift click 1 keyup shift");
        driver.send_at(100, row::SHADOW_ROOT, "click 1");
        driver.send_at(100, row::FRAME, "click 1").wait_for_request("frame-clicked");
        driver.send("key F8").wait_for_request("/recorder/toast-2");
        driver.send_at(100, row::LINK, "click 1").wait_for_document(2).send("click 1").wait_for_document(3);
        driver.navigate_by_shortcut("alt+Right", 4).navigate_by_shortcut("alt+Left", 5);
        driver.resize_viewport(700).wait_for_request("resized");
        driver.send_at(500, row::SIZE, "click --repeat 3 --delay 10 5").wait_for_request("scrolled");
    }

    #[test]
    fn user_input_is_coalesced_into_a_scenario_that_replays_and_omits_the_password() {
        let server = FixtureServer::start();
        let display = VirtualDisplay::start();
        let observe_password = "observe = { key = 'document.querySelector(\"#key\")?.value ?? \"\"' }";
        let project = Project::for_page(&server, FORM_PAGE, observe_password).with_env("DISPLAY", &display.name);
        let recorder = project.spawn_soakd("record work");
        let driver = X11Driver::attach(&display, &server);
        send_every_kind_of_input(&driver);
        let live_request_count = server.list_log("").len();
        let live_events = server.list_events();
        driver.send("key ctrl+w");

        let output = recorder.wait_for_exit();
        output.assert_exit_code(0).assert_output_contains("SOAKD_WORK_KEY");
        assert_eq!(project.list_files(".soakd/candidates", ".png").len(), 1, "{output}");
        let scenario = load_scenario(&project, "work");
        let expected_steps = [
            "fill Name with \"Ada\"",
            "fill Copy with \"Ada\"",
            "click Show",
            "fill Key from $SOAKD_WORK_KEY",
            "fill Size with \"Large\"",
            "accept the next dialog",
            "click Delete all",
            "hover over File Export",
            "click Export",
            "double-click Card",
            "drag Card",
            "Shift-click Card",
            "click Shadow",
            "click Framed",
            "click Next",
            "click Return",
            "go forward",
            "go back",
            "resize to 700x600",
            "scroll the page",
        ];
        assert_eq!(describe_steps(&scenario), expected_steps);
        assert_eq!(scenario.checkpoints.len(), 1);

        let replay_log = server.list_log("").split_off(live_request_count);
        // The two halves of the password are coalesced into one step.
        for event in live_events.iter().filter(|event| *event != "key-of-5") {
            assert!(replay_log.contains(&format!("GET /events/{event}")), "the replay lacks {event}: {replay_log:?}");
        }
        project.assert_files_omit("", &[&PASSWORD[..5]]);
        assert!(!output.to_string().contains(&PASSWORD[..5]), "{output}");
    }
}

#[test]
fn recording_starts_after_the_setup_and_sigint_saves_the_loop() {
    let server = FixtureServer::start();
    let display = VirtualDisplay::start();
    let project =
        Project::for_page(&server, FORM_PAGE, "[states.shown]\nsetup = 'show'").with_env("DISPLAY", &display.name);
    project.write_scenario("show", &[SCENARIO_HEADER, &format_click("Show")]);
    let recorder = project.spawn_soakd("record again --state shown");
    let driver = X11Driver::attach(&display, &server);

    driver.send_at(100, row::KEY, &format!("click 1 type {PASSWORD}"));
    driver.send("key F9").wait_for_request("/recorder/toast-2");
    driver.send_at(100, row::SHADOW_ROOT, "click 1").wait_for_request("shadow-clicked");
    recorder.send_signal(Signal::INT);

    recorder.wait_for_exit().assert_exit_code(0);
    let scenario = load_scenario(&project, "again");
    assert_eq!(describe_steps(&scenario), ["fill Key from $SOAKD_AGAIN_KEY", "click Shadow"]);
    assert_eq!(scenario.header.state, "shown");
    assert_eq!(scenario.loop_start_index, Some(1));
}

#[test]
fn invalid_arguments_and_a_missing_display_are_reported_before_recording_starts() {
    let server = FixtureServer::start();
    let project =
        Project::for_page(&server, FORM_PAGE, "[states.other]").with_env("DISPLAY", "").with_env("WAYLAND_DISPLAY", "");
    project.write_scenario("existing", &[SCENARIO_HEADER]);
    for (command_line, expected_code, expected_text) in [
        ("record existing --state main", 2, "--force"),
        ("record ../up --state main", 2, "../up"),
        ("record new", 2, "main, other"),
        ("record new --state main", 3, "display"),
    ] {
        project.run_soakd(command_line).assert_exit_code(expected_code).assert_output_contains(expected_text);
    }
    let output_without_config = Project::new().run_soakd("record new");
    output_without_config.assert_exit_code(2).assert_output_contains("soakd record new http://localhost:3000");
}
