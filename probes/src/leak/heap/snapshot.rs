//! Parses V8's heap snapshot format: flat arrays of nodes and edges, whose layout is described in the file's header.

use std::io::{BufReader, Read};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

const MAX_NAME_BYTES: usize = 100;
const READ_BUFFER_BYTES: usize = 1 << 16;
/// The first fields of a node. V8 may append more.
const NODE_FIELDS: [&str; 5] = ["type", "name", "id", "self_size", "edge_count"];
const EDGE_FIELDS: [&str; 3] = ["type", "name_or_index", "to_node"];
const EDGE_FIELD_COUNT: usize = EDGE_FIELDS.len();
const EDGE_COUNT_FIELD_INDEX: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("the heap snapshot cannot be read: {0}")]
    Json(serde_json::Error),
    #[error("the heap snapshot has an unsupported layout: node_fields={node_fields:?}, edge_fields={edge_fields:?}")]
    UnsupportedLayout { node_fields: Vec<String>, edge_fields: Vec<String> },
    #[error("the heap snapshot's `nodes` and `edges` arrays are inconsistent")]
    InconsistentGraph,
}

#[derive(Deserialize)]
struct RawSnapshot {
    #[serde(rename = "snapshot")]
    header: Header,
    nodes: Vec<u32>,
    edges: Vec<u32>,
    strings: Vec<TruncatedString>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "meta")]
    layout: Layout,
}

#[derive(Deserialize)]
struct Layout {
    node_fields: Vec<String>,
    node_types: Vec<Value>,
    edge_fields: Vec<String>,
    edge_types: Vec<Value>,
}

/// An entry of the string table. A JavaScript string is named by its content, which may be long or invalid Unicode.
struct TruncatedString(Box<str>);

impl<'de> Deserialize<'de> for TruncatedString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        Ok(Self(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_BYTES)]).into()))
    }
}

pub struct Snapshot {
    raw: RawSnapshot,
    node_type_names: Vec<String>,
    edge_type_names: Vec<String>,
    /// The index of each node's first edge, followed by the total number of edges.
    first_edge_indexes: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct HeapNode<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub id: u32,
    pub self_size: u32,
}

#[derive(Clone, Copy)]
pub(super) struct HeapEdge<'a> {
    pub kind: &'a str,
    /// The name is empty for an edge that has an index instead of a name.
    pub name: &'a str,
    pub target_index: usize,
}

impl Snapshot {
    pub fn read(reader: impl Read) -> Result<Self, SnapshotError> {
        let raw: RawSnapshot = serde_json::from_reader(BufReader::with_capacity(READ_BUFFER_BYTES, reader))
            .map_err(SnapshotError::Json)?;
        let layout = &raw.header.layout;
        if !layout.node_fields.iter().take(NODE_FIELDS.len()).eq(&NODE_FIELDS) || layout.edge_fields != EDGE_FIELDS {
            let Layout { node_fields, edge_fields, .. } = raw.header.layout;
            return Err(SnapshotError::UnsupportedLayout { node_fields, edge_fields });
        }
        let node_type_names = parse_type_names(&layout.node_types)?;
        let edge_type_names = parse_type_names(&layout.edge_types)?;

        let mut edge_count = 0u32;
        let mut first_edge_indexes = vec![edge_count];
        for node_fields in raw.nodes.chunks_exact(layout.node_fields.len()) {
            edge_count = edge_count.saturating_add(node_fields[EDGE_COUNT_FIELD_INDEX]);
            first_edge_indexes.push(edge_count);
        }
        let has_root = first_edge_indexes.len() > 1;
        let has_all_edges = edge_count as usize * EDGE_FIELD_COUNT == raw.edges.len();
        let (edges, _) = raw.edges.as_chunks::<EDGE_FIELD_COUNT>();
        let has_dangling_edge = edges.iter().any(|[_, _, target_offset]| *target_offset as usize >= raw.nodes.len());
        if !has_root || !has_all_edges || has_dangling_edge {
            return Err(SnapshotError::InconsistentGraph);
        }
        Ok(Self { raw, node_type_names, edge_type_names, first_edge_indexes })
    }

    pub(super) fn get_node_count(&self) -> usize {
        self.first_edge_indexes.len() - 1
    }

    pub(super) fn get_node(&self, node_index: usize) -> HeapNode<'_> {
        // In the order of `NODE_FIELDS`.
        let fields = &self.raw.nodes[node_index * self.get_node_field_count()..];
        let kind = self.node_type_names.get(fields[0] as usize).map_or("", String::as_str);
        HeapNode { kind, name: self.get_string(fields[1]), id: fields[2], self_size: fields[3] }
    }

    /// Yields the outgoing edges of the node at `node_index`.
    pub(super) fn iter_edges(&self, node_index: usize) -> impl ExactSizeIterator<Item = HeapEdge<'_>> {
        let (all_edges, _) = self.raw.edges.as_chunks::<EDGE_FIELD_COUNT>();
        let range = self.first_edge_indexes[node_index] as usize..self.first_edge_indexes[node_index + 1] as usize;
        all_edges[range].iter().map(|&[type_index, name_index, target_offset]| {
            let kind = self.edge_type_names.get(type_index as usize).map_or("", String::as_str);
            let name = if matches!(kind, "element" | "hidden") { "" } else { self.get_string(name_index) };
            HeapEdge { kind, name, target_index: target_offset as usize / self.get_node_field_count() }
        })
    }

    fn get_node_field_count(&self) -> usize {
        self.raw.header.layout.node_fields.len()
    }

    fn get_string(&self, string_index: u32) -> &str {
        self.raw.strings.get(string_index as usize).map_or("", |string| &string.0)
    }
}

/// `field_types` has one entry per field. The entry of the first field, `type`, lists the names of the types.
fn parse_type_names(field_types: &[Value]) -> Result<Vec<String>, SnapshotError> {
    Vec::deserialize(field_types.first().unwrap_or(&Value::Null)).map_err(SnapshotError::Json)
}
