//! Example runs like those of a real app, and a data directory to record them in.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use soakd_probes::*;
use soakd_reports::{Batch, Build, History, RunId, write_report};
use tempfile::TempDir;

pub struct DataDirectory {
    pub history: History,
    directory: TempDir,
}

impl DataDirectory {
    /// A new history, beside the screenshots that the fixtures refer to.
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        for name in ["before.png", "after.png", "difference.png"] {
            let screenshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/screenshots");
            fs::copy(screenshots.join(name), directory.path().join(name)).unwrap();
        }
        Self { history: History::open(directory.path()).unwrap(), directory }
    }

    pub fn get_path(&self) -> &Path {
        self.directory.path()
    }

    /// Records each list of events as a run of a new batch, and reads the batch back.
    pub fn record_batch(&self, runs: impl IntoIterator<Item = Vec<Event>>) -> Batch {
        let batch = self.history.begin_batch(None).unwrap();
        for events in runs {
            let run = self.history.begin_run(batch).unwrap();
            events.iter().for_each(|event| self.history.record_event(run, event).unwrap());
        }
        self.history.read_batch(batch).unwrap()
    }

    /// Records a walk of `mixer` on `build_id` at `at_hour`, with the verdict that follows from `events`.
    pub fn record_walk(&self, build_id: &str, at_hour: i64, events: impl IntoIterator<Item = Event>) -> RunId {
        let run = self.history.begin_run(self.history.begin_batch(Some(&create_build(build_id))).unwrap()).unwrap();
        let start_events = [
            Event::Started(RunStart { started_at: get_time_at_hour(at_hour), ..create_run_start("mixer") }),
            Event::WalkFinished(create_walk_stats()),
        ];
        let mut verdict = Verdict::Pass;
        for event in start_events.into_iter().chain(events) {
            verdict = verdict.max(match &event {
                Event::Finding(finding) if finding.mute_reason.is_none() => Verdict::Fail,
                Event::Inconclusive(_) => Verdict::Inconclusive,
                _ => Verdict::Pass,
            });
            self.history.record_event(run, &event).unwrap();
        }
        self.history.record_event(run, &Event::Finished { verdict, seconds: 60.0 }).unwrap();
        run
    }

    /// Creates the directory of `run`, with a file of `bytes` bytes.
    pub fn create_run_directory(&self, run: RunId, bytes: u64) -> PathBuf {
        let directory = self.get_path().join("runs").join(run.to_string());
        fs::create_dir_all(&directory).unwrap();
        fs::write(directory.join("trail.jsonl"), vec![b'\n'; bytes as usize]).unwrap();
        directory
    }

    pub fn render_report(&self, batch: &Batch) -> String {
        fs::read_to_string(write_report(batch, self.get_path()).unwrap()).unwrap()
    }
}

pub fn create_build(id: &str) -> Build {
    Build { id: id.into(), commit: Some(format!("{id}0ffee")) }
}

/// The time `hours` hours after the start of the example runs.
pub fn get_time_at_hour(hours: i64) -> Timestamp {
    create_run_start("").started_at + SignedDuration::from_hours(hours)
}

pub fn create_note_event(text: &str) -> Event {
    Event::Note(Reason::new(ReasonCode::ResidualState, text))
}

pub fn create_inconclusive_event(text: &str) -> Event {
    Event::Inconclusive(Reason::new(ReasonCode::RunAborted, text))
}

pub fn to_strings<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(str::to_owned).into()
}

pub fn create_run_start(state: &str) -> RunStart {
    RunStart {
        state: state.into(),
        url: format!("http://localhost:4173/editor?score={state}"),
        seed: 7,
        started_at: "2030-01-15T09:30:00Z".parse().unwrap(),
        trail_path: "runs/1/trail.jsonl".into(),
        command: format!("soakd run --config app/soakd.toml --state {state} --seed 7"),
        config_flag: " --config app/soakd.toml".into(),
        node_limit: WindowGrowthLimit { max_growth: 2000, window_ms: 30_000 },
        listener_limit: WindowGrowthLimit { max_growth: 500, window_ms: 5000 },
        unchecked_kinds: Vec::new(),
    }
}

/// The counters of a page that has leaked `leaked_count` times.
pub fn create_counts(leaked_count: i64) -> Counts {
    Counts::from_fn(|metric| match metric {
        Metric::Nodes => 840 + 28 * leaked_count,
        Metric::VisibleNodes => 610,
        Metric::Listeners => 64 + 2 * leaked_count,
        Metric::Documents => 1,
        Metric::Heap => 2_400_000 + 3500 * leaked_count,
        Metric::Buffers => 48_000,
        _ => 0,
    })
}

