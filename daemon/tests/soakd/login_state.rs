//! The authentication state that is carried between pages, and soakd's own authenticated requests.

use std::{
    fs,
    process::Command,
    sync::{Arc, Mutex},
};

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Redirect},
};
use serde_json::json;

use crate::harness::{ChildGuard, FixtureServer, Project, SCENARIO_HEADER, format_click, run_checked, wait_until};

/// Resolves a reserved domain to loopback.
const HOST_RESOLVER_FLAGS: &str = "--no-proxy-server '--host-resolver-rules=MAP *.example.test 127.0.0.1'";
const STORAGE_LOGIN: &str = "[login]\nstorage_state = 'state.json'";
const HEADER_LOGIN: &str = "[login]\nheaders.Authorization = 'Bearer header-token-1'";

#[test]
fn cookies_keep_their_attributes_and_indexed_db_is_restored() {
    let server = FixtureServer::start_with_page(
        "<script>
        const request = indexedDB.open('auth');
        request.onsuccess = () => {
          const query = request.result.transaction('users').objectStore('users').index('byName').get('ann');
          query.onsuccess = async () => {
            const listAttributes = ({ name, domain, sameSite, partitioned }) => [name, domain, sameSite, partitioned];
            const cookies = (await cookieStore.getAll()).map(listAttributes);
            await fetch(`/events/${query.result.since.getUTCFullYear()}/${cookies.sort().join(';')}`);
            window.isReported = true;
          };
        };
        </script>",
    );
    let origin = format!("http://app.example.test:{}", server.port);
    let user = json!({"o": [{"k": "name", "v": "ann"}, {"k": "since", "v": {"d": "2020-05-01T00:00:00Z"}}], "id": 1});
    let storage_state = json!({
        "cookies": [
            {"name": "strict", "value": "a", "domain": "app.example.test", "path": "/", "sameSite": "Strict"},
            {"name": "wide", "value": "b", "domain": ".example.test", "path": "/", "sameSite": "Lax"},
            {
                "name": "chips", "value": "c", "domain": "app.example.test", "path": "/", "sameSite": "None",
                "secure": true, "partitionKey": "http://example.test", "_crHasCrossSiteAncestor": false,
            },
        ],
        "origins": [{"origin": origin, "localStorage": [], "indexedDB": [{"name": "auth", "version": 3, "stores": [{
            "name": "users", "autoIncrement": false, "records": [{"key": 7, "valueEncoded": user}],
            "indexes": [{"name": "byName", "keyPath": "name", "multiEntry": false, "unique": true}],
        }]}]}],
    });
    let flags = format!("{HOST_RESOLVER_FLAGS} --unsafely-treat-insecure-origin-as-secure={origin}");
    let project = Project::new().with_full_chrome().with_chrome_flags(&flags);
    project.write_file("state.json", &storage_state.to_string());
    let config = format!("app.url = '{origin}'\ndefaults.ready = 'window.isReported'\n{STORAGE_LOGIN}");
    project.write_file("soakd.toml", &config);
    project.run_without_walk().assert_passed();
    assert_eq!(
        server.list_log("GET /events/")[0],
        "GET /events/2020/chips,,none,true;strict,,strict,false;wide,example.test,lax,false"
    );
}

#[test]
fn a_rotated_refresh_token_is_carried_forward_and_storage_changes_by_the_walk_are_not() {
    let page = "<button>Toggle</button><script>
        const auth = JSON.parse(localStorage.auth);
        if (auth.theme !== 'light') throw new Error('the theme was carried over');
        document.querySelector('button').onclick = ({ target }) => {
          localStorage.auth = JSON.stringify({ ...auth, theme: 'dark' });
          target.title ^= 1;
        };
        fetch('/auth/refresh', { method: 'POST', body: auth.refreshToken }).then(async (response) => {
          localStorage.auth = JSON.stringify(Object.assign(auth, await response.json()));
          window.isLoggedIn = true;
        });
        </script>";
    let mut issued_count = 0;
    let server = FixtureServer::start_with_handler(move |request| {
        if request.uri.path() != "/auth/refresh" {
            return Some(Html(page).into_response());
        }
        let has_latest_token = request.body == format!("refresh-{issued_count}");
        let has_latest_cookie = request.get_header("cookie").ends_with(&format!("-{issued_count}"));
        if !has_latest_token || !has_latest_cookie {
            return Some(StatusCode::UNAUTHORIZED.into_response());
        }
        issued_count += 1;
        let cookie = [(header::SET_COOKIE, format!("session=cookie-token-{issued_count}; Path=/; HttpOnly"))];
        Some((cookie, json!({"refreshToken": format!("refresh-{issued_count}")}).to_string()).into_response())
    });
    let second_state = "[states.second]\npath = '/second'\nmix = { click = 1 }";
    let settings = format!("{second_state}\n{STORAGE_LOGIN}\nlogged_in = 'window.isLoggedIn'");
    // The leak search opens pages after the walk has changed the storage.
    let project = Project::for_click_only_page(&server, "/", &settings).with_configured_checks();
    let stored_auth = json!({"theme": "light", "refreshToken": "refresh-0"}).to_string();
    let storage_state = json!({
        "cookies": [{"name": "session", "value": "cookie-token-0", "domain": "127.0.0.1", "path": "/"}],
        "origins": [{"origin": server.get_origin(), "localStorage": [{"name": "auth", "value": stored_auth}]}],
    });
    project.write_file("state.json", &storage_state.to_string());
    project.run_soakd("run --seed 1 --steps 10 --jobs 2").assert_passed();
    let refresh_requests = server.list_log("POST");
    assert!(refresh_requests.len() > 4, "{refresh_requests:?}");
    assert_eq!(refresh_requests.len(), server.list_writes().len(), "a token was reused: {refresh_requests:?}");
}

