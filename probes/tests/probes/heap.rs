//! Detection of growing collections, in synthetic heap snapshots.

use proptest::prelude::*;
use serde_json::{Value, json};
use soakd_probes::leak::heap::{Collection, CollectionOrigin, RetainerTree, Snapshot, find_growing_collections};

use crate::support::{create_proptest_config, create_variable_name};

const NODE_TYPES: [&str; 4] = ["synthetic", "object", "array", "native"];
const EDGE_TYPES: [&str; 5] = ["property", "internal", "weak", "element", "shortcut"];
const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
const WINDOW_INDEX: usize = 1;
const ENTRY: Node = Node { kind: "object", name: "Panel", byte_count: 1000 };

#[derive(Clone, Copy)]
struct Node {
    kind: &'static str,
    name: &'static str,
    byte_count: u32,
}

struct Edge {
    source_index: usize,
    kind: &'static str,
    name: String,
    target_index: usize,
}

/// Builds a heap that has a root and a window. A node's id derives from its index, so appended nodes are new objects.
struct HeapBuilder {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl HeapBuilder {
    fn new() -> Self {
        let mut heap = Self { nodes: vec![Node { kind: "synthetic", name: "", byte_count: 0 }], edges: Vec::new() };
        heap.add_node(
            0,
            "shortcut",
            "global",
            Node { kind: "object", name: "Window / http://localhost", byte_count: 64 },
        );
        heap
    }

    /// Adds `node` with an edge from `source_index`, and returns its index.
    fn add_node(&mut self, source_index: usize, edge_kind: &'static str, edge_name: &str, node: Node) -> usize {
        let target_index = self.nodes.len();
        self.edges.push(Edge { source_index, kind: edge_kind, name: edge_name.into(), target_index });
        self.nodes.push(node);
        target_index
    }

    fn add_property(&mut self, source_index: usize, name: &str, class: &'static str) -> usize {
        self.add_node(source_index, "property", name, Node { kind: "object", name: class, byte_count: 32 })
    }

    fn add_entries(&mut self, source_index: usize, edge_kind: &'static str, entry_count: u32) {
        for index in 0..entry_count {
            self.add_node(source_index, edge_kind, &index.to_string(), ENTRY);
        }
    }

    /// Adds a `Set` at `window.store[name]`.
    fn add_set(&mut self, name: &str, entry_edge_kind: &'static str, entry_count: u32) {
        let store_index = self.add_property(WINDOW_INDEX, "store", "Store");
        let set_index = self.add_property(store_index, name, "Set");
        let table = Node { kind: "array", name: "system / OrderedHashSet", byte_count: 64 };
        let table_index = self.add_node(set_index, "internal", "table", table);
        self.add_entries(table_index, entry_edge_kind, entry_count);
    }

    /// Adds unreachable nodes, so that the following nodes have different ids.
    fn skip_ids(&mut self, count: u32) {
        self.nodes.extend(vec![Node { kind: "object", name: "Garbage", byte_count: 0 }; count as usize]);
    }

    fn to_json(&self) -> Value {
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        let mut strings = Vec::new();
        let find_type = |types: &[&str], kind| types.iter().position(|name| *name == kind).unwrap();
        for (index, node) in self.nodes.iter().enumerate() {
            let outgoing: Vec<_> = self.edges.iter().filter(|edge| edge.source_index == index).collect();
            let id = index * 2 + 1;
            nodes.extend([
                find_type(&NODE_TYPES, node.kind),
                strings.len(),
                id,
                node.byte_count as usize,
                outgoing.len(),
                0,
            ]);
            strings.push(node.name);
            for edge in outgoing {
                edges.extend([find_type(&EDGE_TYPES, edge.kind), strings.len(), edge.target_index * NODE_FIELDS.len()]);
                strings.push(&edge.name);
            }
        }
        let meta = json!({
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES],
            "edge_fields": ["type", "name_or_index", "to_node"],
            "edge_types": [EDGE_TYPES],
        });
        json!({ "snapshot": { "meta": meta }, "nodes": nodes, "edges": edges, "strings": strings })
    }
}

fn parse_snapshot(json: &Value) -> Option<Snapshot> {
    Snapshot::read(json.to_string().as_bytes()).ok()
}

/// Returns what grew between 40 and 80 iterations. `populate` builds the heap for an iteration count.
fn find_growth(populate: impl Fn(&mut HeapBuilder, u32)) -> Vec<Collection> {
    let [before, after] = [40, 80].map(|iteration_count| {
        let mut heap = HeapBuilder::new();
        populate(&mut heap, iteration_count);
        parse_snapshot(&heap.to_json()).unwrap()
    });
    let before = RetainerTree::from_snapshot(&before, None);
    find_growing_collections(&before, &RetainerTree::from_snapshot(&after, Some(&before)), 40)
}

fn find_single_growth(populate: impl Fn(&mut HeapBuilder, u32)) -> Collection {
    let [collection] = find_growth(populate).try_into().unwrap();
    collection
}

fn create_small_snapshot_json() -> Value {
    let mut heap = HeapBuilder::new();
    heap.add_set("subscribers", "internal", 3);
    heap.to_json()
}

#[test]
fn a_growing_set_has_its_name_and_a_retainer_path_without_internal_edges() {
    let set = find_single_growth(|heap, iteration_count| heap.add_set("subscribers", "internal", iteration_count));
    assert_eq!(set.name, create_variable_name("Set", "store.subscribers"));
    assert_eq!(set.origin, CollectionOrigin::App);
    assert_eq!(set.bytes_per_iteration, f64::from(ENTRY.byte_count));
    assert_eq!(set.object_id, Some(7));
    assert_eq!(set.retainer_path, ["Window", "store: Store", "subscribers: Set", "Panel"]);
}

