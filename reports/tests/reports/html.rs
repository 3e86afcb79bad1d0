//! The HTML report of a batch.

use std::{env, fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use soakd_probes::{Event, Finding, ScreenshotResult, ScreenshotStatus, Verdict};
use soakd_reports::write_report;

use crate::fixtures::*;

/// Set `SOAKD_SAMPLE_REPORTS` to a directory to save each report there for inspection.
fn render_report(name: &str, runs: impl IntoIterator<Item = Vec<Event>>) -> String {
    let data_directory = DataDirectory::new();
    let html = data_directory.render_report(&data_directory.record_batch(runs));
    if let Some(directory) = env::var_os("SOAKD_SAMPLE_REPORTS") {
        fs::write(Path::new(&directory).join(format!("{name}.html")), &html).unwrap();
    }
    html
}

#[track_caller]
fn assert_in_order(html: &str, expected: &[&str]) {
    let mut remaining_html = html.split_once("<body>").unwrap().1;
    for text in expected {
        remaining_html =
            remaining_html.split_once(text).unwrap_or_else(|| panic!("{text:?} is missing or out of order")).1;
    }
}

#[test]
fn the_headline_summarizes_the_batch() {
    let unfinished_run = vec![Event::Started(create_run_start("a")), Event::Finding(create_error().into())];
    let run_with_muted_finding =
        create_run_events("a", Verdict::Pass, [Event::Finding(mute_finding(create_leak()).into())]);
    for (name, runs, sentence) in [
        (
            "passes",
            vec![create_passing_run("a"), create_passing_run("b"), create_skipped_run("c")],
            "Found no problems in 2 states.",
        ),
        ("muted", vec![run_with_muted_finding], "Found no new problems in “a”."),
        (
            "fails",
            vec![create_failing_run("a", [create_leak(), create_error()]), create_passing_run("b")],
            "Found 1 leak and 1 error in 1 of 2 states.",
        ),
        (
            "inconclusive",
            vec![create_passing_run("a"), create_unreachable_run("b"), vec![]],
            "Could not finish checking 2 of 3 states.",
        ),
        ("interrupted", vec![unfinished_run], "Could not finish checking “a”, but found 1 error."),
        ("nothing", vec![create_skipped_run("a")], "No state was run, so nothing was checked."),
    ] {
        assert_in_order(&render_report(name, runs), &[&format!("<h1>{sentence}</h1>")]);
    }
}

#[test]
fn a_leak_shows_its_loop_cause_charts_trace_and_commands() {
    let expected = [
        ["Found 1 leak in “mixer”.", "Reproduced in 3 of 3 replays", "Held by the <code>resize</code> listener"]
            .as_slice(),
        &["<li>Click Mixer", "Loop", "start=\"2\"><li>Click Details", "openPanel (panel.js:12)", "closure layout"],
        &["Nodes gained", "+28 per iteration", "<svg", "JS heap gained", "+3.5 kB per iteration", "<svg"],
        &["Step through it", "data:image/png;base64,iVBOR", "panel: mounted"],
        &["soakd replay /", "/runs/1/leak.jsonl --config app/soakd.toml"],
        &["[[mute]]\nid = &#34;leak-3fa9c01b7e&#34;\nreason = ", "# until = 2030-02-15"],
    ];
    assert_in_order(&render_report("leak", [create_failing_run("mixer", [create_leak()])]), &expected.concat());
}

#[test]
fn a_passing_run_shows_what_was_walked() {
    let html = render_report("pass", [create_playback_run()]);
    let expected = [
        ["1 screenshot to approve", "The <code>waveforms</code> cache"].as_slice(),
        &["class=\"limit\"", "+2,000 in any 30 s", "class=\"limit\"", "+500 in any 5 s", "JS heap", "Timers"],
        &["42.5 ms", "transport ticks", "transport latency (ms)", "soakd approve ", "playback/start@1024x768"],
        &["button Play", "Never reached", "link Help", "Withheld as unsafe", "button Clear score"],
        &["--seed 7 --steps 8812", "A pass is evidence about what was walked"],
    ];
    assert_in_order(&html, &expected.concat());
    assert!(!html.contains("Workers"), "a counter that never changed is not charted");
}

#[test]
fn a_batch_lists_failures_first_and_loads_no_external_resource() {
    let html = render_report("campaign", create_mixed_runs());
    let expected = [
        ["Found 5 problems in 3 of 11 states.", "mixer", "sharing", "playback", "Needs a MIDI device"].as_slice(),
        &["Findings", "now.notes === before.notes", "<dt>now.notes</dt><dd>5</dd>", "<mark>5</mark>"],
        &["moveNote (grid.js:88)", "Seen 14 times", "did not answer", "Before", "After", "Difference"],
        &["Muted", "Fixed in the next release", "Runs", "See what changed", "Why it cannot pass"],
    ];
    assert_in_order(&html, &expected.concat());
    assert!(
        html.contains("content=\"default-src 'none';")
            && html.matches("<script").count() == 1
            && !html.contains("url(")
    );
    assert!(html.split(" src=\"").skip(1).all(|source| source.starts_with("data:image/")));
    for link in html.split(" href=\"").skip(1) {
        let target = link.split('"').next().unwrap().strip_prefix('#').unwrap();
        assert_eq!(html.matches(&format!(" id=\"{target}\"")).count(), 1, "{target}");
    }
}

#[test]
fn a_long_trace_keeps_every_step_and_the_first_and_last_screenshots() {
    let trace = (0..100).map(|step| create_trace_step(&format!("Action {step};"), 6)).collect();
    let html = render_report("long-trace", [create_failing_run("a", [Finding { trace, ..create_error() }])]);
    assert_in_order(
        &html,
        &["alt=\"Action 0;", "Action 76;", "and the last 23", "alt=\"Action 77;", "alt=\"Action 99;"],
    );
    assert_eq!(html.matches("<img").count(), 24);
}

#[test]
fn an_unreadable_screenshot_is_replaced_by_its_error() {
    let create_event = |path: &str| {
        Event::Screenshot(ScreenshotResult {
            screenshot_path: path.into(),
            ..create_screenshot("a", ScreenshotStatus::New)
        })
    };
    let html = render_report(
        "missing",
        [create_run_events("a", Verdict::Pass, ["gone.png", "../after.png", "history.sqlite"].map(create_event))],
    );
    assert_in_order(&html, &["gone.png", "is missing", "outside the data directory", "not a PNG"]);
    assert!(!html.contains("<img"));
}

#[test]
fn commands_are_quoted_for_the_shell() {
    let finding = Finding { trail_path: "my runs/$1.jsonl".into(), ..create_error() };
    let screenshot = ScreenshotResult { name: "a; b".into(), ..create_screenshot("a", ScreenshotStatus::New) };
    let html = render_report(
        "quoted",
        [create_run_events("a", Verdict::Fail, [Event::Finding(finding.into()), Event::Screenshot(screenshot)])],
    );
    let expected = ["soakd replay '/", "/my runs/$1.jsonl' --config", "soakd approve 'a; b' --config"];
    assert_in_order(&html.replace("&#39;", "'"), &expected);
}

const MARKUP: &str = "\"'></script><img src=x onerror=alert(1)>`<img src=x>`";

/// Returns `value` with every free-text string replaced by `MARKUP`.
fn inject_markup<T: Serialize + DeserializeOwned>(value: &T) -> T {
    fn replace_strings(value: &mut Value) {
        match value {
            Value::String(text) => *text = MARKUP.to_owned(),
            Value::Array(items) => items.iter_mut().for_each(replace_strings),
            Value::Object(fields) => (fields.iter_mut())
                .filter(|(key, _)| !["at", "kind", "type", "status", "growth", "before"].contains(&key.as_str()))
                .for_each(|(_, field)| replace_strings(field)),
            _ => {}
        }
    }
    let mut json = serde_json::to_value(value).unwrap();
    replace_strings(&mut json);
    serde_json::from_value(json).unwrap()
}

#[test]
fn text_from_pages_and_users_stays_text() {
    let inject_into_event = |event| match event {
        Event::Started(start) => Event::Started(inject_markup(&start)),
        Event::Skipped { .. } => Event::Skipped { state: MARKUP.into(), reason: MARKUP.into() },
        Event::SeriesPoint { at_ms, value, .. } => Event::SeriesPoint { name: MARKUP.into(), at_ms, value },
        Event::Screenshot(screenshot) => Event::Screenshot(inject_markup(&screenshot)),
        Event::WalkFinished(walk) => Event::WalkFinished(inject_markup(&walk)),
        Event::Finding(finding) => Event::Finding(inject_markup(&finding)),
        Event::Note(_) => create_note_event(MARKUP),
        Event::Inconclusive(_) => create_inconclusive_event(MARKUP),
        other => other,
    };
    let runs: Vec<Vec<_>> =
        create_mixed_runs().into_iter().map(|events| events.into_iter().map(inject_into_event).collect()).collect();

    for html in [render_report("hostile-one", [runs[0].clone()]), render_report("hostile", runs)] {
        assert!(html.contains("&#60;/script&#62;&#60;img src=x onerror=alert(1)&#62;"));
        assert!(!html.contains("<img src=x") && html.matches("</script").count() == 1 && !html.contains("\"'>"));
    }
}

#[test]
fn writing_a_report_twice_gives_one_identical_file() {
    let data_directory = DataDirectory::new();
    let batch = data_directory.record_batch([create_failing_run("a", [create_leak()])]);
    let first_html = data_directory.render_report(&batch);

    let file = write_report(&data_directory.history.read_batch(batch.id).unwrap(), data_directory.get_path()).unwrap();

    assert_eq!(file, data_directory.get_path().join("reports/1.html"));
    assert!(fs::read_to_string(file).unwrap() == first_html);
    assert_eq!(fs::read_dir(data_directory.get_path().join("reports")).unwrap().count(), 1);
}

#[test]
fn a_write_error_names_the_report_file() {
    let data_directory = DataDirectory::new();
    fs::write(data_directory.get_path().join("reports"), "not a directory").unwrap();
    let error = write_report(&data_directory.record_batch([]), data_directory.get_path()).unwrap_err().to_string();
    assert!(error.contains("cannot write the report") && error.contains("1.html"), "{error}");
}
