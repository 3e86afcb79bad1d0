//! Recording events in the history, and opening it.

use std::{assert_matches, fs, path::Path, sync::Barrier, thread};

use rusqlite::Connection;
use soakd_probes::{Counts, Event, Metric, Reason, ReasonCode, RunStart, Sample, SampleWindow, Verdict};
use soakd_reports::{BatchId, History, HistoryError};
use tempfile::TempDir;

use crate::fixtures::*;

#[test]
fn recorded_events_are_read_back() {
    let start = RunStart { seed: u64::MAX, ..create_run_start("mixer") };
    let counts = Counts::from_fn(|metric| metric as i64);
    let create_value_event = |at_ms, value| Event::SeriesPoint { name: "notes".into(), at_ms, value };
    let events = vec![
        Event::Started(start.clone()),
        Event::Sample(Sample { at_ms: 40, step: 6, counts }),
        create_value_event(10, 6.0),
        create_value_event(20, f64::NAN),
        create_value_event(30, 5.5),
        Event::WalkFinished(create_walk_stats()),
        Event::Finding(create_leak().into()),
        create_note_event("a note"),
        create_inconclusive_event("a reason"),
        Event::Finished { verdict: Verdict::Fail, seconds: 2.5 },
    ];

    let run = DataDirectory::new().record_batch([events]).runs.remove(0);

    assert_eq!(
        (run.start, run.verdict, run.duration_seconds, run.walk),
        (start, Verdict::Fail, Some(2.5), Some(create_walk_stats()))
    );
    assert_eq!(
        run.counter_windows,
        [SampleWindow { from_ms: 40, to_ms: 40, sample_count: 1, min: counts, max: counts }]
    );
    assert_eq!(run.value_series[0].points, [(10, 6.0), (30, 5.5)]);
    assert_eq!(run.findings, [create_leak()]);
    assert_eq!(run.notes, [Reason::new(ReasonCode::ResidualState, "a note")]);
    assert_eq!(run.inconclusive_reasons, [Reason::new(ReasonCode::RunAborted, "a reason")]);
}

#[test]
fn a_batch_has_the_most_severe_verdict_of_its_runs() {
    let data_directory = DataDirectory::new();
    let get_verdict = |runs: &[Vec<Event>]| data_directory.record_batch(runs.to_vec()).get_verdict();
    assert_eq!(get_verdict(&[create_passing_run("a"), create_skipped_run("b")]), Verdict::Pass);
    assert_eq!(get_verdict(&[create_passing_run("a"), create_unreachable_run("b")]), Verdict::Inconclusive);
    assert_eq!(get_verdict(&[create_failing_run("a", [create_leak()]), create_unreachable_run("b")]), Verdict::Fail);
    assert_eq!(get_verdict(&[create_passing_run("a"), Vec::new()]), Verdict::Inconclusive);
    assert_eq!(get_verdict(&[create_skipped_run("a")]), Verdict::Inconclusive);
    assert_eq!(get_verdict(&[]), Verdict::Inconclusive);
}

#[test]
fn a_killed_run_keeps_its_events_and_is_inconclusive() {
    let data_directory = DataDirectory::new();
    let mut events = create_passing_run("home");
    events.pop();
    let batch = data_directory.record_batch([events]).id;
    // A kill leaves the files as they are while the history is open.
    let copy = TempDir::new().unwrap();
    for name in ["history.sqlite", "history.sqlite-wal"] {
        fs::copy(data_directory.get_path().join(name), copy.path().join(name)).unwrap();
    }

    let run = History::open(copy.path()).unwrap().read_batch(batch).unwrap().runs.remove(0);

    assert_eq!((run.verdict, run.counter_windows.len(), run.screenshots.len()), (Verdict::Inconclusive, 121, 1));
    assert_eq!(run.inconclusive_reasons[0].code, ReasonCode::Interrupted);
}

#[test]
fn an_unknown_batch_is_an_error() {
    assert_matches!(DataDirectory::new().history.read_batch(BatchId(9)), Err(HistoryError::NoSuchBatch { .. }));
}

