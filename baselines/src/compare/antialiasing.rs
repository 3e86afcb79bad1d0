//! Decides whether a difference is only anti-aliasing: the same edges, with slightly different pixel coverage.
//!
//! A false negative costs more than a false positive, so every ambiguous case counts as a change.

use super::{
    color::{CHANNELS, Color, compute_color_distance, compute_luminance},
    geometry::Point,
    grid::Cell,
    sparse_image::{ImagePair, SparseImage},
};

/// With less contrast among its neighbors, a pixel is in a fill or a gradient, not on an edge.
const MIN_EDGE_CONTRAST: u8 = 16;
/// A channel may change by at most the local contrast divided by this. A 1 px change of a corner radius exceeds that.
const MAX_COVERAGE_CHANGE_DIVISOR: u8 = 4;
/// The difference per channel that rounding alone can cause between two rasterizers.
const MAX_ROUNDING_ERROR: u8 = 2;
/// An identical change that extends this many pixels in both directions is a changed line, such as a border.
const MIN_LINE_HALF_LENGTH: i32 = 8;
/// Anti-aliasing differences cancel out. A net change of more than one black pixel per cell is a new stroke width.
const MAX_NET_LUMINANCE_CHANGE: i32 = 255;

const NEIGHBOR_OFFSETS: [Point; 8] = [
    Point::new(-1, -1),
    Point::new(0, -1),
    Point::new(1, -1),
    Point::new(-1, 0),
    Point::new(1, 0),
    Point::new(-1, 1),
    Point::new(0, 1),
    Point::new(1, 1),
];

pub fn is_antialiasing_only(images: &ImagePair, cell: Cell) -> bool {
    if !cell.iter_diff_points().all(|point| is_coverage_change(images, point)) {
        return false;
    }
    let net_luminance_change: i32 = cell
        .iter_diff_points()
        .filter_map(|point| images.get_colors(point))
        .map(|(old, new)| i32::from(compute_luminance(new)) - i32::from(compute_luminance(old)))
        .sum();
    net_luminance_change.abs() <= MAX_NET_LUMINANCE_CHANGE
}

fn is_coverage_change(images: &ImagePair, point: Point) -> bool {
    let Some((old, new)) = images.get_colors(point) else { return false };
    let distance = compute_color_distance(old, new);
    if distance > u8::MAX / MAX_COVERAGE_CHANGE_DIVISOR {
        return false;
    }
    let old_range = NeighborRange::measure(&images.old, point);
    let new_range = NeighborRange::measure(&images.new, point);
    let get_contrast = |channel| old_range.get_contrast(channel).min(new_range.get_contrast(channel));
    let is_on_edge = CHANNELS.into_iter().any(|channel| get_contrast(channel) >= MIN_EDGE_CONTRAST);
    let is_within_limit =
        |channel: usize| old[channel].abs_diff(new[channel]) <= get_contrast(channel) / MAX_COVERAGE_CHANGE_DIVISOR;
    if !is_on_edge || !CHANNELS.into_iter().all(is_within_limit) {
        return false;
    }

    let is_rounding_error = distance <= MAX_ROUNDING_ERROR;
    let has_same_change = |offset: Point| images.get_colors(point + offset) == Some((old, new));
    let is_blend_of_neighbors = CHANNELS
        .filter(|&channel| old[channel] != new[channel])
        .all(|channel| old_range.strictly_contains(old, channel) || new_range.strictly_contains(new, channel));
    if is_blend_of_neighbors {
        let is_line = |direction: Point| {
            (-MIN_LINE_HALF_LENGTH..=MIN_LINE_HALF_LENGTH).all(|distance| has_same_change(direction * distance))
        };
        is_rounding_error || !(is_line(Point::new(1, 0)) || is_line(Point::new(0, 1)))
    } else {
        // The pixel has the pure foreground or background color. The same change in 2 neighbors is a change of color.
        is_rounding_error && NEIGHBOR_OFFSETS.into_iter().filter(|&offset| has_same_change(offset)).count() < 2
    }
}

/// The range of each channel over a pixel's 8 neighbors.
struct NeighborRange {
    min: Color,
    max: Color,
}

impl NeighborRange {
    fn measure(image: &SparseImage, point: Point) -> Self {
        let mut range = Self { min: [u8::MAX; 4], max: [0; 4] };
        for color in NEIGHBOR_OFFSETS.into_iter().filter_map(|offset| image.get_color(point + offset)) {
            for channel in CHANNELS {
                range.min[channel] = range.min[channel].min(color[channel]);
                range.max[channel] = range.max[channel].max(color[channel]);
            }
        }
        range
    }

    fn get_contrast(&self, channel: usize) -> u8 {
        self.max[channel].saturating_sub(self.min[channel])
    }

    fn strictly_contains(&self, color: Color, channel: usize) -> bool {
        self.min[channel] < color[channel] && color[channel] < self.max[channel]
    }
}
