//! Rolling up and pruning.

use std::fs;

use soakd_probes::{Event, Metric, Sample};
use soakd_reports::{BatchId, History, MaintenanceResult, RunId, write_report};

use crate::fixtures::*;

const MB: u64 = 1_000_000;

/// Runs the maintenance until no work remains, however slow the machine.
fn run_all_maintenance(history: &History, at_hour: i64, max_bytes: u64) -> MaintenanceResult {
    std::iter::repeat_with(|| history.run_maintenance(get_time_at_hour(at_hour), max_bytes).unwrap())
        .find(|result| !result.has_remaining_work)
        .unwrap()
}

fn create_many_samples() -> impl Iterator<Item = Event> {
    (0..5000).flat_map(|step| {
        let leaked_count = if step == 3333 { 9000 } else { step % 7 };
        let (at_ms, name) = (step as u64 * 10, "notes".to_owned());
        [
            Event::Sample(Sample { at_ms, step: step as u64, counts: create_counts(leaked_count) }),
            Event::SeriesPoint { name, at_ms, value: leaked_count as f64 },
        ]
    })
}

#[test]
fn old_samples_roll_up_without_losing_a_peak_and_the_file_shrinks() {
    let data_directory = DataDirectory::new();
    data_directory.record_walk("a", 0, create_many_samples());
    let get_file_size = || data_directory.get_path().join("history.sqlite").metadata().unwrap().len();
    let measure_after = |hours| {
        run_all_maintenance(&data_directory.history, hours, u64::MAX);
        let run = data_directory.history.read_batch(BatchId(1)).unwrap().runs.remove(0);
        assert_eq!(
            run.counter_windows.iter().map(|window| window.max[Metric::Nodes]).max(),
            Some(create_counts(9000)[Metric::Nodes])
        );
        assert_eq!(run.counter_windows.iter().map(|window| window.sample_count).sum::<u32>(), 5000);
        assert!(run.value_series[0].points.contains(&(33_330, 9000.0)));
        (run.counter_windows.len(), get_file_size())
    };

    let (fresh, after_days, after_weeks) = (measure_after(1), measure_after(72), measure_after(400));

    assert_eq!([fresh.0, after_days.0, after_weeks.0], [400, 60, 12]);
    assert!(after_days.1 < fresh.1 / 2, "{fresh:?} {after_days:?}");
}

#[test]
fn pruning_removes_old_passing_runs_first_and_never_the_evidence_of_open_findings() {
    let data_directory = DataDirectory::new();
    let create_finding_events = |finding| vec![Event::Finding(Box::new(finding))];
    let events = [
        create_finding_events(create_error()),
        create_finding_events(create_leak()),
        create_finding_events(create_leak()),
        vec![],
        vec![Event::FindingNotReproduced(create_error().id)],
        vec![],
    ];
    let runs: Vec<_> =
        events.into_iter().zip(0..).map(|(events, hour)| data_directory.record_walk("a", hour, events)).collect();
    let directories: Vec<_> = runs.iter().map(|run| data_directory.create_run_directory(*run, MB)).collect();
    let report_path =
        write_report(&data_directory.history.read_batch(BatchId(4)).unwrap(), data_directory.get_path()).unwrap();
    let candidate_path = data_directory.get_path().join("candidates/home.png");
    fs::create_dir(data_directory.get_path().join("candidates"))
        .and_then(|()| fs::write(&candidate_path, "screenshot"))
        .unwrap();
    let list_kept_runs = |max_bytes| {
        let bytes = run_all_maintenance(&data_directory.history, 9, max_bytes).data_directory_bytes;
        let kept: Vec<_> = (0..directories.len()).filter(|index| directories[*index].exists()).collect();
        assert!((kept.len() as u64 * MB..kept.len() as u64 * MB + MB / 2).contains(&bytes), "{bytes} in {kept:?}");
        kept
    };

    assert_eq!(list_kept_runs(7 * MB), [0, 1, 2, 3, 4, 5]);
    assert_eq!(list_kept_runs(5 * MB), [0, 1, 2, 5]);
    assert_eq!(list_kept_runs(3 * MB), [0, 2]);
    assert_eq!(list_kept_runs(0), [2]);

    assert!(candidate_path.exists() && !report_path.exists());
    assert_eq!(data_directory.history.read_finding(&create_leak().id).unwrap().unwrap().0, create_leak());
    assert_eq!(
        (
            data_directory.history.read_finding(&create_error().id).unwrap(),
            data_directory.history.list_findings().unwrap().len()
        ),
        (None, 2)
    );
    assert_eq!(data_directory.history.get_totals().unwrap()["mixer"].get_run_count(), 6);
    assert_eq!(
        data_directory.history.list_latest_runs("mixer", 9).unwrap().iter().filter(|run| !run.has_details).count(),
        5
    );
}

#[test]
fn runs_of_another_command_are_kept_until_it_exits() {
    let data_directory = DataDirectory::new();
    let other_history = History::open(data_directory.get_path()).unwrap();
    let batch = other_history.begin_batch(Some(&create_build("a"))).unwrap();
    let record_run = |events: &[Event]| -> RunId {
        let run = other_history.begin_run(batch).unwrap();
        events.iter().for_each(|event| other_history.record_event(run, event).unwrap());
        run
    };
    let directories =
        [record_run(&create_passing_run("done")), record_run(&[Event::Started(create_run_start("going"))])]
            .map(|run| data_directory.create_run_directory(run, 10));

    run_all_maintenance(&data_directory.history, 9999, 0);
    assert_eq!(directories.each_ref().map(|directory| directory.exists()), [true; 2]);
    drop(other_history);
    run_all_maintenance(&data_directory.history, 9999, 0);
    assert_eq!(directories.map(|directory| directory.exists()), [false; 2]);
}

#[test]
fn summaries_of_pruned_runs_are_bounded_and_totals_keep_them() {
    let data_directory = DataDirectory::new();
    let runs: Vec<_> = (0..1020).map(|hour| data_directory.record_walk("a", hour, [])).collect();

    run_all_maintenance(&data_directory.history, 0, 0);

    let summaries = data_directory.history.list_latest_runs("mixer", 2000).unwrap();
    assert_eq!((summaries.len(), summaries[999].run), (1000, runs[20]));
    assert_eq!(data_directory.history.get_totals().unwrap()["mixer"].get_run_count(), 1020);
}

#[test]
fn a_second_connection_prunes_its_own_commands_runs() {
    let data_directory = DataDirectory::new();
    let second_connection = data_directory.history.reopen().unwrap();
    let directory = data_directory.create_run_directory(data_directory.record_walk("a", 0, []), 10);

    run_all_maintenance(&second_connection, 9999, 0);

    assert!(!directory.exists());
}
