//! Navigation and session history commands.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page;
use url::Url;

use crate::{
    error::{Error, Result},
    session::Session,
    shared::Shared,
    state::navigation::{NavigationPolicy, NavigationState},
};

pub(crate) async fn navigate(session: Session<'_>, url: &Url, response_timeout: Duration) -> Result<()> {
    match session.send_with_timeout(page::NavigateParams::new(url.as_str()), response_timeout).wait().await {
        Ok(page::NavigateReturns { error_text: Some(reason), .. }) => Err(Error::Unreachable(reason)),
        Ok(_) => Ok(()),
        Err(Error::Unresponsive(timeout)) => Err(Error::Unreachable(format!("no response in {} s", timeout.as_secs()))),
        Err(error) => Err(error),
    }
}

pub(crate) async fn navigate_to_blank_page(session: Session<'_>, state: &Shared<NavigationState>) -> Result<()> {
    state.lock().policy = NavigationPolicy::AllowAll;
    session.call(page::NavigateParams::new("about:blank")).await?;
    Ok(())
}

/// Returns false if there is no entry at `offset` from the current one.
pub(crate) async fn traverse_history(
    session: Session<'_>,
    state: &Shared<NavigationState>,
    offset: i64,
) -> Result<bool> {
    let history = session.call(page::GetNavigationHistoryParams::default()).await?;
    let index = usize::try_from(history.current_index + offset).ok();
    let Some(entry) = index.and_then(|index| history.entries.get(index)) else { return Ok(false) };
    state.lock().record_navigation_request();
    session.call(page::NavigateToHistoryEntryParams::new(entry.id)).await?;
    Ok(true)
}

/// Prevents going back to the tab's initial blank page, which involves no request that could be blocked.
pub(crate) async fn clear_history(session: Session<'_>) -> Result<()> {
    session.call(page::ResetNavigationHistoryParams::default()).await?;
    Ok(())
}
