//! Follows a page from one document to the next.

use std::time::Duration;

use soakd_probes::protocol::calls::Observation;
use tokio::time::{Instant, sleep};

use super::{
    error::{NavigationError, Result},
    page_driver::PageDriver,
    page_load::{LOAD_POLL_INTERVAL, wait_for_document},
    page_observer::PageObserver,
    settle::settle_page,
};

/// Repeats `operation` for up to `timeout` while it fails because a redirect has destroyed the document.
/// `operation` receives the deadline.
pub(super) async fn retry_across_redirects<T>(
    timeout: Duration,
    mut operation: impl AsyncFnMut(Instant) -> Result<T>,
) -> Result<T> {
    let deadline = Instant::now() + timeout;
    loop {
        match operation(deadline).await {
            Err(error) if error.is_document_lost() && Instant::now() < deadline => sleep(LOAD_POLL_INTERVAL).await,
            result => return result,
        }
    }
}

/// Waits for the navigation that a step of user input started, and settles the resulting document.
pub(super) async fn follow_navigation(
    driver: &mut PageDriver<'_>,
    observer: &mut PageObserver<'_>,
    step_start: Instant,
) -> Result<Option<Observation>> {
    let timeout = driver.get_spec().state.ready_timeout;
    retry_across_redirects(timeout, async |deadline| {
        while driver.get_tab().is_navigating() {
            if Instant::now() >= deadline {
                return Err(NavigationError::NextPageTimeout { timeout }.into());
            }
            sleep(LOAD_POLL_INTERVAL).await;
        }
        if driver.has_new_document() {
            observer.record_navigation();
            wait_for_document(driver, observer, step_start, deadline).await?;
        }
        settle_page(driver, observer, None, step_start).await
    })
    .await
}
