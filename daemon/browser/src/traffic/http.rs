//! Classifies HTTP requests as reads or writes.

use serde_json::Value;
use url::{Url, form_urlencoded};

use super::graphql::{self, OperationKind};
use crate::request_policy::Access;

const REFRESH_PATH_WORDS: [&str; 12] = [
    "refresh",
    "refreshtoken",
    "api",
    "auth",
    "authentication",
    "oauth",
    "oauth2",
    "jwt",
    "token",
    "access",
    "session",
    "login",
];

pub(crate) struct HttpRequest<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub content_type: &'a str,
    /// The body is empty if Chrome does not provide it, as for a stream.
    pub body: &'a str,
}

impl HttpRequest<'_> {
    pub fn classify(&self) -> Access {
        let is_read = match self.method {
            "GET" | "HEAD" | "OPTIONS" | "QUERY" => true,
            "POST" if self.content_type.starts_with("application/graphql") && !self.content_type.contains("json") => {
                graphql::get_operation_kind(self.body, None) == Some(OperationKind::Read)
            }
            "POST" => serde_json::from_str(self.body).is_ok_and(|request| graphql::is_read_request(&request)),
            _ => false,
        };
        Access::from_is_read(is_read && !self.has_mutation_in_url())
    }

    /// Whether the request exchanges a refresh token, which keeps a login alive and changes none of the app's data.
    pub fn is_token_refresh(&self) -> bool {
        self.method == "POST" && (self.has_refresh_grant() || self.has_refresh_path())
    }

    /// Whether the request has OAuth 2.0's `grant_type=refresh_token` in a form body, a JSON body or the query.
    fn has_refresh_grant(&self) -> bool {
        let mut parameters = form_urlencoded::parse(self.body.as_bytes()).chain(self.url.query_pairs());
        parameters.any(|(name, value)| name == "grant_type" && value == "refresh_token")
            || serde_json::from_str::<Value>(self.body).is_ok_and(|json| json["grant_type"] == "refresh_token")
    }

    /// Matches paths such as `/api/v1/auth/refresh-token`. With any other word, as in `/feeds/3/refresh`, the path
    /// refers to another resource.
    fn has_refresh_path(&self) -> bool {
        let path = self.url.path().to_lowercase();
        let words: Vec<_> = path.split(['/', '-', '_']).filter(|word| !word.is_empty()).collect();
        let is_version = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        words.iter().any(|word| word.starts_with("refresh"))
            && words.iter().all(|word| REFRESH_PATH_WORDS.contains(word) || is_version(word))
    }

    fn has_mutation_in_url(&self) -> bool {
        self.url.query_pairs().any(|(name, document)| {
            name == "query" && graphql::get_operation_kind(&document, None) == Some(OperationKind::Mutation)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inspect_request<T>(method: &str, path: &str, body: &str, inspect: impl Fn(&HttpRequest) -> T) -> T {
        let url = Url::parse("http://localhost").unwrap().join(path).unwrap();
        inspect(&HttpRequest { method, url: &url, content_type: "application/json", body })
    }

    #[test]
    fn graphql_queries_are_reads() {
        for body in [
            r#"{"query": "{ mutation }"}"#,
            r##"{"query": "# mutation\nquery A { a(text: \"mutation { b }\") ...F } fragment F on Query { c }"}"##,
            r#"{"query": "query A { a } mutation B { b }", "operationName": "A", "variables": {}}"#,
            r#"[{"query": "{ a }"}, {"query": "subscription { b }", "operationName": null}]"#,
        ] {
            assert_eq!(inspect_request("POST", "/graphql", body, |request| request.classify()), Access::Read, "{body}");
        }
    }

    #[test]
    fn mutations_and_unidentified_bodies_are_writes() {
        for body in [
            r##"{"query": "# query\n mutation { a }"}"##,
            r#"{"query": "query A { a } mutation B { b }", "operationName": "B"}"#,
            r#"{"query": "query A { a } mutation B { b }"}"#,
            r#"[{"query": "{ a }"}, {"query": "mutation { b }"}]"#,
            r#"{"query": "{ a }", "title": "A saved query"}"#,
            r#"{"query": "DELETE FROM rows"}"#,
            r#"{"extensions": {"persistedQuery": {"sha256Hash": "ab"}}}"#,
            "[]",
            "",
        ] {
            assert_eq!(
                inspect_request("POST", "/graphql", body, |request| request.classify()),
                Access::Write,
                "{body}"
            );
        }
        assert_eq!(inspect_request("PUT", "/", r#"{"query": "{ a }"}"#, |request| request.classify()), Access::Write);
        assert_eq!(inspect_request("GET", "/?query=mutation{a}", "", |request| request.classify()), Access::Write);
        assert_eq!(inspect_request("GET", "/?query=mutation", "", |request| request.classify()), Access::Read);
    }

    #[test]
    fn token_refresh_is_distinguished_from_logout_and_other_refreshes() {
        let is_refresh = |path, body| inspect_request("POST", path, body, |request| request.is_token_refresh());
        assert!(is_refresh("/oauth/token", "grant_type=refresh_token&refresh_token=a"));
        assert!(is_refresh("/auth/refresh", "") && is_refresh("/v2/refresh/", r#"{"refreshToken": "a"}"#));
        assert!(!is_refresh("/auth/logout", "refresh_token=a") && !is_refresh("/feeds/3/refresh", ""));
        assert!(!is_refresh("/api/authors/refresh", "") && !is_refresh("/api/token/7/refresh", ""));
        assert!(!is_refresh("/connectors", r#"{"oauth": {"grant_type": "refresh_token"}}"#));
    }
}
