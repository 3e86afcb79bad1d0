//! Writes and reads a page's cookies and storage.

use chromiumoxide::cdp::browser_protocol::{network, page, storage};
use soakd_config::{Cookie, OriginStorage, StorageState};
use url::Origin;

use crate::{
    error::{Error, Result},
    evaluation::{Evaluator, build_isolated_script_command},
    session::Session,
};

/// The bundled source of `page/storage/main.js`. Evaluating `BUNDLE()` returns an object with its exported functions.
const STORAGE_BUNDLE: &str = include_str!("../page/generated/storage.js");
const MAX_RECORDS_PER_OBJECT_STORE: usize = 1000;

pub(crate) async fn set_cookies(session: Session<'_>, cookies: &[(Origin, Cookie)]) -> Result<()> {
    for (origin, cookie) in cookies {
        session.send_ignoring_result(build_set_cookie_command(origin, cookie)).wait().await?;
    }
    Ok(())
}

/// Installs a script that fills the storage of each new document from the entry of `storage` for its origin.
pub(crate) async fn add_storage_script(
    session: Session<'_>,
    storage: &[OriginStorage],
) -> Result<page::ScriptIdentifier> {
    let storage_json = serde_json::to_string(storage).unwrap_or_default();
    let command = build_isolated_script_command(format!("{STORAGE_BUNDLE}().fillStorage({storage_json})"));
    Ok(session.call(command).await?.identifier)
}

pub(crate) async fn remove_storage_script(session: Session<'_>, script_id: page::ScriptIdentifier) -> Result<()> {
    session.call(page::RemoveScriptToEvaluateOnNewDocumentParams::new(script_id)).await?;
    Ok(())
}

pub(crate) async fn get_storage_state(evaluator: Evaluator<'_>) -> Result<StorageState> {
    let session = evaluator.session;
    let get_cookies = storage::GetCookiesParams { browser_context_id: Some(session.target.context_id.clone()) };
    let reply = session.connection.send(None, get_cookies, session.timeout);
    let mut state = reply.with_response_type::<StorageState>().wait().await?;

    let expression = format!("{STORAGE_BUNDLE}().readStorage({MAX_RECORDS_PER_OBJECT_STORE})");
    let storage_json = evaluator.evaluate_isolated(&expression).await?;
    // The parser's own message could quote a stored token.
    let storage = serde_json::from_str(&storage_json).map_err(|_| Error::Script("unreadable storage".into()))?;
    state.origins.push(storage);
    Ok(state)
}

fn build_set_cookie_command(origin: &Origin, cookie: &Cookie) -> network::SetCookieParams {
    let partition = cookie.get_partition();
    let has_secure_prefix = cookie.name.starts_with("__Secure-") || cookie.name.starts_with("__Host-");
    let is_secure = cookie.secure || has_secure_prefix || partition.is_some();
    // Chrome rejects `SameSite=None` without `Secure`, which is how other browsers save a cookie that sets neither.
    let same_site = cookie.same_site.as_deref().filter(|same_site| is_secure || *same_site != "None");
    network::SetCookieParams {
        url: Some(origin.ascii_serialization()),
        // Without a domain, the cookie is sent only to the host of `url`.
        domain: cookie.domain.starts_with('.').then(|| cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        http_only: Some(cookie.http_only),
        secure: Some(is_secure),
        same_site: same_site.and_then(|same_site| same_site.parse().ok()),
        partition_key: partition.map(|(site, has_ancestor)| network::CookiePartitionKey::new(site, has_ancestor)),
        expires: (cookie.expires > 0.0).then(|| network::TimeSinceEpoch::new(cookie.expires)),
        ..network::SetCookieParams::new(&cookie.name, &cookie.value)
    }
}
