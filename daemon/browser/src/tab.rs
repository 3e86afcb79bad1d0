//! The public interface of one page. Each method delegates to the module or the state type that implements it.

use std::{cell::Cell, fs::File, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::ScriptIdentifier;
use soakd_config::{ColorScheme, Credentials, Point, StorageState, Viewport};
use tokio::time::Instant;
use url::{Origin, Url};

use crate::{
    capture, child_frames,
    constants::LOAD_TIMEOUT,
    context::{ContextManager, PageTarget},
    credentials, download, emulation,
    error::{Error, Result},
    evaluation::Evaluator,
    events::dispatcher::EventDispatcher,
    frame_scheduler::FrameScheduler,
    input::{Input, Modifier},
    input_dispatch, interactive,
    memory::{self, MemoryCounters},
    navigation,
    page_events::PageEvents,
    performance_metrics, realm_script,
    request_policy::InputPhase,
    secrets,
    session::Session,
    state::{
        TabState,
        auth_headers::AuthHeaders,
        navigation::NavigationPolicy,
        user_events::{UserEvent, UserEventLog},
    },
    tab_options::TabOptions,
    tab_setup,
    traffic::write_log::WriteLog,
};

/// One page in its own browser context. Dropping it disposes of the context, which also kills a hung renderer.
pub struct Tab<'b> {
    /// The max time that the page may take to reply to a command.
    pub command_timeout: Duration,
    /// The max time that a navigation waits for its response to start.
    navigation_timeout: Duration,
    contexts: &'b ContextManager,
    target: PageTarget,
    state: TabState,
    frame_count: Cell<u64>,
    /// The scripts that run in each new document.
    script_ids: Vec<ScriptIdentifier>,
    /// The script that fills each new document's storage, until a navigation policy is first set.
    storage_script_id: Cell<Option<ScriptIdentifier>>,
    is_released_for_reuse: bool,
}

impl<'b> Tab<'b> {
    // Life cycle

    pub(crate) async fn open(contexts: &'b ContextManager, options: TabOptions) -> Result<Self> {
        let mut tab = Self {
            command_timeout: LOAD_TIMEOUT,
            navigation_timeout: options.navigation_timeout.max(LOAD_TIMEOUT),
            contexts,
            target: contexts.acquire_target().await?,
            state: TabState::new(&options),
            frame_count: Cell::new(0),
            script_ids: Vec::new(),
            storage_script_id: Cell::new(None),
            is_released_for_reuse: false,
        };
        let realm_script = realm_script::build_script(&options.request_policy, options.is_crypto_seeded);
        let dispatcher = EventDispatcher::new(&contexts.connection, &tab.target, &tab.state, realm_script.clone());
        contexts.connection.set_event_listener(Some(dispatcher.into_listener()));
        let command_timeout = options.command_timeout;
        tab.script_ids = tab_setup::configure_page(tab.as_session(), options, realm_script).await?;
        tab.command_timeout = command_timeout;
        Ok(tab)
    }

    /// Closes this tab, and opens a blank one in a fresh context.
    pub async fn replace_with_fresh_tab(self, options: TabOptions) -> Result<Self> {
        let contexts = self.contexts;
        drop(self);
        Self::open(contexts, options).await
    }

    /// Clears the page's storage and leaves the page open for `Browser::open_or_reuse_tab`, unless it has child frames.
    ///
    /// Reuse saves starting a renderer, which is a third of the cost of opening a small page. It isolates less than a
    /// fresh context: the HTTP cache persists, for example.
    pub async fn release_for_reuse(mut self) -> Result<()> {
        if self.state.isolated_worlds.lock().has_child_frames() {
            return Ok(());
        }
        tab_setup::reset_page(self.as_evaluator(), &self.script_ids).await?;
        self.contexts.store_reusable_target(self.target.clone());
        self.is_released_for_reuse = true;
        Ok(())
    }

    // Navigation

    /// Returns when the response has started. [`Self::has_loaded`] reports the `load` event.
    pub async fn navigate(&self, url: &Url) -> Result<()> {
        navigation::navigate(self.as_session(), url, self.navigation_timeout).await
    }

