//! A month of `soakd watch` on an app of twelve states, with a new build every few hours and bugs that come and go.

use std::{error::Error, fs, path::Path};

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use soakd_probes::*;
use soakd_reports::{Build, History, RunId};

use crate::fixtures;

pub const STATES: [&str; 12] = [
    "mixer",
    "keyboard-editing",
    "playback",
    "dense-score",
    "pointer-editing",
    "eight-bars",
    "sixteen-bars",
    "empty-score",
    "settings",
    "phone",
    "sharing",
    "Library / Search",
];
const MONTH: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_BUILD_COUNT: u64 = 240;
const SAMPLE_INTERVAL_MS: u64 = 66;
/// `(period in runs, sample count)`: a run of hours, and one just too short to be read from its windows. With these,
/// runs average 250 samples.
const LONG_RUNS: [(u64, u64); 2] = [(2000, 110_000), (1000, 30_000)];
const SHORT_RUN_SAMPLE_COUNT: u64 = 181;

/// One bug, and the builds that have it, counted back from the last.
struct Bug {
    state: &'static str,
    finding: Finding,
    builds_ago: Vec<u64>,
}

fn create_bugs(build_count: u64) -> Vec<Bug> {
    let create_bug = |state, finding, builds_ago: &[u64]| Bug { state, finding, builds_ago: builds_ago.into() };
    let visual_finding = fixtures::create_visual_run("dense-score").into_iter().find_map(|event| match event {
        Event::Finding(finding) => Some(*finding),
        _ => None,
    });
    let mut bugs = vec![
        create_bug("mixer", fixtures::create_leak(), &[0, 1, 2]),
        create_bug("keyboard-editing", fixtures::create_rule_violation(), &[0, 4, 5]),
        create_bug("phone", fixtures::mute_finding(fixtures::create_error()), &[0, 1, 2, 3, 4]),
    ];
    bugs.extend(visual_finding.map(|visual_finding| create_bug("dense-score", visual_finding, &[2, 3])));
    for age in 6..build_count {
        let finding = if age % 3 == 0 { fixtures::create_leak() } else { fixtures::create_error() };
        let finding = Finding { id: format!("{}-{age:010x}", finding.kind), ..finding };
        bugs.push(create_bug(STATES[age as usize % STATES.len()], finding, &[age, age + 1]));
    }
    bugs
}

