//! Repeats a loop in a page, and reads the counts along the way.

use std::time::Duration;

use soakd_browser::BlockedResponse;
use soakd_config::Action;
use soakd_probes::{
    IterationSample, Metric,
    leak::{
        noise,
        trend::{self, GrowthRates, MIN_ITERATIONS, SAMPLE_SCHEDULE, SCREENING_SAMPLE_COUNT, Trend},
    },
    protocol::calls::{CountResources, SuspendTimers},
};
use soakd_search::MAX_LOOP_LENGTH;
use tokio::time::Instant;

use crate::engine::{
    LazyBrowser, Page, PageOptions, Result, RunContext, STEP_DELAY, StepOutcome, TargetError, open_page,
};

/// Before each reading, so that short timers and animations are over.
pub const RUN_OUT: Duration = Duration::from_secs(60);
/// Given to a page whose next target is not there yet.
const SECOND_CHANCE: Duration = Duration::from_secs(3);
/// What one page may ask of the app's server while it idles.
const MOST_IDLE_REQUESTS: u64 = 2000;
/// A proof ends here, before the page runs out of memory.
const MOST_BYTES: i64 = 1 << 30;
/// A list that gains this many pixels a repeat has gained a row.
const LEAST_ROW_HEIGHT: i64 = 8;

/// Opens the pages in which loops are repeated.
#[derive(Clone, Copy)]
pub struct Lab<'a> {
    pub context: RunContext<'a>,
    pub pace: Duration,
    /// The page's own polls make it grow, and would be blamed on every loop, so they are stopped.
    pub holds_timers: bool,
    /// Whether the walk saw an Undo control.
    pub offers_undo: bool,
    pub blocked_response: BlockedResponse,
    pub deadline: Instant,
}

impl<'a> Lab<'a> {
    pub fn new(context: RunContext<'a>, deadline: Instant) -> Self {
        Self {
            context,
            pace: STEP_DELAY,
            holds_timers: false,
            offers_undo: false,
            blocked_response: BlockedResponse::SimulatedSuccess,
            deadline,
        }
    }

    pub async fn open(&self, chrome: &'a mut LazyBrowser, lead: &[Action]) -> Result<Bench<'a>> {
        let setup =
            PageOptions { blocked_response: self.blocked_response, ..PageOptions::with_virtual_clock(self.pace) };
        let mut page = open_page(chrome, self.context, setup).await?;
        if self.holds_timers {
            page.advance_clock(RUN_OUT).await?;
            page.call_probe(SuspendTimers).await?;
        }
        // The first census compiles our own code, which must not count as growth.
        page.call_probe(CountResources).await?;
        let mut bench = Bench {
            page,
            offers_undo: self.offers_undo,
            deadline: self.deadline,
            repeats: 0,
            has_come_to_an_end: false,
            readings: Vec::new(),
            extents: Vec::new(),
            is_drawn: false,
        };
        bench.take(lead).await?;
        Ok(bench)
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }
}

pub struct Bench<'a> {
    pub page: Page<'a>,
    pub offers_undo: bool,
    pub deadline: Instant,
    pub repeats: u32,
    /// None of the loop's steps can be taken any more.
    pub has_come_to_an_end: bool,
    pub readings: Vec<IterationSample>,
    extents: Vec<i64>,
    is_drawn: bool,
}

/// Whether the loop presses something like "Add group", and nothing that would take the group away again.
fn asks_for_more(steps: &[Action]) -> bool {
    let names: Vec<_> = steps.iter().filter_map(Action::get_target).map(|target| target.name.to_lowercase()).collect();
    let says = |words: &[&str]| names.iter().flat_map(|name| name.split(' ')).any(|word| words.contains(&word));
    says(&["add", "new", "create", "insert", "duplicate", "clone", "paste"])
        && !says(&["undo", "cancel", "remove", "delete"])
}

