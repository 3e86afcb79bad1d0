//! Compares two PNG files in one pass over their rows.
//!
//! `decode` streams each file as bands of rows. `scan` marks the differing pixels in a `grid`, tests them for
//! `antialiasing`, writes the `diff_image`, and retains the pixels around each change. `clustering` groups the marked
//! cells, and `classify` converts each cluster to a region. `pipeline` runs these stages.

mod antialiasing;
mod classify;
mod clustering;
mod color;
mod decode;
mod diff_hash;
mod diff_image;
mod edges;
mod error;
mod geometry;
mod grid;
mod motion;
mod options;
mod pipeline;
mod result;
mod sampling;
mod scan;
mod sparse_image;
mod unfilter;

pub use decode::read_png_size;
pub use diff_hash::compute_diff_hash;
pub use error::{CompareError, PngError};
pub use geometry::{Rect, Size};
pub use options::CompareOptions;
pub(crate) use pipeline::read_file_with_size_limit;
pub use pipeline::{compare_files, compare_pngs};
pub use result::{ChangeType, Comparison, ComparisonOutput, Region};
