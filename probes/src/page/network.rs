//! Detects error messages that are caused by the network instead of the app.

const NETWORK_KEYWORDS: [&str; 5] = ["fetch", "network", "loading chunk", "websocket", "failedresponses"];
/// The messages of `fetch`, `import()`, XMLHttpRequest, Axios, polyfills and webpack for a failed request.
const REQUEST_FAILURE_PHRASES: [&str; 5] =
    ["failed to fetch", "networkerror:", "network error", "network request failed", "chunkloaderror:"];

/// A loose test, which is sufficient to discount a failure that a replay does not reproduce.
pub fn mentions_network(text: &str) -> bool {
    contains_any(text, &NETWORK_KEYWORDS)
}

pub fn is_request_failure(text: &str) -> bool {
    contains_any(text, &REQUEST_FAILURE_PHRASES)
}

/// Ignores the case of `text`.
fn contains_any(text: &str, lowercase_phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    lowercase_phrases.iter().any(|phrase| text.contains(phrase))
}