impl Bench<'_> {
    /// Takes the steps that can be taken. Gives those that could not, by index.
    pub async fn take(&mut self, steps: &[Action]) -> Result<Vec<(usize, TargetError)>> {
        let mut missed = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let mut taken = self.page.replay_step(step).await?;
            if !taken.is_executed() && steps.len() <= MAX_LOOP_LENGTH {
                self.page.wait_and_observe(SECOND_CHANCE).await?;
                taken = self.page.replay_step(step).await?;
            }
            if let StepOutcome::Unresolved(error) = taken {
                missed.push((index, error));
            }
        }
        Ok(missed)
    }

    /// Starts the count of repeats again, for another loop in the same page.
    pub fn restart(&mut self) {
        (self.repeats, self.readings, self.extents) = (0, Vec::new(), Vec::new());
    }

    /// Whether it got there: the time and the requests may run out, and the loop may stop working.
    pub async fn repeat_until(&mut self, steps: &[Action], repeats: u32) -> Result<bool> {
        while self.repeats < repeats {
            let is_spent = Instant::now() >= self.deadline
                || Action::contains_only_waits(steps) && self.page.get_request_count() > MOST_IDLE_REQUESTS;
            self.has_come_to_an_end = !is_spent && self.take(steps).await?.len() == steps.len();
            if is_spent || self.has_come_to_an_end {
                return Ok(false);
            }
            self.repeats += 1;
        }
        Ok(true)
    }

    pub async fn read(&mut self, run_out: Duration) -> Result<IterationSample> {
        if !run_out.is_zero() {
            self.page.wait_and_observe(run_out).await?;
            // What the last frame ended, such as a transition, may have set a timer of its own.
            self.page.wait_and_observe(STEP_DELAY).await?;
        }
        let measured = self.page.measure_counters().await?;
        self.extents.push(measured.max_element_height);
        self.is_drawn = measured.is_canvas_page;
        Ok(IterationSample { iteration_count: self.repeats, counts: measured.counts })
    }

    /// Repeats to each point of `schedule` in turn, for as long as `goes_on` wants more.
    pub async fn follow(
        &mut self,
        steps: &[Action],
        schedule: &[u32],
        goes_on: impl Fn(&Trend) -> bool,
    ) -> Result<Trend> {
        for repeats in schedule.iter().filter(|repeats| **repeats > self.repeats).collect::<Vec<_>>() {
            let arrived = self.repeat_until(steps, *repeats).await?;
            // A page that is logged out is flat whether or not the loop leaks. Idling may log out by design.
            if !Action::contains_only_waits(steps) {
                self.page.verify_login().await?;
            }
            // A span cut short says something only if it is not much shorter than the one before.
            let last = self.readings.last().map_or(0, |last| last.iteration_count);
            if arrived || (self.repeats - last) * 4 > last {
                let reading =
                    self.read(if Action::contains_only_waits(steps) { Duration::ZERO } else { RUN_OUT }).await?;
                self.readings.push(reading);
            }
            let is_full = self
                .readings
                .last()
                .is_some_and(|last| last.counts[Metric::Heap] + last.counts[Metric::Buffers] > MOST_BYTES);
            if !arrived || is_full && self.repeats >= MIN_ITERATIONS || !goes_on(&self.trend(steps)) {
                break;
            }
        }
        Ok(self.trend(steps))
    }

    /// A drag that is released where the app does not listen is over only at the next click, which lets go of all such.
    pub async fn end_drags(&mut self, steps: &[Action]) -> Result<()> {
        if let Some(Action::Drag { target, .. }) = steps.iter().rfind(|step| matches!(step, Action::Drag { .. })) {
            self.page.replay_step(&Action::new_click(target.clone())).await?;
        }
        Ok(())
    }

    /// Just enough repeats to tell what grows steadily, if anything.
    pub async fn screen(&mut self, steps: &[Action]) -> Result<Option<GrowthRates>> {
        match self.screen_briefly(steps).await? {
            Some(growth) if self.is_slight(&growth, steps) && !self.outlasts_warm_up(steps).await? => Ok(None),
            growth => Ok(growth),
        }
    }

    /// For a page of this size.
    pub fn is_slight(&self, growth: &GrowthRates, steps: &[Action]) -> bool {
        noise::is_below_noise_threshold(
            growth,
            steps.len(),
            self.readings.last().map_or(0, |last| last.counts[Metric::Nodes]),
        )
    }

    /// As [`Self::screen`], but slight growth may be only a warm-up.
    pub async fn screen_briefly(&mut self, steps: &[Action]) -> Result<Option<GrowthRates>> {
        let schedule = if steps.len() > MAX_LOOP_LENGTH {
            &[2, 3, 5, 9][..]
        } else {
            &SAMPLE_SCHEDULE[..=SCREENING_SAMPLE_COUNT + 1]
        };
        Ok(self
            .follow(steps, schedule, |trend| *trend == Trend::Rising { steady_rates: Vec::new() })
            .await?
            .into_steady_rates())
    }

    /// Repeats cost far less than the snapshots that would otherwise have to clear a few bytes.
    async fn outlasts_warm_up(&mut self, steps: &[Action]) -> Result<bool> {
        // Each span is long enough for an array that grows by half to do so.
        let [warm, rest @ ..] = [10, 16, 26].map(|fifths| self.repeats * fifths / 5);
        self.follow(steps, &[warm], |_| true).await?;
        for repeats in rest {
            self.follow(steps, &[repeats], |_| true).await?;
            if let [.., before, last] = &self.readings[..]
                && (last.iteration_count >= repeats || self.has_come_to_an_end)
                && trend::compute_rate_between(before, last, Metric::Heap) < trend::get_min_growth_rate(Metric::Heap)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn trend(&self, steps: &[Action]) -> Trend {
        let trend = trend::classify_trend(&self.readings);
        let has_longer_list = self.readings.windows(2).zip(self.extents.windows(2)).all(|(readings, extents)| {
            extents[1] - extents[0]
                >= i64::from(readings[1].iteration_count - readings[0].iteration_count) * LEAST_ROW_HEIGHT
        });
        let adds_to_a_drawing = self.is_drawn && asks_for_more(steps);
        match &trend {
            Trend::Rising { steady_rates: steady }
                if (has_longer_list || adds_to_a_drawing) && noise::is_heap_only(steady) =>
            {
                Trend::Content
            }
            _ => trend,
        }
    }
}
