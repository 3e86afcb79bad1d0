//! The options of a comparison.

use super::geometry::Rect;

#[derive(Clone, Copy, Debug, Default)]
pub struct CompareOptions<'a> {
    /// Areas to ignore, in image pixels.
    pub masks: &'a [Rect],
    pub render_diff_image: bool,
}
