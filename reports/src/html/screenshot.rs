//! A screenshot and the result of its comparison.

use std::path::Path;

use askama::{Template, filters::HtmlSafe};
use soakd_probes::{RunStart, ScreenshotResult, ScreenshotStatus};

use super::{commands, image::ImageLoader, inline_code::InlineCodeText, viewer::Viewer};

#[derive(Template)]
#[template(path = "screenshot.html")]
pub(super) struct ScreenshotView<'a> {
    pub screenshot: &'a ScreenshotResult,
    pub start: &'a RunStart,
    pub image_loader: &'a ImageLoader<'a>,
}

impl HtmlSafe for ScreenshotView<'_> {}

impl ScreenshotView<'_> {
    /// The label and path of each recorded image.
    fn list_images(&self) -> Vec<(&'static str, &Path)> {
        let ScreenshotResult { baseline_path: before, screenshot_path: after, diff_path: difference, .. } =
            self.screenshot;
        let images = [("Before", before.as_ref()), ("After", Some(after)), ("Difference", difference.as_ref())];
        images.into_iter().filter_map(|(label, path)| Some((label, path?.as_path()))).collect()
    }

    /// The viewer of a candidate. Absent if the screenshot matches its baseline, or if an image file is missing.
    fn create_viewer(&self) -> Option<Viewer<'_>> {
        let ScreenshotResult { status, changes, regions, masks, .. } = self.screenshot;
        let images = self.list_images();
        // The viewer takes one image or all three.
        if *status == ScreenshotStatus::Matches || images.len() == 2 {
            return None;
        }
        let panes =
            images.into_iter().map(|(label, path)| self.image_loader.load_pane(label, path)).collect::<Option<_>>()?;
        let regions =
            changes.iter().enumerate().map(|(index, description)| (description.clone(), regions.get(index).copied()));
        Some(Viewer { panes, regions: regions.collect(), masks })
    }
}
