//! A trail that is stored in the user's repository, with named checkpoints.

use serde::{Deserialize, Serialize};

use super::{
    action::Action,
    checkpoint::Checkpoint,
    target::Target,
    trail_file::{Trail, TrailHeader},
};
use crate::values::viewport::Viewport;

pub const MAX_CHECKPOINT_COUNT: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// The file name, without its extension.
    pub name: String,
    pub header: ScenarioHeader,
    pub steps: Vec<Action>,
    /// Each checkpoint with the number of steps before it.
    pub checkpoints: Vec<(usize, Checkpoint)>,
    /// The steps from this index to the end form a loop, which is tested for leaks.
    pub loop_start_index: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenarioHeader {
    /// The name of the state that the scenario starts from.
    pub state: String,
    /// Present only if that state is a bare URL, and is not in a config.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(rename = "by", default)]
    pub author: Author,
    /// If empty, the state's viewports apply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub viewports: Vec<Viewport>,
}

/// Who wrote a scenario. Only a user's steps are exempt from the safety filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    #[serde(rename = "person")]
    User,
    Walk,
    Agent,
    Model,
}

impl Scenario {
    /// Returns the scenario's steps as a trail, without the checkpoints and the loop.
    pub fn to_trail(&self) -> Trail {
        let header = TrailHeader {
            state: self.header.state.clone(),
            url: self.header.url.clone(),
            seed: 0,
            scenario: Some(self.name.clone()),
            finding: None,
        };
        Trail { header, actions: self.steps.clone() }
    }

    /// Returns `trail` with its copies of this scenario's steps replaced by the originals, or `None` if it was not
    /// recorded from this scenario.
    ///
    /// A run rewrites the targets that it records, so an edited target cannot be distinguished from a recorded one.
    /// Therefore none of the trail's targets is used.
    pub fn restore_original_steps(&self, trail: &Trail) -> Option<Trail> {
        let original_inputs = list_inputs_without_targets(&self.steps);
        let recorded_inputs = list_inputs_without_targets(&trail.actions);
        if trail.header.scenario.as_ref() != Some(&self.name) || !original_inputs.starts_with(&recorded_inputs) {
            return None;
        }
        let mut trail = trail.clone();
        if let Some(finding) = &mut trail.header.finding
            && let Some(loop_start_index) = &mut finding.loop_start_index
        {
            // Only the scenario's own loop may be repeated.
            if recorded_inputs.len() != original_inputs.len() {
                return None;
            }
            *loop_start_index = self.loop_start_index?;
            trail.actions.clone_from(&self.steps);
        } else {
            let original_end = find_end_of_inputs(&self.steps, recorded_inputs.len());
            let recorded_end = find_end_of_inputs(&trail.actions, recorded_inputs.len());
            // The trailing waits are kept, because a failure may occur some time after its cause.
            trail.actions = [&self.steps[..original_end], &trail.actions[recorded_end..]].concat();
        }
        Some(trail)
    }
}

/// Yields each step that is not a wait, with its index.
fn enumerate_inputs(steps: &[Action]) -> impl Iterator<Item = (usize, &Action)> {
    steps.iter().enumerate().filter(|(_, step)| !matches!(step, Action::Wait { .. }))
}

/// Returns the index after the first `input_count` steps that are not waits.
fn find_end_of_inputs(steps: &[Action], input_count: usize) -> usize {
    enumerate_inputs(steps).take(input_count).last().map_or(0, |(index, _)| index + 1)
}

/// Returns the parts of each step that is not a wait, with empty targets.
fn list_inputs_without_targets(steps: &[Action]) -> Vec<Vec<Action>> {
    let remove_target = |part: &Action| part.clone().with_target(Target::default());
    enumerate_inputs(steps).map(|(_, step)| step.as_atomic_actions().iter().map(remove_target).collect()).collect()
}
