//! Opens a page, after resetting the app's data and logging in if necessary.

use super::{
    error::Result, lazy_browser::LazyBrowser, login::acquire_auth_state, page::Page, page_options::PageOptions,
    page_startup::start_page, run_context::RunContext,
};

/// Opens the state of `context`, and returns the page when it is ready for its first step.
pub async fn open_page<'a>(
    browser: &'a mut LazyBrowser,
    context: RunContext<'a>,
    options: PageOptions,
) -> Result<Page<'a>> {
    // The holder of the opening lock may be waiting for the exclusive lock, so taking both could deadlock.
    let _opening_guard = if context.spec.login.is_some() && !options.has_exclusive_lock {
        context.resources.auth_cache.lock_page_opening().await
    } else {
        None
    };
    reset_app_data(context).await?;
    let auth_state = acquire_auth_state(browser, context).await?;
    start_page(browser, context, options, auth_state).await
}

async fn reset_app_data(context: RunContext<'_>) -> Result<()> {
    let Some(data_reset) = &context.resources.data_reset else { return Ok(()) };
    let sent_write_count = context.resources.traffic_profile.lock().write_counts.sent_count;
    let was_reset = data_reset.reset_if_needed(sent_write_count).await?;
    // A reset may delete the session that the login scenario created.
    if was_reset && context.spec.login.as_ref().is_some_and(|login_spec| login_spec.login.scenario.is_some()) {
        context.resources.auth_cache.discard_auth_state().await;
    }
    Ok(())
}
