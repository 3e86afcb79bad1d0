//! Parses a raw CDP event into a typed one.

use serde_json::value::RawValue;

use super::{
    fetch::FetchEvent, heap_profiler::HeapProfilerEvent, log::LogEvent, network::NetworkEvent, page::PageEvent,
    runtime::RuntimeEvent, target::TargetEvent,
};

pub(super) enum CdpEvent {
    Fetch(FetchEvent),
    HeapProfiler(HeapProfilerEvent),
    Log(LogEvent),
    Network(NetworkEvent),
    Page(PageEvent),
    Runtime(RuntimeEvent),
    Target(TargetEvent),
    /// `Inspector.targetReloadedAfterCrash`: a shared worker or service worker has restarted in its existing session.
    TargetRestarted,
}

impl CdpEvent {
    /// Returns `None` if `params` is malformed, or if `method` has no handler, in which case `params` is not parsed.
    pub fn parse(method: &str, params: &RawValue) -> Option<Self> {
        let (domain, event_name) = method.split_once('.')?;
        match domain {
            "Fetch" => FetchEvent::parse(event_name, params).map(Self::Fetch),
            "HeapProfiler" => HeapProfilerEvent::parse(event_name, params).map(Self::HeapProfiler),
            "Inspector" => (event_name == "targetReloadedAfterCrash").then_some(Self::TargetRestarted),
            "Log" => LogEvent::parse(event_name, params).map(Self::Log),
            "Network" => NetworkEvent::parse(event_name, params).map(Self::Network),
            "Page" => PageEvent::parse(event_name, params).map(Self::Page),
            "Runtime" => RuntimeEvent::parse(event_name, params).map(Self::Runtime),
            "Target" => TargetEvent::parse(event_name, params).map(Self::Target),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_parsed(method: &str, params: &str) -> bool {
        CdpEvent::parse(method, serde_json::from_str(params).unwrap()).is_some()
    }

    #[test]
    fn unknown_fields_and_enum_values_are_tolerated() {
        assert!(is_parsed("Fetch.requestPaused", r#"{"requestId": "1", "resourceType": "New", "newField": [1]}"#));
        assert!(is_parsed("Network.loadingFailed", r#"{"requestId": "1", "type": "New", "blockedReason": "new"}"#));
        assert!(is_parsed("Page.javascriptDialogOpening", r#"{"type": "new"}"#));
    }

    #[test]
    fn unpaired_surrogates_in_page_text_are_tolerated() {
        assert!(is_parsed("Page.javascriptDialogOpening", r#"{"type": "alert", "message": "\ud83d"}"#));
        assert!(is_parsed("Runtime.consoleAPICalled", r#"{"args": [{"type": "string", "value": "\ud83d"}]}"#));
        assert!(is_parsed("Log.entryAdded", r#"{"entry": {"text": "\ud83d"}}"#));
    }

    #[test]
    fn unhandled_and_malformed_events_are_ignored() {
        assert!(!is_parsed("Network.requestServedFromCache", r#"{"requestId": "1"}"#));
        assert!(!is_parsed("Audits.issueAdded", "{}"));
        assert!(!is_parsed("Network.loadingFinished", r#"{"requestId": 1}"#));
    }
}