/// Records `run_count` runs that end at `now`. Returns the longest ones and the last.
pub fn simulate_month(directory: &Path, run_count: u64, now: Timestamp) -> Result<Vec<RunId>, Box<dyn Error>> {
    let history = History::open(directory)?;
    let db = Connection::open(directory.join("history.sqlite"))?;
    db.execute_batch("PRAGMA synchronous = OFF")?;
    for name in ["before.png", "after.png", "difference.png"] {
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/screenshots").join(name), directory.join(name))?;
    }
    let build_count = (run_count / STATES.len() as u64).clamp(1, MAX_BUILD_COUNT);
    let bugs = create_bugs(build_count);
    let mut sampled_runs = Vec::new();
    for age in (0..run_count).rev() {
        let builds_ago = age * build_count / run_count;
        let create_hash = |salt: u64| format!("{:016x}", (builds_ago + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let run = history
            .begin_run(history.begin_batch(Some(&Build { id: create_hash(1), commit: Some(create_hash(1000)) }))?)?;
        let state = STATES[age as usize % STATES.len()];
        // The last run of `playback` is a long one, so that its state's page has the most to read.
        let long_run = LONG_RUNS.iter().find(|(period, _)| run_count >= *period && age % period == 2);
        let sample_count = long_run.map_or(SHORT_RUN_SAMPLE_COUNT, |(_, sample_count)| *sample_count);
        let seconds = (sample_count * SAMPLE_INTERVAL_MS) as f64 / 1000.0;
        let started_at = now - MONTH.mul_f64(age as f64 / run_count as f64) - SignedDuration::from_secs_f64(seconds);

        let (present_bugs, absent_bugs): (Vec<_>, Vec<_>) =
            bugs.iter().filter(|bug| bug.state == state).partition(|bug| bug.builds_ago.contains(&builds_ago));
        let has_leak = present_bugs.iter().any(|bug| bug.finding.kind == FindingKind::Leak);
        history.record_event(
            run,
            &Event::Started(RunStart { started_at, seed: age, ..fixtures::create_run_start(state) }),
        )?;
        insert_samples(&db, run, sample_count, has_leak, state == "playback")?;
        let just_fixed_bugs = absent_bugs.iter().filter(|bug| bug.builds_ago.contains(&(builds_ago + 1)));
        let mut events: Vec<_> =
            just_fixed_bugs.map(|bug| Event::FindingNotReproduced(bug.finding.id.clone())).collect();
        events.extend(create_final_events(state, age, sample_count, seconds, &present_bugs));
        events.iter().try_for_each(|event| history.record_event(run, event))?;
        if (long_run.is_some() && age < LONG_RUNS[0].0) || age == 0 {
            sampled_runs.push(run);
        }
    }
    Ok(sampled_runs)
}

fn create_final_events(state: &str, age: u64, sample_count: u64, seconds: f64, bugs: &[&Bug]) -> Vec<Event> {
    let p95_ms = 60.0 + (age * 7919 % 23) as f64;
    let latency = Some(LatencyStats { median_ms: 42.0, p95_ms, max_ms: 90.0 });
    let transport =
        (state == "playback").then_some(TransportStats { max_active_tick_count: 1, playback_start_count: 20, latency });
    let has_visual_change = bugs.iter().any(|bug| bug.finding.kind == FindingKind::Visual);
    let mut events = vec![
        Event::WalkFinished(WalkStats {
            step_count: sample_count * 10 + age % 97,
            seconds,
            transport,
            ..fixtures::create_walk_stats()
        }),
        Event::Screenshot(fixtures::create_screenshot(
            state,
            if has_visual_change { ScreenshotStatus::Differs } else { ScreenshotStatus::Matches },
        )),
    ];
    events.extend(bugs.iter().map(|bug| Event::Finding(bug.finding.clone().into())));
    if age % 500 == 8 {
        let text = "The Save button overlaps the last row of the form.".into();
        events.push(Event::Annotation(ModelAnnotation { text, screenshot_path: "after.png".into() }));
    }
    let verdict = if bugs.iter().any(|bug| bug.finding.mute_reason.is_none()) {
        Verdict::Fail
    } else if state == "sharing" && age / 150 % 7 == 3 {
        events.push(fixtures::create_inconclusive_event("The walk reached only one screen."));
        Verdict::Inconclusive
    } else {
        Verdict::Pass
    };
    events.push(Event::Finished { verdict, seconds });
    events
}

/// Inserts in bulk, since ten million events with one commit each would take minutes.
fn insert_samples(
    db: &Connection,
    RunId(run): RunId,
    sample_count: u64,
    has_leak: bool,
    has_transport: bool,
) -> rusqlite::Result<()> {
    db.prepare_cached(
        "WITH RECURSIVE ticks (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM ticks LIMIT ?2)
         INSERT INTO samples
         SELECT ?1, i * ?3, i * 10, 840 + 90 * panels + 28 * leaked + drift, 610, 0, 64 + 12 * panels + 2 * leaked, 1,
             2400000 + 40000 * panels + 3500 * leaked + 4000 * drift, 48000, i / 15 % 2, 0, 0, 0, 0, 0
         FROM (SELECT i, (i / 6 * (i / 6) + ?1) % 23 / 8 AS panels, ?4 * i / (4 + ?1 % 5 / 3) AS leaked,
                   ?1 * 7919 % 11 * i / ?2 AS drift FROM ticks)",
    )?
    .execute((run, sample_count, SAMPLE_INTERVAL_MS, has_leak))?;
    let other_columns =
        "610, 610, 0, 0, min(listeners), max(listeners), 1, 1, min(heap), max(heap), 48000, 48000, 0, 1";
    db.prepare_cached(&format!(
        "INSERT INTO windows SELECT run, min(at_ms), max(at_ms), count(*), min(nodes), max(nodes), {other_columns}{}
         FROM samples WHERE run = ? GROUP BY at_ms / 5000",
        ", 0, 0".repeat(5),
    ))?
    .execute([run])?;
    let values = [("transport ticks", "step / 100 % 2"), ("transport latency (ms)", "30 + step * step / 100 % 59")];
    for (name, value) in values.iter().filter(|_| has_transport) {
        let series = db.prepare_cached("INSERT INTO series (run, name) VALUES (?, ?)")?.insert((run, name))?;
        let points =
            format!("INSERT INTO points SELECT ?, at_ms, {value} FROM samples WHERE run = ? AND step % 100 = 0");
        db.execute(&points, (series, run))?;
    }
    Ok(())
}
