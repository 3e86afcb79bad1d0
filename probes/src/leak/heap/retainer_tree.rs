//! Reduces a heap snapshot to a tree of retainer paths, with the number and size of the objects on each.

use std::collections::{HashMap, VecDeque};

use super::snapshot::{HeapEdge, HeapNode, Snapshot};

/// The index of the root, among both a snapshot's nodes and a tree's paths.
pub(super) const ROOT_INDEX: usize = 0;
/// The name of every edge to an entry of a collection.
const ENTRY_EDGE_NAME: &str = "[]";
/// A path that repeats an edge within this many edges is a linked structure, and is merged into the earlier path.
const MAX_CYCLE_LENGTH: usize = 6;
const MAX_PATH_DEPTH: u32 = 60;
/// A plain object with more edges is a dictionary, whose keys are data instead of property names.
const MAX_NAMED_EDGE_COUNT: usize = 24;
/// Parts of the names of the objects in which Chrome retains data for its own features.
const BROWSER_STORE_NAMES: [&str; 7] = [
    "UndoStack",
    "UndoStep",
    "EditCommand",
    "DevTools console",
    "NavigationHistoryEntry",
    "PerformanceResourceTiming",
    "Inspector",
];

/// One edge of a retainer path, with the class of its target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct RetainerEdge {
    /// A variable or property name; `[]` for an entry of a collection; empty for an engine-internal edge.
    pub name: String,
    /// The class of the target. It is empty for an engine-internal object.
    pub class: String,
    /// Whether the target is a Blink object.
    pub is_native: bool,
    /// Whether Chrome retains the target for one of its own features. See [`BROWSER_STORE_NAMES`].
    pub is_browser_store: bool,
}

impl RetainerEdge {
    /// Whether the edge is a variable or a property.
    pub fn is_named(&self) -> bool {
        !self.name.is_empty() && self.name != ENTRY_EDGE_NAME
    }

    pub fn is_dom_node(&self) -> bool {
        let class = self.class.trim_start_matches("Detached ");
        self.is_native
            && (class.starts_with('<') || ["Text", "Comment", "HTMLDocument", "DocumentFragment"].contains(&class))
    }
}

/// A [`RetainerEdge`] that borrows from the snapshot, so that looking one up does not allocate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BorrowedEdge<'a> {
    name: &'a str,
    class: &'a str,
    is_native: bool,
    is_browser_store: bool,
}

/// A node of the tree: all objects that are reached from the root by the same sequence of edges.
#[derive(Default)]
pub(super) struct RetainerPath {
    pub parent_index: usize,
    /// The path's last edge, in [`RetainerTree::edges`].
    pub edge_index: usize,
    depth: u32,
    pub object_count: i64,
    /// How many of the objects were not in the earlier snapshot.
    pub new_object_count: i64,
    pub byte_count: i64,
    /// The id of the object with the most outgoing edges, or 0 if the path has no object.
    pub representative_id: u32,
    representative_edge_count: usize,
}

pub struct RetainerTree {
    /// The distinct edges of all paths.
    pub(super) edges: Vec<RetainerEdge>,
    /// The first path is the root. A parent always precedes its children.
    pub(super) paths: Vec<RetainerPath>,
    /// Maps `(parent path index, edge index)` to a path index.
    pub(super) child_indexes: HashMap<(usize, usize), usize>,
    pub(super) edge_indexes: HashMap<RetainerEdge, usize>,
    sorted_object_ids: Vec<u32>,
}