#[test]
fn a_session_that_expires_during_leak_confirmation_is_inconclusive() {
    let page = "<body><script src=/shell.js></script><script>
        button('open', 'Details', async () => {
          const view = element(rows(10));
          if ((await fetch('/details')).ok) addEventListener('resize', () => view.remove());
        });
        </script>";
    let mut request_count = 0;
    let server = FixtureServer::start_with_handler(move |request| match request.uri.path() {
        "/" => {
            request_count = 0;
            Some(Html(page).into_response())
        }
        "/details" => {
            request_count += 1;
            (request_count > 25).then(|| StatusCode::UNAUTHORIZED.into_response())
        }
        _ => None,
    });
    let project = Project::for_page(&server, "/", HEADER_LOGIN);
    let finding = json!({"id": "leak-0", "kind": "leak", "loop_from": 0});
    let header = json!({"soakd_trail": 1, "state": "main", "seed": 1, "finding": finding});
    project.write_file("trail.jsonl", &format!("{header}\n{}", format_click("Details")));
    project.replay_file("trail.jsonl").assert_inconclusive("login_required").assert_note("login_renewed");
}

#[test]
fn source_maps_and_builds_are_fetched_with_the_login_across_a_redirect_to_localhost() {
    let build_version = Arc::new(Mutex::new("first"));
    let server = FixtureServer::start_with_handler({
        let build_version = Arc::clone(&build_version);
        move |request| {
            let host = request.get_header("host");
            if host.starts_with("127.0.0.1") {
                let location = format!("http://{}{}", host.replace("127.0.0.1", "localhost"), request.uri);
                return Some(Redirect::temporary(&location).into_response());
            }
            if request.get_header("authorization").is_empty() {
                return Some(StatusCode::UNAUTHORIZED.into_response());
            }
            (request.uri.path() == "/shell.js").then(|| {
                let source = format!("{}// {}", include_str!("../pages/shell.js"), build_version.lock().unwrap());
                ([(header::CONTENT_TYPE, "text/javascript")], source).into_response()
            })
        }
    });
    let project = Project::for_page(&server, "/errors/several.html", HEADER_LOGIN);
    let error = project.replay_steps(&[format_click("Tune")]).assert_single_finding("error");
    error.assert_summary_contains("tuner.ts:42");
    *build_version.lock().unwrap() = "second";
    project.run_without_walk().assert_passed();
    assert_eq!(project.count_rows("builds"), 2);
}

#[test]
fn a_self_signed_certificate_is_accepted_on_loopback_only() {
    let project = Project::new().with_chrome_flags(HOST_RESOLVER_FLAGS);
    let openssl_arguments =
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=self-signed -days 1".split(' ');
    let mut openssl = Command::new("openssl");
    run_checked(openssl.args(openssl_arguments).current_dir(project.get_directory()), "generating a certificate");
    let server_script = "const [key, cert] = ['key.pem', 'cert.pem'].map((file) => fs.readFileSync(file));
        const respond = (_, response) => response.setHeader('content-type', 'text/html').end('<h1>Secure');
        const server = https.createServer({ key, cert }, respond);
        server.listen(0, '127.0.0.1', () => fs.writeFileSync('port', `${server.address().port}`));";
    let mut node = Command::new("node");
    let _server = ChildGuard(node.args(["-e", server_script]).current_dir(project.get_directory()).spawn().unwrap());
    let read_port = || fs::read_to_string(project.resolve_path("port")).unwrap_or_default();
    wait_until("the HTTPS server listens", || !read_port().is_empty());

    project.run_soakd(&format!("run https://localhost:{} --no-walk", read_port())).assert_passed();
    let output = project.run_soakd(&format!("run https://app.example.test:{} --no-walk", read_port()));
    output.assert_inconclusive("cannot_open").assert_reason_contains("cannot_open", "ERR_CERT");
}

#[test]
fn a_login_scenario_has_unseeded_randomness_and_its_indexed_db_is_carried_over() {
    let server = FixtureServer::start_with_page(
        "<button>Enter</button><script>
        const request = indexedDB.open('auth');
        request.onupgradeneeded = () => request.result.createObjectStore('users', { keyPath: 'id' });
        const getUsers = () => request.result.transaction('users', 'readwrite').objectStore('users');
        request.onsuccess = () => {
          getUsers().get(1).onsuccess = ({ target: { result: user } }) => {
            window.isLoggedIn = user?.since instanceof Date && user.bytes[0] === 7;
          };
        };
        document.querySelector('button').onclick = () => {
          fetch(`/events/${crypto.randomUUID()}`);
          getUsers().put({ id: 1, since: new Date(), bytes: new Uint8Array([7]) });
        };
        </script>",
    );
    let project = Project::for_page(&server, "/", "[login]\nscenario = 'log-in'\nlogged_in = 'window.isLoggedIn'");
    project.write_scenario("log-in", &[SCENARIO_HEADER, &format_click("Enter")]);
    project.run_without_walk().assert_passed();
    project.run_without_walk().assert_passed();
    assert_eq!(server.list_log("GET /events/").len(), 2, "expected one login per run");
    assert_eq!(server.list_events().len(), 2, "expected a different UUID in each run");
}
