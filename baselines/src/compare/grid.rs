//! A bitmap of the differing pixels, divided into square cells.

use super::geometry::{Point, Rect, Size};

/// The width and height of a cell. At 8, a cell's bits fill a `u64`, and a cell is one SSIM window.
pub const CELL_SIZE: u32 = 8;

#[derive(Clone, Copy)]
pub struct Cell {
    /// The top left pixel.
    pub origin: Point,
    /// One bit per differing pixel, in row-major order from the least significant bit.
    pub diff_bits: u64,
}

impl Cell {
    pub fn iter_diff_points(self) -> impl Iterator<Item = Point> {
        let mut remaining_bits = self.diff_bits;
        std::iter::from_fn(move || {
            if remaining_bits == 0 {
                return None;
            }
            let bit_index = remaining_bits.trailing_zeros();
            remaining_bits &= remaining_bits - 1;
            Some(self.origin + Point::new((bit_index % CELL_SIZE) as i32, (bit_index / CELL_SIZE) as i32))
        })
    }

    /// The bounding box of the differing pixels. `diff_bits` must not be 0.
    pub fn get_diff_bounds(self) -> Rect {
        let column_bits = self.diff_bits.to_le_bytes().into_iter().fold(0, |bits, row_bits| bits | row_bits);
        let left = column_bits.trailing_zeros();
        let right = CELL_SIZE - column_bits.leading_zeros();
        let top = self.diff_bits.trailing_zeros() / CELL_SIZE;
        let bottom = CELL_SIZE - self.diff_bits.leading_zeros() / CELL_SIZE;
        Rect::new(self.origin.x as u32 + left, self.origin.y as u32 + top, right - left, bottom - top)
    }
}

/// The vectors have one element per cell, in row-major order.
pub struct DiffGrid {
    pub column_count: usize,
    pub row_count: usize,
    /// See [`Cell::diff_bits`].
    pub diff_bits: Vec<u64>,
    /// Whether the cell has a difference other than anti-aliasing.
    pub is_changed: Vec<bool>,
}

impl DiffGrid {
    pub fn new(size: Size) -> Self {
        let column_count = size.width.div_ceil(CELL_SIZE) as usize;
        let row_count = size.height.div_ceil(CELL_SIZE) as usize;
        let cell_count = column_count * row_count;
        Self { column_count, row_count, diff_bits: vec![0; cell_count], is_changed: vec![false; cell_count] }
    }

    /// The index of the leftmost cell that contains the pixel row `y`.
    pub fn get_first_cell_index(&self, y: u32) -> usize {
        (y / CELL_SIZE) as usize * self.column_count
    }

    /// The bits of the pixel row `y` in one cell. The least significant bit is the leftmost pixel.
    pub fn get_row_bits(&self, cell_index: usize, y: u32) -> u8 {
        self.diff_bits[cell_index].to_le_bytes()[(y % CELL_SIZE) as usize]
    }

    /// Marks the pixels in `row_bits` as differing, in the pixel row `y` of one cell.
    pub fn add_row_bits(&mut self, cell_index: usize, y: u32, row_bits: u8) {
        self.diff_bits[cell_index] |= u64::from(row_bits) << (y % CELL_SIZE * CELL_SIZE);
    }

    pub fn get_cell(&self, cell_index: usize) -> Cell {
        let position = Point::new((cell_index % self.column_count) as i32, (cell_index / self.column_count) as i32);
        Cell { origin: position * CELL_SIZE as i32, diff_bits: self.diff_bits[cell_index] }
    }

    /// Returns the cell, and clears its bits in the grid.
    pub fn take_cell(&mut self, cell_index: usize) -> Cell {
        let cell = self.get_cell(cell_index);
        self.diff_bits[cell_index] = 0;
        cell
    }
}
