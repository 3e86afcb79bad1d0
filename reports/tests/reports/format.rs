//! A history that an earlier version stored must open in every later one.

use std::path::Path;

use rusqlite::Connection;
use soakd_probes::{
    Counts, FindingKind::*, LatencyStats, ReasonCode, SampleWindow, ScreenshotResult, ScreenshotStatus, Verdict::*,
};
use soakd_reports::{BatchId, FindingStatus, History, RunId, write_report};
use tempfile::TempDir;

use crate::fixtures::*;

fn restore_history(dump: &str, directory: &Path) -> History {
    Connection::open(directory.join("history.sqlite")).unwrap().execute_batch(dump).unwrap();
    History::open(directory).unwrap()
}

#[test]
fn format_1_is_read_completely() {
    let directory = TempDir::new().unwrap();
    let history = restore_history(include_str!("../format-1.sql"), directory.path());

    let batch = history.read_batch(BatchId(1)).unwrap();

    let [mixer, editing, dense, playback, phone, sharing, killed] = batch.runs.as_slice() else { panic!("{batch:?}") };
    let verdicts: Vec<_> = batch.runs.iter().map(|run| run.verdict).collect();
    assert_eq!(verdicts, [Fail, Fail, Fail, Pass, Pass, Inconclusive, Inconclusive]);
    assert_eq!((batch.skipped[0].state.as_str(), batch.unstarted_runs.as_slice()), ("recording", &[RunId(9)][..]));

    assert_eq!(
        (&mixer.start, &mixer.walk, mixer.duration_seconds),
        (&create_run_start("mixer"), &Some(create_walk_stats()), Some(64.5))
    );
    assert_eq!((mixer.counter_windows.len(), mixer.counter_windows[0].min), (3, create_counts(0)));
    let min = Counts::from_fn(|metric| metric as i64);
    let max = Counts::from_fn(|metric| 100 + metric as i64);
    assert_eq!(killed.counter_windows, [SampleWindow { from_ms: 0, to_ms: 5000, sample_count: 75, min, max }]);

    assert_eq!(mixer.findings, [create_leak()]);
    assert_eq!(editing.findings[..2], [create_rule_violation(), create_error()]);
    assert_eq!([editing.findings[2].kind, dense.findings[0].kind], [Hang, Visual]);
    assert_eq!(phone.findings, [mute_finding(create_error())]);
    assert_eq!(
        dense.screenshots,
        [ScreenshotResult { regions: Vec::new(), ..create_screenshot("dense-score", ScreenshotStatus::Differs) }]
    );

    let transport = playback.walk.as_ref().unwrap().transport.unwrap();
    assert_eq!((transport.max_active_tick_count, transport.playback_start_count), (1, 20));
    assert_eq!(transport.latency, Some(LatencyStats { median_ms: 42.5, p95_ms: 71.0, max_ms: 88.0 }));
    assert_eq!(playback.value_series[0].name, "transport ticks");
    assert_eq!(playback.value_series[0].points, [(0, 1.0), (1000, 0.0)]);
    assert_eq!(playback.notes[0].text, "The `waveforms` cache grows to 200 entries and levels off.");
    assert_eq!(playback.notes[0].code, ReasonCode::Unclassified);
    assert_eq!(sharing.inconclusive_reasons[0].text, "Nothing answers at `http://localhost:4173`.");

    let tracked = history.list_findings().unwrap();
    let statuses: Vec<_> =
        tracked.iter().map(|finding| (finding.kind, finding.status, finding.occurrence_count)).collect();
    let expect_open = |kind| (kind, FindingStatus::Open, 1);
    assert_eq!(
        statuses,
        [
            expect_open(Hang),
            expect_open(Leak),
            expect_open(Rule),
            expect_open(Visual),
            (Error, FindingStatus::Muted, 2)
        ]
    );
    assert_eq!(
        (&tracked[1].trail, tracked[1].first_seen),
        (&create_leak().trail_path, "2030-01-15T09:31:04Z".parse().unwrap())
    );
    assert_eq!(history.read_finding(&create_leak().id).unwrap(), Some((create_leak(), create_run_start("mixer"))));
    assert_eq!(history.list_unnotified_changes().unwrap(), []);
    assert_eq!(history.get_totals().unwrap().values().map(|total| total.get_run_count()).sum::<u64>(), 6);

    assert!(write_report(&batch, directory.path()).unwrap().is_file());
    assert_eq!(history.begin_run(history.begin_batch(None).unwrap()).unwrap(), RunId(10));
}