#[test]
fn several_writers_can_create_and_fill_one_history_at_once() {
    const WRITER_COUNT: usize = 6;
    let directory = TempDir::new().unwrap();
    let barrier = Barrier::new(WRITER_COUNT);
    let record_run = || {
        barrier.wait();
        let history = History::open(directory.path()).unwrap();
        let batch = history.begin_batch(None).unwrap();
        let run = history.begin_run(batch).unwrap();
        create_playback_run().iter().for_each(|event| history.record_event(run, event).unwrap());
        let stored_run = history.read_batch(batch).unwrap().runs.remove(0);
        assert_eq!(
            (stored_run.verdict, stored_run.counter_windows.len(), stored_run.value_series.len()),
            (Verdict::Pass, 121, 2)
        );
        run.0
    };

    let mut runs = thread::scope(|scope| {
        [(); WRITER_COUNT].map(|()| scope.spawn(record_run)).map(|writer| writer.join().unwrap())
    });

    runs.sort_unstable();
    assert_eq!(runs, [1, 2, 3, 4, 5, 6]);
}

/// Returns the error of opening a history that `corrupt` has modified, and asserts that opening did not change the
/// file.
fn get_open_error(corrupt: impl FnOnce(&Path)) -> String {
    let directory = TempDir::new().unwrap();
    let file = directory.path().join("history.sqlite");
    drop(History::open(directory.path()).unwrap());
    corrupt(&file);
    let original_bytes = fs::read(&file).unwrap();
    let error = History::open(directory.path()).unwrap_err().to_string();
    assert!(fs::read(&file).unwrap() == original_bytes, "the file was changed");
    assert!(error.contains("history.sqlite"), "{error}");
    error
}

#[test]
fn a_newer_foreign_or_damaged_database_is_rejected_unmodified() {
    let get_error_after_sql = |sql| get_open_error(|file| Connection::open(file).unwrap().execute_batch(sql).unwrap());
    let get_error_after_edit = |edit: fn(&mut Vec<u8>)| {
        get_open_error(|file| {
            let mut bytes = fs::read(file).unwrap();
            edit(&mut bytes);
            fs::write(file, bytes).unwrap();
        })
    };
    assert!(
        get_error_after_sql("PRAGMA journal_mode = DELETE; PRAGMA user_version = 99")
            .contains("newer soakd (format 99")
    );
    assert!(get_error_after_sql("PRAGMA application_id = 0; PRAGMA user_version = 0").contains("not a history"));
    assert!(get_error_after_edit(|bytes| bytes.fill(b'x')).contains("damaged"));
    assert!(get_error_after_edit(|bytes| bytes.truncate(10_000)).contains("damaged"));
    assert!(get_error_after_edit(|bytes| bytes[20_000..30_000].fill(0xff)).contains("damaged"));
}

#[test]
fn a_step_with_five_charted_values_costs_under_200_bytes() {
    const STEP_COUNT: u64 = 3000;
    let directory = TempDir::new().unwrap();
    let get_file_size = || fs::metadata(directory.path().join("history.sqlite")).unwrap().len();
    drop(History::open(directory.path()).unwrap());
    let empty_size = get_file_size();

    let history = History::open(directory.path()).unwrap();
    let run = history.begin_run(history.begin_batch(None).unwrap()).unwrap();
    for step in 0..STEP_COUNT {
        let at_ms = step * 7;
        for name in ["a", "b", "c", "d", "e"] {
            history
                .record_event(run, &Event::SeriesPoint { name: name.into(), at_ms, value: step as f64 / 7.0 })
                .unwrap();
        }
        if step % 10 == 0 {
            let mut counts = create_counts(step as i64);
            counts[Metric::HiddenNodes] = 230;
            history.record_event(run, &Event::Sample(Sample { at_ms, step, counts })).unwrap();
        }
    }
    drop(history);

    let bytes_per_step = (get_file_size() - empty_size) / STEP_COUNT;
    assert!((1..200).contains(&bytes_per_step), "{bytes_per_step} bytes");
}
