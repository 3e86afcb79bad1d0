//! Accumulates the browser events of one page.

use std::collections::BTreeSet;

use soakd_browser::{BlockedWriteExposure, PageEvents};
use soakd_probes::page::routes::mentions_login;
use url::Url;

use super::{failure::Failure, failure_log::FailureLog};

const MAX_CONSOLE_LINE_COUNT: usize = 50;
const MAX_THIRD_PARTY_COUNT: usize = 10;

#[derive(Default)]
pub(super) struct ActivityLog {
    failures: FailureLog,
    /// The origins of the third-party child frames that threw an error.
    failing_third_party_origins: BTreeSet<String>,
    /// The console output of the current step.
    console_lines: Vec<String>,
    request_count: u64,
    failed_response_count: u64,
    console_error_count: u64,
    /// Whether a request got status 401, or a redirect to a login page, since the last `take_auth_rejection`.
    has_auth_rejection: bool,
}

impl ActivityLog {
    pub fn record_events(&mut self, events: PageEvents, step: u64) {
        if let Some(origin) = events.unreachable_origin {
            self.failures.record_unreachable_origin(origin, step);
        }
        for exception in events.exceptions {
            self.failures.add_exception(exception, step);
        }
        for exception_id in events.revoked_exception_ids {
            self.failures.revoke_rejection(exception_id);
        }
        if events.failed_request_count > 0 {
            self.failures.record_failed_request(step);
        }
        for logged_error in events.logged_errors {
            self.failures.add_logged_error(logged_error, step);
        }
        if self.failing_third_party_origins.len() < MAX_THIRD_PARTY_COUNT {
            self.failing_third_party_origins.extend(events.third_party_error_origins);
        }
        self.console_lines.extend(events.console_messages);
        self.console_lines.truncate(MAX_CONSOLE_LINE_COUNT);
        let is_login_url = |url: &String| Url::parse(url).is_ok_and(|url| mentions_login(url.path()));
        self.has_auth_rejection |= events.is_unauthorized || events.redirect_urls.iter().any(is_login_url);
        self.request_count += events.request_count;
        self.failed_response_count += events.failed_request_count;
        self.console_error_count += events.console_error_count;
    }

    pub fn record_failure(&mut self, failure: Failure, step: u64, block_exposure: BlockedWriteExposure) {
        self.failures.add(failure, step, block_exposure);
    }

    pub fn attribute_failures_to_page_load(&mut self) {
        self.failures.attribute_to_page_load();
    }

    pub fn clear_console_lines(&mut self) {
        self.console_lines.clear();
    }

    pub fn take_auth_rejection(&mut self) -> bool {
        std::mem::take(&mut self.has_auth_rejection)
    }

    pub fn has_auth_rejection(&self) -> bool {
        self.has_auth_rejection
    }

    pub fn get_failures(&self) -> &FailureLog {
        &self.failures
    }

    pub fn get_failing_third_party_origins(&self) -> &BTreeSet<String> {
        &self.failing_third_party_origins
    }

    pub fn get_console_lines(&self) -> &[String] {
        &self.console_lines
    }

    pub fn get_request_count(&self) -> u64 {
        self.request_count
    }

    pub fn get_failed_response_count(&self) -> u64 {
        self.failed_response_count
    }

    pub fn get_console_error_count(&self) -> u64 {
        self.console_error_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_redirect_to_a_login_page_is_an_auth_rejection() {
        let create_redirect = |url: &str| PageEvents { redirect_urls: vec![url.into()], ..PageEvents::default() };
        let mut log = ActivityLog::default();
        log.record_events(create_redirect("http://app.test/home"), 1);
        assert!(!log.has_auth_rejection());
        log.record_events(create_redirect("http://app.test/login"), 2);
        log.record_events(PageEvents::default(), 3);
        assert!(log.take_auth_rejection());
        assert!(!log.has_auth_rejection());
    }

    #[test]
    fn console_lines_are_capped_while_counts_accumulate() {
        let mut log = ActivityLog::default();
        for _ in 0..2 {
            let console_messages = vec!["line".to_owned(); 40];
            log.record_events(PageEvents { console_messages, console_error_count: 40, ..PageEvents::default() }, 1);
        }
        assert_eq!(log.get_console_lines().len(), MAX_CONSOLE_LINE_COUNT);
        assert_eq!(log.get_console_error_count(), 80);
    }
}
