//! Executes an agent's tool calls as steps. Their targets are resolved like those of a walk, with the safety filter.

use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail, ensure};
use soakd_browser::secrets::register_secret;
use soakd_config::{Action, ClickKind, Key, Target, Viewport};
use soakd_probes::{
    protocol::{calls::TargetSpec, ui_tree::IsFocusSecret},
    rules::evaluator::DeadlineStatus,
};
use soakd_search::PlannedAction;

use super::{
    content::wrap_page_data,
    session::AgentSession,
    tools::{ClickArgument, ToolCall},
    workspace::Workspace,
};
use crate::engine::{ActionResolution, Page, TargetError};

const MAX_WAIT_MS: u32 = 30_000;
const MAX_TEXT_LENGTH: usize = 2000;
const MAX_STEP_COUNT: usize = 5000;
/// How long the response to a step waits for the rules that the step has made pending.
const PENDING_RULE_TIMEOUT: Duration = Duration::from_secs(3);
const PENDING_RULE_POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Returns the response for the agent.
pub async fn execute_step(session: &mut AgentSession<'_>, call: ToolCall, workspace: &mut Workspace) -> Result<String> {
    session.ensure_alive()?;
    ensure!(
        session.steps.len() < MAX_STEP_COUNT,
        "the session has reached the limit of {MAX_STEP_COUNT} steps; call open_state to start again"
    );
    let presses_enter = matches!(call, ToolCall::Type { submit: true, .. });
    let plan = plan_action(session, call).await?;
    let mut step_lines = execute_plan(session, plan, workspace).await?;
    if presses_enter {
        let enter_plan = PlannedAction::from_recorded(&Action::Key { key: Key::new("Enter"), target: None });
        let enter_result = execute_plan(session, enter_plan, workspace).await;
        step_lines += &enter_result.context("The text was typed, but Enter was not pressed")?;
    }
    let deadline = Instant::now() + PENDING_RULE_TIMEOUT;
    while has_pending_result(&session.page) && Instant::now() < deadline {
        let result = session.page.wait_and_observe(PENDING_RULE_POLL_INTERVAL).await;
        session.handle_page_result(result)?;
    }
    session.describe_changes(&step_lines).await
}

/// Whether a rule is pending, or a promise rejection may still be handled.
fn has_pending_result(page: &Page) -> bool {
    let has_pending_rule = page.get_deadline_status() != DeadlineStatus::Idle;
    !page.has_violation() && (has_pending_rule || page.get_failures().has_pending_promise_rejection(Instant::now()))
}

async fn plan_action(session: &mut AgentSession<'_>, call: ToolCall) -> Result<PlannedAction> {
    let action = match call {
        ToolCall::Click { target, at: position_percent, how: click_argument } => {
            let kind = match click_argument {
                ClickArgument::Single => ClickKind::Single,
                ClickArgument::Double => ClickKind::Double,
                ClickArgument::Right => ClickKind::Right,
            };
            Action::Click { target: find_target(session, &target, position_percent).await?, kind }
        }
        ToolCall::Hover { target } => Action::Hover { target: find_target(session, &target, None).await? },
        ToolCall::Drag { target, at: position_percent, by: delta } => Action::Drag {
            target: find_target(session, &target, position_percent).await?,
            delta: delta.map(i32::from),
            interruption: None,
        },
        ToolCall::Type { target, text, .. } => {
            let length = text.chars().count();
            ensure!(length <= MAX_TEXT_LENGTH, "`text` must have at most {MAX_TEXT_LENGTH} characters (got {length})");
            Action::Fill { target: find_target(session, &target, None).await?, text, variable: None }
        }
        ToolCall::Press { key, target } => {
            let key: Key = key.parse().map_err(Error::msg)?;
            let target = match target {
                Some(target) => Some(find_target(session, &target, None).await?),
                None => None,
            };
            Action::Key { key, target }
        }
        ToolCall::Scroll { target: Some(target), by: delta } => {
            Action::Scroll { target: find_target(session, &target, None).await?, delta: delta.map(i32::from) }
        }
        ToolCall::Scroll { target: None, by: delta } => {
            let wheel_point = session.read_ui_tree().await?.wheel_point;
            let action = Action::Scroll { target: Target::default(), delta: delta.map(i32::from) };
            return Ok(PlannedAction { action, target_specs: vec![Some(TargetSpec::Point(wheel_point))] });
        }
        ToolCall::Resize { viewport } => {
            let viewport: Viewport = viewport.parse().map_err(Error::msg)?;
            let state_viewports = &session.resolved_state.inputs.spec.state.viewports;
            let names: Vec<_> = state_viewports.iter().map(Viewport::to_string).collect();
            ensure!(state_viewports.contains(&viewport), "the state's `viewports` are {}", names.join(", "));
            Action::Resize { viewport }
        }
        ToolCall::Wait { ms } => {
            ensure!(ms <= MAX_WAIT_MS, "`ms` must be at most {MAX_WAIT_MS} (got {ms})");
            Action::Wait { ms }
        }
        _ => bail!("this tool is not a step"),
    };
    Ok(PlannedAction::from_recorded(&action))
}

