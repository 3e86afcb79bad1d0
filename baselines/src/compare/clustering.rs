//! Groups nearby changed cells into clusters, by flood fill.

use std::ops::Range;

use super::{
    geometry::Rect,
    grid::{Cell, DiffGrid},
};

/// Changed cells up to this many cells apart are in one cluster. It spans the padding around a button's label.
const MAX_CELL_DISTANCE: usize = 3;

pub struct Clustering {
    pub clusters: Vec<Cluster>,
    /// The number of differing pixels that are in no cluster, because they differ only by anti-aliasing.
    pub noise_pixel_count: u64,
}

pub struct Cluster {
    pub cells: Vec<Cell>,
    pub bounds: Rect,
    pub pixel_count: u64,
}

impl Cluster {
    fn new(cell: Cell) -> Self {
        Self { cells: vec![cell], bounds: cell.get_diff_bounds(), pixel_count: cell.diff_bits.count_ones().into() }
    }

    fn add_cell(&mut self, cell: Cell) {
        self.cells.push(cell);
        self.bounds = self.bounds.union(cell.get_diff_bounds());
        self.pixel_count += u64::from(cell.diff_bits.count_ones());
    }
}

pub fn cluster_cells(mut grid: DiffGrid) -> Clustering {
    let mut clusters = Vec::new();
    for cell_index in 0..grid.is_changed.len() {
        if grid.is_changed[cell_index] && grid.diff_bits[cell_index] != 0 {
            clusters.push(extract_cluster(&mut grid, cell_index));
        }
    }
    let noise_pixel_count = grid.diff_bits.iter().map(|bits| u64::from(bits.count_ones())).sum();
    Clustering { clusters, noise_pixel_count }
}

/// Removes the cluster of the cell `start_index` from `grid`. A cell with only anti-aliasing differences joins the
/// cluster if it is adjacent to a changed cell, but the fill does not continue from it.
fn extract_cluster(grid: &mut DiffGrid, start_index: usize) -> Cluster {
    let mut cluster = Cluster::new(grid.take_cell(start_index));
    let mut frontier = vec![start_index];
    while let Some(center_index) = frontier.pop() {
        let center_row = center_index / grid.column_count;
        let center_column = center_index % grid.column_count;
        for row in get_search_range(center_row, grid.row_count) {
            for column in get_search_range(center_column, grid.column_count) {
                let cell_index = row * grid.column_count + column;
                if grid.diff_bits[cell_index] == 0 {
                    continue;
                }
                if grid.is_changed[cell_index] {
                    cluster.add_cell(grid.take_cell(cell_index));
                    frontier.push(cell_index);
                } else if row.abs_diff(center_row) <= 1 && column.abs_diff(center_column) <= 1 {
                    cluster.add_cell(grid.take_cell(cell_index));
                }
            }
        }
    }
    cluster
}

fn get_search_range(center: usize, length: usize) -> Range<usize> {
    center.saturating_sub(MAX_CELL_DISTANCE)..length.min(center + MAX_CELL_DISTANCE + 1)
}
