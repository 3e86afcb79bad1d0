//! What becomes of a loop that grew when it was screened: it is shrunk, explained, and proven or cleared.

use std::time::Duration;

use soakd_browser::WriteLog;
use soakd_config::Action;
use soakd_probes::{
    LeakCause, Metric, ReasonCode, ReproductionRate,
    leak::{
        noise,
        retainer::Retainer,
        trend::{self, GrowthRates, MIN_ITERATIONS, SAMPLE_SCHEDULE, Trend},
    },
};
use soakd_search::{AttemptResult, Loop, MAX_LOOP_LENGTH, shrink_steps};
use tokio::time::Instant;

use super::{
    cases::{Case, Cases, Outcome},
    explain::{Excuse, Explanation},
    repeat::{Lab, RUN_OUT},
};
use crate::{
    engine::{LazyBrowser, PageError, Result},
    recording::{ProgressPhase, RunRecorder},
};

const WARM_UP: u32 = 6;
/// Nobody caches threads or connections by the hundred, and Chrome will not give out that many.
const MOST_SCARCE_REPEATS: u32 = 80;
/// One proof may take this share of the time that is left, so that a heavy leak does not hide the next.
const PROOF_SHARE: f64 = 0.6;
/// The share of the whole budget that shrinking one loop may take.
const SHRINKING_SHARE: f64 = 0.15;
/// What goes away within this time was only waiting for a timer.
const LONG_RUN_OUT: Duration = Duration::from_secs(2 * 3600);
const REPEATS_BETWEEN_TOURS: u32 = 20;

/// Where a loop comes from, which decides what a proof that is cut short comes to.
#[derive(Clone, Copy)]
pub enum Source {
    /// A scenario or a trail, whose one question this is.
    Asked,
    /// Nearly every heavy app has some loop whose code is still warming up.
    Search,
    /// A stretch of the walk, which may never come back to where it began. It `is_grave` if the walk's rise was.
    Stretch { is_grave: bool },
}

impl Source {
    /// The fewest repeats on which a finding may rest.
    fn least_repeats(self, steps: usize, growth: &GrowthRates, has_holder: bool) -> u32 {
        match self {
            Self::Stretch { .. } if steps > MAX_LOOP_LENGTH => trend::CONFIRMATION_ITERATIONS,
            _ => noise::get_min_iteration_count(growth, has_holder),
        }
    }

    fn undecided(self, steps: usize, growth: &GrowthRates) -> Outcome {
        let is_grave = match self {
            Self::Asked => true,
            Self::Stretch { is_grave } if steps > MAX_LOOP_LENGTH => is_grave,
            Self::Search | Self::Stretch { .. } => !noise::is_below_noise_threshold(growth, steps, 0),
        };
        Outcome::Undecided { is_grave }
    }
}

pub struct Examiner<'a> {
    pub chrome: &'a mut LazyBrowser,
    pub lab: Lab<'a>,
    pub recorder: &'a RunRecorder<'a>,
    /// Clicks that show the app's other views.
    pub tour: Vec<Action>,
    pub cases: Cases,
}

