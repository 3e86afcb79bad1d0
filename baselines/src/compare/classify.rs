//! Converts the changed cells to regions, each with a change type, ranked by prominence.

use std::cmp::Reverse;

use image::{GrayImage, Luma};
use image_compare::{Algorithm, gray_similarity_structure};

use super::{
    clustering::{Cluster, Clustering, cluster_cells},
    color::compute_luminance,
    edges::classify_by_edges,
    geometry::{Point, Rect, Size},
    grid::{CELL_SIZE, Cell, DiffGrid},
    motion::{Motion, classify_by_motion},
    result::{ChangeType, Comparison, Region},
    sampling::sample_evenly,
    sparse_image::{ImagePair, SparseImage},
};

const MAX_REGION_COUNT: usize = 50;
/// The max number of cells from which one cluster's change type is determined.
const MAX_SAMPLED_CELLS: usize = 96;
/// The max number of cells from which one cluster's structural similarity is computed.
const MAX_SCORED_CELLS: usize = 24;
/// The prominence weight of a region with a similarity of 0. A change of color alone, with a similarity of 1, has 0.05.
const MAX_PROMINENCE_WEIGHT: f64 = 1.05;
/// The similarity that is assumed for a region that has none.
const DEFAULT_SIMILARITY: f64 = 0.5;

pub fn classify_changes(grid: DiffGrid, images: &ImagePair, old_size: Size, new_size: Size) -> Comparison {
    let overlap_size = old_size.intersection(new_size);
    let Clustering { mut clusters, noise_pixel_count } = cluster_cells(grid);
    let mut margins = create_margin_regions(old_size, overlap_size, ChangeType::Disappeared);
    margins.extend(create_margin_regions(new_size, overlap_size, ChangeType::Appeared));
    let cluster_pixel_count: u64 = clusters.iter().map(|cluster| cluster.pixel_count).sum();
    let margin_pixel_count: u64 = margins.iter().map(|margin| margin.pixel_count).sum();

    let max_cluster_count = MAX_REGION_COUNT - margins.len();
    let omitted_region_count = clusters.len().saturating_sub(max_cluster_count);
    clusters.sort_by_key(|cluster| Reverse(cluster.pixel_count));
    clusters.truncate(max_cluster_count);

    let mut regions = classify_clusters(&clusters, images, overlap_size);
    regions.extend(margins);
    regions.sort_by(|a, b| compute_prominence(b).total_cmp(&compute_prominence(a)));
    let changed_pixel_count = cluster_pixel_count + margin_pixel_count;
    Comparison { old_size, new_size, changed_pixel_count, noise_pixel_count, regions, omitted_region_count }
}

fn classify_clusters(clusters: &[Cluster], images: &ImagePair, overlap_size: Size) -> Vec<Region> {
    let cells_by_cluster: Vec<_> = clusters.iter().map(|cluster| sample_cells(cluster, images)).collect();
    let motions: Vec<_> = clusters
        .iter()
        .zip(&cells_by_cluster)
        .map(|(cluster, cells)| Motion::estimate(cluster, cells, images))
        .collect();
    let mut regions = Vec::new();
    for (index, cluster) in clusters.iter().enumerate() {
        let cells = &cells_by_cluster[index];
        let change = classify_by_motion(&motions[index], &motions, images, overlap_size)
            .unwrap_or_else(|| classify_by_edges(cells, images));
        let similarity = compute_similarity(&sample_evenly(cells, MAX_SCORED_CELLS), images);
        regions.push(Region {
            rect: cluster.bounds,
            pixel_count: cluster.pixel_count,
            change,
            similarity,
            element: None,
        });
    }
    regions
}

/// The parts of an image of `size` that are below and to the right of the overlap with the other image.
fn create_margin_regions(size: Size, overlap_size: Size, change: ChangeType) -> Vec<Region> {
    let bottom_margin = Rect::new(0, overlap_size.height, size.width, size.height - overlap_size.height);
    let right_margin = Rect::new(overlap_size.width, 0, size.width - overlap_size.width, overlap_size.height);
    [bottom_margin, right_margin]
        .into_iter()
        .map(|rect| Region { rect, pixel_count: rect.get_size().get_area(), change, similarity: None, element: None })
        .filter(|region| region.pixel_count > 0)
        .collect()
}

/// The pixel count, weighted by structural dissimilarity.
fn compute_prominence(region: &Region) -> f64 {
    region.pixel_count as f64 * (MAX_PROMINENCE_WEIGHT - region.similarity.unwrap_or(DEFAULT_SIMILARITY))
}

/// Samples the cells of `cluster` whose pixels are in memory.
fn sample_cells(cluster: &Cluster, images: &ImagePair) -> Vec<Cell> {
    let retained_cells: Vec<_> =
        cluster.cells.iter().copied().filter(|cell| images.get_colors(cell.origin).is_some()).collect();
    sample_evenly(&retained_cells, MAX_SAMPLED_CELLS)
}

/// The mean structural similarity (SSIM) of `cells`. They are stacked vertically, so that each is one SSIM window.
fn compute_similarity(cells: &[Cell], images: &ImagePair) -> Option<f64> {
    if cells.is_empty() {
        return None;
    }
    let stack_cells = |image: &SparseImage| {
        GrayImage::from_fn(CELL_SIZE, CELL_SIZE * cells.len() as u32, |x, y| {
            let point = cells[(y / CELL_SIZE) as usize].origin + Point::new(x as i32, (y % CELL_SIZE) as i32);
            Luma([image.get_color(point).map_or(u8::MAX, compute_luminance)])
        })
    };
    let similarity =
        gray_similarity_structure(&Algorithm::MSSIMSimple, &stack_cells(&images.old), &stack_cells(&images.new))
            .ok()?;
    // Rounded to 4 decimal places, so that the value round-trips through JSON exactly.
    Some((similarity.score.clamp(0.0, 1.0) * 1e4).round() / 1e4)
}
