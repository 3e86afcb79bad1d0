//! Downloads a resource as DevTools does, bypassing the page's CORS and content security policies.

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use chromiumoxide::cdp::browser_protocol::{io, network};
use url::Url;

use crate::{
    error::Result,
    request_policy::{Access, InputPhase, RequestPolicy},
    session::Session,
};

const CHUNK_BYTES: i64 = 1 << 20;

/// Returns `None` if `policy` forbids reading `url`, the request fails, or the body exceeds `max_bytes`.
pub(crate) async fn download_resource(
    session: Session<'_>,
    policy: &RequestPolicy,
    url: &Url,
    max_bytes: usize,
) -> Result<Option<Vec<u8>>> {
    if !url.scheme().starts_with("http") || !policy.allows_access(Access::Read, &url.origin(), InputPhase::NoInput) {
        return Ok(None);
    }
    let options = network::LoadNetworkResourceOptions { disable_cache: false, include_credentials: true };
    let mut request = network::LoadNetworkResourceParams::new(url.as_str(), options);
    request.frame_id = Some(session.target.target_id.clone().into());
    let Some(stream) = session.call(request).await?.resource.stream else { return Ok(None) };

    let mut body = Vec::new();
    while body.len() <= max_bytes {
        let chunk =
            session.call(io::ReadParams { handle: stream.clone(), offset: None, size: Some(CHUNK_BYTES) }).await?;
        if chunk.base64_encoded == Some(true) {
            body.extend(BASE64.decode(chunk.data).unwrap_or_default());
        } else {
            body.extend(chunk.data.into_bytes());
        }
        if chunk.eof {
            return Ok(Some(body));
        }
    }
    Ok(None)
}