impl Examiner<'_> {
    /// Cuts the loop, then its lead, down to what still grows in a way that is not yet accounted for.
    /// Slight growth takes long to tell from a warm-up, and counts only if it `minds_slight`.
    pub async fn shrink(
        &mut self,
        mut found: Loop,
        mut growth: GrowthRates,
        minds_slight: bool,
    ) -> Result<(Loop, GrowthRates)> {
        self.recorder.report_progress(ProgressPhase::ShrinkingLoop, Action::format_sequence(&found.steps));
        let deadline = self
            .lab
            .deadline
            .min(Instant::now() + self.lab.context.spec.state.analysis_budget.mul_f64(SHRINKING_SHARE));
        for is_lead in [false, true] {
            let whole = found.clone();
            let attempt = async |part: &[Action]| -> Result<AttemptResult> {
                let (lead, steps) = if is_lead { (part, &whole.steps[..]) } else { (&whole.prefix[..], part) };
                if Instant::now() >= deadline {
                    return Ok(AttemptResult::OutOfBudget);
                }
                if steps.is_empty() || Action::contains_only_waits(steps) && !Action::contains_only_waits(&whole.steps)
                {
                    return Ok(AttemptResult::Passed);
                }
                let mut bench = self.lab.open(self.chrome, lead).await?;
                let steady = match minds_slight {
                    true => bench.screen(steps).await?,
                    false => bench.screen_briefly(steps).await?.filter(|it| !bench.is_slight(it, steps)),
                };
                Ok(match steady {
                    Some(steady) if !self.cases.account_for(steps, &steady) => {
                        growth = steady;
                        AttemptResult::Failed(part.to_vec())
                    }
                    _ => AttemptResult::Passed,
                })
            };
            let part = if is_lead { &mut found.prefix } else { &mut found.steps };
            *part = shrink_steps(part.clone(), true, attempt).await?.unwrap_or_default();
        }
        Ok((found, growth))
    }

    pub async fn examine(&mut self, mut found: Loop, early_growth: GrowthRates, source: Source) -> Result<()> {
        self.recorder.report_progress(ProgressPhase::FindingRetainer, Action::format_sequence(&found.steps));
        let known: Vec<_> =
            self.cases.0.iter().flat_map(|case| &case.holders).map(Retainer::to_specific_finding_key).collect();
        let is_news = |holder: &Retainer| !known.contains(&holder.to_specific_finding_key());
        let mut bench = self.lab.open(self.chrome, &found.prefix).await?;
        // A loop reads best from the first step that a fresh page offers: Open, and then Close.
        let missed = bench.take(&found.steps).await?;
        let first = (0..found.steps.len()).find(|index| missed.iter().all(|(other, _)| other != index)).unwrap_or(0);
        bench.take(&found.steps[..first]).await?;
        found.steps.rotate_left(first);
        bench.repeat_until(&found.steps, WARM_UP).await?;
        if bench.has_come_to_an_end && bench.repeats == 0 {
            self.cases.close(found, early_growth, Outcome::Unreachable);
            return Ok(());
        }
        let mut explanation = bench.explain(&found.steps, &early_growth, is_news).await?;
        let write_log = bench.page.get_tab().read_write_log(WriteLog::clone);
        drop(bench);

        let outcome = if self.cases.have_twin(&explanation.holders, &early_growth) {
            Outcome::Duplicate
        } else if let Some(excuse) = explanation.excuse {
            excused(excuse)
        } else if let Some(outcome) = self.check_blocked_writes(&found, &early_growth, &write_log).await? {
            outcome
        } else {
            self.recorder.report_progress(ProgressPhase::ConfirmingLeak, Action::format_sequence(&found.steps));
            self.prove(&found, &early_growth, &mut explanation, source, &write_log).await?
        };
        explanation.holders.sort_by_key(|holder| !is_news(holder));
        self.cases.0.push(Case { found, early_growth, holders: explanation.holders, outcome });
        Ok(())
    }

    /// Looks round the app before and after some repeats: a task added to a filtered list shows once the filter is off.
    pub async fn adds_content_elsewhere(&mut self, found: &Loop) -> Result<bool> {
        if Action::contains_only_waits(&found.steps) || self.tour.is_empty() {
            return Ok(false);
        }
        let mut bench = self.lab.open(self.chrome, &[]).await?;
        let mut tours: Vec<Vec<i64>> = Vec::new();
        for repeats in [1, 1, 1 + REPEATS_BETWEEN_TOURS] {
            bench.take(&found.prefix).await?;
            bench.repeat_until(&found.steps, bench.repeats + repeats).await?;
            let mut shown = Vec::new();
            // Twice round, which leaves every toggle as it was.
            for step in self.tour.iter().chain(&self.tour) {
                bench.page.replay_step(step).await?;
                shown.push(
                    bench.page.call_probe(soakd_probes::protocol::calls::CountResources).await?.counts
                        [Metric::VisibleNodes],
                );
            }
            tours.push(shown);
        }
        // The first two tours show how much the tour itself adds.
        let gains = (0..tours[0].len()).filter(|at| {
            tours[2][*at] - 2 * tours[1][*at] + tours[0][*at] >= i64::from(REPEATS_BETWEEN_TOURS)
                && tours[1][*at] > tours[0][*at]
        });
        Ok(gains.count() > 0)
    }

    async fn prove(
        &mut self,
        found: &Loop,
        early_growth: &GrowthRates,
        explanation: &mut Explanation,
        source: Source,
        checked_log: &WriteLog,
    ) -> Result<Outcome> {
        let mut bench = self.lab.open(self.chrome, &found.prefix).await?;
        bench.deadline = Instant::now() + bench.deadline.saturating_duration_since(Instant::now()).mul_f64(PROOF_SHARE);
        let is_scarce =
            |(metric, _): &(Metric, f64)| matches!(metric, Metric::Workers | Metric::Sockets | Metric::AudioContexts);
        let most = if early_growth.iter().any(is_scarce) { MOST_SCARCE_REPEATS } else { u32::MAX };
        let schedule = &SAMPLE_SCHEDULE[..SAMPLE_SCHEDULE.partition_point(|repeats| *repeats <= most)];
        let trend = bench.follow(&found.steps, schedule, |trend| matches!(trend, Trend::Rising { .. })).await?;
        let is_complete = matches!(trend, Trend::Leak(_));
        let is_located = |cause: LeakCause| !cause.stack.is_empty() || !cause.retainer_path.is_empty();
        let has_holder = explanation.holders.iter().map(Retainer::to_cause).any(is_located);
        let is_cut_short = |steady: &GrowthRates| {
            Instant::now() >= bench.deadline
                && bench.repeats < source.least_repeats(found.steps.len(), steady, has_holder)
        };
        let mut growth = match trend {
            Trend::Leak(growth) => growth,
            Trend::Rising { steady_rates: steady } if !steady.is_empty() && bench.has_come_to_an_end => {
                let why = format!("ends after {} iterations, when the steps can no longer be executed", bench.repeats);
                return Ok(Outcome::Harmless(ReasonCode::GrowthFinite, why));
            }
            Trend::Rising { steady_rates: steady } if is_cut_short(&steady) => {
                return Ok(source.undecided(found.steps.len(), early_growth));
            }
            Trend::Rising { steady_rates: steady } if !steady.is_empty() && bench.repeats >= MIN_ITERATIONS => steady,
            Trend::Rising { .. } | Trend::Flat | Trend::Plateau { iteration_count: ..MIN_ITERATIONS, .. } => {
                return Ok(Outcome::Vanished);
            }
            Trend::Content => return Ok(Outcome::Content),
            Trend::Plateau { iteration_count: by, .. } => {
                return Ok(Outcome::Harmless(
                    ReasonCode::GrowthPlateau,
                    format!("levels off by iteration {by}, as a bounded cache does"),
                ));
            }
        };
        if noise::is_negligible(&growth, found.steps.len(), has_holder) {
            return Ok(Outcome::Harmless(
                ReasonCode::GrowthBelowNoise,
                "is below the noise threshold of the JavaScript heap".into(),
            ));
        }
        let readings = bench.readings.clone();
        if !Action::contains_only_waits(&found.steps) {
            let (first, last) = (readings[0], readings[readings.len() - 1]);
            bench.end_drags(&found.steps).await?;
            bench.page.wait_and_observe(LONG_RUN_OUT).await?;
            let rested = bench.read(RUN_OUT).await?;
            // Hours of rest may log the page out, which releases everything.
            let is_logged_out = match bench.page.verify_login().await {
                Err(PageError::LoggedOut(_)) => true,
                other => other.map(|()| false)?,
            };
            growth.retain(|(metric, _)| {
                is_logged_out
                    || (rested.counts[*metric] - first.counts[*metric]) * 2
                        > last.counts[*metric] - first.counts[*metric]
            });
            if growth.is_empty() {
                return Ok(Outcome::Harmless(
                    ReasonCode::GrowthReleased,
                    "is released after idling, or at the next click".into(),
                ));
            }
        }
        // A cache that has since filled up may have taken the blame.
        let halved: GrowthRates = early_growth.iter().map(|(metric, rate)| (*metric, rate / 2.0)).collect();
        if is_complete && !trend::is_explained_by(&halved, &growth) {
            *explanation = bench.explain(&found.steps, &growth, |_| true).await?;
        }
        let write_log = bench.page.get_tab().read_write_log(WriteLog::clone);
        drop(bench);
        // A queue may be flushed only after many iterations.
        if (write_log.max_exposure > checked_log.max_exposure
            || !write_log.blocked_endpoint_signatures.is_subset(&checked_log.blocked_endpoint_signatures))
            && let Some(outcome) = self.check_blocked_writes(found, &growth, &write_log).await?
        {
            return Ok(outcome);
        }
        Ok(match explanation.excuse {
            Some(excuse) => excused(excuse),
            None => Outcome::Leak { growth, readings, reproduced: self.reproduce(found).await? },
        })
    }

    /// Counts the proof and, if there is time, one more fresh page.
    async fn reproduce(&mut self, found: &Loop) -> Result<ReproductionRate> {
        let grew = self.lab.open(self.chrome, &found.prefix).await?.screen(&found.steps).await?.is_some();
        Ok(ReproductionRate {
            reproduced_count: 1 + u32::from(grew),
            attempt_count: 1 + u32::from(grew || !self.lab.is_out_of_time()),
        })
    }
}

