//! Sends commands to the tab of one page, and tracks its clock, viewport, document and requests.

use std::time::Duration;

use soakd_browser::{BlockedRequestCounts, BlockedWriteExposure, Error as BrowserError, InputPhase, Tab};
use soakd_config::{Action, Viewport};
use soakd_probes::{
    Metric,
    page::settle_policy::SettlePolicy,
    protocol::calls::{Call, CountResources, ResourceMeasurement},
};
use tokio::time::Instant;
use url::Url;

use super::{
    clock::Clock,
    error::{NavigationError, PageError, Result},
    page_options::PageOptions,
    page_spec::PageSpec,
    phase::Phase,
    probe_client,
};
use crate::support::secret_urls;

const REQUEST_POLL_INTERVAL: Duration = Duration::from_millis(2);
const SCREENSHOT_REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct PageDriver<'a> {
    tab: Tab<'a>,
    spec: &'a PageSpec,
    is_deterministic: bool,
    clock: Clock,
    viewport: Viewport,
    settle_policy: SettlePolicy,
    /// The tab's document count at the end of the last step.
    known_document_count: u64,
    /// The URLs of the requests that exceeded `SCREENSHOT_REQUEST_TIMEOUT`.
    timed_out_urls: Vec<String>,
}

impl<'a> PageDriver<'a> {
    pub fn new(tab: Tab<'a>, spec: &'a PageSpec, options: &PageOptions) -> Self {
        Self {
            tab,
            spec,
            is_deterministic: options.is_deterministic,
            clock: Clock::start(options.clock),
            viewport: options.viewport.unwrap_or(spec.get_default_viewport()),
            settle_policy: SettlePolicy::default(),
            known_document_count: 0,
            timed_out_urls: Vec::new(),
        }
    }

    pub fn get_tab(&self) -> &Tab<'a> {
        &self.tab
    }

    pub fn into_tab(self) -> Tab<'a> {
        self.tab
    }

    pub fn get_spec(&self) -> &'a PageSpec {
        self.spec
    }

    pub fn get_clock(&self) -> &Clock {
        &self.clock
    }

    pub fn get_viewport(&self) -> Viewport {
        self.viewport
    }

    pub fn get_settle_policy_mut(&mut self) -> &mut SettlePolicy {
        &mut self.settle_policy
    }

    pub fn set_command_timeout(&mut self, timeout: Duration) {
        self.tab.command_timeout = timeout;
    }

    pub async fn set_viewport(&mut self, viewport: Viewport) -> Result<()> {
        self.viewport = viewport;
        Ok(self.tab.set_viewport(viewport).await?)
    }

    pub async fn call_probe<C: Call>(&self, call: C) -> Result<C::Response> {
        probe_client::call_probe(&self.tab, call).await
    }

    /// Restarts the clock, and navigates to the spec's URL.
    pub async fn navigate_to_state(&mut self) -> Result<()> {
        self.clock = Clock::start(self.clock.get_mode());
        self.navigate(&self.spec.navigation_url).await
    }

    pub async fn navigate(&self, url: &Url) -> Result<()> {
        let redacted_url =
            if *url == self.spec.navigation_url { self.spec.url.clone() } else { secret_urls::redact_url(url) };
        match self.tab.navigate(url).await {
            Err(BrowserError::Unreachable(cause)) => {
                Err(NavigationError::Unreachable { url: redacted_url.into(), cause }.into())
            }
            result => Ok(result?),
        }
    }

    /// Records the tab's current document as the one in which steps execute.
    pub fn record_document(&mut self) {
        self.known_document_count = self.tab.get_document_count();
    }

    pub fn has_new_document(&self) -> bool {
        self.tab.get_document_count() != self.known_document_count
    }

    /// Whether user input has replaced the document since the last step, or may be about to. Generated input cannot
    /// navigate.
    pub fn is_navigating(&self, phase: Phase) -> bool {
        phase.is_user_input() && (self.tab.is_navigating() || self.has_new_document())
    }

    pub fn is_navigation_error(&self, phase: Phase, error: &PageError) -> bool {
        error.is_document_lost() && self.is_navigating(phase)
    }

    /// Tells the request policy that input starts, unless `action` is a wait. The policy blocks writes once
    /// generated input has started.
    pub fn enter_input_phase(&self, phase: Phase, action: &Action) {
        if !matches!(action, Action::Wait { .. }) {
            let input_phase = if phase.is_user_input() { InputPhase::UserInput } else { InputPhase::GeneratedInput };
            self.tab.enter_input_phase(input_phase);
        }
    }

    /// Sleeps on the real clock, and runs the page's timers on the virtual clock.
    pub async fn advance_clock(&mut self, duration: Duration) -> Result<()> {
        if self.clock.is_real() {
            return Ok(self.tab.sleep_with_frames(duration).await?);
        }
        let call = self.clock.advance_virtual_time(duration);
        self.call_probe(call).await
    }

    /// Waits for the requests that started at or after `since`, up to a timeout. Returns whether any such request
    /// was pending.
    pub async fn wait_for_requests(&mut self, since: Instant) -> Result<bool> {
        if !self.tab.has_pending_requests(since) {
            return Ok(false);
        }
        // A screenshot needs every response, so its page has a longer timeout until a request exceeds it.
        let uses_screenshot_timeout = self.is_deterministic && self.timed_out_urls.is_empty();
        let timeout =
            if uses_screenshot_timeout { SCREENSHOT_REQUEST_TIMEOUT } else { self.settle_policy.get_request_timeout() };
        let deadline = Instant::now() + timeout;
        while self.tab.has_pending_requests(since) && Instant::now() < deadline {
            self.tab.sleep_with_frames(REQUEST_POLL_INTERVAL).await?;
        }
        if uses_screenshot_timeout {
            self.timed_out_urls = self.tab.list_pending_request_urls(since);
        }
        self.settle_policy.record_request_wait(!self.tab.has_pending_requests(since));
        Ok(true)
    }

    /// The URLs of the requests that exceeded `SCREENSHOT_REQUEST_TIMEOUT` and are still pending.
    pub fn list_stalled_request_urls(&self) -> Vec<String> {
        let pending_urls = self.tab.list_pending_request_urls(self.clock.get_start_time());
        self.timed_out_urls.iter().filter(|url| pending_urls.contains(url)).cloned().collect()
    }

    pub fn list_blocked_requests(&self) -> BlockedRequestCounts {
        self.tab.read_write_log(|log| log.blocked_request_counts.clone())
    }

    pub fn get_block_exposure(&self) -> BlockedWriteExposure {
        self.tab.read_write_log(|log| log.max_exposure)
    }

    pub async fn measure_counters(&self) -> Result<ResourceMeasurement> {
        self.tab.collect_garbage().await?;
        // `CountResources` allocates, so the memory counters are read before it.
        let counters = self.tab.get_memory_counters().await?;
        let mut measurement = self.call_probe(CountResources).await?;
        measurement.counts[Metric::Nodes] = counters.node_count;
        measurement.counts[Metric::Listeners] = counters.listener_count;
        measurement.counts[Metric::Documents] = counters.document_count;
        measurement.counts[Metric::Heap] = counters.heap_bytes;
        measurement.counts[Metric::Buffers] = counters.buffer_bytes;
        Ok(measurement)
    }
}
