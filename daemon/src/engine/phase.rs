//! The life cycle of a page, which decides whether rules and the safety filter apply.

/// The steps of a scenario by a user are user input. They bypass the safety filter, and may navigate within the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// The state's setup scenarios are executing. Rules do not apply yet.
    Setup { is_user_input: bool },
    /// The page is in the state's own document, where its rules apply.
    Running { is_user_input: bool },
    /// User input has navigated away from the state's document, so its rules do not apply.
    Navigated,
}

impl Phase {
    pub fn evaluates_rules(self) -> bool {
        matches!(self, Self::Running { .. })
    }

    pub fn is_user_input(self) -> bool {
        match self {
            Self::Setup { is_user_input } | Self::Running { is_user_input } => is_user_input,
            Self::Navigated => true,
        }
    }

    pub fn with_user_input(self, is_user_input: bool) -> Self {
        match self {
            Self::Setup { .. } => Self::Setup { is_user_input },
            Self::Running { .. } => Self::Running { is_user_input },
            Self::Navigated => Self::Navigated,
        }
    }

    /// The phase after user input has replaced the document.
    pub fn to_navigated(self) -> Self {
        match self {
            Self::Setup { .. } => self,
            Self::Running { .. } | Self::Navigated => Self::Navigated,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn navigation_ends_rule_evaluation_and_keeps_user_input() {
        let running_phase = Phase::Running { is_user_input: false }.with_user_input(true);
        assert!(running_phase.evaluates_rules());
        assert!(!running_phase.to_navigated().evaluates_rules());
        assert!(running_phase.to_navigated().is_user_input());
    }

    #[test]
    fn safety_filter_applies_again_after_a_setup_scenario_that_navigated() {
        let navigated_phase = Phase::Setup { is_user_input: true }.to_navigated();
        assert_eq!(navigated_phase.with_user_input(false), Phase::Setup { is_user_input: false });
    }
}
