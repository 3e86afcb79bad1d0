//! Learns which socket messages an idle page sends repeatedly, so that they are not blocked as writes.

use std::time::Duration;

use crate::engine::{Failure, LazyBrowser, PageOptions, Result, RunContext, open_page};

/// The waits total 3 minutes, so that a heartbeat with a period of up to 1 minute recurs.
const IDLE_WAIT: Duration = Duration::from_secs(5);
const IDLE_WAIT_COUNT: u32 = 36;

/// Opens a page, and leaves it idle on the virtual clock if it uses a socket. Only the first call of a run does this.
pub async fn learn_heartbeats(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<()> {
    let traffic = &context.resources.traffic_profile;
    if traffic.lock().has_learned_heartbeats {
        return Ok(());
    }
    // A failure of the page is ignored here, because the steps that follow report it.
    if let Err(error) = observe_idle_page(browser, context).await
        && Failure::from_page_error(&error).is_none()
    {
        return Err(error);
    }
    traffic.lock().has_learned_heartbeats = true;
    Ok(())
}

async fn observe_idle_page(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<()> {
    let mut page = open_page(browser, context, PageOptions::with_virtual_clock(Duration::ZERO)).await?;
    if context.resources.traffic_profile.lock().uses_sockets {
        for _ in 0..IDLE_WAIT_COUNT {
            page.wait_and_observe(IDLE_WAIT).await?;
        }
    }
    Ok(())
}
