//! Decides which findings need confirmation before they are reported, because a transient fault could have caused
//! them: an outage too short to be detected, or a Chrome process that was killed.

use std::collections::VecDeque;

use soakd_probes::{Evidence, Finding, FindingKind, ReproductionRate, page::network::mentions_network};

const MAX_REMEMBERED_FINDINGS: usize = 1000;

#[derive(Default)]
pub struct ConfirmationPolicy {
    /// Findings that occurred in one finished run and in none of its replays, most recent first.
    unreproduced_finding_ids: VecDeque<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnconfirmedReason {
    /// After one of its processes is killed, Chrome can crash or hang on every later page.
    NeedsFreshChrome,
    NeedsSecondOccurrence,
    /// An intermittent network error. Neither a replay nor a second occurrence can rule out an outage.
    PossibleOutage,
}

impl ConfirmationPolicy {
    /// Returns `None` if `finding` can be reported. `is_known` is true if the finding is open, or the run replays it.
    pub fn get_unconfirmed_reason(&self, finding: &Finding, is_known: bool) -> Option<UnconfirmedReason> {
        let ReproductionRate { reproduced_count, attempt_count } = finding.reproduction_rate;
        let is_intermittent = reproduced_count < attempt_count;
        if matches!(finding.kind, FindingKind::Crash | FindingKind::Hang) {
            return (!is_known || is_intermittent).then_some(UnconfirmedReason::NeedsFreshChrome);
        }
        let rule_condition = match &finding.evidence {
            Evidence::Rule { condition, .. } => condition,
            _ => "",
        };
        if is_intermittent && mentions_network(&format!("{} {rule_condition}", finding.summary)) {
            return Some(UnconfirmedReason::PossibleOutage);
        }
        let is_unreproduced = is_intermittent && reproduced_count == 0;
        let is_first_occurrence = !is_known && !self.unreproduced_finding_ids.contains(&finding.id);
        (is_unreproduced && is_first_occurrence).then_some(UnconfirmedReason::NeedsSecondOccurrence)
    }

    pub fn record_occurrence(&mut self, finding_id: String) {
        self.unreproduced_finding_ids.push_front(finding_id);
        self.unreproduced_finding_ids.truncate(MAX_REMEMBERED_FINDINGS);
    }
}

impl UnconfirmedReason {
    pub fn format_message(self, finding: &Finding) -> String {
        let explanation = match self {
            Self::NeedsFreshChrome => "Reported only if every replay in a fresh Chrome reproduces it",
            Self::NeedsSecondOccurrence => {
                "No replay reproduced it, so it is reported only if it recurs in another run"
            }
            Self::PossibleOutage => "Not every replay reproduced it, so a short outage may be the cause",
        };
        format!("{explanation}: {}", finding.summary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the id `id`, and 3 replay attempts.
    fn create_finding(kind: FindingKind, summary: &str, reproduced_count: u32) -> Finding {
        let json = serde_json::json!({
            "id": "id", "kind": kind, "summary": summary, "evidence": { "type": "none" }, "trail": "", "steps": [],
            "reproduced": { "times": reproduced_count, "of": 3 }, "trace": [],
        });
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn crash_is_confirmed_only_by_a_separate_replay_that_always_reproduces_it() {
        let get_reason = |reproduced_count, is_known| {
            let crash = create_finding(FindingKind::Crash, "Crashed", reproduced_count);
            ConfirmationPolicy::default().get_unconfirmed_reason(&crash, is_known)
        };
        assert_eq!(get_reason(3, false), Some(UnconfirmedReason::NeedsFreshChrome));
        assert_eq!(get_reason(2, true), Some(UnconfirmedReason::NeedsFreshChrome));
        assert_eq!(get_reason(3, true), None);
    }

    #[test]
    fn unreproduced_error_is_confirmed_by_a_second_occurrence_unless_it_is_a_network_error() {
        let get_reason = |policy: &ConfirmationPolicy, summary, reproduced_count| {
            policy.get_unconfirmed_reason(&create_finding(FindingKind::Error, summary, reproduced_count), false)
        };
        let mut policy = ConfirmationPolicy::default();
        assert_eq!(get_reason(&policy, "x is undefined", 1), None);
        assert_eq!(get_reason(&policy, "x is undefined", 0), Some(UnconfirmedReason::NeedsSecondOccurrence));
        policy.record_occurrence("id".into());
        assert_eq!(get_reason(&policy, "x is undefined", 0), None);
        assert_eq!(get_reason(&policy, "Failed to fetch", 0), Some(UnconfirmedReason::PossibleOutage));
        assert_eq!(get_reason(&policy, "Failed to fetch", 3), None);
    }
}
