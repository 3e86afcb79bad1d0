//! Finds what holds a leak: by tracing listeners and timers, or else from two heap snapshots.

use std::{fs::File, time::Duration};

use soakd_browser::{Error, secrets};
use soakd_config::Action;
use soakd_probes::{
    Metric,
    leak::{
        heap::{Collection, CollectionOrigin, RetainerTree, Snapshot, find_growing_collections},
        noise,
        retainer::Retainer,
        trend::{self, GrowthRates},
    },
    protocol::{
        calls::{ListLiveAllocations, SetAllocationTracing},
        scripts,
    },
};

use tokio::time::Instant;

use super::repeat::{Bench, RUN_OUT};
use crate::{
    engine::{PageError, Result},
    support::blocking::start_blocking,
};

const TRACED_REPEATS: u32 = 6;
const REPEATS_BETWEEN_SNAPSHOTS: u32 = 16;
const LEAST_TIME: Duration = Duration::from_secs(20);
const LARGEST_SNAPSHOT: u64 = 600 << 20;

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The most telling first.
    pub holders: Vec<Retainer>,
    /// If the snapshots showed that nothing of the app's holds the growth: what does, if anything.
    pub excuse: Option<Excuse>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Excuse {
    Browser,
    Undo,
    /// No object stays: the bytes are the engine's own.
    Engine,
}

impl Bench<'_> {
    /// Takes snapshots only if tracing finds no holder that `is_news`.
    pub async fn explain(
        &mut self,
        steps: &[Action],
        growth: &GrowthRates,
        is_news: impl Fn(&Retainer) -> bool,
    ) -> Result<Explanation> {
        // Without an explanation, a leak that the budget cut short could not be reported.
        self.deadline = self.deadline.max(Instant::now() + LEAST_TIME);
        let mut holders =
            Retainer::find_in_allocations(&self.traced_repeats(steps, TRACED_REPEATS).await?, TRACED_REPEATS, growth);
        if holders.iter().any(is_news) {
            return Ok(Explanation { holders, excuse: None });
        }
        let Some(before) = self.outline(None).await? else { return Ok(Explanation { holders, excuse: None }) };
        let from = self.repeats;
        self.repeat_until(steps, from + REPEATS_BETWEEN_SNAPSHOTS).await?;
        let Some(after) = self.outline(Some(&before)).await? else { return Ok(Explanation { holders, excuse: None }) };
        let mut collections = find_growing_collections(&before, &after, (self.repeats - from).max(1));
        for collection in &mut collections {
            collection.redact(secrets::redact_message);
        }
        for collection in collections.iter_mut().filter(|collection| collection.origin == CollectionOrigin::History) {
            collection.origin = if self.offers_undo { CollectionOrigin::Undo } else { CollectionOrigin::App };
        }

        let is_heap_alone = noise::is_heap_only(growth);
        if is_heap_alone {
            drop_what_goes_with_undo(&mut collections);
        }

        // What a traced listener or timer holds shows in the snapshots too, under the browser's own objects.
        let is_traced = !holders.is_empty();
        for collection in collections.iter().filter(|collection| {
            collection.origin == CollectionOrigin::App && (collection.object_id.is_some() || !is_traced)
        }) {
            let mut fillers = Vec::new();
            if let Some(id) = collection.object_id {
                match self.page.get_tab().call_on_heap_object(id.into(), &scripts::build_collection_tracer()).await {
                    // It may be frozen, or gone.
                    Err(error) if error.is_recoverable() => {}
                    other => fillers = other.map(|()| self.traced_repeats(steps, 2))?.await?,
                }
            }
            holders.push(Retainer::from_collection(collection, &fillers));
        }
        self.page.get_tab().disable_heap_profiler().await?;
        let excuse = match collections.first().map(|collection| collection.origin) {
            _ if !holders.is_empty() => None,
            Some(CollectionOrigin::Undo) => Some(Excuse::Undo),
            Some(_) => Some(Excuse::Browser),
            None => is_heap_alone.then_some(Excuse::Engine),
        };
        Ok(Explanation { holders, excuse })
    }

    async fn traced_repeats(
        &mut self,
        steps: &[Action],
        repeats: u32,
    ) -> Result<Vec<soakd_probes::protocol::calls::LiveAllocation>> {
        // What an earlier repeat's timer goes on to make would be traced as a holder of its own.
        self.page.wait_and_observe(RUN_OUT).await?;
        self.page.call_probe(SetAllocationTracing(true)).await?;
        self.repeat_until(steps, self.repeats + repeats).await?;
        self.page.call_probe(SetAllocationTracing(false)).await?;
        self.read(RUN_OUT).await?;
        self.page.call_probe(ListLiveAllocations).await
    }

    /// Absent if the heap is too large to look at.
    async fn outline(&mut self, earlier: Option<&RetainerTree>) -> Result<Option<RetainerTree>> {
        self.read(RUN_OUT).await?;
        let file: File = match self.page.get_tab().take_heap_snapshot(LARGEST_SNAPSHOT).await {
            Err(Error::HeapSnapshot(_)) => return Ok(None),
            other => other?,
        };
        // Off this thread, which other runs need for their deadlines.
        let read = start_blocking(move || Snapshot::read(file)).await;
        let snapshot = read.map_err(|error| PageError::HeapSnapshot(error.into()))?;
        Ok(snapshot.ok().map(|snapshot| RetainerTree::from_snapshot(&snapshot, earlier)))
    }
}

/// Beside an undo history, what else grows must pass the floor by itself, and be held by something of the app's.
fn drop_what_goes_with_undo(collections: &mut Vec<Collection>) {
    if collections.iter().any(|it| it.origin == CollectionOrigin::Undo) {
        let stands_alone = |it: &Collection| {
            it.bytes_per_iteration >= trend::get_min_growth_rate(Metric::Heap) && !it.retainer_path.is_empty()
        };
        collections.retain(|it| it.origin == CollectionOrigin::Undo || stands_alone(it));
    }
}

#[cfg(test)]
mod tests {
    use soakd_probes::leak::heap::CollectionName;

    use super::*;

    #[test]
    fn little_or_nameless_growth_is_dropped_only_beside_an_undo_history() {
        let kept = |first: CollectionOrigin| {
            let all = [
                (first, "past", 300.0),
                (CollectionOrigin::App, "", 300.0),
                (CollectionOrigin::App, "few", 90.0),
                (CollectionOrigin::App, "rows", 300.0),
            ];
            let collection = |(owner, name, bytes_a_repeat): (CollectionOrigin, &str, f64)| {
                let path = name.split_terminator('.').map(str::to_owned).collect();
                Collection {
                    name: CollectionName::Unnamed { class: name.into() },
                    retainer_path: path,
                    object_id: None,
                    bytes_per_iteration: bytes_a_repeat,
                    origin: owner,
                }
            };
            let mut collections = all.map(collection).into();
            drop_what_goes_with_undo(&mut collections);
            collections.into_iter().map(|it| it.name.to_string()).collect::<Vec<_>>()
        };
        assert_eq!(kept(CollectionOrigin::Undo), ["`past`", "`rows`"]);
        assert_eq!(kept(CollectionOrigin::App).len(), 4);
    }
}
