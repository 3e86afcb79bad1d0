//! Assigns each control a reference that is stable across reads of the UI tree.
//!
//! The page stores only a serial number on each element. A control is matched by that number or, if it has been
//! re-rendered, by its name and position.

use std::collections::HashSet;

use soakd_config::Target;

use super::tree::{ElementFingerprint, UiTree};

/// When the table has more entries than this, those that are not in the current tree are removed.
const MAX_ENTRY_COUNT: usize = 3000;

/// Tests whether a stored handle and a current handle refer to the same control.
type Matcher = fn(&ElementFingerprint, &ElementFingerprint) -> bool;

/// The matchers are tried in decreasing order of reliability.
const MATCHERS: [Matcher; 4] = [has_same_serial, has_same_target, has_same_role_and_name, has_same_id];

/// The references of one page load.
#[derive(Default)]
pub struct ReferenceTable {
    entries: Vec<Entry>,
    last_reference_number: u64,
}

struct Entry {
    reference_number: u64,
    handle: ElementFingerprint,
}

impl ReferenceTable {
    /// Sets the `reference` of each node that has a handle.
    pub fn assign_references(&mut self, tree: &mut UiTree) {
        let handles: Vec<_> = tree.nodes.iter().filter_map(|node| node.handle.clone()).collect();
        let entry_indices = self.match_entries(&handles);
        let control_nodes = tree.nodes.iter_mut().filter(|node| node.handle.is_some());
        for ((node, handle), entry_index) in control_nodes.zip(&handles).zip(entry_indices) {
            let reference_number = self.store_handle(entry_index, handle.clone());
            node.reference = Some(format!("e{reference_number}"));
        }
        if self.entries.len() > MAX_ENTRY_COUNT {
            self.entries.retain(|entry| handles.iter().any(|handle| has_same_serial(&entry.handle, handle)));
        }
    }

    /// Returns the index of the entry for each of `handles`. An ambiguous match is rejected, because it could make an
    /// action target the wrong control.
    fn match_entries(&self, handles: &[ElementFingerprint]) -> Vec<Option<usize>> {
        let mut entry_indices = vec![None; handles.len()];
        let mut matched_entry_indices = HashSet::new();
        for is_match in MATCHERS {
            for (handle_index, handle) in handles.iter().enumerate() {
                if entry_indices[handle_index].is_some() {
                    continue;
                }
                let mut candidates =
                    self.entries.iter().enumerate().filter(|(index, entry)| {
                        is_match(&entry.handle, handle) && !matched_entry_indices.contains(index)
                    });
                let Some((entry_index, entry)) = candidates.next() else { continue };
                if candidates.next().is_some() {
                    continue;
                }
                let matches_another_handle = handles.iter().zip(&entry_indices).any(|(other, other_entry_index)| {
                    other_entry_index.is_none() && other.serial != handle.serial && is_match(&entry.handle, other)
                });
                if !matches_another_handle {
                    entry_indices[handle_index] = Some(entry_index);
                    matched_entry_indices.insert(entry_index);
                }
            }
        }
        entry_indices
    }

    /// Updates the entry at `entry_index`, or adds an entry if that is `None`. Returns the entry's reference number.
    fn store_handle(&mut self, entry_index: Option<usize>, handle: ElementFingerprint) -> u64 {
        if let Some(index) = entry_index {
            self.entries[index].handle = handle;
            return self.entries[index].reference_number;
        }
        self.last_reference_number += 1;
        self.entries.push(Entry { reference_number: self.last_reference_number, handle });
        self.last_reference_number
    }
}

fn has_same_serial(stored_handle: &ElementFingerprint, current_handle: &ElementFingerprint) -> bool {
    stored_handle.serial == current_handle.serial
}

fn has_same_target(stored_handle: &ElementFingerprint, current_handle: &ElementFingerprint) -> bool {
    stored_handle.row_hash == current_handle.row_hash && stored_handle.target == current_handle.target
}

/// Matches a control that has moved.
fn has_same_role_and_name(stored_handle: &ElementFingerprint, current_handle: &ElementFingerprint) -> bool {
    stored_handle.row_hash == current_handle.row_hash
        && stored_handle.target.test_id == current_handle.target.test_id
        && stored_handle.target.role == current_handle.target.role
        && stored_handle.target.name == current_handle.target.name
}

/// Matches a control whose name has changed.
fn has_same_id(stored_handle: &ElementFingerprint, current_handle: &ElementFingerprint) -> bool {
    has_own_id(&stored_handle.target)
        && stored_handle.row_hash == current_handle.row_hash
        && stored_handle.target.css_path == current_handle.target.css_path
        && stored_handle.target.test_id == current_handle.target.test_id
}

fn has_own_id(target: &Target) -> bool {
    !target.test_id.is_empty() || (target.css_path.starts_with('#') && !target.css_path.contains('>'))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::subsequence, test_runner::RngSeed};

    use super::{super::tree::UiNode, *};

    /// Builds a list of new elements, with an identical button in each row.
    fn build_list(row_hashes: &[u32], render_index: u64) -> UiTree {
        let create_button = |(position, &row_hash): (u64, &u32)| {
            let path = format!("li:nth-of-type({position})>a");
            let target = Target { name: "Edit".into(), css_path: path, ..Target::default() };
            let handle = ElementFingerprint { serial: render_index * 100 + position, target, row_hash };
            UiNode { handle: Some(handle), ..UiNode::default() }
        };
        UiTree { nodes: (1..).zip(row_hashes).map(create_button).collect(), ..UiTree::default() }
    }

    fn generate_row_hashes() -> impl Strategy<Value = Vec<u32>> {
        subsequence(Vec::from_iter(0..8), 0..8).prop_shuffle()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn references_map_one_to_one_to_rows_across_renders(renders in prop::collection::vec(generate_row_hashes(), 1..8)) {
            let mut table = ReferenceTable::default();
            let mut assignments = HashSet::new();
            for (render_index, row_hashes) in (0..).zip(&renders) {
                let mut tree = build_list(row_hashes, render_index);
                table.assign_references(&mut tree);
                for (row_hash, node) in row_hashes.iter().zip(tree.nodes) {
                    assignments.insert((*row_hash, node.reference.unwrap()));
                }
            }
            let distinct_rows: HashSet<_> = assignments.iter().map(|(row_hash, _)| row_hash).collect();
            let distinct_references: HashSet<_> = assignments.iter().map(|(_, reference)| reference).collect();
            prop_assert_eq!(distinct_rows.len(), assignments.len());
            prop_assert_eq!(distinct_references.len(), assignments.len());
        }
    }
}
