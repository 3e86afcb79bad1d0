//! Downsampling of long walks.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use soakd_probes::{Counts, Event, Metric, Sample, SampleWindow};

use crate::fixtures::*;

fn create_uniform_counts(count: i64) -> Counts {
    Counts::from_fn(|_| count)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn downsampling_keeps_the_extremes_of_every_window(gaps_and_counts in vec((1..60_000_u64, -500..500_i64), 300..1500)) {
        let mut now = 0;
        let samples: Vec<_> = gaps_and_counts.into_iter().map(|(gap, count)| { now += gap; (now, count) }).collect();
        let events = samples.iter().flat_map(|&(at_ms, count)| [
            Event::Sample(Sample { at_ms, step: 0, counts: create_uniform_counts(count) }),
            Event::SeriesPoint { name: "notes".into(), at_ms, value: count as f64 },
        ]);

        let events = [Event::Started(create_run_start("home"))].into_iter().chain(events).collect();
        let run = DataDirectory::new().record_batch([events]).runs.remove(0);

        prop_assert!(run.counter_windows.len() <= 400);
        prop_assert_eq!(run.counter_windows.iter().map(|window| window.sample_count as usize).sum::<usize>(), samples.len());
        let points = &run.value_series[0].points;
        prop_assert!(points.len() <= 800 && points.is_sorted_by_key(|point| point.0));
        prop_assert!(points.iter().all(|&(at_ms, value)| samples.contains(&(at_ms, value as i64))));
        for window in &run.counter_windows {
            let span = window.from_ms..=window.to_ms;
            let iter_counts = || samples.iter().filter(|sample| span.contains(&sample.0)).map(|sample| sample.1);
            prop_assert_eq!((window.min, window.max), (create_uniform_counts(iter_counts().min().unwrap()), create_uniform_counts(iter_counts().max().unwrap())));
            for peak in [window.min, window.max].map(|counts| counts[Metric::Nodes] as f64) {
                prop_assert!(points.iter().any(|point| span.contains(&point.0) && point.1 == peak));
            }
        }
    }
}

#[test]
fn long_walk_is_read_from_its_windows_and_the_samples_after_them() {
    const WINDOW_COUNT: u64 = 1440;
    let windows = (0..WINDOW_COUNT).map(|index| {
        let max = create_uniform_counts(if index == 700 { 9000 } else { 20 });
        Event::Window(SampleWindow {
            from_ms: index * 5000,
            to_ms: index * 5000 + 4990,
            sample_count: 75,
            min: create_uniform_counts(10),
            max,
        })
    });
    let create_sample_event =
        |at_ms, count| Event::Sample(Sample { at_ms, step: 0, counts: create_uniform_counts(count) });
    let covered_samples = (0..WINDOW_COUNT).map(|index| create_sample_event(index * 5000, 10));
    let events = [Event::Started(create_run_start("home")), create_sample_event(WINDOW_COUNT * 5000, 3)]
        .into_iter()
        .chain(windows)
        .chain(covered_samples);

    let counts = DataDirectory::new().record_batch([events.collect()]).runs.remove(0).counter_windows;

    assert!(counts.len() <= 400);
    assert_eq!(counts.iter().map(|window| u64::from(window.sample_count)).sum::<u64>(), WINDOW_COUNT * 75 + 1);
    assert_eq!(counts.iter().filter(|window| window.max == create_uniform_counts(9000)).count(), 1);
    assert_eq!(counts.last().unwrap().min, create_uniform_counts(3));
}
