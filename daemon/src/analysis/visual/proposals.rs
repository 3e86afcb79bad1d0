//! Proposes a few short scenarios from a walk, whose final screens differ as much as possible.

use std::io;

use soakd_browser::BlockedWriteExposure;
use soakd_config::{Action, Author, Checkpoint, Scenario, create_unique_name};
use soakd_probes::ReasonCode;
use soakd_search::{AttemptResult, select_most_distant, shrink_steps};
use tokio::time::Instant;

use super::{baseline_check::BaselineChecker, screenshot_spec::ScreenshotSpec};
use crate::{
    engine::{Capture, Failure, LazyBrowser, Result, RunContext},
    recording::{AnalysisOutput, AnalysisResult, ProgressPhase, RunRecorder},
};

const MAX_CAPTURED_ROUTES: usize = 60;
/// A smaller difference is a focus ring or a digit, not a different screen.
const MIN_CHANGED_PIXELS: u64 = 1500;
const CHECKPOINT_NAME: &str = "end";
const MAX_NAME_WORDS: usize = 5;
const MAX_NAME_WORD_LENGTH: usize = 9;

pub struct ScenarioProposer<'a> {
    pub context: RunContext<'a>,
    pub recorder: &'a RunRecorder<'a>,
    pub baseline_checker: &'a BaselineChecker<'a>,
    /// Whether the random walk or the language model selected the steps of the routes.
    pub author: Author,
    pub max_proposals: usize,
}

