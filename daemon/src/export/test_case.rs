//! The steps of an exported test, and its expected results.

use soakd_config::{Action, Checkpoint, ExpectedFinding, Scenario, Trail, Viewport};
use soakd_probes::{Evidence, Finding, FindingKind};

use super::{
    assertions::{Assertions, FindingAssertions},
    error::ExportError,
    error_check::ErrorCheck,
    leak_check::LeakCheck,
};
use crate::{analysis::visual::ScreenshotSpec, engine::PageSpec};

/// What the history has about a trail's finding.
#[derive(Default)]
pub struct FindingContext {
    pub finding: Option<Finding>,
    /// The state's other error findings that are not fixed.
    pub other_errors: Vec<Finding>,
}

pub struct TestCase {
    pub(super) page_spec: PageSpec,
    pub(super) title: String,
    /// The first comment lines of the file, which name the source of the test.
    pub(super) description_lines: Vec<String>,
    pub(super) viewport: Viewport,
    /// The steps to execute once. They exclude the leak check's loop, unless the test is of a scenario.
    pub(super) steps: Vec<Action>,
    /// Each checkpoint is paired with the number of steps before it.
    pub(super) checkpoints: Vec<(usize, Checkpoint)>,
    pub(super) assertions: Assertions,
    /// The check is absent if uncaught errors do not fail the test.
    pub(super) error_check: Option<ErrorCheck>,
    pub(super) leak_check: Option<LeakCheck>,
    pub(super) is_scenario: bool,
}

impl TestCase {
    /// Checks the rules, errors, checkpoints and loop of `scenario`.
    pub fn from_scenario(page_spec: &PageSpec, scenario: &Scenario) -> Result<Self, ExportError> {
        let loop_steps = scenario.loop_start_index.map(|index| scenario.steps[index..].to_vec());
        Ok(Self {
            title: scenario.name.clone(),
            description_lines: vec![format!("Exported by soakd from the scenario `{}`.", scenario.name)],
            checkpoints: scenario.checkpoints.clone(),
            leak_check: loop_steps.map(|steps| LeakCheck::new(steps, None)).transpose()?,
            is_scenario: true,
            ..Self::from_steps(&page_spec.with_scenario(scenario), &scenario.steps)
        })
    }

    /// If `trail` belongs to a finding, checks only for that finding, so that the test passes once it is fixed.
    pub fn from_trail(page_spec: &PageSpec, trail: &Trail, context: &FindingContext) -> Result<Self, ExportError> {
        let mut test_case = Self::from_steps(page_spec, &trail.actions);
        if let Some(expected_finding) = &trail.header.finding {
            test_case.restrict_to_finding(expected_finding, context)?;
        }
        Ok(test_case)
    }

    /// Checks the state's rules and all uncaught errors.
    fn from_steps(page_spec: &PageSpec, steps: &[Action]) -> Self {
        let login = page_spec.login.clone().filter(|_| page_spec.state.uses_login);
        Self {
            page_spec: page_spec.clone().with_login(login),
            title: "replays a trail".to_owned(),
            description_lines: vec!["Exported by soakd from a trail.".to_owned()],
            viewport: page_spec.state.viewports[0],
            steps: steps.to_vec(),
            checkpoints: Vec::new(),
            assertions: Assertions::from_state(&page_spec.state),
            error_check: Some(ErrorCheck::default()),
            leak_check: None,
            is_scenario: false,
        }
    }

    fn restrict_to_finding(
        &mut self,
        expected_finding: &ExpectedFinding,
        context: &FindingContext,
    ) -> Result<(), ExportError> {
        let finding_id = &expected_finding.id;
        let kind = serde_json::from_value(expected_finding.kind.as_str().into())
            .map_err(|_| ExportError::UnknownFindingKind { kind: expected_finding.kind.clone() })?;
        let finding = context.finding.as_ref();
        let evidence = finding.map(|finding| &finding.evidence);
        self.description_lines = vec![format!("Exported by soakd from the finding {finding_id}.")];
        self.description_lines.extend(finding.map(|finding| finding.summary.clone()));
        self.assertions = Assertions::default();
        self.error_check = None;

        let title = match kind {
            FindingKind::Error => {
                self.error_check = Some(ErrorCheck::from_findings(finding, &context.other_errors));
                "throws no uncaught error".to_owned()
            }
            FindingKind::Hang => "does not freeze".to_owned(),
            FindingKind::Crash => "does not crash".to_owned(),
            FindingKind::Rule | FindingKind::Transport => {
                let FindingAssertions { test_title, assertions } =
                    FindingAssertions::from_finding(&self.page_spec.state, finding_id, evidence)?;
                self.assertions = assertions;
                test_title
            }
            FindingKind::Leak => {
                let loop_start_index = expected_finding.loop_start_index.ok_or(ExportError::LeakWithoutLoop)?;
                let leak_evidence = match evidence {
                    Some(Evidence::Leak(leak_evidence)) => Some(leak_evidence),
                    _ => None,
                };
                self.leak_check = Some(LeakCheck::new(self.steps.split_off(loop_start_index), leak_evidence)?);
                "does not leak".to_owned()
            }
            FindingKind::Visual => {
                let screenshot_spec = ScreenshotSpec::list_all(&self.page_spec)
                    .find(|screenshot_spec| screenshot_spec.get_finding_id() == *finding_id)
                    .ok_or(ExportError::CheckpointRemoved)?;
                self.restrict_to_screenshot(&screenshot_spec);
                format!("{} matches its baseline", screenshot_spec.key.checkpoint)
            }
        };
        self.title = format!("{title} ({finding_id})");
        Ok(())
    }

    /// Replaces the steps with those that lead to the screenshot, followed by its checkpoint.
    fn restrict_to_screenshot(&mut self, screenshot_spec: &ScreenshotSpec) {
        self.steps = screenshot_spec.get_prefix_steps().to_vec();
        self.viewport = screenshot_spec.key.viewport;
        self.checkpoints = vec![(self.steps.len(), find_checkpoint(screenshot_spec))];
        self.page_spec = screenshot_spec.page_spec.clone().with_login(self.page_spec.login.clone());
    }
}

fn find_checkpoint(screenshot_spec: &ScreenshotSpec) -> Checkpoint {
    let page_spec = &screenshot_spec.page_spec;
    let name = screenshot_spec.key.checkpoint.rsplit('/').next().unwrap_or_default();
    let scenarios = page_spec.scenarios.iter().filter(|_| page_spec.active_scenario_name.is_some());
    let scenario_checkpoints = scenarios.flat_map(|scenario| &scenario.checkpoints).map(|(_, checkpoint)| checkpoint);
    let mut checkpoints = scenario_checkpoints.chain(&page_spec.state.checkpoints);
    checkpoints.find(|checkpoint| checkpoint.name == name).cloned().unwrap_or_else(|| Checkpoint::new(name))
}
