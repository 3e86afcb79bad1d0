//! Decides which loops to screen, in what order, and when to stop.

use std::{collections::VecDeque, time::Duration};

use soakd_browser::BlockedWriteExposure;
use soakd_config::Action;
use soakd_probes::{
    Metric, ReasonCode,
    leak::{
        noise,
        trend::{self, GrowthRates},
    },
};
use soakd_search::{Loop, MAX_LOOP_LENGTH};
use tokio::time::Instant;

use super::{
    browsers::LeakBrowsers,
    cases::{Cases, Outcome},
    examine::{Examiner, Source},
    limits,
    repeat::{Bench, Lab, RUN_OUT},
    report::report_cases,
};
use crate::{
    engine::{Failure, PageError, Result, RunContext},
    recording::{AnalysisOutput, AnalysisResult, ProgressPhase, RunRecorder},
    walk::WalkData,
};

/// How many short and long loops are screened: with no suspect, with only the heap suspect, and otherwise.
const LOOPS: [(usize, usize); 3] = [(24, 3), (40, 4), (80, 8)];
/// Each of these that the walk lasted buys one more long loop, and five more short ones.
const WALK_A_LONG_LOOP: Duration = Duration::from_secs(10);
/// With fewer of the best loops screened than this, a pass would mean too little.
const LEAST_SCREENED: usize = 8;
const TOUR: usize = 8;
/// A long loop with slight growth costs much to shrink, and is seldom a leak. It waits until the other loops are
/// screened, or only this share of the budget is left.
const SLIGHT_SHARE: f64 = 0.35;
/// A loop is looked at again after each thing found in it, this many times at most.
const MOST_ROUNDS: usize = 3;
const HURRIED_LOOPS: usize = 6;

/// Searches the loops of `walk` for leaks until `deadline`, and checks its window limits.
///
/// `record_result` receives the result of each limit and each case as soon as it is complete, so that the result
/// survives an interruption. The returned output has only the remaining results.
pub async fn find_leaks(
    browsers: LeakBrowsers<'_>,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    walk: &WalkData,
    deadline: Instant,
    record_result: &dyn Fn(AnalysisResult),
) -> AnalysisOutput {
    AnalysisOutput::collect(async |result| {
        let lab = Lab { offers_undo: walk.coverage.has_label_containing("undo"), ..Lab::new(context, deadline) };
        let mut examiner = Examiner {
            chrome: browsers.deterministic,
            lab,
            recorder,
            tour: walk.step_history.list_view_actions(TOUR),
            cases: Cases::default(),
        };
        let search_outcome = examiner.search(walk, result).await;
        record_result(std::mem::take(result));
        let violations = walk.sample_analyzer.list_limit_violations();
        let limits_outcome =
            limits::judge(&mut examiner, &violations, walk.block_exposure, result, record_result).await;
        report_cases(
            browsers.normal,
            context,
            recorder,
            &examiner.cases.0,
            &walk.untested_control_labels,
            result,
            record_result,
        )
        .await?;
        match search_outcome.and(limits_outcome) {
            Err(error) if Failure::from_page_error(&error).is_some() => {
                let text = format!("The search for leaks ended early: {error}.");
                result.add_inconclusive_reason(ReasonCode::LeakSearchAborted, text);
                Ok(())
            }
            outcome => outcome,
        }
    })
    .await
}

