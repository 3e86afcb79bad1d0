//! One finding with its evidence.

use askama::{Template, filters::HtmlSafe};
use soakd_probes::{Evidence, Finding, ReproductionRate};

use super::{
    commands, image::ImageLoader, inline_code::InlineCodeText, screenshot::ScreenshotView, summary::get_kind_noun,
};
use crate::{Run, chart::create_leak_charts, format::format_count};

#[derive(Template)]
#[template(path = "finding.html")]
pub(super) struct FindingView<'a> {
    pub finding: &'a Finding,
    pub run: &'a Run,
    pub image_loader: &'a ImageLoader<'a>,
    pub run_link: Option<String>,
    /// The max number of step screenshots to show: the first and the last ones. A trail that could not be shrunk can
    /// have hundreds.
    pub max_screenshot_count: usize,
}

impl HtmlSafe for FindingView<'_> {}

impl FindingView<'_> {
    /// The prefix steps, and the steps of a leak's loop.
    fn split_steps(&self) -> (&[String], &[String]) {
        let steps = &self.finding.steps;
        steps.split_at(self.finding.loop_start_index.unwrap_or(usize::MAX).min(steps.len()))
    }

    fn describe_reproduction(&self) -> String {
        match self.finding.reproduction_rate {
            ReproductionRate { attempt_count: 0, .. } => "Not replayed".to_owned(),
            ReproductionRate { reproduced_count, attempt_count } => {
                format!("Reproduced in {reproduced_count} of {}", format_count(attempt_count.into(), "replay"))
            }
        }
    }

    fn find_screenshot(&self, name: &str) -> Option<ScreenshotView<'_>> {
        let screenshot = self.run.screenshots.iter().find(|screenshot| screenshot.name == name)?;
        Some(ScreenshotView { screenshot, start: &self.run.start, image_loader: self.image_loader })
    }

    fn shows_screenshot(&self, step_index: &usize) -> bool {
        *step_index == 0 || step_index + self.max_screenshot_count > self.finding.trace.len()
    }

    /// The id of the radio button that shows a step.
    fn format_step_id(&self, step_index: impl std::fmt::Display) -> String {
        format!("step-{}-{}-{step_index}", self.run.id, self.finding.id)
    }

    /// Whether a step of the trace changed this value.
    fn has_value_changed(&self, step_index: &usize, value: &(String, String)) -> bool {
        step_index
            .checked_sub(1)
            .is_some_and(|previous_index| !self.finding.trace[previous_index].values.contains(value))
    }
}