impl RetainerTree {
    /// Objects that are not in `earlier_tree` are counted as new.
    pub fn from_snapshot(snapshot: &Snapshot, earlier_tree: Option<&Self>) -> Self {
        let mut sorted_object_ids = Vec::from_fn(snapshot.get_node_count(), |index| snapshot.get_node(index).id);
        sorted_object_ids.sort_unstable();
        let mut tree = Self {
            edges: vec![RetainerEdge::default()],
            paths: vec![RetainerPath::default()],
            child_indexes: HashMap::new(),
            edge_indexes: HashMap::from([(RetainerEdge::default(), 0)]),
            sorted_object_ids,
        };
        let mut borrowed_edge_indexes = HashMap::new();
        let mut traversal = Traversal::new(snapshot);
        while let Some(QueuedEdge { edge, source_path_index, is_from_dictionary }) = traversal.visit_next() {
            let node = snapshot.get_node(edge.target_index);
            let borrowed_edge = BorrowedEdge {
                name: get_edge_name(edge, is_from_dictionary),
                class: get_class_name(node),
                is_native: is_blink_object(node),
                is_browser_store: is_browser_store(edge, node),
            };
            let edge_index =
                *borrowed_edge_indexes.entry(borrowed_edge).or_insert_with(|| tree.add_edge(borrowed_edge));
            let path_index = tree.get_or_add_path(source_path_index, edge_index);

            let path = &mut tree.paths[path_index];
            path.object_count += 1;
            path.byte_count += i64::from(node.self_size);
            if earlier_tree.is_some_and(|earlier| earlier.sorted_object_ids.binary_search(&node.id).is_err()) {
                path.new_object_count += 1;
            }
            let edge_count = snapshot.iter_edges(edge.target_index).len();
            if path.representative_id == 0 || edge_count > path.representative_edge_count {
                path.representative_id = node.id;
                path.representative_edge_count = edge_count;
            }
            traversal.enqueue_edges(edge.target_index, path_index);
        }
        tree
    }

    /// Returns the last edge of the path at `path_index`.
    pub(super) fn get_last_edge(&self, path_index: usize) -> &RetainerEdge {
        &self.edges[self.paths[path_index].edge_index]
    }

    /// Yields `path_index` and then the index of each of its ancestors, ending with the root.
    pub(super) fn iter_ancestors(&self, path_index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(path_index), |index| (*index != ROOT_INDEX).then(|| self.paths[*index].parent_index))
    }

    /// Returns the index of the new edge.
    fn add_edge(&mut self, BorrowedEdge { name, class, is_native, is_browser_store }: BorrowedEdge) -> usize {
        let edge = RetainerEdge { name: name.to_owned(), class: class.to_owned(), is_native, is_browser_store };
        let edge_index = self.edges.len();
        self.edge_indexes.insert(edge.clone(), edge_index);
        self.edges.push(edge);
        edge_index
    }

    /// Returns the index of the path that extends `parent_index` by `edge_index`.
    fn get_or_add_path(&mut self, parent_index: usize, edge_index: usize) -> usize {
        if let Some(path_index) = self.child_indexes.get(&(parent_index, edge_index)) {
            return *path_index;
        }
        let edge = &self.edges[edge_index];
        // Generic edges recur in unrelated structures, so they are merged only with an identical parent.
        let is_distinctive = edge.is_named() || (edge.is_native && !edge.class.is_empty());
        let cycle_start_index = self
            .iter_ancestors(parent_index)
            .take(MAX_CYCLE_LENGTH)
            .find(|index| self.paths[*index].edge_index == edge_index && (is_distinctive || *index == parent_index));
        let depth = self.paths[parent_index].depth + 1;
        let path_index = match cycle_start_index {
            Some(index) => index,
            None if depth > MAX_PATH_DEPTH => parent_index,
            None => {
                self.paths.push(RetainerPath { parent_index, edge_index, depth, ..RetainerPath::default() });
                self.paths.len() - 1
            }
        };
        self.child_indexes.insert((parent_index, edge_index), path_index);
        path_index
    }
}

/// The order in which edges are followed. A path through the app's own variables is the most useful explanation.
#[derive(Clone, Copy)]
enum EdgePriority {
    Script,
    Dom,
    EngineInternal,
    BrowserStore,
}

struct QueuedEdge<'a> {
    edge: HeapEdge<'a>,
    source_path_index: usize,
    is_from_dictionary: bool,
}

/// A breadth-first traversal that always follows an edge of the highest available priority.
struct Traversal<'a> {
    snapshot: &'a Snapshot,
    /// Whether each node has been visited, by node index.
    is_visited: Vec<bool>,
    /// One queue for each [`EdgePriority`].
    queues: [VecDeque<QueuedEdge<'a>>; 4],
}

