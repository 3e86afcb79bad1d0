//! The LLM action policy, against a mock of an OpenAI-compatible server.

use std::fs;

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::harness::{CLICK_ONLY, FixtureServer, Project, RecordedRequest, SCENARIO_HEADER, create_stalled_response};

const VOUCHER_PAGE: &str = "/agents/voucher.html";
const COUNTER_BUTTON: &str = "<button onclick='this.innerText++'>1</button>";

/// Starts a mock model server. `respond` receives each request's body and its zero-based index.
fn start_model_server(respond: impl Fn(&Value, usize) -> Response + Send + 'static) -> FixtureServer {
    let mut request_count = 0;
    FixtureServer::start_with_handler(move |request| {
        request_count += 1;
        Some(respond(&request.parse_json(), request_count - 1))
    })
}

fn create_completion(content: impl ToString) -> Response {
    Json(json!({"choices": [{"message": {"role": "assistant", "content": content.to_string()}}]})).into_response()
}

/// Lists the actions that the request's response schema allows.
fn list_allowed_actions(body: &Value) -> Vec<String> {
    let action_schema = &body["response_format"]["json_schema"]["schema"]["properties"]["action"];
    serde_json::from_value(action_schema["enum"].clone()).unwrap()
}

fn get_user_message(request: &RecordedRequest) -> Value {
    request.parse_json()["messages"][1]["content"].take()
}

