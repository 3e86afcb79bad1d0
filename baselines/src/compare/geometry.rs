//! Sizes, rectangles and points, in image pixels.

use std::{
    fmt,
    ops::{Add, Mul, Range, Sub},
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn get_area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The maximum in each dimension.
    pub fn union(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), height: self.height.max(other.height) }
    }

    /// The minimum in each dimension.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { width: self.width.min(other.width), height: self.height.min(other.height) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// Returns `[x, y, width, height]`.
    pub fn to_array(self) -> [u32; 4] {
        [self.x, self.y, self.width, self.height]
    }

    pub fn get_size(self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// Returns `(x, y)`.
    pub fn get_center(self) -> (u32, u32) {
        (self.x.saturating_add(self.width / 2), self.y.saturating_add(self.height / 2))
    }

    pub fn contains(self, x: u32, y: u32) -> bool {
        (self.x..self.get_right()).contains(&x) && (self.y..self.get_bottom()).contains(&y)
    }

    /// The first column to the right of the rectangle.
    pub(crate) fn get_right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    /// The first row below the rectangle.
    pub(crate) fn get_bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        let overlaps_horizontally = self.x < other.get_right() && other.x < self.get_right();
        let overlaps_vertically = self.y < other.get_bottom() && other.y < self.get_bottom();
        overlaps_horizontally && overlaps_vertically
    }

    /// The bounding box of both rectangles.
    pub(crate) fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self::new(x, y, self.get_right().max(other.get_right()) - x, self.get_bottom().max(other.get_bottom()) - y)
    }

    /// The columns that this rectangle covers in row `y`, clipped to `image_width`. `None` if there are none.
    pub(crate) fn get_columns_in_row(self, y: u32, image_width: u32) -> Option<Range<u32>> {
        let columns = self.x..self.get_right().min(image_width);
        let covers_row = (self.y..self.get_bottom()).contains(&y);
        (covers_row && !columns.is_empty()).then_some(columns)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {},{}", self.get_size(), self.x, self.y)
    }
}

/// A position or an offset. Signed, because a pixel's neighbor may be outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, offset: Self) -> Self {
        Self::new(self.x + offset.x, self.y + offset.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, offset: Self) -> Self {
        Self::new(self.x - offset.x, self.y - offset.y)
    }
}

impl Mul<i32> for Point {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}
