//! The `allow_writes` key of `[app]`.

use toml::Spanned;
use url::Origin;

use crate::{
    diagnostic::Diagnostic,
    values::{
        origins::{is_loopback, is_same_server},
        url::parse_spanned_url,
    },
};

/// The entry that matches every loopback origin.
const LOOPBACK_ENTRY: &str = "loopback";

/// The origins that may be written to after generated input has begun.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AllowedWrites {
    pub origins: Vec<Origin>,
    pub includes_loopback: bool,
}

impl AllowedWrites {
    pub(super) fn parse(entries: &[Spanned<String>]) -> Result<Self, Diagnostic> {
        let mut allowed_writes = Self::default();
        for entry in entries {
            if entry.get_ref().trim().eq_ignore_ascii_case(LOOPBACK_ENTRY) {
                allowed_writes.includes_loopback = true;
            } else {
                allowed_writes.origins.push(parse_spanned_url(entry)?.origin());
            }
        }
        Ok(allowed_writes)
    }

    pub fn includes(&self, origin: &Origin) -> bool {
        (self.includes_loopback && is_loopback(origin))
            || self.origins.iter().any(|allowed_origin| is_same_server(allowed_origin, origin))
    }

    pub fn is_empty(&self) -> bool {
        self.origins.is_empty() && !self.includes_loopback
    }
}
