//! The viewer of one screenshot, or of its difference from a baseline.

use askama::{Template, filters::HtmlSafe};
use soakd_baselines::Size;

#[derive(Template)]
#[template(path = "review/viewer.html")]
pub(crate) struct Viewer<'a> {
    /// One screenshot, or the baseline, the new screenshot and their difference.
    pub panes: Vec<Pane>,
    /// The description of each changed region, with its `[x, y, width, height]` if that is known.
    pub regions: Vec<(String, Option<[u32; 4]>)>,
    pub masks: &'a [[u32; 4]],
}

impl HtmlSafe for Viewer<'_> {}

pub(crate) struct Pane {
    /// `Before`, `After` or `Difference`.
    pub label: &'static str,
    pub source: String,
    pub size: Size,
}

impl Viewer<'_> {
    /// Every pane has this size, so that screenshots of different sizes are aligned.
    fn get_canvas_size(&self) -> Size {
        let find_max = |get_length: fn(&Pane) -> u32| self.panes.iter().map(get_length).max().unwrap_or(1);
        Size { width: find_max(|pane| pane.size.width), height: find_max(|pane| pane.size.height) }
    }

    fn format_position_style(&self, [x, y, width, height]: &[u32; 4]) -> String {
        format!("--x:{x};--y:{y};--w:{width};--h:{height}")
    }
}
