//! Parses the URLs that come from the command line, an agent or a trail.

use soakd_config::{Trail, parse_url};
use url::Url;

use crate::support::{error::CliError, secret_urls};

/// Parses `text`, and restores its redacted secrets. Clap must not parse URLs, since its errors would echo a password.
pub fn parse_url_argument(text: Option<&str>) -> Result<Option<Url>, CliError> {
    text.map(|text| secret_urls::restore_url(parse_url(text).map_err(CliError::usage)?)).transpose()
}

pub fn parse_trail_url(trail: &Trail) -> Result<Option<Url>, CliError> {
    parse_url_argument(trail.header.url.as_deref())
        .map_err(|error| error.with_context("the trail's `url` cannot be used"))
}
