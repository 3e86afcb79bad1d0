//! The renderer's memory counters, garbage collection and heap snapshots.

use std::{fs::File, time::Duration};

use chromiumoxide::cdp::{
    browser_protocol::memory::GetDomCountersParams,
    js_protocol::{heap_profiler, runtime},
};

use crate::{
    constants::OBJECT_GROUP,
    error::{Error, Result},
    evaluation::Evaluator,
    session::Session,
    shared::Shared,
    state::snapshot_sink::SnapshotSink,
};

/// Garbage collection or a snapshot of a large heap can exceed the usual command timeout although the page is not hung.
const HEAP_COMMAND_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug)]
pub struct MemoryCounters {
    pub node_count: i64,
    pub listener_count: i64,
    pub document_count: i64,
    /// The used size of the JavaScript heap.
    pub heap_bytes: i64,
    /// The size of the backing stores of array buffers and external strings.
    pub buffer_bytes: i64,
}

pub(crate) async fn collect_garbage(session: Session<'_>) -> Result<()> {
    session.send(runtime::DiscardConsoleEntriesParams::default());
    session.send_with_timeout(heap_profiler::CollectGarbageParams::default(), HEAP_COMMAND_TIMEOUT).wait().await?;
    Ok(())
}

pub(crate) async fn get_counters(session: Session<'_>) -> Result<MemoryCounters> {
    let mut heap_usage_reply = session.send(runtime::GetHeapUsageParams::default());
    let dom_counters = session.call(GetDomCountersParams::default()).await?;
    let heap_usage = heap_usage_reply.wait().await?;
    Ok(MemoryCounters {
        node_count: dom_counters.nodes,
        listener_count: dom_counters.js_event_listeners,
        document_count: dom_counters.documents,
        heap_bytes: heap_usage.used_size as i64,
        buffer_bytes: heap_usage.backing_storage_size as i64,
    })
}

/// The `HeapProfiler` event handler writes the snapshot's chunks to `active_sink`.
pub(crate) async fn take_heap_snapshot(
    session: Session<'_>,
    active_sink: &Shared<Option<SnapshotSink>>,
    max_bytes: u64,
) -> Result<File> {
    *active_sink.lock() = Some(SnapshotSink::create(max_bytes).map_err(Error::HeapSnapshot)?);
    session.send(runtime::DiscardConsoleEntriesParams::default());
    let command = heap_profiler::TakeHeapSnapshotParams::default();
    let result = session.send_with_timeout(command, HEAP_COMMAND_TIMEOUT).wait().await;
    let sink = active_sink.lock().take().expect("the sink was set before the command");
    result?;
    sink.into_file().map_err(Error::HeapSnapshot)
}

pub(crate) async fn call_on_heap_object(evaluator: Evaluator<'_>, heap_object_id: u64, function: &str) -> Result<()> {
    let mut get_object = heap_profiler::GetObjectByHeapObjectIdParams::new(heap_object_id.to_string());
    get_object.object_group = Some(OBJECT_GROUP.into());
    let object_id = evaluator.session.call(get_object).await?.result.object_id;
    evaluator.call_function_on(object_id, function).await?;
    Ok(())
}

pub(crate) async fn disable_heap_profiler(session: Session<'_>) -> Result<()> {
    session.call(heap_profiler::DisableParams::default()).await?;
    Ok(())
}
