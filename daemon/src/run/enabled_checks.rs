//! What the enabled checks of a job test, and what they omit.

use soakd_config::{Checks, Scenario};
use soakd_probes::FindingKind;

use super::job::JobKind;
use crate::engine::PageSpec;

/// Whether a job of `kind` executes at least one enabled check in the page of `spec`. If not, its run cannot pass.
pub fn has_enabled_check(spec: &PageSpec, kind: &JobKind) -> bool {
    let state = &spec.state;
    let checks = state.checks;
    let has_rules = !state.rules.is_empty() || !state.initial_values.is_empty() || state.transport.is_some();
    let has_step_check = checks.errors || (checks.rules && has_rules);
    let has_opening_check = checks.visual && spec.active_scenario_name.is_none() && !state.checkpoints.is_empty();
    let has_scenario_check = |scenario: &Scenario| {
        let is_replay_checked = has_step_check && !scenario.steps.is_empty();
        let is_screenshot_checked = checks.visual && !scenario.checkpoints.is_empty();
        let is_loop_checked = checks.leaks && scenario.loop_start_index.is_some();
        is_replay_checked || is_screenshot_checked || is_loop_checked
    };
    let has_check_without_walk = has_opening_check || spec.scenarios.iter().any(has_scenario_check);
    match kind {
        JobKind::Walk(_) => has_check_without_walk || has_step_check || checks.leaks,
        JobKind::Check => has_check_without_walk,
        JobKind::Replay(trail) => trail.header.finding.is_some() || has_step_check,
    }
}

/// The kinds of finding that `checks` disables.
pub fn list_unchecked_kinds(checks: Checks) -> Vec<FindingKind> {
    let kinds = [
        (FindingKind::Leak, checks.leaks),
        (FindingKind::Error, checks.errors),
        (FindingKind::Rule, checks.rules),
        (FindingKind::Transport, checks.rules),
        (FindingKind::Visual, checks.visual),
    ];
    kinds.into_iter().filter(|(_, is_checked)| !is_checked).map(|(kind, _)| kind).collect()
}

#[cfg(test)]
mod tests {
    use soakd_config::{Action, ExpectedFinding, State};

    use super::*;
    use crate::walk::WalkLimit;

    const WALK: JobKind = JobKind::Walk(WalkLimit::Steps(1));

    fn create_spec(check_names: &str) -> PageSpec {
        let state = State { checks: check_names.parse().unwrap(), ..State::default() };
        PageSpec::new(state, "http://app.test/".parse().unwrap())
    }

    #[test]
    fn rules_check_counts_only_if_the_state_has_rules() {
        let mut spec = create_spec("rules");
        spec.scenarios.push(Scenario { steps: vec![Action::Back {}], ..Scenario::default() });
        let kinds = [WALK, JobKind::Check, JobKind::Replay(Scenario::default().to_trail())];
        assert!(kinds.iter().all(|kind| !has_enabled_check(&spec, kind)));
        spec.state.initial_values.insert("item_count".into(), 0.into());
        assert!(kinds.iter().all(|kind| has_enabled_check(&spec, kind)));
    }

    #[test]
    fn only_the_visual_check_needs_no_steps() {
        for check_name in ["leaks", "errors", "visual"] {
            let spec = create_spec(check_name);
            assert!(has_enabled_check(&spec, &WALK), "{check_name}");
            assert_eq!(has_enabled_check(&spec, &JobKind::Check), check_name == "visual", "{check_name}");
        }
    }

    #[test]
    fn replay_needs_a_finding_or_a_check_of_its_steps() {
        let spec = create_spec("leaks,visual");
        let mut trail = Scenario::default().to_trail();
        assert!(!has_enabled_check(&spec, &JobKind::Replay(trail.clone())));
        trail.header.finding = Some(ExpectedFinding {
            id: "crash".into(),
            kind: "crash".into(),
            loop_start_index: None,
            is_read_only: true,
        });
        assert!(has_enabled_check(&spec, &JobKind::Replay(trail)));
    }
}
