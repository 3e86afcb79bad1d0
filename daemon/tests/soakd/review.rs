//! `soakd review` and the report's screenshot viewer, in a real browser.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::json;
use soakd_baselines::{BaselineStore, CandidateMetadata, CandidateSelection, Rect, ScreenshotKey};
use soakd_config::{OPENING_CHECKPOINT, Viewport};
use url::Url;

use crate::harness::{BrowserPage, Project, ReviewServer, with_browser_page};

const BEFORE_PNG: &[u8] = include_bytes!("../../../reports/tests/screenshots/before.png");
const AFTER_PNG: &[u8] = include_bytes!("../../../reports/tests/screenshots/after.png");
const OTHER_PNG: &[u8] = include_bytes!("../../../reports/tests/screenshots/difference.png");
const PROPOSED_SCENARIO: &str = r#"{"soakd_scenario":1,"state":"shop","by":"walk"}
{"do":"key","key":"Enter"}
{"checkpoint":"menu"}"#;
const VIEWPORT: &str = "1280x800";

fn create_key(state_name: &str, viewport_width: u32) -> ScreenshotKey {
    ScreenshotKey::new(state_name, OPENING_CHECKPOINT, Viewport::new(viewport_width, 600))
}

/// Presses `key`, and waits until the JavaScript `expected_condition` is truthy.
#[track_caller]
fn press_and_wait(page: &BrowserPage, key: &str, expected_condition: &str) {
    page.press_key(key);
    page.wait_for_condition(expected_condition);
}

/// Formats the condition that `candidate_count` candidates are queued and the page accepts a decision.
fn format_queue_condition(candidate_count: usize) -> String {
    format!("queryAll('#queue button').length === {candidate_count} && queryAll('[data-key=a]:enabled').length")
}

/// Formats the condition that exactly the comma-separated `pane_names` are visible.
fn format_panes_condition(pane_names: &str) -> String {
    format!("queryAll('.pane').filter((pane) => pane.clientWidth).map((pane) => pane.dataset.pane) == '{pane_names}'")
}

/// Exercises each view mode and keyboard shortcut of the screenshot viewer.
fn check_viewer_shortcuts(page: &BrowserPage) {
    let after_pane = "queryAll('.pane')[1]";
    let is_side_by_side = format_panes_condition("before,after");
    page.wait_for_condition(&format!("{is_side_by_side} && {after_pane}.offsetLeft > 100"));
    press_and_wait(page, "2", &format!("{after_pane}.offsetLeft === 0"));
    press_and_wait(page, "]", &format!("getComputedStyle({after_pane}).clipPath.includes('55%')"));
    press_and_wait(page, "3", &format!("{after_pane}.getAnimations().length"));
    let is_flipped = format!("!{after_pane}.getAnimations().length && getComputedStyle({after_pane}).opacity == 0");
    press_and_wait(page, "f", &is_flipped);
    let is_difference_visible = format_panes_condition("difference");
    press_and_wait(page, "4", &format!("{is_difference_visible} && queryAll('.pane img')[2].naturalWidth"));
    press_and_wait(page, "1", &is_side_by_side);
    let is_region_in_view = "queryAll('.pane').slice(0, 2).every((pane) => {
        const box = pane.getBoundingClientRect();
        const region = pane.querySelector('.region').getBoundingClientRect();
        return region.left >= box.left && region.right <= box.right && region.top >= box.top && region.top < box.bottom;
    })";
    press_and_wait(page, "n", &format!("queryAll('.regions [aria-current=true]').length && {is_region_in_view}"));
    press_and_wait(page, "+", "queryAll('[data-zoomed]').length");
    press_and_wait(page, "0", "!queryAll('[data-zoomed]').length");
    press_and_wait(page, "o", "!queryAll('.region')[0].checkVisibility()");
}

#[test]
fn a_review_can_be_completed_by_keyboard() {
    let project = Project::new();
    let store = BaselineStore::new(project.resolve_path(""));
    let save_candidate = |key: &ScreenshotKey, png: &[u8], metadata: &CandidateMetadata| {
        store.save_candidate(key, png, "Chrome/1", metadata).unwrap();
    };
    let has_baseline =
        |key: &ScreenshotKey, expected_png: &[u8]| fs::read(store.get_baseline_path(key)).unwrap() == expected_png;
    let cart = create_key("<b>cart", 800);
    let wide_cart = create_key("<b>cart", 900);
    let home = create_key("home", 800);
    for key in [&cart, &wide_cart, &home] {
        save_candidate(key, BEFORE_PNG, &CandidateMetadata::default());
    }
    store.approve_candidates(&CandidateSelection::All).unwrap();
    let masked_metadata = CandidateMetadata { masks: vec![Rect::new(0, 0, 4, 4)], ..CandidateMetadata::default() };
    for (key, png) in [(&cart, AFTER_PNG), (&wide_cart, OTHER_PNG), (&home, AFTER_PNG)] {
        save_candidate(key, png, &masked_metadata);
    }
    let proposal_key = ScreenshotKey { checkpoint: "tour/menu".into(), ..create_key("shop", 800) };
    save_candidate(
        &proposal_key,
        AFTER_PNG,
        &CandidateMetadata { proposal: Some(PROPOSED_SCENARIO.into()), ..CandidateMetadata::default() },
    );

    let review_server = ReviewServer::start(&project, "review");
    with_browser_page(&review_server.url, VIEWPORT, |page| {
        page.wait_for_condition(&format_queue_condition(4));
        page.wait_for_condition("queryAll('[data-key=s]')[0].textContent.endsWith('2')");
        page.wait_for_condition("queryAll('#candidate h2')[0].innerText.startsWith('<b>cart')");
        page.wait_for_condition("queryAll('.mask')[0].clientWidth");
        check_viewer_shortcuts(page);
        press_and_wait(page, "?", "queryAll('#help:popover-open').length");
        press_and_wait(page, "Escape", "!queryAll('#help:popover-open').length");

        // Approve the candidates with the same diff, reject one, and undo both decisions.
        press_and_wait(page, "s", &format_queue_condition(2));
        assert!(has_baseline(&cart, AFTER_PNG) && has_baseline(&home, AFTER_PNG));
        assert!(has_baseline(&wide_cart, BEFORE_PNG));
        press_and_wait(page, "r", &format_queue_condition(1));
        press_and_wait(page, "u", &format_queue_condition(2));
        press_and_wait(page, "u", &format_queue_condition(4));
        assert!(has_baseline(&home, BEFORE_PNG));

        // A candidate that was replaced after the page displayed it is not approved.
        save_candidate(&cart, OTHER_PNG, &masked_metadata);
        press_and_wait(page, "Shift+A", "queryAll('#message')[0].innerText.includes('changed')");
        page.wait_for_condition(&format_queue_condition(4));
        assert!(has_baseline(&cart, BEFORE_PNG) && has_baseline(&wide_cart, BEFORE_PNG));
        press_and_wait(page, "Shift+A", &format_queue_condition(2));
        assert!(has_baseline(&cart, OTHER_PNG));

        // Approving a proposal saves its scenario.
        press_and_wait(page, "j", "queryAll('.proposal li')[1]?.innerText.includes('Enter')");
        page.wait_for_condition(&format_queue_condition(2));
        press_and_wait(page, "a", &format_queue_condition(1));
        assert!(project.resolve_path("soak/scenarios/tour.jsonl").exists());
        press_and_wait(page, "Shift+R", "queryAll('#done')[0].checkVisibility()");
        assert!(store.list_candidates().unwrap().is_empty());
        assert!(has_baseline(&home, BEFORE_PNG));
    });
}

