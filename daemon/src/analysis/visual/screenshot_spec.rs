//! One checkpoint at one viewport, and the steps that lead to it.

use std::{fmt, time::Duration};

use soakd_baselines::ScreenshotKey;
use soakd_config::{Action, Checkpoint, OPENING_CHECKPOINT, Scenario, Viewport};
use soakd_probes::FindingKey;

use crate::{
    engine::{
        Capture, CaptureError, CaptureOutcome, Divergence, LazyBrowser, Page, PageOptions, PageSpec, ReplayOutcome,
        Result, RunContext, STEP_DELAY, open_page,
    },
    replay::TARGET_TIMEOUT,
};

pub struct ScreenshotSpec {
    pub page_spec: PageSpec,
    pub key: ScreenshotKey,
    /// The steps from the opening screen to the checkpoint.
    prefix_steps: Vec<Action>,
    checkpoint: Checkpoint,
}

pub(super) enum ScreenshotOutcome<'a> {
    Captured { page: Box<Page<'a>>, capture: Capture },
    Unavailable(ScreenshotError),
}

impl ScreenshotOutcome<'_> {
    /// Closes the page.
    pub(super) fn into_capture(self) -> Option<Capture> {
        match self {
            Self::Captured { capture, .. } => Some(capture),
            Self::Unavailable(_) => None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ScreenshotError {
    #[error("its scenario {0}")]
    Diverged(Divergence),
    #[error("{0}")]
    Capture(CaptureError),
}

impl ScreenshotSpec {
    pub(super) fn new(page_spec: PageSpec, prefix: &[Action], checkpoint: &Checkpoint, viewport: Viewport) -> Self {
        let checkpoint_path = match &page_spec.active_scenario_name {
            Some(scenario_name) => format!("{scenario_name}/{}", checkpoint.name),
            None => checkpoint.name.clone(),
        };
        Self {
            key: ScreenshotKey::new(&page_spec.state.name, checkpoint_path, viewport),
            page_spec,
            prefix_steps: prefix.to_vec(),
            checkpoint: checkpoint.clone(),
        }
    }

    /// Lists each checkpoint of the state's opening screen at each viewport.
    pub fn list_for_opening(spec: &PageSpec) -> Vec<Self> {
        let mut screenshots = Vec::new();
        for checkpoint in &spec.state.checkpoints {
            for viewport in &spec.state.viewports {
                screenshots.push(Self::new(spec.clone(), &[], checkpoint, *viewport));
            }
        }
        screenshots
    }

    /// Lists each checkpoint of `scenario` at each of its viewports.
    pub fn list_for_scenario<'a>(spec: &'a PageSpec, scenario: &'a Scenario) -> impl Iterator<Item = Self> {
        scenario.checkpoints.iter().flat_map(move |(step_count, checkpoint)| {
            spec.get_scenario_viewports(scenario).iter().map(move |viewport| {
                Self::new(spec.with_scenario(scenario), &scenario.steps[..*step_count], checkpoint, *viewport)
            })
        })
    }

    /// Lists the screenshots of the opening screen, and then those of every scenario.
    pub fn list_all(spec: &PageSpec) -> impl Iterator<Item = Self> {
        let scenario_screenshots = spec.scenarios.iter().flat_map(|scenario| Self::list_for_scenario(spec, scenario));
        Self::list_for_opening(spec).into_iter().chain(scenario_screenshots)
    }

    pub(super) fn get_finding_key(&self) -> FindingKey {
        FindingKey::from_screenshot(&self.key.checkpoint, self.key.viewport)
    }

    pub fn get_finding_id(&self) -> String {
        self.page_spec.compute_finding_id(&self.get_finding_key())
    }

    pub fn get_prefix_steps(&self) -> &[Action] {
        &self.prefix_steps
    }

    fn has_preceding_steps(&self) -> bool {
        !self.prefix_steps.is_empty() || !self.page_spec.state.setup_scenarios.is_empty()
    }

    /// True if the pointer never moves, and the URL always loads a new document.
    pub(super) fn can_reuse_tab(&self) -> bool {
        !self.has_preceding_steps() && self.page_spec.url.fragment().is_none()
    }

    /// The virtual clock advances by the same amount after each step, however long the step really takes.
    pub(super) fn get_page_options(&self) -> PageOptions {
        let step_delay = if self.has_preceding_steps() { STEP_DELAY } else { Duration::ZERO };
        PageOptions {
            is_deterministic: true,
            viewport: Some(self.key.viewport),
            color_scheme: self.checkpoint.scheme,
            ..PageOptions::with_virtual_clock(step_delay)
        }
    }

    /// Captures the screenshot in a fresh browser context.
    pub(super) async fn capture<'a>(
        &'a self,
        browser: &'a mut LazyBrowser,
        context: RunContext<'a>,
    ) -> Result<ScreenshotOutcome<'a>> {
        self.capture_with_options(browser, context, self.get_page_options()).await
    }

    /// `page_options` must be derived from [`Self::get_page_options`].
    pub(super) async fn capture_with_options<'a>(
        &'a self,
        browser: &'a mut LazyBrowser,
        context: RunContext<'a>,
        page_options: PageOptions,
    ) -> Result<ScreenshotOutcome<'a>> {
        let mut page = open_page(browser, context.with_spec(&self.page_spec), page_options).await?;
        if let ReplayOutcome::Diverged(divergence) = page.replay_steps(&self.prefix_steps, TARGET_TIMEOUT).await? {
            return Ok(ScreenshotOutcome::Unavailable(ScreenshotError::Diverged(divergence)));
        }
        let setup_steps = self.page_spec.state.setup_scenarios.iter().flat_map(|scenario| &scenario.steps);
        let last_input = setup_steps.chain(&self.prefix_steps).rfind(|step| !matches!(step, Action::Wait { .. }));
        // A checkpoint that follows a hover is meant to show the hover state.
        if last_input.is_some_and(|step| !matches!(step, Action::Hover { .. })) {
            page.move_pointer_away().await?;
        }
        Ok(match page.capture_screenshot(&self.checkpoint).await? {
            CaptureOutcome::Captured(capture) => ScreenshotOutcome::Captured { page: Box::new(page), capture },
            CaptureOutcome::Unavailable(error) => ScreenshotOutcome::Unavailable(ScreenshotError::Capture(error)),
        })
    }
}

/// Formats the screenshot as the subject of a sentence.
impl fmt::Display for ScreenshotSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key.checkpoint.as_str() {
            OPENING_CHECKPOINT => write!(formatter, "The opening screen at {}", self.key.viewport),
            name => write!(formatter, "The checkpoint `{name}` at {}", self.key.viewport),
        }
    }
}
