//! The results of resolving and replaying steps. An unresolved target is an outcome, since the page stays usable.

use soakd_config::Action;
use soakd_probes::protocol::calls::Field;

/// Why an action cannot be executed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TargetError {
    /// The safety filter withholds the control with this label.
    #[error("\"{0}\" is withheld as unsafe")]
    Withheld(String),
    #[error("only a scenario by a user may leave the page, use a secret or accept a dialog")]
    RequiresUserScenario,
    #[error("the key is disabled by the `when` condition of a `menu` entry")]
    KeyDisabled,
    /// `reason` comes from the probe script, and is a predicate such as "is covered".
    #[error("its target {reason}")]
    NotFound { reason: String },
    #[error("its target has no such option that can be selected")]
    OptionUnavailable,
    #[error("its target is on a page that is being replaced")]
    DocumentReplaced,
}

#[expect(clippy::large_enum_variant, reason = "the large variant is the usual one, and values are never stored")]
pub enum ActionResolution {
    Resolved {
        /// The action, with the targets that were found in the page.
        action: Action,
        /// Describes the target if it is an input field.
        field: Option<Field>,
    },
    Unresolved(TargetError),
}

pub enum StepOutcome {
    Executed,
    Unresolved(TargetError),
}

impl StepOutcome {
    pub fn is_executed(&self) -> bool {
        matches!(self, Self::Executed)
    }
}

#[must_use]
pub enum ReplayOutcome {
    Completed,
    Diverged(Divergence),
}

impl ReplayOutcome {
    pub fn is_completed(&self) -> bool {
        matches!(self, Self::Completed)
    }
}

/// A recorded step that could not be replayed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("diverged at step {} ({step}): {cause}", step_index + 1)]
pub struct Divergence {
    step_index: usize,
    step: Box<Action>,
    cause: TargetError,
}

impl Divergence {
    /// `step_index` is zero-based.
    pub fn new(step_index: usize, step: &Action, cause: TargetError) -> Self {
        Self { step_index, step: Box::new(step.clone()), cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn divergence_message_numbers_steps_from_one() {
        let step = Action::Back {};
        let divergence = Divergence::new(2, &step, TargetError::NotFound { reason: "is covered".into() });
        assert_eq!(divergence.to_string(), format!("diverged at step 3 ({step}): its target is covered"));
    }
}
