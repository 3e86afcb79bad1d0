//! Lists a page's links, groups URLs by route pattern, and detects a redirect to a login page.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use soakd_config::{Target, create_unique_name};
use url::Url;

use crate::protocol::calls::Call;

const LOGIN_WORDS: [&str; 10] =
    ["login", "logon", "signin", "signon", "signup", "register", "auth", "oauth", "password", "sso"];
const PAGE_EXTENSIONS: [&str; 6] = ["html", "htm", "php", "asp", "aspx", "jsp"];
const MAX_STATE_NAME_WORDS: usize = 4;

/// Lists the page's links and navigation controls.
#[derive(Serialize)]
pub struct ListRoutes;

#[derive(Deserialize)]
pub struct Route {
    pub target: Target,
    /// The destination. It is absent if only a click reveals it, and empty for a link that must not be followed.
    pub href: Option<String>,
}

impl Call for ListRoutes {
    const NAME: &str = "listRoutes";
    type Response = Vec<Route>;
}

#[derive(Serialize)]
pub struct GetPageLocation;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageLocation {
    pub url: String,
    /// Whether the page has a password field, a sign-in button and few other controls.
    pub has_login_form: bool,
}

impl Call for GetPageLocation {
    const NAME: &str = "getPageLocation";
    type Response = PageLocation;
}

impl PageLocation {
    /// Whether this is a login page, although neither `requested_url` nor `state_name` indicates one.
    pub fn is_unexpected_login_page(&self, requested_url: &Url, state_name: &str) -> bool {
        let actual_url = Url::parse(&self.url).unwrap_or_else(|_| requested_url.clone());
        let is_login_page = self.has_login_form || mentions_login(&get_route(&actual_url));
        let is_login_requested = mentions_login(&format!("{state_name} {}", get_route(requested_url)));
        is_login_page && !is_login_requested
    }
}

/// Whether a whole word of `text`, or two adjacent words, refer to login: `/sign-in` does, and `/lessons` does not.
pub fn mentions_login(text: &str) -> bool {
    let lowercase_text = text.to_lowercase();
    let words: Vec<_> = lowercase_text.split(|character: char| !character.is_alphabetic()).collect();
    let is_login_word = |word: &str| LOGIN_WORDS.contains(&word);
    words.iter().any(|word| is_login_word(word)) || words.windows(2).any(|pair| is_login_word(&pair.concat()))
}

/// Returns the path of `url`, followed by the path in its fragment if the app uses hash routing.
fn get_route(url: &Url) -> String {
    let path = url.path().trim_end_matches("index.html").trim_end_matches('/');
    let fragment = url.fragment().unwrap_or_default().trim_start_matches('!');
    if !fragment.starts_with('/') {
        return path.to_owned();
    }
    let fragment_path = fragment.split('?').next().unwrap_or_default().trim_end_matches('/');
    format!("{path}{fragment_path}")
}

/// The route patterns that already have a state, so that a hundred product pages result in one state.
pub struct RoutePatterns {
    home_url: Url,
    patterns: HashSet<String>,
    state_names: HashSet<String>,
}

impl RoutePatterns {
    pub fn new(home_url: &Url) -> Self {
        Self { home_url: home_url.clone(), patterns: HashSet::new(), state_names: HashSet::new() }
    }

    /// Whether `url` is a page of the app whose pattern has no state yet.
    pub fn is_new(&self, url: &Url) -> bool {
        let file_name = url.path().rsplit('/').next().unwrap_or_default();
        let is_page = file_name
            .rsplit_once('.')
            .is_none_or(|(_, extension)| PAGE_EXTENSIONS.contains(&extension.to_lowercase().as_str()));
        is_page && url.origin() == self.home_url.origin() && !self.patterns.contains(&get_route_pattern(url))
    }

    /// Records the pattern of `url`, and returns a unique name for its state.
    pub fn assign_state_name(&mut self, url: &Url) -> String {
        self.patterns.insert(get_route_pattern(url));
        let route = get_route(url).to_lowercase();
        let home_path = self.home_url.path().to_lowercase();
        let home_directory = &home_path[..home_path.rfind('/').unwrap_or(0)];
        let words: Vec<_> = route
            .trim_prefix(home_directory)
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| word.starts_with(char::is_alphabetic) && !PAGE_EXTENSIONS.contains(word))
            .take(MAX_STATE_NAME_WORDS)
            .collect();
        let base_name = if words.is_empty() { "home".to_owned() } else { words.join("-") };
        let state_name = create_unique_name(&base_name, '-', |name| self.state_names.contains(name));
        self.state_names.insert(state_name.clone());
        state_name
    }
}

/// Returns the route of `url` with `*` for each segment that contains a digit, followed by its query parameters' names.
fn get_route_pattern(url: &Url) -> String {
    let route = get_route(url);
    let is_record_id = |segment: &str| segment.contains(|character: char| character.is_ascii_digit());
    let segments: Vec<_> = route.split('/').map(|segment| if is_record_id(segment) { "*" } else { segment }).collect();
    let mut pattern = segments.join("/");
    for (parameter_name, _) in url.query_pairs() {
        pattern.push('&');
        pattern.push_str(&parameter_name);
    }
    pattern
}
