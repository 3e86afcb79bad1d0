//! Classifies a cluster that did not move, by comparing its edges in the old and new images.

use super::{
    color::{CHANNELS, compute_color_distance},
    geometry::Point,
    grid::Cell,
    result::ChangeType,
    sparse_image::ImagePair,
};

const NEIGHBOR_OFFSETS: [Point; 4] = [Point::new(1, 0), Point::new(-1, 0), Point::new(0, 1), Point::new(0, -1)];
/// An image counts as blank in a cluster if the other image's edge strength is over this many times its own.
const BLANK_STRENGTH_RATIO: u32 = 12;
/// A change is unidirectional if at least this percentage of its pixels became lighter, or became darker.
const MIN_UNIDIRECTIONAL_PERCENT: u32 = 90;
/// Thresholds for the percentage of edges that are in both images.
const MIN_RECOLORED_OVERLAP_PERCENT: u32 = 97;
const MIN_UNIDIRECTIONAL_RECOLORED_OVERLAP_PERCENT: u32 = 80;
const MAX_RESIZED_OVERLAP_PERCENT: u32 = 40;
/// A smaller unidirectional change is assumed to be a stroke of a glyph, not a resize.
const MIN_RESIZED_PIXELS: u32 = 32;

/// An edge is a pair of a changed pixel and a neighbor of a different color. Its strength is their color distance.
#[derive(Default)]
struct EdgeStats {
    pixel_count: u32,
    lightened_pixel_count: u32,
    old_strength: u32,
    new_strength: u32,
    /// Edges that are in both images.
    intersection_count: u32,
    /// Edges that are in at least one image.
    union_count: u32,
}

pub fn classify_by_edges(cells: &[Cell], images: &ImagePair) -> ChangeType {
    let stats = measure_edges(cells, images);
    let darkened_pixel_count = stats.pixel_count - stats.lightened_pixel_count;
    let is_unidirectional =
        stats.lightened_pixel_count.max(darkened_pixel_count) * 100 >= stats.pixel_count * MIN_UNIDIRECTIONAL_PERCENT;
    let overlap_percent = (stats.intersection_count * 100).checked_div(stats.union_count).unwrap_or(100);
    let min_recolored_overlap_percent =
        if is_unidirectional { MIN_UNIDIRECTIONAL_RECOLORED_OVERLAP_PERCENT } else { MIN_RECOLORED_OVERLAP_PERCENT };
    if stats.pixel_count == 0 {
        ChangeType::Changed
    } else if stats.old_strength * BLANK_STRENGTH_RATIO < stats.new_strength {
        ChangeType::Appeared
    } else if stats.new_strength * BLANK_STRENGTH_RATIO < stats.old_strength {
        ChangeType::Disappeared
    } else if overlap_percent >= min_recolored_overlap_percent {
        ChangeType::Recoloured
    } else if is_unidirectional
        && overlap_percent <= MAX_RESIZED_OVERLAP_PERCENT
        && stats.pixel_count >= MIN_RESIZED_PIXELS
    {
        ChangeType::Resized
    } else {
        ChangeType::Changed
    }
}

fn measure_edges(cells: &[Cell], images: &ImagePair) -> EdgeStats {
    let mut stats = EdgeStats::default();
    for point in cells.iter().flat_map(|cell| cell.iter_diff_points()) {
        let Some((old, new)) = images.get_colors(point) else { continue };
        let most_changed_channel = CHANNELS.max_by_key(|&channel| old[channel].abs_diff(new[channel])).unwrap_or(0);
        stats.pixel_count += 1;
        stats.lightened_pixel_count += u32::from(old[most_changed_channel] < new[most_changed_channel]);
        for offset in NEIGHBOR_OFFSETS {
            let Some((old_neighbor, new_neighbor)) = images.get_colors(point + offset) else { continue };
            let old_strength = compute_color_distance(old, old_neighbor);
            let new_strength = compute_color_distance(new, new_neighbor);
            stats.old_strength += u32::from(old_strength);
            stats.new_strength += u32::from(new_strength);
            stats.intersection_count += u32::from(old_strength > 0 && new_strength > 0);
            stats.union_count += u32::from(old_strength > 0 || new_strength > 0);
        }
    }
    stats
}
