//! Predicates that compare origins and hosts.

use url::{Host, Origin, Url};

pub fn is_loopback(origin: &Origin) -> bool {
    match origin {
        // Development servers often print 0.0.0.0, which also reaches this machine.
        Origin::Tuple(_, Host::Ipv4(address), _) => address.is_loopback() || address.is_unspecified(),
        Origin::Tuple(_, Host::Ipv6(address), _) => address.is_loopback(),
        Origin::Tuple(_, Host::Domain(name), _) => name == "localhost" || name.ends_with(".localhost"),
        Origin::Opaque(_) => false,
    }
}

/// Whether the origins are equal, or differ only in their name for loopback, as `localhost` and `127.0.0.1` do.
pub fn is_same_server(left: &Origin, right: &Origin) -> bool {
    let (Origin::Tuple(left_scheme, _, left_port), Origin::Tuple(right_scheme, _, right_port)) = (left, right) else {
        return false;
    };
    let has_same_scheme_and_port = left_scheme == right_scheme && left_port == right_port;
    left == right || (has_same_scheme_and_port && is_loopback_alias(left) && is_loopback_alias(right))
}

/// Excludes the subdomains of `localhost`, because a proxy may route each to a different server.
fn is_loopback_alias(origin: &Origin) -> bool {
    match origin {
        Origin::Tuple(_, Host::Domain(name), _) => name == "localhost",
        _ => is_loopback(origin),
    }
}

/// Whether the URLs have the same host. All loopback names count as one host.
pub fn is_same_host(left: &Url, right: &Url) -> bool {
    left.host() == right.host() || (is_loopback(&left.origin()) && is_loopback(&right.origin()))
}

/// Whether both hosts are domain names with the same last two labels, such as `app.example.com` and `api.example.com`.
pub fn is_same_domain(left: &Origin, right: &Origin) -> bool {
    get_last_two_labels(left).is_some_and(|labels| get_last_two_labels(right) == Some(labels))
}

/// Returns `None` for an IP address or a loopback name.
fn get_last_two_labels(origin: &Origin) -> Option<Vec<&str>> {
    match origin {
        Origin::Tuple(_, Host::Domain(name), _) if !is_loopback(origin) => Some(name.rsplit('.').take(2).collect()),
        _ => None,
    }
}