    /// Navigates to a blank page. The writes of unload handlers are treated as those of generated input.
    pub async fn unload_page(&self) -> Result<()> {
        self.enter_input_phase(InputPhase::GeneratedInput);
        navigation::navigate_to_blank_page(self.as_session(), &self.state.navigation).await
    }

    /// Moves `offset` entries through the session history. Returns false if there is no such entry.
    pub async fn traverse_history(&self, offset: i64) -> Result<bool> {
        navigation::traverse_history(self.as_session(), &self.state.navigation, offset).await
    }

    /// Also ends the setup phase: cancels the queued dialog responses, stops filling the storage of new documents, and
    /// clears the session history.
    pub async fn set_navigation_policy(&self, policy: NavigationPolicy) -> Result<()> {
        self.state.navigation.lock().policy = policy;
        // A dialog that a setup scenario expected may not have opened, and the walk's dialogs must be dismissed.
        self.state.dialog_responses.lock().clear();
        if let Some(script_id) = self.storage_script_id.take() {
            credentials::remove_storage_script(self.as_session(), script_id).await?;
        }
        navigation::clear_history(self.as_session()).await
    }

    pub fn has_loaded(&self) -> bool {
        self.state.navigation.lock().has_loaded
    }

    /// Whether a navigation to another document may be in progress.
    pub fn is_navigating(&self) -> bool {
        self.state.navigation.lock().is_navigating()
    }

    /// The HTTP status of the main frame's document.
    pub fn get_document_status(&self) -> Option<u16> {
        self.state.navigation.lock().document_status
    }

    /// The origin of the main frame's document, after redirects.
    pub fn get_document_origin(&self) -> Option<Origin> {
        self.state.navigation.lock().document_origin.clone()
    }

    /// The number of documents that the main frame has displayed.
    pub fn get_document_count(&self) -> u64 {
        self.state.navigation.lock().document_count
    }

    // Script evaluation

    /// Evaluates `expression` in the main frame's isolated world, and awaits it if it is a promise. Returns the result
    /// if it is a string, and otherwise an empty string.
    pub async fn evaluate_isolated(&self, expression: &str) -> Result<String> {
        self.as_evaluator().evaluate_isolated(expression).await
    }

    /// Like [`Self::evaluate_isolated`], but discards the reply.
    pub fn evaluate_isolated_without_waiting(&self, expression: &str) {
        self.as_evaluator().evaluate_isolated_without_waiting(expression);
    }

    /// Like [`Self::evaluate_isolated`], in the page's main world.
    pub async fn evaluate_in_main_world(&self, expression: &str) -> Result<String> {
        self.as_evaluator().evaluate_in_main_world(expression).await
    }

    /// Like [`Self::evaluate_isolated`], in the child frame's isolated world `world_id`. Returns `None` if the
    /// evaluation fails, as it does when the frame was removed.
    pub async fn evaluate_in_child_frame(&self, world_id: i64, expression: &str) -> Result<Option<String>> {
        self.as_evaluator().evaluate_in_child_frame(world_id, expression).await
    }

    /// For each new cross-origin frame, calls the function `build_function(world_id)` on the frame's owner element, in
    /// each isolated world that can access the element, until one call returns `"true"`.
    pub async fn register_cross_origin_frames(&self, build_function: impl Fn(i64) -> String) -> Result<()> {
        child_frames::register_cross_origin_frames(self.as_evaluator(), build_function).await
    }

    // Rendering frames

    /// Runs one frame: queued input, animation frame callbacks, layout and observers. Most frames are not drawn.
    pub async fn advance_frame(&self) -> Result<()> {
        self.as_scheduler().advance_frame().await
    }

    /// Sleeps for `duration` of real time, while running frames at the display's rate.
    pub async fn sleep_with_frames(&self, duration: Duration) -> Result<()> {
        self.as_scheduler().sleep_with_frames(duration).await
    }

    /// Like [`Self::sleep_with_frames`], without the last frame, which the caller runs.
    pub async fn sleep_before_frame(&self, duration: Duration) -> Result<()> {
        self.as_scheduler().sleep_before_frame(duration).await
    }

