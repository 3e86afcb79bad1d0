//! A finding's status across runs and builds, and its changes.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use soakd_probes::{Event, FindingKind, RunStart, Verdict};
use soakd_reports::{FindingStatus, History, StatusChangeKind, StatusChangeKind::*, TrackedFinding};

use crate::fixtures::*;

fn create_occurrence_event() -> Event {
    Event::Finding(create_leak().into())
}

fn create_not_reproduced_event() -> Event {
    Event::FindingNotReproduced(create_leak().id)
}

impl DataDirectory {
    fn get_tracked_leak(&self) -> TrackedFinding {
        let [only_finding] = self.history.list_findings().unwrap().try_into().unwrap();
        only_finding
    }

    /// The kinds of the changes since the last call.
    fn take_change_kinds(&self) -> Vec<StatusChangeKind> {
        let changes = self.history.list_unnotified_changes().unwrap();
        changes.iter().for_each(|change| self.history.mark_notified(change.sequence_number).unwrap());
        changes.iter().map(|change| change.kind).collect()
    }
}

#[test]
fn a_build_is_last_good_only_if_its_run_looked_for_that_kind_of_finding() {
    let data_directory = DataDirectory::new();
    for (build_id, hour, unchecked_kind) in [("a", 0, FindingKind::Visual), ("b", 1, FindingKind::Leak)] {
        let started_at = get_time_at_hour(hour);
        let start = RunStart { started_at, unchecked_kinds: vec![unchecked_kind], ..create_run_start("mixer") };
        data_directory.record_walk(build_id, hour, [Event::Started(start)]);
    }
    data_directory.record_walk("c", 2, [create_occurrence_event()]);

    assert_eq!(data_directory.get_tracked_leak().last_good, Some(create_build("a")));
}

#[test]
fn a_finding_appears_stays_is_fixed_and_regresses() {
    let data_directory = DataDirectory::new();
    data_directory.record_walk("a", 0, []);
    data_directory.record_walk("b", 1, []);
    data_directory.record_walk("c", 2, [create_inconclusive_event("The app went away.")]);
    data_directory.record_walk("d", 3, [create_occurrence_event()]);
    data_directory.record_walk("d", 4, [create_occurrence_event()]);
    let leak = data_directory.get_tracked_leak();
    assert_eq!(
        (leak.status, leak.last_good, leak.first_bad),
        (FindingStatus::New, Some(create_build("b")), Some(create_build("d")))
    );
    assert_eq!(data_directory.take_change_kinds(), [Appeared]);

    let latest_run = data_directory.record_walk("e", 5, [create_occurrence_event()]);
    data_directory.record_walk("f", 6, [Event::FindingNotReproduced("visual-0000000000".into())]);
    assert_eq!(
        (
            data_directory.get_tracked_leak().status,
            data_directory.get_tracked_leak().run,
            data_directory.get_tracked_leak().occurrence_count
        ),
        (FindingStatus::Open, latest_run, 3)
    );
    assert_eq!(data_directory.take_change_kinds(), []);

    data_directory.record_walk("f", 7, [create_not_reproduced_event()]);
    data_directory.record_walk("g", 8, [create_not_reproduced_event()]);
    assert_eq!(
        (data_directory.get_tracked_leak().status, data_directory.get_tracked_leak().fixed_in),
        (FindingStatus::Fixed, Some(create_build("f")))
    );
    assert_eq!(
        (data_directory.take_change_kinds(), data_directory.history.list_open_findings().unwrap()),
        (vec![Fixed], vec![])
    );

    // A revert restores the build on which the finding occurred.
    data_directory.record_walk("e", 9, [create_occurrence_event()]);
    let leak = data_directory.get_tracked_leak();
    assert_eq!((leak.status, leak.is_flaky()), (FindingStatus::Regressed, false));
    assert_eq!((leak.last_good, leak.first_bad), (Some(create_build("g")), Some(create_build("e"))));
    assert_eq!(data_directory.take_change_kinds(), [Regressed]);
}

#[test]
fn muting_and_unmuting_are_one_change_each() {
    let data_directory = DataDirectory::new();
    let create_muted_event = || Event::Finding(mute_finding(create_leak()).into());
    for (hour, event) in [
        create_occurrence_event(),
        create_muted_event(),
        create_muted_event(),
        create_occurrence_event(),
        create_occurrence_event(),
    ]
    .into_iter()
    .enumerate()
    {
        data_directory.record_walk("a", hour as i64, [event]);
    }
    assert_eq!(
        (data_directory.take_change_kinds(), data_directory.get_tracked_leak().status),
        (vec![Appeared, Muted, Unmuted], FindingStatus::Open)
    );
}

