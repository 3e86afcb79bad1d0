//! Folds the results of a run's analyses into its verdict. Performs no I/O.

use std::collections::{BTreeSet, HashMap};

use soakd_probes::{Event, Finding, FindingKind, Reason, ReasonCode, Verdict};

use crate::recording::{AnalysisResult, FindingVeto};

#[derive(Clone, Debug, PartialEq)]
pub struct VerdictState {
    verdict: Verdict,
    /// The ids of all findings so far, including muted, vetoed and unconfirmed ones.
    finding_ids: BTreeSet<String>,
}

impl Default for VerdictState {
    fn default() -> Self {
        Self { verdict: Verdict::Pass, finding_ids: BTreeSet::new() }
    }
}

impl VerdictState {
    pub fn get_verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the run passes and has no finding at all, not even a muted or unconfirmed one.
    pub fn is_clean(&self) -> bool {
        self.verdict == Verdict::Pass && self.finding_ids.is_empty()
    }
}

pub struct VerdictPolicy<'a> {
    /// The mute reason for each muted finding id.
    pub mute_reasons: &'a HashMap<String, String>,
    pub veto: Option<&'a dyn FindingVeto>,
}

pub struct VerdictUpdate {
    pub state: VerdictState,
    /// The findings, notes and inconclusive reasons to record.
    pub events: Vec<Event>,
    pub vetoed_findings: Vec<Finding>,
}

/// Applies `result` to `state`. The verdict never improves.
///
/// An inconclusive reason makes the run at least inconclusive. For each finding, the first matching rule applies:
///
/// 1. If its id has occurred before, it is dropped.
/// 2. If it is muted, it is recorded with its mute reason, and does not affect the verdict.
/// 3. If the policy's veto rejects it, it becomes an inconclusive reason.
/// 4. If the policy has no veto and it is an error that no replay reproduced, it becomes a note.
/// 5. Otherwise it is recorded, and fails the run.
pub fn fold_result(mut state: VerdictState, result: AnalysisResult, policy: &VerdictPolicy) -> VerdictUpdate {
    let AnalysisResult { findings, mut notes, mut inconclusive_reasons } = result;
    let mut events = Vec::new();
    let mut vetoed_findings = Vec::new();
    for mut finding in findings {
        if !state.finding_ids.insert(finding.id.clone()) {
            continue;
        }
        finding.mute_reason = policy.mute_reasons.get(&finding.id).cloned();
        if finding.mute_reason.is_some() {
            events.push(Event::Finding(Box::new(finding)));
        } else if let Some(text) = policy.veto.and_then(|veto| veto.get_veto_reason(&finding)) {
            inconclusive_reasons.push(Reason::new(ReasonCode::ConfirmationPending, text));
            vetoed_findings.push(finding);
        } else if policy.veto.is_none() && is_unconfirmed_error(&finding) {
            notes.push(create_unconfirmed_note(&finding));
        } else {
            state.verdict = Verdict::Fail;
            events.push(Event::Finding(Box::new(finding)));
        }
    }
    if !inconclusive_reasons.is_empty() {
        state.verdict = state.verdict.max(Verdict::Inconclusive);
    }
    events.extend(notes.into_iter().map(Event::Note));
    events.extend(inconclusive_reasons.into_iter().map(Event::Inconclusive));
    VerdictUpdate { state, events, vetoed_findings }
}

fn is_unconfirmed_error(finding: &Finding) -> bool {
    finding.kind == FindingKind::Error && finding.reproduction_rate.reproduced_count == 0
}

