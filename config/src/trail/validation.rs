//! The constraints on an action that its type does not express.

use super::{
    action::{Action, ClickKind},
    error::FormatError,
};

const MAX_WAIT_MS: u32 = 24 * 3600 * 1000;

pub(super) fn validate_action(action: &Action) -> Result<(), FormatError> {
    match action {
        Action::Wait { ms } if *ms > MAX_WAIT_MS => Err(FormatError::WaitTooLong { ms: *ms }),
        Action::Burst { actions } if actions.is_empty() || !actions.iter().all(is_allowed_in_burst) => {
            Err(FormatError::InvalidBurst)
        }
        Action::Fill { text, variable: Some(_), .. } | Action::AcceptDialog { text, variable: Some(_) }
            if !text.is_empty() =>
        {
            Err(FormatError::TextAndVariable)
        }
        _ => Ok(()),
    }
}

fn is_allowed_in_burst(action: &Action) -> bool {
    matches!(
        action,
        Action::Click { kind: ClickKind::Single | ClickKind::Double | ClickKind::Right, .. }
            | Action::Key { .. }
            | Action::Hover { .. }
            | Action::Scroll { .. }
    )
}