#[test]
fn a_flaky_finding_stays_open_until_a_new_build_passes_three_times() {
    let data_directory = DataDirectory::new();
    for hour in 0..20 {
        data_directory.record_walk(
            "a",
            hour,
            [if hour % 2 == 0 { create_occurrence_event() } else { create_not_reproduced_event() }],
        );
    }
    assert_eq!(data_directory.take_change_kinds(), [Appeared, Fixed, Regressed]);
    assert_eq!(
        (data_directory.get_tracked_leak().is_flaky(), data_directory.get_tracked_leak().first_bad),
        (true, Some(create_build("a")))
    );

    data_directory.record_walk("b", 20, [create_not_reproduced_event()]);
    data_directory.record_walk("b", 21, [create_not_reproduced_event()]);
    assert_eq!(data_directory.take_change_kinds(), []);
    data_directory.record_walk("b", 22, [create_not_reproduced_event()]);
    assert_eq!(data_directory.take_change_kinds(), [Fixed]);
}

#[test]
fn unfinished_and_discarded_runs_do_not_change_findings_or_totals() {
    let data_directory = DataDirectory::new();
    let evidence = data_directory.record_walk("a", 0, [create_occurrence_event()]);
    let original_findings_and_totals =
        (data_directory.history.list_findings().unwrap(), data_directory.history.get_totals().unwrap());
    let batch = data_directory.history.begin_batch(Some(&create_build("b"))).unwrap();
    let run = data_directory.history.begin_run(batch).unwrap();
    for event in [
        Event::Started(create_run_start("mixer")),
        create_not_reproduced_event(),
        Event::Finding(create_error().into()),
    ] {
        data_directory.history.record_event(run, &event).unwrap();
    }
    let directory = data_directory.create_run_directory(run, 10);
    assert_eq!(data_directory.history.list_findings().unwrap(), original_findings_and_totals.0);

    assert!(data_directory.history.discard_run(run).unwrap());
    assert!(data_directory.history.discard_run(data_directory.record_walk("b", 1, [])).unwrap());
    assert!(!data_directory.history.discard_run(evidence).unwrap());

    assert!(!directory.exists() && data_directory.history.read_batch(batch).unwrap().runs.is_empty());
    assert_eq!(
        (data_directory.history.list_findings().unwrap(), data_directory.history.get_totals().unwrap()),
        original_findings_and_totals
    );
    assert_eq!(data_directory.history.read_finding(&create_error().id).unwrap(), None);
}

#[test]
fn a_change_stays_pending_until_notified_and_keeps_its_snapshot() {
    let data_directory = DataDirectory::new();
    data_directory.record_walk("a", 0, [create_occurrence_event(), create_not_reproduced_event()]);
    let run = data_directory.record_walk("b", 1, [create_not_reproduced_event()]);
    data_directory.history.record_event(run, &Event::Finished { verdict: Verdict::Pass, seconds: 1.0 }).unwrap();

    let reopened_history = History::open(data_directory.get_path()).unwrap();
    let [appeared, fixed] = reopened_history.list_unnotified_changes().unwrap().try_into().unwrap();
    assert_eq!((appeared.finding.status, appeared.build), (FindingStatus::New, Some(create_build("a"))));
    reopened_history.mark_notified(appeared.sequence_number).unwrap();
    assert_eq!(data_directory.history.list_unnotified_changes().unwrap(), [fixed]);
    assert_eq!(reopened_history.get_totals().unwrap()["mixer"].get_run_count(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 24, ..Default::default() })]

    #[test]
    fn the_last_change_matches_the_status_and_one_build_makes_at_most_three_changes(occurrences in vec(any::<bool>(), 0..18)) {
        let data_directory = DataDirectory::new();
        for (hour, has_occurred) in [true].into_iter().chain(occurrences).enumerate() {
            data_directory.record_walk("a", hour as i64, [if has_occurred { create_occurrence_event() } else { create_not_reproduced_event() }]);
            prop_assert!(!has_occurred || data_directory.get_tracked_leak().status.is_open());
        }
        let change_kinds = data_directory.take_change_kinds();
        prop_assert!([Appeared, Fixed, Regressed].starts_with(&change_kinds), "{:?}", change_kinds);
        prop_assert_eq!(change_kinds.last() == Some(&Fixed), data_directory.get_tracked_leak().status == FindingStatus::Fixed);
    }
}