/// `specifier` is a reference from the UI tree, or a CSS selector.
async fn find_target(
    session: &mut AgentSession<'_>,
    specifier: &str,
    position_percent: Option<[u8; 2]>,
) -> Result<Target> {
    let offset_percent = position_percent.map(convert_to_offset_percent).transpose()?;
    let specifier = specifier.trim();
    ensure!(!specifier.is_empty(), "`target` is empty; give a reference from ui_tree, or a CSS selector");
    let Some(reference) = parse_reference(specifier) else {
        return Ok(Target { selector: specifier.to_owned(), offset_percent, ..Target::default() });
    };
    let Some(target) = session.read_ui_tree().await?.get_target(reference).cloned() else {
        bail!("{reference} is stale: no such control is visible. Call ui_tree for the current references");
    };
    Ok(Target { offset_percent, ..target })
}

/// Clamps 100% to 99%, since 100% is the first position outside the element.
fn convert_to_offset_percent(position_percent: [u8; 2]) -> Result<[i32; 2]> {
    ensure!(
        position_percent.iter().all(|percent| *percent <= 100),
        "`at` is in percent, from 0 to 100 (got {position_percent:?})"
    );
    Ok(position_percent.map(|percent| i32::from(percent).min(99)))
}

/// Returns `e12` for `e12` or `[e12]`, and `None` for any text that is not a reference.
fn parse_reference(specifier: &str) -> Option<&str> {
    let reference = specifier.trim_matches(['[', ']']);
    reference.strip_prefix('e')?.parse::<u64>().is_ok().then_some(reference)
}

/// Executes `plan`, adds it to the session's steps, and returns a line that describes it.
async fn execute_plan(
    session: &mut AgentSession<'_>,
    plan: PlannedAction,
    workspace: &mut Workspace,
) -> Result<String> {
    let action = match session.handle_page_result(session.page.resolve_action(plan).await)? {
        ActionResolution::Resolved { action, .. } => action,
        ActionResolution::Unresolved(error @ TargetError::Withheld(_)) => {
            bail!("The safety filter withheld this step. Only the user may lift it.\n{}", wrap_page_data(error))
        }
        ActionResolution::Unresolved(error) => bail!("The step was not executed:\n{}", wrap_page_data(error)),
    };
    // Resolving the action has moved the focus to its target.
    let is_secret_field = session.handle_page_result(session.page.call_probe(IsFocusSecret).await)?;
    let stored_step = if is_secret_field { replace_secret(&action, workspace)? } else { action.clone() };
    let step_line = format!("Step {}: {stored_step}\n", session.steps.len() + 1);
    // The step is stored first, so that it is kept even if it crashes the page.
    session.steps.push(stored_step);
    let result = session.page.execute_action(&action).await;
    session.handle_page_result(result)?;
    Ok(step_line)
}

/// The storable form of an `action` on a password field, in which a variable replaces the typed text.
fn replace_secret(action: &Action, workspace: &mut Workspace) -> Result<Action> {
    match action {
        Action::Fill { target, text, .. } if !text.is_empty() => {
            register_secret(text);
            let variable = Some(workspace.store_secret(text));
            Ok(Action::Fill { target: target.clone(), text: String::new(), variable })
        }
        Action::Key { key, .. } if key.name.chars().count() == 1 && !key.control && !key.meta => {
            bail!("a key would be stored; use `type` for a password field")
        }
        _ => Ok(action.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reference_is_distinguished_from_a_selector() {
        assert_eq!(parse_reference("e12"), Some("e12"));
        assert_eq!(parse_reference("[e12]"), Some("e12"));
        assert_eq!(parse_reference("em"), None);
        assert_eq!(parse_reference("#e12"), None);
    }

    #[test]
    fn position_stays_inside_the_element() {
        assert_eq!(convert_to_offset_percent([0, 100]).unwrap(), [0, 99]);
        assert!(convert_to_offset_percent([101, 0]).is_err());
    }
}