impl<'a> Traversal<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let is_visited = vec![false; snapshot.get_node_count()];
        let mut traversal = Self { snapshot, is_visited, queues: Default::default() };
        traversal.is_visited[ROOT_INDEX] = true;
        traversal.enqueue_edges(ROOT_INDEX, ROOT_INDEX);
        traversal
    }

    /// Returns the next edge to an unvisited node, and marks that node as visited.
    fn visit_next(&mut self) -> Option<QueuedEdge<'a>> {
        loop {
            let queued_edge = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
            if !self.is_visited[queued_edge.edge.target_index] {
                self.is_visited[queued_edge.edge.target_index] = true;
                return Some(queued_edge);
            }
        }
    }

    /// Queues the strong edges of the node at `source_index`, which is on the path at `source_path_index`.
    fn enqueue_edges(&mut self, source_index: usize, source_path_index: usize) {
        let snapshot = self.snapshot;
        let source = snapshot.get_node(source_index);
        let is_from_dictionary =
            source.name == "Object" && snapshot.iter_edges(source_index).len() > MAX_NAMED_EDGE_COUNT;
        for edge in snapshot.iter_edges(source_index) {
            if edge.kind == "weak" || self.is_visited[edge.target_index] {
                continue;
            }
            let target = snapshot.get_node(edge.target_index);
            // A `WeakMap` value is retained by its key, not by the map.
            let is_weak_map_entry = source.kind == "array" && edge.name.contains("part of key");
            if is_weak_map_entry || matches!(target.kind, "code" | "object shape") {
                continue;
            }
            let priority = match target.kind {
                _ if is_browser_store(edge, target) => EdgePriority::BrowserStore,
                "synthetic" => EdgePriority::EngineInternal,
                _ if source.kind == "synthetic" && source_index != ROOT_INDEX => EdgePriority::EngineInternal,
                "native" if target.name.contains("::") && !target.name.contains("Listener") => {
                    EdgePriority::EngineInternal
                }
                "native" => EdgePriority::Dom,
                _ => EdgePriority::Script,
            };
            self.queues[priority as usize].push_back(QueuedEdge { edge, source_path_index, is_from_dictionary });
        }
    }
}

/// An `ArrayBuffer`'s backing store is native too, but belongs to the script.
fn is_blink_object(node: HeapNode) -> bool {
    node.kind == "native" && !node.name.starts_with("system /")
}

fn is_browser_store(edge: HeapEdge, target: HeapNode) -> bool {
    let is_store_name = |name: &str| BROWSER_STORE_NAMES.iter().any(|store_name| name.contains(store_name));
    (target.kind == "native" && is_store_name(target.name)) || (edge.kind == "internal" && is_store_name(edge.name))
}

/// Returns the value for [`RetainerEdge::name`].
fn get_edge_name(edge: HeapEdge<'_>, is_from_dictionary: bool) -> &str {
    match edge.kind {
        "context" => edge.name,
        "property" | "shortcut" if !is_from_dictionary && !is_data_key(edge.name) => edge.name,
        "property" | "element" => ENTRY_EDGE_NAME,
        _ => "",
    }
}

/// Whether `property_name` resembles an index or a record id.
fn is_data_key(property_name: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    property_name.starts_with(is_digit) || property_name.matches(is_digit).count() > 1
}

/// Returns the value for [`RetainerEdge::class`].
fn get_class_name(node: HeapNode<'_>) -> &str {
    match node.kind {
        _ if node.name.starts_with("system /") || node.name == "InternalNode" => "",
        // A C++ class, whose template arguments are removed.
        "native" if node.name.contains("::") && !node.name.starts_with('<') => {
            node.name.split('<').next().unwrap_or_default()
        }
        // An element's name includes its attributes, and a global object's includes its URL.
        "object" | "native" => {
            let tag_name_end = node.name.find('<').and_then(|tag_start| {
                let tag_length = node.name[tag_start..].find([' ', '>'])?;
                Some(tag_start + tag_length)
            });
            let name = &node.name[..tag_name_end.unwrap_or(node.name.len())];
            name.split(" / ").next().and_then(|name| name.split(" [").next()).unwrap_or(name)
        }
        "closure" => "function",
        "string" | "concatenated string" | "sliced string" => "string",
        _ => "",
    }
}