fn create_unconfirmed_note(finding: &Finding) -> Reason {
    let Finding { id, summary, reproduction_rate: reproduced, .. } = finding;
    let text = format!("Unconfirmed {id}, reproduced in 0 of {} replays: {summary}", reproduced.attempt_count);
    Reason::new(ReasonCode::NotReproduced, text)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use soakd_probes::{Evidence, ReproductionRate};

    use super::*;

    const MUTED_ID: &str = "muted";
    const VETOED_ID: &str = "vetoed";

    /// Rejects [`VETOED_ID`], and also [`MUTED_ID`], for which it must not be consulted.
    struct FixedVeto;

    impl FindingVeto for FixedVeto {
        fn get_veto_reason(&self, finding: &Finding) -> Option<String> {
            [VETOED_ID, MUTED_ID].contains(&finding.id.as_str()).then(|| "needs a second run".to_owned())
        }

        fn on_finding_vetoed(&self, _finding: Finding) {
            panic!("fold_result must have no side effect");
        }
    }

    fn create_finding(id: &str, kind: FindingKind, reproduced_count: u32) -> Finding {
        Finding {
            id: id.to_owned(),
            kind,
            summary: "summary".to_owned(),
            evidence: Evidence::None,
            trail_path: Default::default(),
            steps: Vec::new(),
            loop_start_index: None,
            reproduction_rate: ReproductionRate { reproduced_count, attempt_count: 3 },
            trace: Vec::new(),
            mute_reason: None,
        }
    }

    fn fold_with_test_policy(state: VerdictState, result: AnalysisResult, has_veto: bool) -> VerdictUpdate {
        let mutes = HashMap::from([(MUTED_ID.to_owned(), "known issue".to_owned())]);
        let veto = has_veto.then_some(&FixedVeto as &dyn FindingVeto);
        fold_result(state, result, &VerdictPolicy { mute_reasons: &mutes, veto })
    }

    fn fold_findings(findings: &[Finding], has_veto: bool) -> VerdictUpdate {
        let result = AnalysisResult { findings: findings.to_vec(), ..AnalysisResult::default() };
        fold_with_test_policy(VerdictState::default(), result, has_veto)
    }

    #[test]
    fn note_keeps_the_run_clean() {
        let result = AnalysisResult::from_note(ReasonCode::WritesSent, "text");
        let update = fold_with_test_policy(VerdictState::default(), result, false);
        assert!(update.state.is_clean());
        assert_eq!(update.events, [Event::Note(Reason::new(ReasonCode::WritesSent, "text"))]);
    }

    #[test]
    fn duplicate_finding_is_recorded_once() {
        let finding = create_finding("leak", FindingKind::Leak, 0);
        let update = fold_findings(&[finding.clone(), finding.clone()], false);
        assert_eq!(update.state.get_verdict(), Verdict::Fail);
        assert_eq!(update.events, [Event::Finding(Box::new(finding))]);
    }

    #[test]
    fn muted_finding_is_recorded_and_passes_even_if_unconfirmed_or_vetoed() {
        let finding = create_finding(MUTED_ID, FindingKind::Error, 0);
        let expected = Finding { mute_reason: Some("known issue".to_owned()), ..finding.clone() };
        for has_veto in [false, true] {
            let update = fold_findings(std::slice::from_ref(&finding), has_veto);
            assert_eq!(update.state.get_verdict(), Verdict::Pass);
            assert!(!update.state.is_clean());
            assert_eq!(update.events, [Event::Finding(Box::new(expected.clone()))]);
        }
    }

    #[test]
    fn unconfirmed_error_is_a_note_without_a_veto_and_a_finding_if_the_veto_accepts_it() {
        let findings = [create_finding("error", FindingKind::Error, 0)];
        let update = fold_findings(&findings, false);
        assert_eq!(update.state.get_verdict(), Verdict::Pass);
        assert!(!update.state.is_clean());
        assert!(matches!(&update.events[..], [Event::Note(Reason { code: ReasonCode::NotReproduced, .. })]));

        assert_eq!(fold_findings(&findings, true).state.get_verdict(), Verdict::Fail);
    }

    #[test]
    fn vetoed_finding_makes_the_run_inconclusive() {
        let findings = [create_finding(VETOED_ID, FindingKind::Crash, 3)];
        let update = fold_findings(&findings, true);
        assert_eq!(update.state.get_verdict(), Verdict::Inconclusive);
        let expected_reason = Reason::new(ReasonCode::ConfirmationPending, "needs a second run");
        assert_eq!(update.events, [Event::Inconclusive(expected_reason)]);
        assert_eq!(update.vetoed_findings, findings);
    }

    fn generate_result() -> impl Strategy<Value = AnalysisResult> {
        let id = prop::sample::select(&["first", "second", MUTED_ID, VETOED_ID][..]);
        let kind = prop::sample::select(&[FindingKind::Error, FindingKind::Leak, FindingKind::Crash][..]);
        let finding = (id, kind, 0..2u32).prop_map(|(id, kind, count)| create_finding(id, kind, count));
        (prop::collection::vec(finding, 0..3), 0..2usize, prop::bool::weighted(0.2)).prop_map(
            |(findings, note_count, is_inconclusive)| AnalysisResult {
                findings,
                notes: vec![Reason::new(ReasonCode::WritesSent, "note"); note_count],
                inconclusive_reasons: Vec::from_iter(
                    is_inconclusive.then(|| Reason::new(ReasonCode::RunAborted, "reason")),
                ),
            },
        )
    }

    /// Returns the verdict that a reader of the history would derive from `events`.
    fn derive_verdict(events: &[Event]) -> Verdict {
        let get_verdict = |event: &Event| match event {
            Event::Finding(finding) if finding.mute_reason.is_none() => Verdict::Fail,
            Event::Inconclusive(_) => Verdict::Inconclusive,
            _ => Verdict::Pass,
        };
        events.iter().map(get_verdict).max().unwrap_or(Verdict::Pass)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn verdict_matches_the_recorded_events_and_no_id_is_recorded_twice(
            results in prop::collection::vec(generate_result(), 0..5),
            has_veto: bool,
        ) {
            let mut state = VerdictState::default();
            let mut events = Vec::new();
            for result in results {
                let update = fold_with_test_policy(state, result, has_veto);
                state = update.state;
                events.extend(update.events);
                prop_assert_eq!(state.get_verdict(), derive_verdict(&events));
            }
            let mut recorded_ids = BTreeSet::new();
            for event in &events {
                if let Event::Finding(finding) = event {
                    prop_assert!(recorded_ids.insert(&finding.id));
                }
            }
        }

        #[test]
        fn folding_results_separately_equals_folding_their_concatenation(
            results in prop::collection::vec(generate_result(), 0..5),
            has_veto: bool,
        ) {
            let mut state = VerdictState::default();
            let mut event_count = 0;
            let mut concatenation = AnalysisResult::default();
            for result in results {
                let update = fold_with_test_policy(state, result.clone(), has_veto);
                state = update.state;
                event_count += update.events.len();
                concatenation.findings.extend(result.findings);
                concatenation.notes.extend(result.notes);
                concatenation.inconclusive_reasons.extend(result.inconclusive_reasons);
            }
            let update = fold_with_test_policy(VerdictState::default(), concatenation, has_veto);
            prop_assert_eq!(update.state, state);
            prop_assert_eq!(update.events.len(), event_count);
        }
    }
}
