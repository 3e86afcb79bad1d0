//! Brings a new tab to the first step of a state: credentials, navigation, setup scenarios and readiness.

use std::{rc::Rc, time::Duration};

use soakd_browser::{Error as BrowserError, Tab};
use soakd_config::{Action, Author, Scenario};
use soakd_probes::{protocol::calls::DetectDevelopmentBuild, rules::expressions::ExpressionError};
use tokio::time::Instant;

use super::{
    auth::cache::AuthState,
    error::{PageError, Result},
    lazy_browser::LazyBrowser,
    navigation::retry_across_redirects,
    page::Page,
    page_load::{begin_input, load_state, wait_for_document},
    page_options::PageOptions,
    page_spec::PageSpec,
    run_context::RunContext,
    step_outcome::ReplayOutcome,
};

/// The max duration of a wait step in a setup scenario, on the real clock. A run executes its setup hundreds of times,
/// and each step waits for its target anyway.
pub const MAX_SETUP_WAIT: Duration = Duration::from_millis(300);
/// A page may be reopened once for unseeded `crypto` values, and once for a redirect to another loopback name.
const MAX_REOPEN_COUNT: usize = 2;

/// Opens the state of `context` with the credentials in `auth_state`.
pub(super) async fn start_page<'a>(
    browser: &'a mut LazyBrowser,
    context: RunContext<'a>,
    options: PageOptions,
    auth_state: Option<Rc<AuthState>>,
) -> Result<Page<'a>> {
    let state = &context.spec.state;
    let browser = browser.get_or_launch().await?;
    let tab_options = context.create_tab_options(&options);
    let tab = if options.reuses_tab {
        browser.open_or_reuse_tab(tab_options).await?
    } else {
        browser.open_fresh_tab(tab_options).await?
    };
    let is_first_page = context.resources.development_build_libraries.get().is_none();
    if is_first_page {
        check_syntax(&tab, context.spec).await?;
    }

    let mut page = Page::new(tab, context, &options, auth_state.clone());
    let mut load_result = load_page(&mut page, &options).await;
    for _ in 0..MAX_REOPEN_COUNT {
        let has_new_alias = page.auth_monitor.add_origin_alias(page.get_tab());
        if !has_new_alias && !page.get_tab().needs_real_crypto() {
            break;
        }
        page.auth_monitor.save_rotated_tokens(page.driver.get_tab()).await;
        let tab = page.into_tab().replace_with_fresh_tab(context.create_tab_options(&options)).await?;
        page = Page::new(tab, context, &options, auth_state.clone());
        load_result = load_page(&mut page, &options).await;
    }

    // A login page can cause any other load error, so the login error has priority.
    if !matches!(load_result, Err(PageError::Browser(_))) && page.get_tab().get_document_origin().is_some() {
        let Page { driver, observer, auth_monitor, .. } = &mut page;
        retry_across_redirects(state.ready_timeout, async |_| auth_monitor.check_initial_login(driver, observer).await)
            .await?;
        auth_monitor.save_rotated_tokens(driver.get_tab()).await;
    }
    load_result?;

    if is_first_page {
        let development_tools = page.call_probe(DetectDevelopmentBuild).await?;
        context.resources.development_build_libraries.get_or_init(|| development_tools);
    }
    page.driver.set_command_timeout(options.hang_timeout.min(state.hang_timeout));
    page.get_tab().mark_idle();
    Ok(page)
}

/// Fails if an expression or selector of the state does not parse. `tab` must be blank.
async fn check_syntax(tab: &Tab<'_>, spec: &PageSpec) -> Result<()> {
    for (script, error) in spec.expressions.list_syntax_checks() {
        match tab.evaluate_in_main_world(&script).await {
            Ok(_) => {}
            Err(BrowserError::Script(exception)) => {
                let message = format!("{}: {exception}", error.message);
                return Err(PageError::Config(ExpressionError { message, ..error }));
            }
            Err(browser_error) => return Err(browser_error.into()),
        }
    }
    Ok(())
}

async fn load_page(page: &mut Page<'_>, options: &PageOptions) -> Result<()> {
    let state = &page.driver.get_spec().state;
    page.auth_monitor.apply_credentials(page.get_tab()).await?;
    if options.is_deterministic {
        page.get_tab().emulate_user_settings("UTC", "en-US", options.color_scheme).await?;
    }
    page.driver.navigate_to_state().await?;
    let navigation_start = page.driver.get_clock().get_start_time();
    if !state.setup_scenarios.is_empty() {
        Box::pin(execute_setup(page, navigation_start)).await?;
    }
    let Page { driver, observer, .. } = page;
    retry_across_redirects(state.ready_timeout, async |deadline| {
        load_state(driver, observer, navigation_start, deadline).await
    })
    .await
}

/// Executes the state's setup scenarios, and restores the initial viewport.
async fn execute_setup(page: &mut Page<'_>, navigation_start: Instant) -> Result<()> {
    let state = &page.driver.get_spec().state;
    let initial_viewport = page.driver.get_viewport();
    retry_across_redirects(state.ready_timeout, async |deadline| {
        wait_for_document(&mut page.driver, &page.observer, navigation_start, deadline).await
    })
    .await?;
    for scenario in &state.setup_scenarios {
        execute_setup_scenario(page, scenario, state.ready_timeout).await?;
    }
    if page.driver.get_viewport() != initial_viewport {
        page.execute_action(&Action::Resize { viewport: initial_viewport }).await?;
    }
    page.observer.finish_setup(&page.driver);
    Ok(())
}

async fn execute_setup_scenario(page: &mut Page<'_>, scenario: &Scenario, target_timeout: Duration) -> Result<()> {
    begin_input(&mut page.driver, &mut page.observer, scenario.header.author == Author::User).await?;
    if let Some(&viewport) = scenario.header.viewports.first()
        && viewport != page.driver.get_viewport()
    {
        page.execute_action(&Action::Resize { viewport }).await?;
    }
    let steps = if page.driver.get_clock().is_real() { cap_waits(&scenario.steps) } else { scenario.steps.clone() };
    match page.replay_steps(&steps, target_timeout).await? {
        ReplayOutcome::Completed => Ok(()),
        ReplayOutcome::Diverged(divergence) => {
            Err(PageError::SetupDiverged { scenario_name: scenario.name.clone(), divergence })
        }
    }
}

fn cap_waits(steps: &[Action]) -> Vec<Action> {
    let cap_wait = |step: &Action| match *step {
        Action::Wait { ms } => Action::Wait { ms: ms.min(MAX_SETUP_WAIT.as_millis() as u32) },
        _ => step.clone(),
    };
    steps.iter().map(cap_wait).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_waits_of_a_setup_are_capped() {
        let steps = [Action::Wait { ms: 100 }, Action::Back {}, Action::Wait { ms: 5000 }];
        assert_eq!(cap_waits(&steps), [Action::Wait { ms: 100 }, Action::Back {}, Action::Wait { ms: 300 }]);
    }
}
