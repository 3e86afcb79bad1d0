//! Compares two retainer trees, and finds the collections that grew between them.

use super::{
    collection::{Collection, CollectionOrigin},
    retainer_tree::{ROOT_INDEX, RetainerEdge, RetainerTree},
};

const MAX_COLLECTION_COUNT: usize = 4;
/// A collection is reported only if its growth is at least this fraction of the largest growth in the app.
const MIN_GROWTH_FRACTION: f64 = 0.25;
/// The minimum growth of script objects that counts as a leak. It is less than the size of the smallest closure.
const MIN_SCRIPT_BYTES_PER_ITERATION: f64 = 24.0;
const MIN_OBJECTS_PER_ITERATION: f64 = 0.4;
const MIN_BACKING_STORE_BYTES_PER_ITERATION: f64 = 100.0;

/// How the objects on one path of the later tree differ from the earlier tree.
struct PathGrowth {
    /// The index of the same path in the earlier tree, if it has one.
    earlier_index: Option<usize>,
    object_delta: i64,
    byte_delta: i64,
}

/// Returns the collections that grew in the `iteration_count` iterations between two trees, largest growth first.
pub fn find_growing_collections(
    earlier_tree: &RetainerTree,
    later_tree: &RetainerTree,
    iteration_count: u32,
) -> Vec<Collection> {
    let iteration_count = f64::from(iteration_count);
    let growths = compute_path_growths(earlier_tree, later_tree);
    // The size of Blink's internal objects fluctuates, and is never the app's leak.
    let subtree_bytes = sum_subtree_bytes(later_tree, &growths, |edge| !edge.is_native || edge.is_dom_node());
    let subtree_script_bytes = sum_subtree_bytes(later_tree, &growths, |edge| !edge.is_native);

    let mut is_in_growing_subtree = vec![false; later_tree.paths.len()];
    let mut collections: Vec<Collection> = Vec::new();
    for (index, path) in later_tree.paths.iter().enumerate().skip(1) {
        let growth = &growths[index];
        let has_more_objects = growth.object_delta as f64 >= iteration_count * MIN_OBJECTS_PER_ITERATION;
        // An array of numbers grows without new objects, apart from its backing store.
        let has_larger_backing_store = later_tree.get_last_edge(index).class.is_empty()
            && growth.earlier_index.is_some()
            && growth.byte_delta as f64 >= iteration_count * MIN_BACKING_STORE_BYTES_PER_ITERATION
            && subtree_bytes[index] < growth.byte_delta * 2;
        let is_growing = (has_more_objects || has_larger_backing_store) && subtree_bytes[index] > 0;
        let has_growing_ancestor = is_in_growing_subtree[path.parent_index];
        is_in_growing_subtree[index] = has_growing_ancestor || is_growing;
        if !is_growing || has_growing_ancestor {
            continue;
        }
        let has_script_objects = subtree_script_bytes[index] as f64 >= iteration_count * MIN_SCRIPT_BYTES_PER_ITERATION;
        let bytes_per_iteration = subtree_bytes[index] as f64 / iteration_count;
        let collection = Collection::from_path(later_tree, index, bytes_per_iteration, has_script_objects);
        match collections.iter_mut().find(|known_collection| {
            known_collection.name == collection.name && known_collection.origin == collection.origin
        }) {
            Some(known_collection) => known_collection.bytes_per_iteration += bytes_per_iteration,
            None => collections.push(collection),
        }
    }
    select_largest_collections(collections)
}

/// Returns one entry for each path of `later_tree`.
fn compute_path_growths(earlier_tree: &RetainerTree, later_tree: &RetainerTree) -> Vec<PathGrowth> {
    let mut growths = vec![PathGrowth { earlier_index: Some(ROOT_INDEX), object_delta: 0, byte_delta: 0 }];
    for path in &later_tree.paths[1..] {
        let earlier_index = growths[path.parent_index].earlier_index.and_then(|earlier_parent_index| {
            let earlier_edge_index = earlier_tree.edge_indexes.get(&later_tree.edges[path.edge_index])?;
            earlier_tree.child_indexes.get(&(earlier_parent_index, *earlier_edge_index)).copied()
        });
        let earlier_path = earlier_index.map(|index| &earlier_tree.paths[index]);
        let object_delta = path.object_count - earlier_path.map_or(0, |earlier| earlier.object_count);
        let byte_delta = path.byte_count - earlier_path.map_or(0, |earlier| earlier.byte_count);
        // Existing objects that were only assigned a different path are not growth.
        growths.push(PathGrowth {
            earlier_index,
            object_delta: object_delta.min(path.new_object_count),
            byte_delta: if path.new_object_count > 0 { byte_delta } else { byte_delta.min(0) },
        });
    }
    growths
}

/// Returns, for each path of `tree`, the byte growth of the paths in its subtree whose last edge passes `is_counted`.
fn sum_subtree_bytes(tree: &RetainerTree, growths: &[PathGrowth], is_counted: fn(&RetainerEdge) -> bool) -> Vec<i64> {
    let get_own_bytes =
        |index: usize| if is_counted(tree.get_last_edge(index)) { growths[index].byte_delta } else { 0 };
    let mut totals = Vec::from_fn(growths.len(), get_own_bytes);
    for (index, path) in tree.paths.iter().enumerate().skip(1).rev() {
        totals[path.parent_index] += totals[index];
    }
    totals
}

fn select_largest_collections(mut collections: Vec<Collection>) -> Vec<Collection> {
    collections.sort_by(|left, right| right.bytes_per_iteration.total_cmp(&left.bytes_per_iteration));
    let largest_app_growth = collections
        .iter()
        .find(|collection| collection.origin != CollectionOrigin::Browser)
        .map_or(0.0, |collection| collection.bytes_per_iteration);
    collections.retain(|collection| collection.bytes_per_iteration >= largest_app_growth * MIN_GROWTH_FRACTION);
    collections.truncate(MAX_COLLECTION_COUNT);
    collections
}
