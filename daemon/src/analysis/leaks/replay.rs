//! `soakd replay` of a leak's trail.

use soakd_config::Action;
use soakd_probes::{ReasonCode, leak::trend};
use soakd_search::Loop;
use tokio::time::Instant;

use super::{
    browsers::LeakBrowsers,
    cases::Cases,
    examine::{Examiner, Source},
    limits,
    repeat::Lab,
    report::report_cases,
};
use crate::{
    engine::{Divergence, Result, RunContext},
    recording::{AnalysisOutput, AnalysisResult, RunRecorder},
};

/// Tests whether the steps of `trail` from `loop_start_index` on leak. With no loop, tests the window limits along the
/// trail. The outcome is the number of executed steps. `record_result` receives the result of each case as soon as it
/// is complete.
pub async fn replay_leak_trail(
    browsers: LeakBrowsers<'_>,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    trail: &[Action],
    loop_start_index: Option<usize>,
    record_result: &dyn Fn(AnalysisResult),
) -> AnalysisOutput<usize> {
    AnalysisOutput::collect(async |result| match loop_start_index {
        Some(index) => replay_loop(browsers, context, recorder, trail, index, result, record_result).await,
        None => limits::replay(browsers.normal, context, recorder, trail, result).await,
    })
    .await
}

async fn replay_loop(
    browsers: LeakBrowsers<'_>,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    trail: &[Action],
    loop_from: usize,
    result: &mut AnalysisResult,
    record_result: &dyn Fn(AnalysisResult),
) -> Result<usize> {
    let LeakBrowsers { deterministic: steady, normal } = browsers;
    let found = Loop { prefix: trail[..loop_from].to_vec(), steps: trail[loop_from..].to_vec() };
    let mut lab = Lab::new(context, Instant::now() + context.spec.state.analysis_budget);
    lab.holds_timers = !Action::contains_only_waits(&found.steps) && lab.idle(steady).await?.grew;

    let mut bench = lab.open(steady, &[]).await?;
    let mut missed = bench.take(&found.prefix).await?;
    // The first time round does not count: a loop may start with a step that only its own end makes possible.
    bench.take(&found.steps).await?;
    missed.extend(bench.take(&found.steps).await?.into_iter().map(|(index, miss)| (loop_from + index, miss)));
    if let Some((index, miss)) = missed.first() {
        result.add_inconclusive_reason(
            ReasonCode::ReplayDiverged,
            context.spec.describe_divergence(&Divergence::new(*index, &trail[*index], miss.clone())),
        );
        return Ok(*index);
    }
    let growth = bench.screen(&found.steps).await?;
    if bench.readings.len() < 3 && !trend::is_flat_after_two_samples(&bench.readings) {
        result.add_inconclusive_reason(
            ReasonCode::TooFewIterations,
            "The loop could not be repeated often enough to tell whether it leaks.",
        );
    }
    drop(bench);

    let Some(growth) = growth else { return Ok(trail.len()) };
    let mut examiner = Examiner { chrome: steady, lab, recorder, tour: Vec::new(), cases: Cases::default() };
    examiner.examine(found, growth, Source::Asked).await?;
    report_cases(normal, context, recorder, &examiner.cases.0, &[], result, record_result).await?;
    Ok(trail.len())
}
