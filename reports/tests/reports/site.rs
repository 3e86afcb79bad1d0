//! The pages of the whole history.

#[path = "../../examples/month/simulate.rs"]
mod simulate;

use std::{assert_matches, fs, path::Path};

use jiff::tz::TimeZone;
use soakd_probes::{Event, Finding, ModelAnnotation, Verdict};
use soakd_reports::{
    ActiveRun, CanaryStatus, DaemonPhase, DaemonStatus, History, Route, Site, SiteError, build_json_summary,
};
use tempfile::TempDir;

use crate::fixtures::*;

impl DataDirectory {
    fn create_site(&self, at_hour: i64) -> Site<'_> {
        Site::new(&self.history, self.get_path(), get_time_at_hour(at_hour).to_zoned_datetime(TimeZone::UTC))
    }
}

fn find_all_between<'a>(text: &'a str, start_marker: &'a str, end_marker: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start_marker).skip(1).map(move |rest| rest.split_once(end_marker).unwrap().0)
}

fn create_daemon_status(states: &[&str]) -> DaemonStatus {
    DaemonStatus { state_names: states.iter().map(ToString::to_string).collect(), ..DaemonStatus::default() }
}

#[test]
fn the_overview_is_green_only_if_every_state_was_tested_and_nothing_is_open() {
    let data_directory = DataDirectory::new();
    let get_headline = |hour, status| {
        let page = data_directory
            .create_site(hour)
            .with_daemon_status(status, 0)
            .render_page(&Route::Overview)
            .unwrap()
            .unwrap();
        let class = find_all_between(&page, "<p class=\"badge ", "\"").next().unwrap();
        format!("{class}: {}", find_all_between(&page, "<h1>", "</h1>").next().unwrap())
    };
    let create_mixer_status = || create_daemon_status(&["mixer"]);
    assert_eq!(get_headline(0, create_mixer_status()), "skipped: No run has finished yet.");
    data_directory.record_walk("a", 0, [create_inconclusive_event("The walk reached one screen.")]);
    assert_eq!(get_headline(1, create_mixer_status()), "inconclusive: Nothing was tested in the last 24 hours.");
    data_directory.record_walk("a", 1, []);
    assert_eq!(get_headline(2, create_mixer_status()), "pass: Nothing broke in the last 24 hours.");
    assert_eq!(
        get_headline(2, create_daemon_status(&["mixer", "phone"])),
        "inconclusive: Found nothing new, but “phone” went untested."
    );
    let canary =
        Some(CanaryStatus { checked_at: get_time_at_hour(1), result: Err("The planted leak was missed.".into()) });
    assert_eq!(
        get_headline(2, DaemonStatus { canary, ..create_mixer_status() }),
        "inconclusive: Found nothing new, but the canary failed."
    );
    let phase = DaemonPhase::WaitingForApp("Nothing answers.".into());
    assert_eq!(
        get_headline(2, DaemonStatus { phase, ..create_mixer_status() }),
        "inconclusive: Found nothing new, but soakd is waiting for the app."
    );
    for hour in 2..5 {
        data_directory.record_walk("a", hour, [create_inconclusive_event("The walk reached one screen.")]);
    }
    assert_eq!(get_headline(6, create_mixer_status()), "inconclusive: Found nothing new, but “mixer” went untested.");
    assert_eq!(get_headline(30, create_mixer_status()), "inconclusive: Nothing was tested in the last 24 hours.");
    data_directory.record_walk("b", 30, [Event::Finding(create_leak().into())]);
    assert_eq!(get_headline(31, create_mixer_status()), "fail: Found 1 leak in the last 24 hours.");
    data_directory.record_walk("b", 60, [Event::Finding(create_leak().into())]);
    assert_eq!(get_headline(61, create_mixer_status()), "inconclusive: Nothing new broke, with 1 finding still open.");
    let findings_page = data_directory
        .create_site(61)
        .with_daemon_status(create_daemon_status(&["renamed"]), 0)
        .render_page(&Route::Findings)
        .unwrap()
        .unwrap();
    assert!(findings_page.contains("In states that the config does not have") && !findings_page.contains("<h2>Open"));
}