#[test]
fn the_report_has_the_same_viewer_and_shows_the_approve_command() {
    let project = Project::new();
    project.write_file("soakd.toml", "[app]\nserve = 'app'\n[states.main]\npath = '/'\nviewports = ['400x300']");
    project.write_file("app/index.html", "<button>Save</button>");
    project.run_without_walk().assert_passed();
    project.approve_all();
    project.write_file("app/index.html", "<button>Sale</button>");
    let output = project.run_without_walk();
    let report_path = project.resolve_path(output.assert_exit_code(1).json["report"].as_str().unwrap());

    with_browser_page(&Url::from_file_path(report_path).unwrap(), VIEWPORT, |page| {
        page.wait_for_condition("queryAll('soakd-viewer[data-view]').length === 1");
        page.wait_for_text("soakd approve");
        page.wait_for_condition("queryAll('.regions button')[0].innerText.includes('Sale')");
        page.evaluate_expression("queryAll('soakd-viewer')[0].focus()");
        check_viewer_shortcuts(page);
    });
}

/// Sends a request with exactly the given `Host` and `Origin` in `headers`, and returns the whole response.
fn send_raw_request(server: &ReviewServer, method_and_path: &str, headers: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(server.url.authority()).unwrap();
    let body_headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    let request =
        format!("{method_and_path} HTTP/1.1\r\n{headers}\r\n{body_headers}\r\nConnection: close\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn reading_and_approving_require_the_token_and_a_matching_host_and_origin() {
    let project = Project::new();
    let store = BaselineStore::new(project.resolve_path(""));
    let candidate =
        store.save_candidate(&create_key("home", 800), AFTER_PNG, "Chrome/1", &CandidateMetadata::default()).unwrap();
    let server = ReviewServer::start(&project, "review");
    let host_header = format!("Host: {}", server.url.authority());
    let format_headers = |origin: &str| format!("{host_header}\r\nOrigin: {origin}");
    let same_origin_headers = format_headers(&server.url.origin().ascii_serialization());
    let approval = json!({"decision": "approve", "shown": [[candidate.name, candidate.get_fingerprint()]]}).to_string();
    let list_request = format!("GET {}candidates", server.url.path());
    let decide_request = format!("POST {}decide", server.url.path());
    let forbidden_requests: [(&str, &str); _] = [
        ("GET /review/candidates", &host_header),
        ("GET /protected/review/candidates", &host_header),
        (&format!("GET /{}/review/candidates", "0".repeat(32)), &host_header),
        ("POST /review/decide", &same_origin_headers),
        (&list_request, "Host: rebound.example"),
        (&list_request, "Host: localhost.rebound.example"),
        (&decide_request, &host_header),
        (&decide_request, &format_headers("null")),
        (&decide_request, &format_headers("http://127.0.0.1:1")),
    ];
    for (method_and_path, headers) in forbidden_requests {
        let response = send_raw_request(&server, method_and_path, headers, &approval);
        let is_forbidden = response.starts_with("HTTP/1.1 403") && !response.contains("home");
        assert!(is_forbidden, "{method_and_path} {headers}: {response}");
    }
    assert_eq!(store.list_baselines().unwrap(), []);

    let listing = send_raw_request(&server, &list_request, &host_header, "");
    for expected_text in ["home", "frame-ancestors 'none'", "no-store"] {
        assert!(listing.contains(expected_text), "`{expected_text}` is not in {listing}");
    }
    assert!(send_raw_request(&server, &decide_request, &same_origin_headers, &approval).starts_with("HTTP/1.1 204"));
    assert_eq!(store.list_baselines().unwrap().len(), 1);
}

#[test]
fn listening_on_a_non_loopback_address_is_a_usage_error() {
    Project::new().run_soakd("review --listen 0.0.0.0:0").assert_exit_code(2).assert_output_contains("loopback");
}
