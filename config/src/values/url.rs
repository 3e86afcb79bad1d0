//! The URLs of apps and servers.

use toml::Spanned;
use url::Url;

use crate::diagnostic::Diagnostic;

/// No variant includes the URL, which may contain a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("this is not a URL: {0}")]
    Malformed(url::ParseError),
    #[error("the URL must start with http:// or https://; for files, set `serve = \"DIRECTORY\"` under [app]")]
    UnsupportedScheme,
    #[error("the URL contains a user name or password, which would be written to trails and reports")]
    ContainsCredentials,
}

/// Parses an HTTP or HTTPS URL. The scheme defaults to `http`, so `localhost:3000` is valid.
pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    let text = text.trim();
    let text_with_scheme = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
    let url = Url::parse(&text_with_scheme).map_err(UrlError::Malformed)?;
    let is_file_path = text.starts_with(['/', '.']);
    if is_file_path || !matches!(url.scheme(), "http" | "https") {
        return Err(UrlError::UnsupportedScheme);
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(UrlError::ContainsCredentials);
    }
    Ok(url)
}

pub(crate) fn parse_spanned_url(text: &Spanned<String>) -> Result<Url, Diagnostic> {
    parse_url(text.get_ref()).map_err(|error| Diagnostic::new(text, error))
}
