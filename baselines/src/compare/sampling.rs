//! Deterministic sampling, which bounds the cost of classifying a large cluster.

/// Up to `max_count` evenly spaced items.
pub fn sample_evenly<T: Copy>(items: &[T], max_count: usize) -> Vec<T> {
    let count = max_count.min(items.len());
    Vec::from_fn(count, |index| items[index * items.len() / count])
}
