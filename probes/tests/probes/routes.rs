//! Login page detection and route patterns.

use soakd_probes::page::routes::{PageLocation, RoutePatterns};
use url::Url;

/// The host contains a login word, which must be ignored.
fn resolve_url(path: &str) -> Url {
    Url::parse("http://auth.test/").unwrap().join(path).unwrap()
}

#[test]
fn a_login_page_is_unexpected_unless_it_was_requested() {
    for (requested_path, actual_path, has_login_form, expected) in [
        ("/lessons", "/login?next=/lessons", false, true),
        ("/", "/#/sign-in", false, true),
        ("/blog-index", "/blog-index", true, true),
        ("/", "/accessories", false, false),
        ("/users/sign_in", "/users/sign_in", true, false),
    ] {
        let location = PageLocation { url: resolve_url(actual_path).into(), has_login_form };
        let is_unexpected = location.is_unexpected_login_page(&resolve_url(requested_path), "main");
        assert_eq!(is_unexpected, expected, "{requested_path} {actual_path}");
    }
}

#[test]
fn each_route_pattern_gets_one_unique_state_name() {
    let mut patterns = RoutePatterns::new(&resolve_url("/"));
    let paths =
        ["/", "/index.html", "/item/1", "/item/2f", "/item", "/item?sort=up", "/a.pdf", "//other.test/b", "/#/inbox"];
    let mut state_names = Vec::new();
    for url in paths.map(resolve_url) {
        if patterns.is_new(&url) {
            state_names.push(patterns.assign_state_name(&url));
        }
    }
    assert_eq!(state_names, ["home", "item", "item-2", "item-3", "inbox"]);
}