#[test]
fn a_model_reaches_a_screen_behind_a_form_and_its_route_replays_without_the_model() {
    let model = start_model_server(|body, _| {
        let actions = list_allowed_actions(body);
        let is_filled = body["messages"][1].to_string().contains(r#"= \"TULIP-42\""#);
        let control_name = if is_filled { "Redeem" } else { "Voucher" };
        let action = actions.iter().find(|action| action.contains(control_name)).unwrap_or(&actions[0]);
        create_completion(json!({"action": action, "text": "TULIP-42\n", "flag": "The <b>button</b> is misaligned."}))
    });
    let server = FixtureServer::start();
    let proxy = FixtureServer::start();
    let settings = format!(
        "mix = {{ click = 20, type = 1 }}\n[model]\nurl = '{}'\nname = 'tiny'\nkey_env = 'MODEL_KEY'\nshare = '50%'",
        model.get_origin()
    );
    let project = Project::for_page(&server, VOUCHER_PAGE, &settings)
        .with_configured_checks()
        .with_env("MODEL_KEY", "sk-123")
        .with_env("ALL_PROXY", proxy.get_url("/"))
        .with_env("NO_PROXY", "")
        .with_env("no_proxy", "");

    let output = project.run_walk(150);
    // Only the model's route reaches this leak.
    output.assert_single_finding("leak").assert_summary_contains("panel.js:4");
    assert!(output.read_trail_steps().iter().any(|step| step["do"] == "fill" && step["text"] == "TULIP-42"));
    let annotations = output.get_first_run()["flags"].as_array().unwrap();
    assert_eq!(annotations.len(), 1, "{output}");
    assert!(fs::read(annotations[0]["screenshot"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    let report = output.read_report();
    assert!(report.contains("model-labelled") && !report.contains("<b>button"));

    let requests = model.list_requests();
    let first_request = &requests[0];
    assert_eq!(first_request.method, "POST");
    assert_eq!(first_request.uri, "/v1/chat/completions");
    assert_eq!(first_request.get_header("authorization"), "Bearer sk-123");
    assert_eq!(first_request.parse_json()["model"], "tiny");
    let prompt = get_user_message(first_request);
    assert!(prompt.as_str().unwrap().contains(r#"Never reached: ["Password", "Redeem""#), "{prompt}");
    for request in &requests {
        assert!(!request.body.contains("hunter2"), "{request:?}");
        assert!(list_allowed_actions(&request.parse_json()).iter().all(|action| !action.contains("Delete")));
    }
    proxy.assert_no_requests();
    server.assert_no_events();

    project.configure_page(&server, VOUCHER_PAGE, "");
    project.approve_all();
    let scenario_path = "soak/scenarios/main-redeem.jsonl";
    assert!(project.read_file(scenario_path).contains(r#""by":"model""#));
    assert_eq!(project.replay_file(scenario_path).assert_passed().list_screenshot_statuses(), ["matches"]);
    assert_eq!(model.list_requests().len(), requests.len());
}

#[test]
fn a_model_with_no_valid_response_does_not_change_the_trail_and_produces_one_note() {
    let server = FixtureServer::start_with_page(&format!(
        "{COUNTER_BUTTON}<button onclick='fetch(`/events/deleted`)'>Delete all</button>"
    ));
    let redirect_target = FixtureServer::start();
    let redirect_url = redirect_target.get_url("/events/redirected");
    let invalid_model = start_model_server(move |_, request_index| match request_index {
        0 => (StatusCode::FOUND, [(header::LOCATION, redirect_url.clone())]).into_response(),
        1 => create_completion(json!({"action": "click e2 \"Delete all\"", "text": "", "flag": null})),
        _ => create_completion("Certainly! Here is"),
    });
    let stalled_model = start_model_server(|_, _| create_stalled_response());

    let baseline_project = Project::for_page(&server, "/", CLICK_ONLY);
    let baseline_output = baseline_project.run_walk(100);
    baseline_output.assert_passed().assert_no_reason("model_unavailable");
    for model in [&invalid_model, &stalled_model] {
        let settings = format!("[model]\nurl = '{}'\ntimeout = '10m'", model.get_origin());
        let project = Project::for_click_only_page(&server, "/", &settings);
        let output = project.run_walk(100);
        assert_eq!(output.assert_passed().read_trail_steps(), baseline_output.read_trail_steps());
        assert_eq!(output.list_reason_texts("model_unavailable").len(), 1, "{output}");
    }
    assert!((1..=3).contains(&invalid_model.list_requests().len()));
    assert_eq!(stalled_model.list_requests().len(), 1);
    redirect_target.assert_no_requests();
    server.assert_no_events();
}

#[test]
fn a_stalled_model_delays_the_walk_only_by_its_share_and_receives_no_secret() {
    let server = FixtureServer::start_with_page(&format!(
        "<input aria-label=Token oninput='document.title = this.value'>{COUNTER_BUTTON}"
    ));
    let model = start_model_server(|body, request_index| match request_index {
        0 => create_completion(json!({"action": list_allowed_actions(body)[0], "text": "", "flag": "It is empty."})),
        _ => create_stalled_response(),
    });
    let config = format!(
        "[defaults]\nviewports = ['400x300']\nwalk = '2s'\n{CLICK_ONLY}\n[states.main]\n\
         [states.inside]\nsetup = 'login'\n[model]\nurl = '{}'\nimages = true\ntimeout = '10m'",
        model.get_origin()
    );
    let project = Project::for_app(&server, &config).with_env("TOKEN", "tok-0123456789");
    let fill_token = r#"{"do": "fill", "target": {"name": "Token"}, "env": "TOKEN"}"#;
    project.write_scenario("login", &[SCENARIO_HEADER, fill_token]);

    // The walk waits for a quarter of `walk`. Waiting for the model's `timeout` would time the test out.
    project.run_soakd("run --state inside --seed 1 --steps 100").assert_passed().assert_note("model_summary");
    let prompt = get_user_message(&model.list_requests()[0]).to_string();
    assert!(prompt.contains("[secret]"), "{prompt}");
    assert!(!prompt.contains("tok-0") && !prompt.contains("image_url"), "{prompt}");
}

#[test]
fn a_model_with_images_enabled_receives_a_screenshot() {
    let server = FixtureServer::start_with_page(COUNTER_BUTTON);
    let model = start_model_server(|body, _| {
        create_completion(json!({"action": list_allowed_actions(body)[0], "text": "", "flag": null}))
    });
    let settings = format!("walk = '2s'\n[model]\nurl = '{}'\nimages = true", model.get_origin());
    Project::for_click_only_page(&server, "/", &settings).run_walk(20).assert_passed();
    let message = get_user_message(&model.list_requests()[0]);
    assert!(message[1]["image_url"]["url"].as_str().unwrap().starts_with("data:image/png;base64,iVBOR"));
}