    // Input

    /// Dispatches `inputs` with no frame between them, and returns when the page has handled them.
    pub async fn dispatch_input(&self, inputs: &[Input]) -> Result<()> {
        input_dispatch::dispatch_input(self.as_scheduler(), inputs).await
    }

    pub async fn click_with_modifier(&self, modifier: Modifier, position: Point) -> Result<()> {
        input_dispatch::click_with_modifier(self.as_scheduler(), modifier, position).await
    }

    /// Accepts the next `confirm` or `prompt` dialog, the latter with `prompt_text`. By default both are dismissed.
    pub fn accept_next_dialog(&self, prompt_text: String) {
        self.state.dialog_responses.lock().push_back(prompt_text);
    }

    // Emulation and screenshots

    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        emulation::set_viewport(self.as_scheduler(), viewport).await
    }

    /// Makes dates, numbers and colors independent of the machine's settings.
    pub async fn emulate_user_settings(&self, time_zone: &str, locale: &str, scheme: ColorScheme) -> Result<()> {
        emulation::emulate_user_settings(self.as_session(), time_zone, locale, scheme).await
    }

    /// Captures the viewport as a PNG.
    pub async fn capture_screenshot(&self) -> Result<Vec<u8>> {
        capture::capture_viewport(self.as_scheduler()).await
    }

    /// Captures `region` as a PNG. It is `[x, y, width, height]` in CSS pixels, from the top left of the page.
    pub async fn capture_region(&self, region: [f64; 4], is_beyond_viewport: bool) -> Result<Vec<u8>> {
        capture::capture_region(self.as_scheduler(), region, is_beyond_viewport).await
    }

    // Memory and CPU

    /// Collects garbage, after discarding the console entries, which retain the logged objects.
    pub async fn collect_garbage(&self) -> Result<()> {
        memory::collect_garbage(self.as_session()).await
    }

    /// The counts include garbage, unless [`Self::collect_garbage`] was just called.
    pub async fn get_memory_counters(&self) -> Result<MemoryCounters> {
        memory::get_counters(self.as_session()).await
    }

    /// Streams a heap snapshot of at most `max_bytes` into an anonymous temporary file, and rewinds the file.
    pub async fn take_heap_snapshot(&self, max_bytes: u64) -> Result<File> {
        memory::take_heap_snapshot(self.as_session(), &self.state.snapshot_sink, max_bytes).await
    }

    /// Calls `function` with `this` bound to the object `heap_object_id` of the latest snapshot. Retains no handle.
    pub async fn call_on_heap_object(&self, heap_object_id: u64, function: &str) -> Result<()> {
        memory::call_on_heap_object(self.as_evaluator(), heap_object_id, function).await
    }

    /// Stops the object tracking that a snapshot starts, which slows every later garbage collection.
    pub async fn disable_heap_profiler(&self) -> Result<()> {
        memory::disable_heap_profiler(self.as_session()).await
    }

    /// The time spent on scripts, styles and layout since the first call.
    pub async fn get_main_thread_time(&self) -> Result<Duration> {
        performance_metrics::get_main_thread_time(self.as_session()).await
    }

    // Page events and network

    /// Returns the events since the previous call, with secrets redacted.
    pub fn take_page_events(&self) -> PageEvents {
        let mut events = std::mem::take(&mut *self.state.page_events.lock());
        events.redact_secrets();
        events
    }

    /// Whether a request that started at or after `since` is still pending.
    pub fn has_pending_requests(&self, since: Instant) -> bool {
        self.state.pending_requests.lock().evict_idle_and_list_urls(since).next().is_some()
    }

    /// The URLs of the pending requests that started at or after `since`, with secrets redacted.
    pub fn list_pending_request_urls(&self, since: Instant) -> Vec<String> {
        let mut urls: Vec<_> =
            self.state.pending_requests.lock().evict_idle_and_list_urls(since).map(str::to_owned).collect();
        urls.iter_mut().for_each(secrets::redact_secrets);
        urls
    }

    /// Downloads `url`, bypassing the page's security policies. Returns `None` if the request policy forbids the
    /// request, it fails, or the body exceeds `max_bytes`.
    pub async fn download_resource(&self, url: &Url, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        download::download_resource(self.as_session(), &self.state.request_policy, url, max_bytes).await
    }

    /// Phases only advance: `phase` is ignored if the tab is in a later one. Also ends the idle period.
    pub fn enter_input_phase(&self, phase: InputPhase) {
        self.state.authorizer.lock().enter_input_phase(phase);
    }

    /// Learns heartbeat messages until the next input, unless the page may be retrying a setup scenario's blocked write.
    pub fn mark_idle(&self) {
        self.state.authorizer.lock().mark_idle();
    }

    pub fn read_write_log<T>(&self, read: impl FnOnce(&WriteLog) -> T) -> T {
        read(&self.state.authorizer.lock().write_log)
    }

    /// Whether this tab's `crypto` randomness is seeded, although the app is known to send such values to a server.
    pub fn needs_real_crypto(&self) -> bool {
        self.state.authorizer.lock().needs_real_crypto()
    }

    // Authentication

    /// Must be called before the first navigation.
    pub async fn apply_credentials(&self, credentials: &Credentials) -> Result<()> {
        for secret in &credentials.secrets {
            secrets::register_secret(secret);
        }
        *self.state.auth_headers.lock() = AuthHeaders::new(credentials);
        if !credentials.headers.is_empty() {
            tab_setup::enable_interception(self.as_session(), &self.state.request_policy, &credentials.origins).await?;
        }
        credentials::set_cookies(self.as_session(), &credentials.cookies).await?;
        if !credentials.storage.is_empty() {
            let script_id = credentials::add_storage_script(self.as_session(), &credentials.storage).await?;
            self.storage_script_id.set(Some(script_id));
        }
        Ok(())
    }

    /// Returns all cookies of the context, and the storage of the main frame's origin.
    pub async fn get_storage_state(&self) -> Result<StorageState> {
        credentials::get_storage_state(self.as_evaluator()).await
    }

    // Interactive sessions

    /// Leaves the page's dialogs to the user, and runs `script` in the isolated world of each current and future frame.
    pub async fn start_interactive_session(&self, script: &str) -> Result<()> {
        *self.state.user_events.lock() = UserEventLog::new_enabled();
        interactive::install_script(self.as_evaluator(), script).await
    }

    /// Resizes the window so that the page's size is `viewport`, and stops emulating the viewport. If no window size
    /// gives that viewport, it stays emulated and the result is false.
    pub async fn fit_window_to_viewport(&self, viewport: Viewport) -> Result<bool> {
        interactive::fit_window_to_viewport(self.as_scheduler(), viewport).await
    }

    /// Returns the user events since the previous call, each with its time.
    pub fn take_user_events(&self) -> Vec<(Instant, UserEvent)> {
        self.state.user_events.lock().take_events()
    }

    /// Whether Chrome has exited, or the tab was closed or crashed during an interactive session.
    pub fn is_closed(&self) -> bool {
        self.contexts.connection.is_closed() || self.state.user_events.lock().is_tab_closed()
    }

    // The components that the methods above delegate to

    fn as_session(&self) -> Session<'_> {
        Session {
            connection: &self.contexts.connection,
            target: &self.target,
            timeout: self.command_timeout,
            crash_error: &self.state.crash_error,
        }
    }

    fn as_evaluator(&self) -> Evaluator<'_> {
        Evaluator { session: self.as_session(), worlds: &self.state.isolated_worlds }
    }

    fn as_scheduler(&self) -> FrameScheduler<'_> {
        FrameScheduler {
            evaluator: self.as_evaluator(),
            has_begin_frame_control: self.contexts.has_begin_frame_control,
            frame_count: &self.frame_count,
        }
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let connection = &self.contexts.connection;
        // Without a listener, the intercepted requests of the closing page stay paused.
        connection.set_event_listener(None);
        connection.fail_pending_commands(&self.target.session_id, &Error::Disconnected);
        if !self.is_released_for_reuse {
            self.contexts.dispose_context(self.target.context_id.clone());
        }
    }
}
