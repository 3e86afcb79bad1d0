//! Finds the targets of an action in the page, and applies the safety filter to them.

use soakd_config::{AGENT_SECRET_PREFIX, Action, ActionKind};
use soakd_probes::protocol::{
    calls::{Interaction, ResolveTarget, TargetResolution, TargetSpec},
    ui_tree::CanFill,
};
use soakd_search::{PlannedAction, safety::MenuConditionFilter};

use super::{
    error::Result,
    page_driver::PageDriver,
    phase::Phase,
    step_outcome::{ActionResolution, TargetError},
};

pub(super) struct TargetResolver<'a> {
    driver: &'a PageDriver<'a>,
    phase: Phase,
    menu_filter: MenuConditionFilter<'a>,
}

impl<'a> TargetResolver<'a> {
    /// `menu_condition_results` has the value of the menu condition (`when`) of each `menu` entry.
    pub fn new(driver: &'a PageDriver<'a>, phase: Phase, menu_condition_results: &'a [bool]) -> Self {
        Self {
            driver,
            phase,
            menu_filter: MenuConditionFilter { state: &driver.get_spec().state, menu_condition_results },
        }
    }

    /// Resolves each part of the action. Only a burst has more than one part.
    pub async fn resolve_action(&self, planned_action: PlannedAction) -> Result<ActionResolution> {
        // Resolving moves the focus and scrolls, and an app may send a write on either.
        self.driver.enter_input_phase(self.phase, &planned_action.action);
        let mut resolved_parts = Vec::new();
        let mut last_field = None;
        for (part, target_spec) in planned_action.action.as_atomic_actions().iter().zip(planned_action.target_specs) {
            if !self.phase.is_user_input()
                && let Some(error) = find_restriction(part, &self.menu_filter)
            {
                return Ok(ActionResolution::Unresolved(error));
            }
            let Some(target_spec) = target_spec else {
                resolved_parts.push(part.clone());
                continue;
            };
            match self.resolve_part(part, target_spec).await? {
                ActionResolution::Resolved { action, field } => {
                    resolved_parts.push(action);
                    last_field = field;
                }
                unresolved_part => return Ok(unresolved_part),
            }
        }
        let action = match planned_action.action {
            Action::Burst { .. } => Action::Burst { actions: resolved_parts },
            _ => resolved_parts.remove(0),
        };
        Ok(ActionResolution::Resolved { action, field: last_field })
    }

    async fn resolve_part(&self, part: &Action, target_spec: TargetSpec) -> Result<ActionResolution> {
        // If the target of a key that activates nothing is missing, the key goes to the focused element instead.
        let may_use_focus =
            target_spec != TargetSpec::Focus && matches!(part, Action::Key { key, .. } if !key.is_activation_key());
        let mut resolution = self.find_target(part, target_spec).await?;
        let is_missing = matches!(
            resolution,
            ActionResolution::Unresolved(TargetError::NotFound { .. } | TargetError::DocumentReplaced)
        );
        if may_use_focus && is_missing {
            resolution = self.find_target(part, TargetSpec::Focus).await?;
        }
        // Shrinking may remove the step that added the option to a list.
        if let ActionResolution::Resolved { .. } = resolution
            && let Action::Fill { text, variable: None, .. } = part
            && !self.phase.is_user_input()
            && !self.driver.call_probe(CanFill(text)).await?
        {
            return Ok(ActionResolution::Unresolved(TargetError::OptionUnavailable));
        }
        Ok(resolution)
    }

    async fn find_target(&self, part: &Action, target_spec: TargetSpec) -> Result<ActionResolution> {
        let call = ResolveTarget {
            target_spec,
            position_percent: part.get_target().and_then(|target| target.offset_percent),
            interaction: classify_interaction(part),
            drag_offset: if let Action::Drag { delta, .. } = part { Some(*delta) } else { None },
            disabled_selectors: self.menu_filter.list_disabled_selectors(part.get_kind()),
            bypasses_safety_filter: self.phase.is_user_input(),
            is_secret: matches!(part, Action::Fill { variable: Some(_), .. }),
        };
        let target_error = match self.driver.call_probe(call).await {
            Ok(TargetResolution::Resolved { target, field }) => {
                return Ok(ActionResolution::Resolved { action: part.clone().with_target(target), field });
            }
            Ok(TargetResolution::Withheld { label }) => TargetError::Withheld(label),
            Ok(TargetResolution::NotFound { reason }) => TargetError::NotFound { reason },
            Err(error) if self.driver.is_navigation_error(self.phase, &error) => TargetError::DocumentReplaced,
            Err(error) => return Err(error),
        };
        Ok(ActionResolution::Unresolved(target_error))
    }
}

/// Returns why generated input must not execute `part`, whatever its target is.
fn find_restriction(part: &Action, menu_filter: &MenuConditionFilter) -> Option<TargetError> {
    let is_agent_secret =
        matches!(part, Action::Fill { variable: Some(name), .. } if name.starts_with(AGENT_SECRET_PREFIX));
    if part.requires_user_author() && !is_agent_secret {
        Some(TargetError::RequiresUserScenario)
    } else if menu_filter.is_key_disabled(part) {
        Some(TargetError::KeyDisabled)
    } else {
        None
    }
}

fn classify_interaction(action: &Action) -> Interaction {
    match (action, action.get_kind()) {
        (Action::Key { key, .. }, _) if key.is_activation_key() => Interaction::Activate,
        (Action::Fill { .. }, _) => Interaction::Fill,
        (_, ActionKind::Key) => Interaction::Key,
        (_, ActionKind::Type) => Interaction::Type,
        (_, ActionKind::Click | ActionKind::Drag) => Interaction::Press,
        _ => Interaction::MovePointer,
    }
}

#[cfg(test)]
mod tests {
    use soakd_config::{State, Target};

    use super::*;

    #[test]
    fn generated_input_cannot_navigate_or_use_a_secret_except_that_of_an_agent() {
        let menu_filter = MenuConditionFilter { state: &State::default(), menu_condition_results: &[] };
        let is_restricted = |action: Action| find_restriction(&action, &menu_filter).is_some();
        let create_fill = |variable: &str| Action::Fill {
            target: Target::default(),
            text: String::new(),
            variable: Some(variable.into()),
        };
        assert!(is_restricted(Action::Back {}));
        assert!(is_restricted(create_fill("DATABASE_PASSWORD")));
        assert!(!is_restricted(create_fill(AGENT_SECRET_PREFIX)));
        assert!(!is_restricted(Action::new_click(Target::default())));
    }
}