fn excused(excuse: Excuse) -> Outcome {
    match excuse {
        Excuse::Browser => Outcome::Browsers,
        Excuse::Undo => Outcome::Harmless(ReasonCode::GrowthUndoHistory, "goes into the app's undo history".into()),
        Excuse::Engine => Outcome::Vanished,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_that_would_not_shrink_needs_a_whole_proof() {
        let nodes = vec![(Metric::Nodes, 3.0)];
        let stretch = Source::Stretch { is_grave: false };
        let least = |source: Source, steps| source.least_repeats(steps, &nodes, true);
        assert_eq!([least(stretch, 40), least(stretch, 3), least(Source::Search, 40)], [600, 20, 20]);
    }

    #[test]
    fn what_is_undecided_is_grave_unless_it_is_slight_or_a_stretch_of_a_walk_that_gained_little() {
        let is_grave = |source: Source, steps, metric| {
            matches!(source.undecided(steps, &vec![(metric, 900.0)]), Outcome::Undecided { is_grave: true })
        };
        assert!(is_grave(Source::Asked, 2, Metric::Heap) && is_grave(Source::Search, 2, Metric::Nodes));
        assert!(!is_grave(Source::Search, 2, Metric::Heap));
        assert!(is_grave(Source::Stretch { is_grave: true }, 40, Metric::Nodes));
        assert!(!is_grave(Source::Stretch { is_grave: false }, 40, Metric::Nodes));
    }
}
