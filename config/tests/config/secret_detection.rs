//! Which parts of a URL are secrets.

use proptest::prelude::*;
use soakd_config::secret_detection::RedactedUrl;

use crate::helpers::create_proptest_config;

fn redact_url(url: &str) -> String {
    RedactedUrl::new(url, "X").text
}

#[test]
fn named_random_and_nested_secrets_are_replaced() {
    for (url, expected) in [
        ("/?token=abc&page=2", "/?token=X&page=2"),
        ("/?API_KEY=a/b%2Bc#top", "/?API_KEY=X#top"),
        ("/#/inbox?access_token=abc&state=open", "/#/inbox?access_token=X&state=open"),
        ("/?sessionId=q7Zr81LmX0pT44aB", "/?sessionId=X"),
        ("/?t=q7Zr81LmX0pT44aB", "/?t=X"),
        ("/#/invite/q7Zr81LmX0pT44aB", "/#/invite/X"),
        ("/?next=%2Fa%3Ftoken%3Dabcdefg1", "/?next=X"),
    ] {
        assert_eq!(redact_url(url), expected);
    }
}

#[test]
fn ordinary_parameters_are_kept() {
    for url in [
        "/?key=name&code=US&auth=true",
        "/?post=my-blog-post-2024-edition#section-12",
        "/lab?reset",
        "/?docId=q7Zr81LmX0pT44aB",
        "/?token=",
    ] {
        assert_eq!(redact_url(url), url);
    }
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn token_parameter_is_replaced_at_any_position(leading_parameters in "([a-z]{1,5}=[a-z]{0,5}&){0,3}", separator in "[?#]", token in "[A-Z0-9/+._-]{1,40}") {
        let redacted = RedactedUrl::new(&format!("/path{separator}{leading_parameters}token={token}&last=1"), "x");
        prop_assert!(redacted.text.ends_with("token=x&last=1") && redacted.secrets.iter().any(|secret| secret.ends_with(&token)));
    }
}