pub fn create_walk_stats() -> WalkStats {
    WalkStats {
        browser: "HeadlessChrome/156.0.8078.159".into(),
        step_count: 8812,
        seconds: 60.0,
        sampling_seconds: 4.25,
        screen_count: 214,
        coverage: Coverage {
            labels_requiring_writes: Vec::new(),
            reached_labels: to_strings([
                "button Details",
                "button Play",
                "button Stop",
                "grid Notes",
                "slider Tempo",
                "tab Mixer",
            ]),
            never_reached_labels: to_strings(["button Export MIDI", "link Help"]),
            withheld_labels: to_strings(["button Clear score", "button Delete track"]),
        },
        transport: None,
    }
}

pub fn create_screenshot(state: &str, status: ScreenshotStatus) -> ScreenshotResult {
    let differs = status == ScreenshotStatus::Differs;
    ScreenshotResult {
        name: format!("{state}/start@1024x768"),
        viewport: "1024x768".into(),
        status,
        screenshot_path: "after.png".into(),
        baseline_path: differs.then(|| "before.png".into()),
        diff_path: differs.then(|| "difference.png".into()),
        regions: if differs { vec![[120, 96, 48, 12]] } else { Vec::new() },
        masks: Vec::new(),
        changes: if differs { to_strings(["48×12 at 120, 96 changed colour"]) } else { Vec::new() },
    }
}

/// The events of a 60 s walk, with `extra_events` before its end. The counters grow if `verdict` is `Fail`.
pub fn create_run_events(state: &str, verdict: Verdict, extra_events: impl IntoIterator<Item = Event>) -> Vec<Event> {
    let samples = (0..=120).map(|index| {
        let mut counts = create_counts(if verdict == Verdict::Fail { index * index / 100 } else { 0 });
        let open_panels = index * index % 23 / 8;
        counts[Metric::Nodes] += 90 * open_panels;
        counts[Metric::Listeners] += 12 * open_panels;
        counts[Metric::Heap] += 40_000 * open_panels;
        counts[Metric::Intervals] = index / 15 % 2;
        Event::Sample(Sample { at_ms: index as u64 * 500, step: index as u64 * 73, counts })
    });
    let mut events = vec![Event::Started(create_run_start(state))];
    events.extend(samples.chain([Event::WalkFinished(create_walk_stats())]).chain(extra_events));
    events.push(Event::Finished { verdict, seconds: 64.5 });
    events
}

pub fn create_passing_run(state: &str) -> Vec<Event> {
    create_run_events(state, Verdict::Pass, [Event::Screenshot(create_screenshot(state, ScreenshotStatus::Matches))])
}

pub fn create_failing_run(state: &str, findings: impl IntoIterator<Item = Finding>) -> Vec<Event> {
    create_run_events(state, Verdict::Fail, findings.into_iter().map(|finding| Event::Finding(finding.into())))
}

pub fn create_playback_run() -> Vec<Event> {
    let latency = LatencyStats { median_ms: 42.5, p95_ms: 71.0, max_ms: 88.0 };
    let transport = TransportStats { max_active_tick_count: 1, playback_start_count: 20, latency: Some(latency) };
    let create_value_event =
        |name: &str, at_ms, value: u64| Event::SeriesPoint { name: name.into(), at_ms, value: value as f64 };
    let values = (0..20).flat_map(|start| {
        [
            create_value_event("transport ticks", start * 3000, 1),
            create_value_event("transport latency (ms)", start * 3000 + 50, 30 + start * start % 59),
            create_value_event("transport ticks", start * 3000 + 1000 + start % 4 * 400, 0),
        ]
    });
    let final_events = [
        Event::WalkFinished(WalkStats { transport: Some(transport), ..create_walk_stats() }),
        Event::Screenshot(create_screenshot("playback", ScreenshotStatus::New)),
        create_note_event("The `waveforms` cache grows to 200 entries and levels off."),
    ];
    create_run_events("playback", Verdict::Pass, values.chain(final_events))
}

pub fn create_unreachable_run(state: &str) -> Vec<Event> {
    vec![
        Event::Started(create_run_start(state)),
        create_inconclusive_event("Nothing answers at `http://localhost:4173`."),
        Event::Finished { verdict: Verdict::Inconclusive, seconds: 0.5 },
    ]
}

pub fn create_skipped_run(state: &str) -> Vec<Event> {
    vec![Event::Skipped { state: state.into(), reason: "Needs a MIDI device".into() }]
}

