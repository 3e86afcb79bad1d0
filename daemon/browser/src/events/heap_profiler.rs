//! The `HeapProfiler` domain: the chunks of a heap snapshot.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::params::parse_params;
use crate::{
    shared::Shared,
    state::{TabState, snapshot_sink::SnapshotSink},
};

pub(super) enum HeapProfilerEvent {
    SnapshotChunk(SnapshotChunk),
}

#[derive(Deserialize)]
pub(super) struct SnapshotChunk {
    chunk: String,
}

impl HeapProfilerEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "addHeapSnapshotChunk" => parse_params(params).map(Self::SnapshotChunk),
            _ => None,
        }
    }
}

pub(super) struct HeapProfilerHandler {
    snapshot_sink: Shared<Option<SnapshotSink>>,
}

impl HeapProfilerHandler {
    pub fn new(state: &TabState) -> Self {
        Self { snapshot_sink: state.snapshot_sink.clone() }
    }

    pub fn handle_event(&self, HeapProfilerEvent::SnapshotChunk(event): HeapProfilerEvent) {
        if let Some(sink) = &mut *self.snapshot_sink.lock() {
            sink.write_chunk(&event.chunk);
        }
    }
}
