//! One run in detail.

use askama::{Template, filters::HtmlSafe};
use soakd_probes::{Evidence, Finding, ScreenshotResult, WalkStats};

use super::{image::ImageLoader, inline_code::InlineCodeText, screenshot::ScreenshotView};
use crate::{
    Run,
    chart::{create_growth_charts, create_value_charts},
    format::{format_duration, format_integer, format_number, format_verdict},
};

#[derive(Template)]
#[template(path = "run.html")]
pub(super) struct RunView<'a> {
    pub run: &'a Run,
    pub image_loader: &'a ImageLoader<'a>,
    pub is_expanded: bool,
}

impl HtmlSafe for RunView<'_> {}

impl RunView<'_> {
    /// Pairs of a label and a formatted value.
    fn list_stats(&self) -> Vec<(&'static str, String)> {
        let mut stats = Vec::new();
        if let Some(walk) = &self.run.walk {
            stats.extend([("Steps", format_integer(walk.step_count)), ("Screens", format_integer(walk.screen_count))]);
            stats.extend([
                ("Walk", format_duration(walk.seconds)),
                ("Sampling", format_duration(walk.sampling_seconds)),
            ]);
        }
        stats.extend(self.run.duration_seconds.map(|seconds| ("Whole run", format_duration(seconds))));
        stats.push(("Seed", self.run.start.seed.to_string()));
        stats
    }

    fn list_transport_stats(&self) -> Vec<(&'static str, String)> {
        let Some(WalkStats { transport: Some(transport), .. }) = &self.run.walk else { return Vec::new() };
        let mut stats = vec![
            ("Starts", format_integer(transport.playback_start_count)),
            ("Maximum concurrent ticks", format_integer(transport.max_active_tick_count.into())),
        ];
        if let Some(latency) = transport.latency {
            let latencies = [
                ("Median latency", latency.median_ms),
                ("95th percentile", latency.p95_ms),
                ("Maximum", latency.max_ms),
            ];
            stats.extend(latencies.map(|(label, ms)| (label, format!("{} ms", format_number(ms)))));
        }
        stats
    }

    /// The title, CSS class and control labels of each coverage group. Empty if the walk saw no control.
    fn list_control_groups(&self) -> Vec<(&'static str, &'static str, &[String])> {
        let Some(WalkStats { coverage, .. }) = &self.run.walk else { return Vec::new() };
        let mut groups = vec![
            ("Reached", "reached", coverage.reached_labels.as_slice()),
            ("Never reached", "unreached", &coverage.never_reached_labels),
            ("Withheld as unsafe", "withheld", &coverage.withheld_labels),
        ];
        if !coverage.labels_requiring_writes.is_empty() {
            groups.push(("Writes blocked", "withheld", &coverage.labels_requiring_writes));
        }
        if groups.iter().all(|(.., labels)| labels.is_empty()) { Vec::new() } else { groups }
    }

    /// The finding that already embeds `screenshot`, so that the page embeds it only once.
    fn find_finding_with_screenshot(&self, screenshot: &ScreenshotResult) -> Option<&Finding> {
        let has_screenshot = |finding: &&Finding| matches!(&finding.evidence, Evidence::Visual { screenshot_name: name } if *name == screenshot.name);
        self.run.findings.iter().find(has_screenshot).filter(|finding| finding.mute_reason.is_none())
    }

    fn create_screenshot_view<'a>(&'a self, screenshot: &'a ScreenshotResult) -> ScreenshotView<'a> {
        ScreenshotView { screenshot, start: &self.run.start, image_loader: self.image_loader }
    }
}