#[test]
fn redaction_applies_to_the_name_and_the_retainer_path() {
    let mut set = find_single_growth(|heap, iteration_count| heap.add_set("secret", "internal", iteration_count));
    set.redact(|text| *text = text.replace("secret", "x"));
    assert_eq!(set.name, create_variable_name("Set", "store.x"));
    assert_eq!(set.retainer_path[2], "x: Set");
}

#[test]
fn an_object_used_as_a_dictionary_is_one_collection() {
    let dictionary = find_single_growth(|heap, iteration_count| {
        let dictionary_index = heap.add_property(WINDOW_INDEX, "panelsByKey", "Object");
        for key_length in 1..=iteration_count {
            heap.add_node(dictionary_index, "property", &"k".repeat(key_length as usize), ENTRY);
        }
    });
    assert_eq!(dictionary.name, create_variable_name("Object", "panelsByKey"));
    assert_eq!(dictionary.origin, CollectionOrigin::App);
}

#[test]
fn a_linked_list_is_one_collection_with_a_short_retainer_path() {
    let list = find_single_growth(|heap, iteration_count| {
        let mut tail_index = heap.add_property(WINDOW_INDEX, "visits", "Visit");
        for _ in 0..iteration_count {
            tail_index = heap.add_node(tail_index, "property", "next", Node { name: "Visit", ..ENTRY });
        }
    });
    assert_eq!(list.name, create_variable_name("Visit", "visits"));
    assert_eq!(list.origin, CollectionOrigin::App);
    assert!(list.retainer_path.len() < 6, "{list:?}");
}

#[test]
fn an_array_of_numbers_is_found_by_the_growth_of_its_backing_store() {
    let array = find_single_growth(|heap, iteration_count| {
        let array_index = heap.add_property(WINDOW_INDEX, "levels", "Array");
        // A reallocated backing store is a new object.
        heap.skip_ids(iteration_count);
        heap.add_node(
            array_index,
            "internal",
            "elements",
            Node { kind: "array", name: "", byte_count: iteration_count * 800 },
        );
    });
    assert_eq!(array.name, create_variable_name("Array", "levels"));
    assert_eq!(array.bytes_per_iteration, 800.0);
}

#[test]
fn weak_edges_are_not_followed() {
    assert_eq!(find_growth(|heap, iteration_count| heap.add_set("seen", "weak", iteration_count)), []);
}

#[test]
fn a_full_cache_that_replaces_its_entries_is_not_growth() {
    let collections = find_growth(|heap, iteration_count| {
        heap.skip_ids(iteration_count);
        heap.add_set("recent", "internal", 30);
    });
    assert_eq!(collections, []);
}

#[test]
fn undo_histories_and_browser_stores_have_their_own_owners() {
    let get_owner =
        |name| find_single_growth(|heap, iteration_count| heap.add_set(name, "internal", iteration_count)).origin;
    assert_eq!(["undoSteps", "_editStacks", "_past"].map(get_owner), [CollectionOrigin::Undo; 3]);
    assert_eq!(["pastFeeds", "edits", "stack"].map(get_owner), [CollectionOrigin::App; 3]);
    let browser_store = find_single_growth(|heap, iteration_count| {
        let undo_stack = Node { kind: "native", name: "blink::UndoStack", byte_count: 64 };
        let undo_stack_index = heap.add_node(WINDOW_INDEX, "internal", "editor", undo_stack);
        heap.add_entries(undo_stack_index, "element", iteration_count);
    });
    assert_eq!(browser_store.origin, CollectionOrigin::Browser);
}

#[test]
fn an_invalid_or_truncated_snapshot_is_rejected() {
    for (json_pointer, value) in [
        ("/nodes", json!([])),
        ("/nodes/4", json!(u32::MAX)),
        ("/edges/2", json!(6000)),
        ("/snapshot/meta/node_fields/0", json!("colour")),
        ("/snapshot/meta/edge_types", json!([])),
    ] {
        let mut snapshot_json = create_small_snapshot_json();
        *snapshot_json.pointer_mut(json_pointer).unwrap() = value;
        assert!(parse_snapshot(&snapshot_json).is_none(), "{json_pointer}");
    }
    let text = create_small_snapshot_json().to_string();
    assert!((0..text.len()).all(|length| Snapshot::read(&text.as_bytes()[..length]).is_err()));
}

#[test]
fn a_string_with_an_unpaired_surrogate_is_accepted() {
    let text = create_small_snapshot_json().to_string().replace("Store", r"\ud83c");
    assert!(Snapshot::read(text.as_bytes()).is_ok());
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn a_corrupted_snapshot_is_rejected_or_has_no_growth_relative_to_itself(
        array_name in "nodes|edges", index: proptest::sample::Index, value in 0..60u32, appended_count in 0..2usize,
    ) {
        let mut snapshot_json = create_small_snapshot_json();
        let numbers = snapshot_json[&array_name].as_array_mut().unwrap();
        *index.get_mut(numbers) = value.into();
        numbers.extend(vec![json!(0); appended_count]);
        if let Some(snapshot) = parse_snapshot(&snapshot_json) {
            let before = RetainerTree::from_snapshot(&snapshot, None);
            let after = RetainerTree::from_snapshot(&snapshot, Some(&before));
            prop_assert_eq!(find_growing_collections(&before, &after, 1), []);
        }
    }
}