#[test]
fn text_from_a_page_or_a_config_stays_text_on_every_page() {
    let (data_directory, text) = (DataDirectory::new(), "../\"><blink>");
    let finding = Finding { id: text.into(), summary: text.into(), ..create_leak() };
    let annotation = Event::Annotation(ModelAnnotation { text: text.into(), screenshot_path: "after.png".into() });
    let batch = data_directory.history.begin_batch(Some(&create_build("<blink>"))).unwrap();
    let id = data_directory.history.begin_run(batch).unwrap();
    create_run_events(text, Verdict::Fail, [Event::Finding(finding.into()), annotation])
        .iter()
        .for_each(|event| data_directory.history.record_event(id, event).unwrap());
    let status = DaemonStatus {
        phase: DaemonPhase::WaitingForApp(text.into()),
        config_error: Some(text.into()),
        active_runs: [(
            1,
            ActiveRun { state: text.into(), seed: 1, progress: text.into(), started_at: get_time_at_hour(0) },
        )]
        .into(),
        canary: Some(CanaryStatus { checked_at: get_time_at_hour(0), result: Err(text.into()) }),
        ..create_daemon_status(&[text])
    };
    let site = data_directory.create_site(1).with_daemon_status(status, 0);

    let routes =
        [Route::Overview, Route::Findings, Route::from_finding_id(text), Route::from_state_name(text), Route::Run(id)];
    for page in
        routes.iter().map(|route| site.render_page(route).unwrap().unwrap()).chain([site.render_progress().unwrap()])
    {
        assert!(page.contains("&#60;blink&#62;") && !page.contains("<blink"));
    }
}

#[test]
fn an_annotation_is_marked_as_model_labelled_and_does_not_fail_the_run() {
    let data_directory = DataDirectory::new();
    let annotation = ModelAnnotation { text: "Save overlaps the form.".into(), screenshot_path: "after.png".into() };
    let batch = data_directory.record_batch([create_run_events(
        "settings",
        Verdict::Pass,
        [Event::Annotation(annotation.clone())],
    )]);

    let json = build_json_summary(&batch, data_directory.get_path(), Path::new("report.html"));
    assert_eq!(
        (&json["verdict"], &json["runs"][0]["flags"][0]["text"]),
        (&"pass".into(), &annotation.text.as_str().into())
    );
    for page in [
        data_directory.render_report(&batch),
        data_directory.create_site(1).render_page(&Route::Overview).unwrap().unwrap(),
    ] {
        assert!(page.contains(&annotation.text) && page.contains("model-labelled"));
    }
    assert_eq!(data_directory.history.list_findings().unwrap(), []);
}

#[test]
fn a_month_is_written_with_no_dead_link_before_and_after_pruning() {
    let (data_directory, output_directory) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    simulate::simulate_month(data_directory.path(), 120, get_time_at_hour(0)).unwrap();
    let history = History::open(data_directory.path()).unwrap();
    let write_and_count_pages = || {
        Site::new(&history, data_directory.path(), get_time_at_hour(0).to_zoned_datetime(TimeZone::UTC))
            .write_to_directory(output_directory.path())
            .unwrap();
        let mut pages = vec![output_directory.path().join("index.html").canonicalize().unwrap()];
        let mut next_index = 0;
        while let Some(page) = pages.get(next_index).cloned() {
            let html = fs::read_to_string(&page).unwrap();
            assert!(!html.contains("<form") && !html.contains("no such page"), "{page:?}");
            for link in find_all_between(&html, "<a href=\"", "\"").filter(|link| !link.starts_with('#')) {
                let target = page.with_file_name(link).canonicalize().unwrap_or_else(|_| panic!("{link} in {page:?}"));
                pages.extend(Some(target).filter(|target| !pages.contains(target)));
            }
            next_index += 1;
        }
        let count_files = |directory| fs::read_dir(output_directory.path().join(directory)).unwrap().count();
        let counts = ["states", "findings", "runs"].map(count_files);
        assert_eq!(pages.len(), 2 + counts.iter().sum::<usize>(), "every page is linked");
        counts
    };

    assert_eq!(write_and_count_pages(), [12, 8, 60]);
    let playback_page = fs::read_to_string(output_directory.path().join("states/playback.html")).unwrap();
    for chart in
        ["transport ticks", "Nodes gained in a run", "Nodes gained per 1k steps", "Transport latency", "class=\"mark\""]
    {
        assert!(playback_page.contains(chart), "{chart}");
    }
    while history.run_maintenance(get_time_at_hour(0), 0).unwrap().has_remaining_work {}
    assert_eq!(write_and_count_pages(), [12, 8, 3]);
}

#[test]
fn a_directory_with_other_files_is_not_overwritten() {
    let (data_directory, output_directory) = (DataDirectory::new(), TempDir::new().unwrap());
    fs::write(output_directory.path().join("index.html"), "my app").unwrap();
    assert_matches!(
        data_directory.create_site(0).write_to_directory(output_directory.path()),
        Err(SiteError::DirectoryNotEmpty(_))
    );
    assert_eq!(fs::read_to_string(output_directory.path().join("index.html")).unwrap(), "my app");
}
