//! A crossed window limit fails the run, unless it is shown to be harmless.

use std::time::Duration;

use soakd_browser::{BlockedResponse, BlockedWriteExposure};
use soakd_config::Action;
use soakd_probes::{
    Evidence, FindingKey, Metric, ReasonCode, ReproductionRate, Sample,
    leak::sample_analysis::{LimitViolation, SampleAnalyzer},
};
use tokio::time::Instant;

use super::{
    examine::Examiner,
    repeat::{Lab, RUN_OUT},
};
use crate::{
    engine::{Divergence, LazyBrowser, Page, PageOptions, Result, RunContext, StepOutcome, open_page},
    recording::{AnalysisResult, NewFinding, ProgressPhase, RunRecorder, format_allow_writes_hint_for_requests},
};

/// About as fast as the walk went.
const WALKS_PACE: Duration = Duration::from_millis(8);
const MOST_STEPS: usize = 1500;
/// Growth has recurred if a replay shows this share of it.
const MIN_RECURRING_SHARE: f64 = 0.4;
const STEPS_A_SAMPLE: usize = 20;

/// `block_exposure` is the walk's. After each violation, the content of `result` is moved to `record_result`.
pub async fn judge(
    examiner: &mut Examiner<'_>,
    crossings: &[LimitViolation],
    block_exposure: BlockedWriteExposure,
    result: &mut AnalysisResult,
    record_result: &dyn Fn(AnalysisResult),
) -> Result<()> {
    let context = examiner.lab.context;
    let recorder = examiner.recorder;
    for crossing in crossings {
        if examiner.cases.have_leak_of(crossing.metric) {
            continue;
        }
        let steps = recorder.artifacts.read_walk_steps(crossing.end_sample.step)?;
        let in_window =
            &steps[steps.len().saturating_sub((crossing.end_sample.step - crossing.start_sample.step) as usize)..];
        let mut failure = None;
        let excuse = if context.spec.state.limits.is_absolute {
            None
        } else if crossing.is_released {
            Some((ReasonCode::GrowthReleased, "it was released later in the walk"))
        } else if crossing.is_content() {
            Some((ReasonCode::GrowthContent, "it is content that a user can see"))
        } else if examiner.cases.explain(crossing.metric, crossing.get_growth(crossing.metric), in_window) {
            Some((ReasonCode::GrowthExplainedByLoop, "a harmless loop explains it"))
        } else {
            passes_by_itself(examiner, crossing, &steps).await.map_err(|halt| failure = Some(halt)).unwrap_or_default()
        };
        match excuse {
            Some((code, excuse)) => result.add_note(code, format!("{}, but {excuse}.", crossing.describe())),
            None if block_exposure > BlockedWriteExposure::None => {
                judge_without_block(examiner, crossing, &steps, result).await?
            }
            None => report(context, recorder, crossing, &steps, result)?,
        }
        record_result(std::mem::take(result));
        failure.map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// The last `steps`, as many as are worth replaying, and the growth to expect of them.
fn select_steps<'a>(crossing: &LimitViolation, steps: &'a [Action]) -> (&'a [Action], f64) {
    let in_window = (crossing.end_sample.step - crossing.start_sample.step) as usize;
    let steps = &steps[steps.len().saturating_sub(MOST_STEPS)..];
    (steps, crossing.get_growth(crossing.metric) as f64 * (steps.len() as f64 / in_window.max(1) as f64).min(1.0))
}

/// Reports the crossing only if its growth recurs when the blocked writes seem to succeed.
async fn judge_without_block(
    examiner: &mut Examiner<'_>,
    crossing: &LimitViolation,
    steps: &[Action],
    result: &mut AnalysisResult,
) -> Result<()> {
    let context = examiner.lab.context;
    let recorder = examiner.recorder;
    let (replayed_steps, expected) = select_steps(crossing, steps);
    let mut bench = Lab { pace: WALKS_PACE, ..examiner.lab }.open(examiner.chrome, &[]).await?;
    let before = bench.read(Duration::ZERO).await?.counts[crossing.metric];
    bench.take(replayed_steps).await?;
    let growth = bench.read(Duration::ZERO).await?.counts[crossing.metric] - before;
    if (growth as f64) < expected * MIN_RECURRING_SHARE {
        result.add_note(
            ReasonCode::CausedByBlockedWrite,
            format!("{}, but not in a replay whose blocked writes seemed to succeed.", crossing.describe()),
        );
        return Ok(());
    }
    report_unless_exposed(&bench.page, context, recorder, crossing, steps, result)
}

/// `page` showed the crossing with its blocked writes answered by a simulated success.
fn report_unless_exposed(
    page: &Page,
    context: RunContext,
    recorder: &RunRecorder,
    crossing: &LimitViolation,
    steps: &[Action],
    result: &mut AnalysisResult,
) -> Result<()> {
    if page.get_blocked_write_exposure() < BlockedWriteExposure::ResponseContent {
        return report(context, recorder, crossing, steps, result);
    }
    let remedy = format_allow_writes_hint_for_requests(page.list_blocked_requests().keys());
    result.add_inconclusive_reason(
        ReasonCode::GrowthNeedsWrites,
        format!("{}, which cannot be classified while writes are blocked. {remedy}", crossing.describe()),
    );
    Ok(())
}

/// Takes the steps twice in a fresh page. The growth must come again, and then either go or not come a second time.
async fn passes_by_itself(
    examiner: &mut Examiner<'_>,
    crossing: &LimitViolation,
    steps: &[Action],
) -> Result<Option<(ReasonCode, &'static str)>> {
    examiner.recorder.report_phase(ProgressPhase::CheckingLimitViolation);
    let (steps, expected) = select_steps(crossing, steps);
    let mut bench = Lab { pace: WALKS_PACE, ..examiner.lab }.open(examiner.chrome, &[]).await?;
    let mut counts = vec![bench.read(Duration::ZERO).await?.counts];
    for _ in 0..2 {
        bench.take(steps).await?;
        counts.push(bench.read(Duration::ZERO).await?.counts);
        counts.push(bench.read(RUN_OUT * 10).await?.counts);
    }
    let rise = |from: usize, to: usize| {
        let shown = (counts[to][Metric::VisibleNodes] - counts[from][Metric::VisibleNodes]).max(0);
        (counts[to][crossing.metric] - counts[from][crossing.metric] - shown) as f64
    };
    let came_again = (counts[1][crossing.metric] - counts[0][crossing.metric]) as f64 >= expected * MIN_RECURRING_SHARE;
    Ok((came_again && rise(2, 4) <= expected * 0.1).then(|| {
        if rise(0, 2) <= expected * 0.25 {
            (ReasonCode::GrowthReleased, "it is released once its timers have fired")
        } else {
            (ReasonCode::GrowthFinite, "it happens only once, as initialization does")
        }
    }))
}

fn report(
    context: RunContext,
    recorder: &RunRecorder,
    crossing: &LimitViolation,
    steps: &[Action],
    result: &mut AnalysisResult,
) -> Result<()> {
    let why = if context.spec.state.limits.is_absolute {
        "The state's limits are absolute"
    } else {
        "Nothing shows that to be harmless"
    };
    let new_finding = NewFinding {
        key: &FindingKey::from_limit(crossing.metric),
        summary: context.append_development_build_warning(format!("{}. {why}.", crossing.describe())),
        evidence: Evidence::None,
        reproduction_rate: ReproductionRate::default(),
        steps,
        loop_start_index: None,
    };
    result.findings.push(recorder.artifacts.create_finding(context.spec, new_finding)?);
    Ok(())
}

/// Takes a trail again on the real clock, and judges the limits along it.
pub async fn replay(
    chrome: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    trail: &[Action],
    result: &mut AnalysisResult,
) -> Result<usize> {
    let setup = PageOptions { blocked_response: BlockedResponse::SimulatedSuccess, ..PageOptions::REPLAY };
    let mut page = open_page(chrome, context, setup).await?;
    let (began, mut windows) = (Instant::now(), SampleAnalyzer::new(&context.spec.state.limits));
    for taken in 0..=trail.len() {
        if taken % STEPS_A_SAMPLE == 0 || taken == trail.len() {
            let (at_ms, counts) = (began.elapsed().as_millis() as u64, page.measure_counters().await?.counts);
            recorder.events.emit_sample(Sample { at_ms, step: taken as u64, counts }, &mut windows);
        }
        let Some(step) = trail.get(taken) else { break };
        if let StepOutcome::Unresolved(error) = page.replay_step(step).await? {
            result.add_inconclusive_reason(
                ReasonCode::ReplayDiverged,
                context.spec.describe_divergence(&Divergence::new(taken, step, error)),
            );
            break;
        }
    }
    for crossing in windows.list_limit_violations() {
        report_unless_exposed(
            &page,
            context,
            recorder,
            &crossing,
            &trail[..crossing.end_sample.step as usize],
            result,
        )?;
    }
    Ok(page.get_step_count() as usize)
}