pub fn create_finding(kind: FindingKind, summary: &str, evidence: Evidence) -> Finding {
    Finding {
        id: format!("{kind}-3fa9c01b7e"),
        kind,
        summary: summary.into(),
        evidence,
        trail_path: format!("runs/1/{kind}.jsonl").into(),
        steps: to_strings(["Click Mixer", "Click Details", "Click Close"]),
        loop_start_index: None,
        reproduction_rate: ReproductionRate { reproduced_count: 3, attempt_count: 3 },
        trace: Vec::new(),
        mute_reason: None,
    }
}

pub fn create_trace_step(action: &str, note_count: u32) -> TraceStep {
    TraceStep {
        action: action.into(),
        values: vec![("notes".into(), note_count.to_string()), ("tool".into(), "\"select\"".into())],
        console_messages: if action.ends_with("Details") { to_strings(["panel: mounted"]) } else { Vec::new() },
        screenshot_path: Some("before.png".into()),
    }
}

pub fn create_leak() -> Finding {
    let evidence = LeakEvidence {
        growth: vec![(Metric::Nodes, 28.0), (Metric::Listeners, 2.0), (Metric::Heap, 3500.0)],
        samples: (0..=12)
            .map(|index| IterationSample { iteration_count: index * 50, counts: create_counts(i64::from(index) * 50) })
            .collect(),
        cause: Some(LeakCause {
            retainer: "the `resize` listener on window, added at panel.js:12".into(),
            stack: to_strings(["openPanel (panel.js:12)", "onDetails (toolbar.js:48)"]),
            retainer_path: to_strings([
                "window",
                "resize listener",
                "closure layout",
                "detached <div class=\"panel\">",
            ]),
        }),
    };
    let summary = "Click Details, click Close: leaks 28 nodes, 2 listeners and 3.5 kB a repeat, steady over 600 repeats. \
                   Held by the `resize` listener on window, added at panel.js:12.";
    Finding {
        loop_start_index: Some(1),
        trace: ["Open", "Click Mixer", "Click Details", "Click Close"]
            .map(|action| create_trace_step(action, 6))
            .into(),
        ..create_finding(FindingKind::Leak, summary, Evidence::Leak(evidence))
    }
}

pub fn create_rule_violation() -> Finding {
    let values = vec![("before.notes".into(), "6".into()), ("now.notes".into(), "5".into())];
    let evidence = Evidence::Rule { condition: "now.notes === before.notes".into(), values };
    Finding {
        steps: to_strings(["Press ArrowUp"]),
        trace: vec![create_trace_step("Open", 6), create_trace_step("Press ArrowUp", 5)],
        ..create_finding(FindingKind::Rule, "The rule `notes are conserved` broke after ArrowUp.", evidence)
    }
}

pub fn create_error() -> Finding {
    let evidence = Evidence::Error {
        stack: to_strings(["moveNote (grid.js:88)", "onKey (grid.js:31)"]),
        occurrence_count: 14,
        message: None,
    };
    create_finding(FindingKind::Error, "TypeError: Cannot read properties of null (reading 'pitch')", evidence)
}

pub fn create_visual_run(state: &str) -> Vec<Event> {
    let screenshot = create_screenshot(state, ScreenshotStatus::Differs);
    let evidence = Evidence::Visual { screenshot_name: screenshot.name.clone() };
    let summary = "The opening screen differs from its baseline in 1 region.";
    let finding = Finding {
        steps: Vec::new(),
        reproduction_rate: ReproductionRate::default(),
        ..create_finding(FindingKind::Visual, summary, evidence)
    };
    create_run_events(state, Verdict::Fail, [Event::Screenshot(screenshot), Event::Finding(finding.into())])
}

pub fn mute_finding(finding: Finding) -> Finding {
    Finding { mute_reason: Some("Fixed in the next release of the grid".into()), ..finding }
}

/// Twelve states, with every kind of evidence and of outcome.
pub fn create_mixed_runs() -> Vec<Vec<Event>> {
    let hang = create_finding(FindingKind::Hang, "The page did not answer for 10 s.", Evidence::None);
    let mut runs = vec![
        create_failing_run("mixer", [create_leak()]),
        create_failing_run("keyboard-editing", [create_rule_violation(), create_error(), hang]),
        create_visual_run("dense-score"),
        create_playback_run(),
        create_run_events("phone", Verdict::Pass, [Event::Finding(mute_finding(create_error()).into())]),
        create_unreachable_run("sharing"),
        create_skipped_run("recording"),
    ];
    runs.extend(["pointer-editing", "eight-bars", "sixteen-bars", "empty-score", "settings"].map(create_passing_run));
    runs
}
