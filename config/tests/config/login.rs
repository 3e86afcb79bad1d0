//! The `[login]` table, and the credentials that it resolves to.

use std::{error::Error, fs};

use soakd_config::{Config, Credentials};
use url::Url;

const STORAGE_STATE: &str = r#"{"cookies": [
  {"name": "own", "value": "own-token-123", "domain": "app.test", "path": "/", "expires": -1, "sameSite": "Lax"},
  {"name": "wide", "value": "dark", "domain": ".app.test", "path": "/"},
  {"name": "foreign", "value": "x", "domain": ".myapp.test", "path": "/"}],
 "origins": [
  {"origin": "https://app.test", "localStorage": [{"name": "user", "value": "{\"jwt\":\"eyJhbGci.0Oi\",\"theme\":\"light\"}"}]},
  {"origin": "https://sso.test", "localStorage": [{"name": "other", "value": "x"}]}]}"#;

fn get_variable(name: &str) -> Option<String> {
    match name {
        "TOKEN" => Some("abcd\n".to_owned()),
        "TWO_LINES" => Some("a\nb".to_owned()),
        _ => None,
    }
}

/// `storage_state` is written to `state.json`, beside the config.
fn resolve_credentials(app_url: &str, login_keys: &str, storage_state: &str) -> Result<Credentials, Box<dyn Error>> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("state.json"), storage_state).unwrap();
    let config = Config::parse(&directory.path().join("soakd.toml"), &format!("[login]\n{login_keys}"))?;
    Ok(config.login.unwrap().resolve_credentials(&Url::parse(app_url).unwrap(), get_variable)?)
}

#[test]
fn variables_are_expanded_trimmed_and_marked_as_secrets() {
    let credentials = resolve_credentials("https://app.test", "headers.Authorization = 'Bearer ${TOKEN}'", "").unwrap();
    assert_eq!(credentials.headers, [("Authorization".into(), "Bearer abcd".into())]);
    assert_eq!(credentials.secrets, ["abcd"]);
}

#[test]
fn storage_state_is_filtered_by_the_login_origins() {
    let login_keys = "storage_state = 'state.json'\norigins = ['https://api.app.test']";
    let credentials =
        resolve_credentials("https://app.test/a", login_keys, &format!("\u{feff}{STORAGE_STATE}")).unwrap();
    let cookies: Vec<_> = credentials
        .cookies
        .iter()
        .map(|(origin, cookie)| format!("{} {}", cookie.name, origin.ascii_serialization()))
        .collect();
    assert_eq!(cookies, ["own https://app.test", "wide https://app.test", "wide https://api.app.test"]);
    assert_eq!(credentials.storage.len(), 1);
    assert_eq!(credentials.secrets, ["eyJhbGci.0Oi", "own-token-123"]);
}

#[test]
fn errors_name_the_cause_and_omit_the_value() {
    for (login_keys, storage_state, expected_message) in [
        ("cookies.id = '${UNSET}'", "", "UNSET, which `[login]` uses, is not set"),
        ("cookies.id = '${TWO_LINES}'", "", "line break"),
        ("cookies.id = \"hunter2$TOKEN\"", "", "like ${TOKEN}"),
        ("headers.Cookie = 'id=hunter2'", "", "under `cookies`"),
        ("headers.'X Y' = 'hunter2'", "", "does not allow this name"),
        ("storage_state = 'state.json'", r#"{"cookies": "hunter2"}"#, "not Playwright's storage state"),
        ("storage_state = 'state.json'", STORAGE_STATE, "holds nothing for http://localhost"),
        ("scenario = 'log-in'", "", "no `log-in.jsonl`"),
    ] {
        let error = resolve_credentials("http://localhost", login_keys, storage_state).err().unwrap().to_string();
        assert!(error.contains(expected_message) && !error.contains("hunter2"), "{login_keys}: {error}");
    }
}
