//! Routes each CDP event to the handler of its domain.

use std::sync::{Arc, Mutex};

use super::{
    cdp_event::CdpEvent,
    fetch::FetchHandler,
    heap_profiler::HeapProfilerHandler,
    log::LogHandler,
    network::NetworkHandler,
    page::PageHandler,
    request_throttle::RequestThrottle,
    runtime::{RuntimeEvent, RuntimeHandler},
    target::{TargetEvent, TargetHandler},
};
use crate::{
    connection::{Connection, EventListener, RawEvent, SessionId},
    context::PageTarget,
    shared::{Shared, lock},
    state::TabState,
};

pub(crate) struct EventDispatcher {
    page_session_id: SessionId,
    fetch: FetchHandler,
    heap_profiler: HeapProfilerHandler,
    log: LogHandler,
    network: NetworkHandler,
    page: PageHandler,
    runtime: RuntimeHandler,
    target: TargetHandler,
}

impl EventDispatcher {
    /// `realm_script` is evaluated in each worker.
    pub fn new(connection: &Connection, target: &PageTarget, state: &TabState, realm_script: String) -> Self {
        let throttle = Shared::new(RequestThrottle::new(connection.clone()));
        let popup_ids = Shared::default();
        Self {
            page_session_id: Arc::clone(&target.session_id),
            fetch: FetchHandler::new(connection, target, state, throttle.clone(), popup_ids.clone()),
            heap_profiler: HeapProfilerHandler::new(state),
            log: LogHandler::new(state),
            network: NetworkHandler::new(target, state, throttle.clone()),
            page: PageHandler::new(connection, target, state),
            runtime: RuntimeHandler::new(connection, target, state),
            target: TargetHandler::new(connection, target, state, throttle, popup_ids, realm_script),
        }
    }

    pub fn into_listener(self) -> EventListener {
        let dispatcher = Mutex::new(self);
        Arc::new(move |raw_event| lock(&dispatcher).dispatch_event(raw_event))
    }

    fn dispatch_event(&mut self, RawEvent { session_id, method, params }: RawEvent) {
        match session_id {
            Some(session_id) if session_id != &*self.page_session_id => {
                if let Some(session_id) = self.target.find_worker_session(session_id)
                    && let Some(event) = CdpEvent::parse(method, params)
                {
                    self.dispatch_worker_event(session_id, event);
                }
            }
            _ => {
                if let Some(event) = CdpEvent::parse(method, params) {
                    self.dispatch_page_event(event);
                }
            }
        }
    }

    /// Dispatches an event of the page's session or of the browser process.
    fn dispatch_page_event(&mut self, event: CdpEvent) {
        match event {
            CdpEvent::Fetch(event) => self.fetch.handle_event(event),
            CdpEvent::HeapProfiler(event) => self.heap_profiler.handle_event(event),
            CdpEvent::Log(event) => self.log.handle_event(event),
            CdpEvent::Network(event) => self.network.handle_event(event),
            CdpEvent::Page(event) => self.page.handle_event(event),
            CdpEvent::Runtime(event) => self.runtime.handle_event(event),
            CdpEvent::Target(event) => self.target.handle_event(event),
            CdpEvent::TargetRestarted => {}
        }
    }

    /// A worker's session matters only for its realm script, its child workers and its restarts.
    fn dispatch_worker_event(&mut self, session_id: SessionId, event: CdpEvent) {
        match event {
            CdpEvent::Runtime(RuntimeEvent::BindingCalled(call)) => self.runtime.handle_realm_call(&session_id, &call),
            CdpEvent::Target(event @ (TargetEvent::Attached(_) | TargetEvent::Detached(_))) => {
                self.target.handle_event(event);
            }
            CdpEvent::TargetRestarted => self.target.start_worker(session_id),
            _ => {}
        }
    }
}
