//! Records the simplest *route*, or sequence of steps from the initial screen, to each screen change of a walk, and the
//! loops that open and close a view.

use std::collections::HashMap;

use soakd_config::{Action, ActionKind, ClickKind};

use super::action_loop::Loop;

/// The limit for the routes, and separately for the loops.
const MAX_ENTRY_COUNT: usize = 500;

#[derive(Default)]
pub struct RouteTable {
    /// The simplest routes, by the kind and the target of the last step.
    routes: HashMap<(ActionKind, String), Route>,
    /// The loops that open and close a view, by the description of their two steps.
    open_close_loops: HashMap<String, Loop>,
}

struct Route {
    steps: Vec<Action>,
    /// The change of the structure hash in the last step.
    structure_hash_delta: u32,
}

impl RouteTable {
    /// Records that `action` changed the screen. `prefix` made its target appear.
    pub(super) fn record_change(&mut self, prefix: &[Action], action: &Action, structure_hash_delta: u32) {
        if !is_input(action) || action.as_atomic_actions().len() > 1 {
            return;
        }
        let key = (action.get_kind(), action.get_target().map_or_default(ToString::to_string));
        let steps = prefix.iter().chain([action]);
        let should_insert = match self.routes.get(&key) {
            Some(known_route) => {
                compute_rank(steps.clone(), structure_hash_delta)
                    < compute_rank(&known_route.steps, known_route.structure_hash_delta)
            }
            None => self.routes.len() < MAX_ENTRY_COUNT,
        };
        if should_insert {
            self.routes.insert(key, Route { steps: steps.cloned().collect(), structure_hash_delta });
        }
    }

    /// Records that `close_action` removed controls that the last of `opening_steps` had added.
    pub(super) fn record_open_close_loop(&mut self, opening_steps: &[Action], close_action: &Action) {
        let Some((open_action, prefix)) = opening_steps.split_last() else { return };
        if self.open_close_loops.len() < MAX_ENTRY_COUNT && is_input(close_action) {
            self.open_close_loops.entry(format!("{open_action}, {close_action}")).or_insert_with(|| Loop {
                prefix: prefix.to_vec(),
                steps: vec![open_action.clone(), close_action.clone()],
            });
        }
    }

    /// Returns all routes. The simplest route to each change of structure precedes the second route to any.
    pub fn list_screen_routes(&self) -> Vec<Vec<Action>> {
        let mut routes: Vec<_> = self.routes.values().collect();
        routes.sort_by_cached_key(|route| {
            (compute_rank(&route.steps, route.structure_hash_delta), Action::format_sequence(&route.steps))
        });
        let mut counts_by_delta: HashMap<u32, usize> = HashMap::new();
        let mut numbered_routes = Vec::new();
        for route in routes {
            let count = counts_by_delta.entry(route.structure_hash_delta).or_default();
            numbered_routes.push((*count, route));
            *count += 1;
        }
        numbered_routes.sort_by_key(|(index_within_delta, _)| *index_within_delta);
        numbered_routes.into_iter().map(|(_, route)| route.steps.clone()).collect()
    }

    /// Returns the loops that open a view and close it again, simplest first.
    pub fn list_open_close_loops(&self) -> Vec<Loop> {
        let mut entries: Vec<_> = self.open_close_loops.iter().collect();
        entries.sort_by_cached_key(|(description, Loop { prefix, steps })| {
            (compute_cost(prefix.iter().chain(steps)), *description)
        });
        entries.into_iter().map(|(_, open_close_loop)| open_close_loop.clone()).collect()
    }
}

/// Whether `action` is pointer or keyboard input: it is not a wait, and does not resize the viewport.
pub fn is_input(action: &Action) -> bool {
    action.get_kind() != ActionKind::Wait && action.list_viewports().next().is_none()
}

/// Lower is better: routes that change the structure come first, and then those with a lower cost.
fn compute_rank<'a>(steps: impl IntoIterator<Item = &'a Action>, structure_hash_delta: u32) -> (bool, usize) {
    (structure_hash_delta == 0, compute_cost(steps))
}

/// Each input adds to the cost, and a single click adds less than any other.
fn compute_cost<'a>(steps: impl IntoIterator<Item = &'a Action>) -> usize {
    let get_input_cost =
        |input: &Action| if matches!(input, Action::Click { kind: ClickKind::Single, .. }) { 2 } else { 3 };
    steps.into_iter().flat_map(Action::as_atomic_actions).map(get_input_cost).sum()
}

/// Farthest-point sampling over the item indexes `0..item_count`, of which the first `selected_count` are already
/// selected. Repeatedly yields the item farthest from all selected ones, while that distance is at least
/// `min_distance`. A tie goes to the lower index.
pub fn select_most_distant(
    selected_count: usize,
    item_count: usize,
    min_distance: u64,
    get_distance: impl Fn(usize, usize) -> u64,
) -> impl Iterator<Item = usize> {
    let find_nearest_distance =
        |item| (0..selected_count).map(|selected| get_distance(selected, item)).min().unwrap_or(u64::MAX);
    // `(item, distance to the nearest selected item)`
    let mut candidates: Vec<_> = (selected_count..item_count).map(|item| (item, find_nearest_distance(item))).collect();
    std::iter::from_fn(move || {
        candidates.retain(|(_, distance)| *distance >= min_distance);
        let (farthest_index, _) = candidates.iter().enumerate().rev().max_by_key(|(_, (_, distance))| *distance)?;
        let (selected, _) = candidates.remove(farthest_index);
        for (item, distance) in &mut candidates {
            *distance = get_distance(selected, *item).min(*distance);
        }
        Some(selected)
    })
}
