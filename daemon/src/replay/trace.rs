//! Captures the values, console output and screenshot of each replayed step.

use soakd_config::State;
use soakd_probes::{TraceStep, truncate_text};

use crate::{
    engine::{Page, Result},
    recording::ArtifactStore,
};

const MAX_TEXT_LENGTH: usize = 500;

#[derive(Clone, Copy)]
pub struct TraceWriter<'a> {
    pub artifacts: &'a ArtifactStore,
    /// The prefix of the screenshots' file names.
    pub finding_id: &'a str,
}

impl TraceWriter<'_> {
    /// Describes `page` after the step `action_text`. Saves a screenshot if `screenshot_number` is given.
    pub(super) async fn capture_step(
        &self,
        page: &Page<'_>,
        state: &State,
        action_text: String,
        screenshot_number: Option<usize>,
    ) -> Result<TraceStep> {
        let screenshot = match screenshot_number {
            Some(number) => {
                let png = page.get_tab().capture_screenshot().await?;
                Some(self.artifacts.save_file(&format!("{}-{number}.png", self.finding_id), &png)?)
            }
            None => None,
        };
        // Built-in counters are omitted while they are 0.
        let values = page
            .get_rule_evaluator()
            .get_values()
            .iter()
            .filter(|(name, json)| state.observed_expressions.contains_key(name) || json != "0")
            .map(|(name, json)| (name.clone(), truncate_text(json, MAX_TEXT_LENGTH)))
            .collect();
        let console = page.get_console_lines().iter().map(|line| truncate_text(line, MAX_TEXT_LENGTH)).collect();
        Ok(TraceStep { action: action_text, values, console_messages: console, screenshot_path: screenshot })
    }
}