impl Examiner<'_> {
    async fn search(&mut self, evidence: &WalkData, result: &mut AnalysisResult) -> Result<()> {
        self.recorder.report_phase(ProgressPhase::MeasuringIdleGrowth);
        let idled = self.lab.idle(self.chrome).await?;
        if let Some(growth) = idled.growth {
            self.examine(Loop { prefix: Vec::new(), steps: vec![idled.wait.clone()] }, growth, Source::Search).await?;
        }
        self.lab.holds_timers = idled.grew;

        let suspects = evidence.sample_analyzer.list_rising_metrics();
        let is_strong =
            suspects.iter().any(|metric| *metric != Metric::Heap) && !evidence.sample_analyzer.is_mostly_content();
        let (short, long) = LOOPS[usize::from(!suspects.is_empty()) + usize::from(is_strong)];
        let bought = evidence.duration.div_duration_f64(WALK_A_LONG_LOOP) as usize;
        let mut room = [short + 5 * bought, long + bought];
        let mut loops = evidence.step_history.find_loops();
        loops.retain(|found| {
            let left = &mut room[usize::from(found.steps.len() > MAX_LOOP_LENGTH)];
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        });
        let untried = self.screen_all(loops.iter().cloned().collect(), &idled.wait).await?;

        let steps: Vec<_> = evidence.step_history.iter_actions().cloned().collect();
        // The gravest, and its rise if that was still going on in the second half of the walk.
        let unexplained = |examiner: &Self| {
            let sought = suspects.iter().filter(|metric| is_strong && **metric != Metric::Heap);
            sought
                .filter(|metric| !examiner.cases.explain(**metric, evidence.step_history.get_growth(**metric), &steps))
                .map(|metric| (*metric, evidence.sample_analyzer.get_retained_growth(*metric)))
                .min_by_key(|(_, lasting)| lasting.is_none())
        };
        if unexplained(self).is_some() {
            self.screen_in_a_hurry(&loops).await?;
        }
        if let Some(((metric, lasting), stretch)) = unexplained(self).zip(evidence.step_history.find_steepest_segment())
        {
            let grown = self.next_growing(&mut [stretch].into(), &idled.wait, self.lab.deadline).await?;
            // Any long stretch gains a few bytes, which are not what is to be explained, and cost much to pursue.
            if let Some((found, growth)) = grown.filter(|(_, growth)| trend::get_rate(growth, metric) > 0.0) {
                self.pursue(found, growth, Source::Stretch { is_grave: lasting.is_some() }).await?;
            }
        }
        let lasting = unexplained(self).and_then(|(metric, lasting)| Some(metric.format_amount(lasting? as f64)));
        // The walk's writes failed, where those of the loops seem to succeed, and a retry queue grows only in the first.
        let lasting = lasting.filter(|_| evidence.block_exposure == BlockedWriteExposure::None);
        if let Some(amount) = &lasting {
            result.add_note(
                ReasonCode::GrowthUnexplained,
                format!(
                    "The walk gained {amount} in its second half, and no loop that was tried does so in a fresh page."
                ),
            );
        }
        if untried > 0 {
            let shortfall =
                format!("The investigation's `budget` ran out with {untried} of {} loops untried", loops.len());
            if loops.len() - untried < LEAST_SCREENED.min(loops.len().div_ceil(2)) || lasting.is_some() {
                result.add_inconclusive_reason(
                    ReasonCode::BudgetExhausted,
                    format!("{shortfall}, too many to rule out a leak."),
                );
            } else {
                result.add_note(ReasonCode::BudgetExhausted, format!("{shortfall}."));
            }
        }
        Ok(())
    }

    /// Pursues each loop that grows. Gives how many were left untried.
    async fn screen_all(&mut self, mut queue: VecDeque<Loop>, wait: &Action) -> Result<usize> {
        let mut slight = VecDeque::new();
        loop {
            let kept =
                self.lab.context.spec.state.analysis_budget.mul_f64(if slight.is_empty() { 0.0 } else { SLIGHT_SHARE });
            match self.next_growing(&mut queue, wait, self.lab.deadline - kept).await? {
                Some((found, growth))
                    if found.steps.len() > MAX_LOOP_LENGTH
                        && noise::is_below_noise_threshold(&growth, found.steps.len(), 0) =>
                {
                    slight.push_back((found, growth))
                }
                Some((found, growth)) => self.pursue(found, growth, Source::Search).await?,
                None => match slight.pop_front() {
                    Some((found, growth)) if self.cases.account_for(&found.steps, &growth) => {}
                    Some((found, growth)) if self.lab.is_out_of_time() => {
                        self.cases.close(found, growth, Outcome::Undecided { is_grave: false })
                    }
                    Some((found, growth)) => self.pursue(found, growth, Source::Search).await?,
                    None => return Ok(queue.len()),
                },
            }
        }
    }

    /// Shrinks and examines a loop, and again for as long as that leaves some of its growth unaccounted for.
    async fn pursue(&mut self, found: Loop, growth: GrowthRates, source: Source) -> Result<()> {
        // Before shrinking, which takes far longer.
        if self.adds_content_elsewhere(&found).await? {
            self.cases.close(found, growth, Outcome::Content);
            return Ok(());
        }
        for round in 0..MOST_ROUNDS {
            let minds_slight = round > 0 || noise::is_heap_only(&growth);
            let (shrunk, shrunk_growth) = self.shrink(found.clone(), growth.clone(), minds_slight).await?;
            let is_whole = shrunk.steps.len() == found.steps.len();
            self.examine(shrunk, shrunk_growth, source).await?;
            if is_whole || self.cases.account_for(&found.steps, &growth) || self.lab.is_out_of_time() {
                break;
            }
        }
        Ok(())
    }

    /// Screens loops one after another in one page, `until` then at the latest.
    async fn next_growing(
        &mut self,
        queue: &mut VecDeque<Loop>,
        wait: &Action,
        until: Instant,
    ) -> Result<Option<(Loop, GrowthRates)>> {
        'page: while !queue.is_empty() && Instant::now() < until {
            let mut bench = self.lab.open(self.chrome, &[]).await?;
            while let Some(found) = queue.front().filter(|_| Instant::now() < until) {
                self.recorder.report_progress(ProgressPhase::ScreeningLoops, Action::format_sequence(&found.steps));
                let is_fresh = bench.page.get_step_count() == 0;
                bench.restart();
                bench.take(&found.prefix).await?;
                bench.take(&found.steps).await?;
                // An earlier loop may have left the page somewhere that this one cannot start from.
                if !is_fresh && bench.take(&found.steps).await?.len() * 2 >= found.steps.len() {
                    continue 'page;
                }
                bench.repeats = 1 + u32::from(!is_fresh);
                let Some(found) = queue.pop_front() else { break };
                let growth = match bench.screen(&found.steps).await {
                    Ok(Some(growth)) => growth,
                    Ok(None) => continue,
                    // The virtual time of the earlier loops may have outlasted the login.
                    Err(PageError::LoggedOut(_)) if !is_fresh => {
                        queue.push_front(found);
                        continue 'page;
                    }
                    Err(halt) => return Err(halt),
                };
                // What a known leak left in this page would only slow the next loop down.
                if self.cases.account_for(&found.steps, &growth) {
                    continue 'page;
                }
                if !grows_unaided(&mut bench, &growth).await? {
                    return Ok(Some((found, growth)));
                }
                // The loop only started something, which goes on by itself.
                drop(bench);
                let idling = Loop { prefix: [found.prefix, found.steps].concat(), steps: vec![wait.clone()] };
                let growth = self.lab.open(self.chrome, &idling.prefix).await?.screen(&idling.steps).await?;
                match growth.filter(|growth| !self.cases.account_for(&idling.steps, growth)) {
                    Some(growth) => return Ok(Some((idling, growth))),
                    None => continue 'page,
                }
            }
        }
        Ok(None)
    }

    /// Some growth needs one step to follow another faster than any person could.
    async fn screen_in_a_hurry(&mut self, loops: &[Loop]) -> Result<()> {
        let hurried = Lab { pace: Duration::ZERO, ..self.lab };
        for found in loops.iter().filter(|found| (2..=3).contains(&found.steps.len())).take(HURRIED_LOOPS) {
            let growth = hurried.open(self.chrome, &found.prefix).await?.screen(&found.steps).await?;
            if let Some(early_growth) = growth.filter(|growth| !self.cases.account_for(&found.steps, growth)) {
                let outcome =
                    Outcome::Harmless(ReasonCode::GrowthTooFast, "happens only with no delay between steps".into());
                self.cases.close(found.clone(), early_growth, outcome);
                break;
            }
        }
        Ok(())
    }
}

/// Whether the page grows as much again with no repeats, in the time that the last reading waited.
async fn grows_unaided(bench: &mut Bench<'_>, growth: &GrowthRates) -> Result<bool> {
    let [.., before, last] = bench.readings[..] else { return Ok(false) };
    let rested = bench.read(RUN_OUT).await?;
    Ok(growth.iter().all(|(metric, _)| {
        (rested.counts[*metric] - last.counts[*metric]) * 2 > last.counts[*metric] - before.counts[*metric]
    }))
}
