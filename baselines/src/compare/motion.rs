//! Detects a cluster whose new pixels are the old pixels, translated.
//!
//! A translated edge can belong to a box that moved or to one that was resized. The color histogram distinguishes
//! them: a move leaves it unchanged, within one cluster or summed over two, and a resize changes it.

use super::{
    clustering::Cluster,
    color::Color,
    geometry::{Point, Rect, Size},
    grid::Cell,
    result::ChangeType,
    sampling::sample_evenly,
    sparse_image::{BAND_HEIGHT, ImagePair},
};

const MAX_SAMPLED_POINTS: usize = 96;
/// An offset is accepted with up to one mismatch per this many sampled points.
const POINTS_PER_ALLOWED_MISMATCH: usize = 16;
/// All offsets up to this Manhattan distance are tested.
const MAX_DIAGONAL_DISTANCE: i32 = 16;
/// Horizontal and vertical offsets are tested up to this distance.
const MAX_AXIS_DISTANCE: i32 = 512;

pub struct Motion {
    bounds: Rect,
    sampled_points: Vec<Point>,
    /// The shortest translation that maps the old pixels to the new ones, if there is one.
    offset: Option<Point>,
    /// The wrapping sum of the hashes of the new colors, minus that of the old. 0 if the histogram is unchanged.
    histogram_delta: u64,
}

impl Motion {
    pub fn estimate(cluster: &Cluster, sampled_cells: &[Cell], images: &ImagePair) -> Self {
        let points: Vec<_> = sampled_cells.iter().flat_map(|cell| cell.iter_diff_points()).collect();
        let mut sampled_points = sample_evenly(&points, MAX_SAMPLED_POINTS);
        sampled_points.retain(|&point| images.get_colors(point).is_some_and(|(old, new)| old != new));
        let offset = generate_offsets(cluster.bounds).find(|&offset| is_translation(&sampled_points, offset, images));
        let histogram_delta = cluster
            .cells
            .iter()
            .flat_map(|cell| cell.iter_diff_points())
            .filter_map(|point| images.get_colors(point))
            .fold(0_u64, |sum, (old, new)| sum.wrapping_add(hash_color(new)).wrapping_sub(hash_color(old)));
        Self { bounds: cluster.bounds, sampled_points, offset, histogram_delta }
    }
}

/// Returns `Moved`, `Resized` or `None`. `all_motions` has the motion of every cluster in the image.
pub fn classify_by_motion(
    motion: &Motion,
    all_motions: &[Motion],
    images: &ImagePair,
    image_size: Size,
) -> Option<ChangeType> {
    let create_move = |offset: Point| ChangeType::Moved { dx: offset.x, dy: offset.y };
    let mut complementary_motions = all_motions
        .iter()
        .filter(|other| motion.histogram_delta != 0 && other.histogram_delta.wrapping_add(motion.histogram_delta) == 0);
    let Some(offset) = motion.offset else {
        return complementary_motions.find_map(|other| find_distant_move(motion, other, images)).map(create_move);
    };
    let preserves_histogram =
        motion.histogram_delta == 0 || complementary_motions.any(|other| other.offset == motion.offset);
    // Content that moves across the border of the image also changes the histogram.
    let bounds = motion.bounds;
    let is_clipped_horizontally = offset.x != 0 && (bounds.x == 0 || bounds.get_right() == image_size.width);
    let is_clipped_vertically =
        offset.y != 0 && (bounds.y == 0 || bounds.get_bottom() + offset.y.unsigned_abs() >= image_size.height);
    let is_move = preserves_histogram || is_clipped_horizontally || is_clipped_vertically;
    Some(if is_move { create_move(offset) } else { ChangeType::Resized })
}

/// The offsets to test for a cluster with these `bounds`, shortest first.
fn generate_offsets(bounds: Rect) -> impl Iterator<Item = Point> {
    let max_axis_distance = (bounds.width.max(bounds.height).max(BAND_HEIGHT) as i32).min(MAX_AXIS_DISTANCE);
    let axis_offsets = (MAX_DIAGONAL_DISTANCE + 1..=max_axis_distance)
        .flat_map(|distance| generate_offsets_at_distance(1).map(move |direction| direction * distance));
    (1..=MAX_DIAGONAL_DISTANCE).flat_map(generate_offsets_at_distance).chain(axis_offsets)
}

fn generate_offsets_at_distance(manhattan_distance: i32) -> impl Iterator<Item = Point> {
    (0..manhattan_distance).flat_map(move |y| {
        let x = manhattan_distance - y;
        // The four rotations by 90 degrees.
        [Point::new(x, y), Point::new(-y, x), Point::new(-x, -y), Point::new(y, -x)]
    })
}

/// Whether, at each of `points`, the new color was at `point - offset` and the old color is at `point + offset`.
fn is_translation(points: &[Point], offset: Point, images: &ImagePair) -> bool {
    let max_mismatch_count = points.len() / POINTS_PER_ALLOWED_MISMATCH;
    let mut mismatch_count = 0;
    let mut match_count = 0;
    for &point in points {
        // Each is `None` if the pixel at the offset is not available.
        let matches_source =
            images.old.get_color(point - offset).map(|color| images.new.get_color(point) == Some(color));
        let matches_target =
            images.new.get_color(point + offset).map(|color| images.old.get_color(point) == Some(color));
        if matches_source == Some(false) || matches_target == Some(false) {
            mismatch_count += 1;
            if mismatch_count > max_mismatch_count {
                return false;
            }
        } else if matches_source.is_some() && matches_target.is_some() {
            match_count += 1;
        }
    }
    match_count * 2 > points.len()
}

/// The offset of content that moved from one of two separate clusters to the other, in either direction.
fn find_distant_move(motion: &Motion, other: &Motion, images: &ImagePair) -> Option<Point> {
    let bounds = motion.bounds;
    let offset = Point::new(other.bounds.x as i32 - bounds.x as i32, other.bounds.y as i32 - bounds.y as i32);
    let is_swapped =
        |&point: &Point| images.get_colors(point) == images.get_colors(point + offset).map(|(old, new)| (new, old));
    if bounds.get_size() != other.bounds.get_size() || !motion.sampled_points.iter().all(is_swapped) {
        return None;
    }
    // In the new image, the source cluster has the background color, which is read just outside its bounds.
    let leftmost_point = *motion.sampled_points.iter().min_by_key(|point| point.x)?;
    let (_, background) = images
        .get_colors(Point::new(bounds.x as i32 - 1, leftmost_point.y))
        .or_else(|| images.get_colors(Point::new(bounds.get_right() as i32, leftmost_point.y)))?;
    let is_source = images.new.get_color(leftmost_point) == Some(background);
    Some(if is_source { offset } else { offset * -1 })
}

/// Mixes `color` into all 64 bits, so that the sums for different histograms rarely collide.
fn hash_color(color: Color) -> u64 {
    let mixed_bits = u64::from(u32::from_le_bytes(color)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed_bits.wrapping_mul((mixed_bits >> 29) | 1)
}
