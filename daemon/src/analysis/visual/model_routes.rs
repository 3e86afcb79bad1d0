//! Finds routes to the screens that the language model discovered, which replay without the model.

use soakd_config::Action;
use soakd_probes::ReasonCode;
use tokio::time::Instant;

use crate::{
    engine::{Failure, LazyBrowser, ObservationLevel, PageOptions, Result, RunContext, STEP_DELAY, open_page},
    recording::{AnalysisOutput, ProgressPhase, RunRecorder},
    replay::TARGET_TIMEOUT,
    walk::{DiscoveredScreen, ScreenKey},
};

const PAGE_OPTIONS: PageOptions = PageOptions {
    observation_level: ObservationLevel::RulesAndControls,
    ..PageOptions::with_virtual_clock(STEP_DELAY)
};

/// Returns the routes that reach one of `screens` in a fresh page. The routes are in reverse order of discovery,
/// because a deeper screen is harder to find again.
pub async fn verify_model_routes(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    recorder: &RunRecorder<'_>,
    screens: &[DiscoveredScreen],
) -> AnalysisOutput<Vec<Vec<Action>>> {
    AnalysisOutput::collect(async |result| {
        let deadline = Instant::now() + context.spec.state.analysis_budget / 2;
        let mut routes: Vec<Vec<Action>> = Vec::new();
        for screen in screens.iter().take_while(|_| Instant::now() < deadline) {
            recorder.report_phase(ProgressPhase::CheckingModelRoutes);
            let previous_route = routes.last().cloned().unwrap_or_default();
            let mut prefixes = vec![Vec::new(), previous_route, screen.prefix.clone()];
            prefixes.dedup();
            for prefix in prefixes {
                let route = [&prefix[..], &screen.steps].concat();
                if is_screen_reached(browser, context, &route, screen.key).await? {
                    routes.push(route);
                    break;
                }
            }
        }
        let unreached_count = screens.len() - routes.len();
        if unreached_count > 0 {
            let text = format!("{unreached_count} of the model's new screens could not be reached in a fresh page.");
            result.add_note(ReasonCode::ModelRouteNotReproduced, text);
        }
        routes.reverse();
        Ok(routes)
    })
    .await
}

async fn is_screen_reached(
    browser: &mut LazyBrowser,
    context: RunContext<'_>,
    route: &[Action],
    screen_key: ScreenKey,
) -> Result<bool> {
    let replay_route = async {
        let mut page = open_page(browser, context, PAGE_OPTIONS).await?;
        let is_completed = page.replay_steps(route, TARGET_TIMEOUT).await?.is_completed();
        Ok(is_completed && screen_key.matches_observation(page.get_observation()))
    };
    match replay_route.await {
        Err(error) if Failure::from_page_error(&error).is_some() => Ok(false),
        outcome => outcome,
    }
}
