//! Cross-origin frames are walked, measured and guarded like the top document.

use crate::harness::{CLICK_ONLY, FixtureServer, LONG_BUDGET, Project};

/// Returns the path of a page that embeds `path` in a cross-origin frame.
fn wrap_in_frame(path: &str) -> String {
    format!("/complex/cross-origin-frame.html?{}", path.trim_start_matches('/'))
}

#[test]
fn a_leak_two_frames_deep_is_confirmed_attributed_and_replayed() {
    let server = FixtureServer::start();
    let path = wrap_in_frame(&wrap_in_frame("/leaks/window-listener.html"));
    let project = Project::for_click_only_page(&server, &path, LONG_BUDGET).with_leak_check();
    let leak = project.run_walk(40).assert_single_finding("leak");
    leak.assert_summary_contains("Click Details, click Close").assert_summary_contains("window-listener.html:9");
    assert_eq!(leak.growth["nodes"], 28.0, "{leak:?}");
    project.configure_page(&server, &format!("{path}?fixed"), CLICK_ONLY);
    project.replay_file(&leak.trail_path).assert_passed();
}

#[test]
fn content_that_grows_in_a_frame_is_not_a_leak() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, &wrap_in_frame("/clean/growing-list.html"), CLICK_ONLY);
    project.with_leak_check().run_walk(40).assert_passed();
}

#[test]
fn a_frame_receives_text_is_safety_filtered_and_produces_findings_only_if_its_origin_is_the_apps() {
    let server = FixtureServer::start();
    server.set_file(
        "/form.html",
        "<input aria-label=Name onchange='this.value && null.save()'> <input type=checkbox aria-label=Agree>
        <button onclick=\"fetch('/events/deleted')\">Delete</button>",
    );
    let path = wrap_in_frame("/form.html");
    let action_weights = "mix = { click = 1, type = 1 }";
    let frame_origin = format!("http://localhost:{}", server.port);
    let third_party_output = Project::for_page(&server, &path, action_weights).run_walk(40);
    third_party_output.assert_passed().assert_reason_contains("third_party_frame_error", &frame_origin);

    let settings = format!("{action_weights}\n[login]\ncookies.id = '1'\norigins = ['{frame_origin}']");
    let first_party_output = Project::for_page(&server, &path, &settings).run_walk(40);
    first_party_output.assert_single_finding("error").assert_trail_step_count(1);
    assert_eq!(first_party_output.list_controls("withheld"), ["Delete"]);
    server.assert_no_events();
}

#[test]
fn a_frame_that_is_unsafe_or_outside_confine_receives_no_input_even_from_a_burst() {
    let server = FixtureServer::start();
    let button = "<button style='width: 100%; height: 95vh' onclick=\"fetch('/events/pressed')\">Go</button>";
    server.set_file("/inner.html", button);
    let path = wrap_in_frame("/inner.html");
    let burst = r#"{"do":"burst","actions":[{"do":"key","key":"Tab"},{"do":"key","key":"Enter"}]}"#;
    for restriction in ["confine = 'h1'", "safety.add_selectors = ['iframe']"] {
        let project = Project::for_click_only_page(&server, &path, restriction);
        let output = project.run_walk(20);
        assert_eq!(output.get_first_run()["steps"], 20, "{output}");
        project.replay_steps(&[burst]).assert_passed();
        assert_eq!(server.list_events(), [""; 0], "{restriction}");
    }
    Project::for_click_only_page(&server, &path, "confine = 'iframe'").run_walk(5);
    assert_eq!(server.list_events(), ["pressed"]);
}

#[test]
fn a_login_form_in_a_frame_is_detected_as_a_login_page() {
    let server = FixtureServer::start();
    server.set_file("/login.html", "<input aria-label=Name> <input type=password> <button>Sign in</button>");
    let output = Project::for_page(&server, &wrap_in_frame("/login.html"), "").run_walk(20);
    output.assert_inconclusive("login_required").assert_reason_contains("login_required", "[login]");
}

#[test]
fn a_mask_applies_inside_a_frame() {
    let server = FixtureServer::start();
    let project = Project::for_page(&server, &wrap_in_frame("/price.html"), "mask = ['#price']");
    let compare_product = |price: u32, name: &str| {
        server.set_file("/price.html", &format!("<p id=price>{price}</p><p>{name}</p>"));
        project.run_without_walk()
    };
    compare_product(1, "Tea").assert_passed();
    project.approve_all();
    compare_product(2, "Tea").assert_passed();
    compare_product(2, "Milk").assert_single_finding("visual");
}

#[test]
fn a_frame_that_keeps_changing_its_origin_does_not_abort_the_leak_search() {
    let server = FixtureServer::start_with_page(
        "<button>Turn</button><iframe></iframe><script>
        const [button, frame] = document.querySelectorAll('button, iframe');
        button.onclick = () => {
          frame.src = button.classList.toggle('on') ? `//localhost:${location.port}/slide.html` : 'about:blank';
          setTimeout(() => { for (const end = performance.now() + 15; performance.now() < end; ); }, 100);
        };
        </script>",
    );
    server.set_file("/slide.html", "<p>Slide");
    Project::for_page(&server, "/", CLICK_ONLY).with_leak_check().run_walk(20).assert_passed();
}
