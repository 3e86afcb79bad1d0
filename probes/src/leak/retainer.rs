//! Identifies what retains a leak, from the allocations traced in the page or from a collection in its heap.

use std::collections::BTreeMap;

use super::{
    heap::{Collection, CollectionName},
    retainer_kind::RetainerKind,
    trend::{GrowthRates, get_rate},
};
use crate::{
    model::{finding::LeakCause, finding_id::FindingKey},
    protocol::calls::LiveAllocation,
    stack::{StackFrame, describe_stack, normalization::mask_identifiers, parse_stack, select_responsible_frames},
};

/// A timer with a shorter delay that is still pending after the timers were drained must be recurring.
const SHORT_TIMER_LIMIT_MS: u32 = 30_000;
/// How much of a minified callback's source is part of a key. The page truncates the source at 120 characters, so
/// where it ends depends on the lengths of the minified identifiers.
const MASKED_SOURCE_KEY_CHARS: usize = 60;

/// A listener, timer, collection or other object that retains more memory after each iteration.
#[derive(Clone, Debug, PartialEq)]
pub struct Retainer {
    kind: RetainerKind,
    /// Distinguishes two retainers of one kind that are created in one function. It is empty without a callback.
    callback_source: String,
    /// Where the retainer was created or, for a collection, added to.
    pub stack: Vec<StackFrame>,
    /// For a collection: the path from a GC root to its entries.
    retainer_path: Vec<String>,
}

/// Live allocations with the same kind, label and responsible frames.
struct AllocationGroup<'a> {
    first_allocation: &'a LiveAllocation,
    stack: Vec<StackFrame>,
    allocation_count: u32,
}

impl Retainer {
    /// Returns the retainers that have a live allocation for at least every second iteration, best explanation first.
    pub fn find_in_allocations(
        allocations: &[LiveAllocation],
        iteration_count: u32,
        growth: &GrowthRates,
    ) -> Vec<Self> {
        let mut groups = BTreeMap::new();
        // A timer's label is its delay, which may be random, so timers are counted by source location alone.
        let mut counts_by_location: BTreeMap<_, u32> = BTreeMap::new();
        for allocation in allocations.iter().filter(|allocation| allocation.is_rooted) {
            let stack = parse_stack(&allocation.stack);
            let location: Vec<_> = select_responsible_frames(&stack).cloned().collect();
            *counts_by_location.entry((&allocation.kind, location.clone())).or_default() += 1;
            let group = groups.entry((&allocation.kind, &allocation.label, location)).or_insert(AllocationGroup {
                first_allocation: allocation,
                stack,
                allocation_count: 0,
            });
            group.allocation_count += 1;
        }

        let mut retainers = Vec::new();
        for ((allocation_kind, label, location), group) in groups {
            let Some(kind) = RetainerKind::from_allocation(group.first_allocation) else { continue };
            let live_count = if kind.is_timer() {
                // The first group at a location takes the whole count, so that it is the only one reported.
                counts_by_location.remove(&(allocation_kind, location)).unwrap_or(0)
            } else {
                group.allocation_count
            };
            // The timer metric is noisy, so a recurring timer counts even if that metric shows no growth.
            let is_recurring_timer =
                kind.is_timer() && label.parse().is_ok_and(|delay_ms: u32| delay_ms < SHORT_TIMER_LIMIT_MS);
            let is_growing = is_recurring_timer || get_rate(growth, kind.get_metric()) > 0.0;
            if is_growing && live_count * 2 >= iteration_count {
                let callback_source = group.first_allocation.source.clone();
                retainers.push(Self { kind, callback_source, stack: group.stack, retainer_path: Vec::new() });
            }
        }
        retainers.sort_by_key(|retainer| retainer.kind.get_rank());
        retainers
    }

    /// `allocations` contains the insertions that the collection tracer reported, if it could be installed.
    pub fn from_collection(collection: &Collection, allocations: &[LiveAllocation]) -> Self {
        let insertion = allocations.iter().find(|allocation| allocation.kind == "collection");
        Self {
            kind: RetainerKind::Collection(collection.name.clone()),
            callback_source: String::new(),
            stack: insertion.map_or_default(|insertion| parse_stack(&insertion.stack)),
            retainer_path: collection.retainer_path.clone(),
        }
    }

    /// Returns a key that is equal for one leak in any build, whichever loop causes it. In minified code, two leaks that
    /// differ only in variable names have the same key.
    pub fn to_finding_key(&self) -> FindingKey {
        FindingKey::from_retainer_key(self.stable_key())
    }

    /// Returns a key that includes minified identifiers. It distinguishes such leaks, but may change with each build.
    pub fn to_specific_finding_key(&self) -> FindingKey {
        FindingKey::from_retainer_key(self.build_specific_key())
    }

    /// Returns text such as "the `resize` listener on window, added at panel.js:12".
    pub fn describe(&self) -> String {
        let location = describe_stack(&self.stack);
        if location.is_empty() {
            self.kind.to_string()
        } else {
            format!("{}, {} at {location}", self.kind, self.kind.get_creation_verb())
        }
    }

    pub fn to_cause(&self) -> LeakCause {
        LeakCause {
            retainer: self.describe(),
            stack: self.stack.iter().map(StackFrame::to_string).collect(),
            retainer_path: self.retainer_path.clone(),
        }
    }

    fn build_specific_key(&self) -> String {
        self.format_key(&self.kind.stable_key(), &self.callback_source)
    }

    /// The text that is hashed into the finding id, with minified identifiers masked.
    fn stable_key(&self) -> String {
        let Some(app_frame) = select_responsible_frames(&self.stack).last().filter(|frame| frame.is_minified()) else {
            return self.build_specific_key();
        };
        if let RetainerKind::Collection(name @ CollectionName::Variable { class, variable }) = &self.kind
            && !self.retainer_path.is_empty()
        {
            let masked_name =
                CollectionName::Variable { class: mask_identifiers(class), variable: mask_identifiers(variable) };
            if masked_name != *name {
                // The masked name is ambiguous, so the code that adds to the collection is part of the key.
                return self.format_key(&masked_name.stable_key(), &app_frame.stable_key());
            }
        }
        let mut masked_source = mask_identifiers(&self.callback_source);
        if masked_source != self.callback_source {
            masked_source = masked_source.chars().take(MASKED_SOURCE_KEY_CHARS).collect();
        }
        self.format_key(&self.kind.stable_key(), &masked_source)
    }

    /// The result is hashed into finding ids, so this format is frozen.
    fn format_key(&self, kind_key: &str, discriminator: &str) -> String {
        // A collection with a retainer path is identified by its name, since many functions may add to it.
        let stack: &[StackFrame] = if self.retainer_path.is_empty() { &self.stack } else { &[] };
        let frame_keys: Vec<_> = select_responsible_frames(stack).map(StackFrame::stable_key).collect();
        format!("{kind_key}\n{}\n{discriminator}", frame_keys.join("\n"))
    }
}
