//! The result of a comparison, and its display text.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::geometry::{Rect, Size};

#[derive(Clone, Debug, PartialEq)]
pub struct ComparisonOutput {
    pub comparison: Comparison,
    /// The diff image. Present if `render_diff_image` was set and the screenshots differ.
    pub diff_png: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub old_size: Size,
    pub new_size: Size,
    /// The number of changed pixels, including those that are in only one of the screenshots.
    #[serde(rename = "changed_pixels")]
    pub changed_pixel_count: u64,
    /// The number of pixels that differ only by anti-aliasing.
    #[serde(rename = "noise_pixels")]
    pub noise_pixel_count: u64,
    /// The changed regions, the most prominent first.
    pub regions: Vec<Region>,
    /// The number of smaller regions that are not in `regions`.
    #[serde(rename = "omitted_regions")]
    pub omitted_region_count: usize,
}

impl Comparison {
    pub(crate) fn without_differences(size: Size) -> Self {
        Self {
            old_size: size,
            new_size: size,
            changed_pixel_count: 0,
            noise_pixel_count: 0,
            regions: Vec::new(),
            omitted_region_count: 0,
        }
    }

    /// Anti-aliasing differences are ignored.
    pub fn has_differences(&self) -> bool {
        self.changed_pixel_count > 0
    }
}

/// One line, with the totals and the most prominent region.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first_region) = self.regions.first() else {
            return match self.noise_pixel_count {
                0 => f.write_str("no difference"),
                count => write!(f, "no difference beyond {} of anti-aliasing", format_count(count, "pixel")),
            };
        };
        if self.old_size != self.new_size {
            write!(f, "size changed from {} to {}; ", self.old_size, self.new_size)?;
        }
        let region_count = (self.regions.len() + self.omitted_region_count) as u64;
        write!(
            f,
            "{} changed in {}",
            format_count(self.changed_pixel_count, "pixel"),
            format_count(region_count, "region")
        )?;
        let separator = if region_count == 1 { ":" } else { ", chiefly" };
        write!(f, "{separator} {first_region}")
    }
}

fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A cluster of changed pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub rect: Rect,
    #[serde(rename = "pixels")]
    pub pixel_count: u64,
    pub change: ChangeType,
    /// Structural similarity, from 0 (unrelated) to 1 (same structure). `None` if the region is in only one screenshot,
    /// or if its pixels were not retained because earlier changes reached the memory limit.
    pub similarity: Option<f64>,
    /// A description of the element at this region. Set by a caller that has access to the page.
    pub element: Option<String>,
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.element {
            Some(element) => write!(f, "{element} {} ({})", self.change, self.rect),
            None => write!(f, "{} {}", self.rect, self.change),
        }
    }
}

/// A heuristic classification of a region. It does not affect whether two screenshots differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChangeType {
    /// Positive offsets are to the right and down.
    Moved {
        dx: i32,
        dy: i32,
    },
    Recoloured,
    Appeared,
    Disappeared,
    Resized,
    Changed,
}

impl fmt::Display for ChangeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Moved { dx, dy } => {
                let mut components = Vec::new();
                if dx != 0 {
                    components.push(format!("{} px {}", dx.unsigned_abs(), if dx < 0 { "left" } else { "right" }));
                }
                if dy != 0 {
                    components.push(format!("{} px {}", dy.unsigned_abs(), if dy < 0 { "up" } else { "down" }));
                }
                write!(f, "moved {}", components.join(" and "))
            }
            Self::Recoloured => f.write_str("recoloured"),
            Self::Appeared => f.write_str("appeared"),
            Self::Disappeared => f.write_str("disappeared"),
            Self::Resized => f.write_str("resized"),
            Self::Changed => f.write_str("changed"),
        }
    }
}
