//! The `[agents]` and `[model]` tables.

use crate::helpers::{get_config_error, parse_config};

#[test]
fn agent_approval_and_model_are_disabled_by_default() {
    let default_config = parse_config("");
    assert!(default_config.model.is_none() && !default_config.agents.can_approve);
    assert!(!parse_config("[model]\nurl = 'localhost:8080'").model.unwrap().sends_screenshots);
}

#[test]
fn origin_base_url_and_endpoint_resolve_to_the_same_url() {
    for url in ["localhost:8080", "http://localhost:8080/v1/", "http://localhost:8080/v1/chat/completions"] {
        let model = parse_config(&format!("[model]\nurl = '{url}'")).model.unwrap();
        assert_eq!(model.url.as_str(), "http://localhost:8080/v1/chat/completions");
    }
}

#[test]
fn model_errors_name_the_cause() {
    for (keys, expected_message) in [
        ("name = 'a'", "url"),
        ("url = 'ftp://a'", "http://"),
        ("url = 'a'\nshare = '100%'", "from \"1%\" to \"90%\""),
        ("url = 'a'\nshare = 0.5", "from \"1%\" to \"90%\""),
        ("url = 'a'\ntimeout = 'soon'", "not a duration"),
        ("url = 'a'\nkey_env = 'sk-abc'", "not the key"),
    ] {
        let error = get_config_error(&format!("[model]\n{keys}"));
        assert!(error.contains(expected_message), "{error}");
    }
}