impl ScenarioProposer<'_> {
    /// `routes` start at the opening screen, and are ordered best first. Each proposal is saved as a candidate.
    pub async fn propose_scenarios(&self, browser: &mut LazyBrowser, routes: &[Vec<Action>]) -> AnalysisOutput {
        AnalysisOutput::collect(async |result| {
            self.recorder.report_phase(ProgressPhase::ProposingScenarios);
            let proposal_count = self.propose_distinct_routes(browser, routes, result).await?;
            if proposal_count == 0 && self.author == Author::Walk {
                let text = "The walk reached no screen that the present checkpoints lack, so nothing is proposed.";
                result.add_note(ReasonCode::NothingToPropose, text);
            }
            Ok(())
        })
        .await
    }

    /// Returns the number of proposals.
    async fn propose_distinct_routes(
        &self,
        browser: &mut LazyBrowser,
        routes: &[Vec<Action>],
        result: &mut AnalysisResult,
    ) -> Result<usize> {
        let spec = self.context.spec;
        let deadline = Instant::now() + spec.state.analysis_budget;
        let capture_deadline = deadline - spec.state.analysis_budget / 2;

        // The captures of the existing checkpoints, followed by those of `captured_routes`.
        let mut captures = Vec::new();
        for screenshot in ScreenshotSpec::list_all(spec) {
            if screenshot.key.viewport == spec.get_default_viewport() {
                captures.extend(self.capture_stable_screen(browser, &screenshot).await?);
            }
        }
        let existing_capture_count = captures.len();
        let mut captured_routes = Vec::new();
        for route in routes.iter().take(MAX_CAPTURED_ROUTES).take_while(|_| Instant::now() < capture_deadline) {
            if let Some(capture) = self.capture_route_end(browser, route).await? {
                captures.push(capture);
                captured_routes.push(route);
            }
        }
        let get_distance =
            |left: usize, right: usize| count_changed_pixels(&captures[left], &captures[right]).unwrap_or_default();

        let mut used_names = spec.scenario_names.clone();
        let mut proposal_count = 0;
        for index in select_most_distant(existing_capture_count, captures.len(), MIN_CHANGED_PIXELS, get_distance) {
            if proposal_count >= self.max_proposals || Instant::now() >= deadline {
                break;
            }
            let capture = &captures[index];
            let steps =
                self.shrink_route(browser, captured_routes[index - existing_capture_count], capture, deadline).await?;
            let scenario = self.create_scenario(&steps, &used_names);
            let Some(screenshot) = ScreenshotSpec::list_for_scenario(spec, &scenario).next() else { continue };
            // A scenario is only useful if it reproduces the screenshot exactly.
            let Some(scenario_capture) = self.capture_stable_screen(browser, &screenshot).await? else { continue };
            if count_changed_pixels(capture, &scenario_capture)? == 0 {
                self.baseline_checker.save_proposal(&screenshot, &scenario_capture, scenario.to_jsonl())?;
                let text = format!("Proposed the scenario `{}`: {}.", scenario.name, Action::format_sequence(&steps));
                result.add_note(ReasonCode::ScenarioProposed, text);
                used_names.push(scenario.name);
                proposal_count += 1;
            }
        }
        Ok(proposal_count)
    }

    async fn capture_route_end(&self, browser: &mut LazyBrowser, route: &[Action]) -> Result<Option<Capture>> {
        let spec = self.context.spec;
        let screenshot =
            ScreenshotSpec::new(spec.clone(), route, &Checkpoint::new(CHECKPOINT_NAME), spec.get_default_viewport());
        self.capture_stable_screen(browser, &screenshot).await
    }

    /// Returns `None` if the steps diverge, or the page fails, never settles or may show the effect of a blocked write.
    async fn capture_stable_screen(
        &self,
        browser: &mut LazyBrowser,
        screenshot: &ScreenshotSpec,
    ) -> Result<Option<Capture>> {
        let is_usable =
            |capture: &Capture| capture.is_stable && capture.block_exposure < BlockedWriteExposure::StaleBackendData;
        match screenshot.capture(browser, self.context).await {
            Ok(outcome) => Ok(outcome.into_capture().filter(is_usable)),
            Err(error) if Failure::from_page_error(&error).is_some() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Removes the steps of `route` that are not needed to reproduce `expected_capture`.
    async fn shrink_route(
        &self,
        browser: &mut LazyBrowser,
        route: &[Action],
        expected_capture: &Capture,
        deadline: Instant,
    ) -> Result<Vec<Action>> {
        let try_steps = async |steps: &[Action]| -> Result<AttemptResult> {
            if Instant::now() >= deadline {
                return Ok(AttemptResult::OutOfBudget);
            }
            let capture = self.capture_route_end(browser, steps).await?;
            let is_identical =
                capture.is_some_and(|capture| matches!(count_changed_pixels(expected_capture, &capture), Ok(0)));
            // The shrinker keeps the steps of a "failed" attempt.
            Ok(if is_identical { AttemptResult::Failed(steps.to_vec()) } else { AttemptResult::Passed })
        };
        let is_confirmed = true;
        Ok(shrink_steps(route.to_vec(), is_confirmed, try_steps).await?.unwrap_or_else(|| route.to_vec()))
    }

    fn create_scenario(&self, steps: &[Action], used_names: &[String]) -> Scenario {
        let stem = create_name_stem(&self.context.spec.state.name, steps.last());
        let is_used = |name: &str| used_names.iter().any(|used_name| used_name.eq_ignore_ascii_case(name));
        Scenario {
            name: create_unique_name(&stem, '-', is_used),
            header: self.context.spec.create_scenario_header(self.author),
            steps: steps.iter().map(Action::without_coordinates).collect(),
            checkpoints: vec![(steps.len(), Checkpoint::new(CHECKPOINT_NAME))],
            loop_start_index: None,
        }
    }
}

fn count_changed_pixels(left: &Capture, right: &Capture) -> io::Result<u64> {
    Ok(left.compare_with(right)?.changed_pixel_count)
}

/// Joins the first words of `state_name` and of the target of `last_step` with hyphens.
fn create_name_stem(state_name: &str, last_step: Option<&Action>) -> String {
    let step_text =
        last_step.map_or_default(|step| step.get_target().map_or_else(|| step.to_string(), ToString::to_string));
    let words: Vec<_> = format!("{state_name} {step_text}")
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| (1..=MAX_NAME_WORD_LENGTH).contains(&word.len()))
        .take(MAX_NAME_WORDS)
        .map(str::to_ascii_lowercase)
        .collect();
    if words.is_empty() { "screen".to_owned() } else { words.join("-") }
}
