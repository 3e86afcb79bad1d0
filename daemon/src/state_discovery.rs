//! Finds the pages of an app that `soakd init` proposes as states.

use soakd_browser::LaunchMode;
use soakd_config::Action;
use soakd_probes::page::routes::{GetPageLocation, ListRoutes, RoutePatterns};
use url::Url;

use crate::{
    engine::{LazyBrowser, PageError, PageOptions, RunContext, STEP_DELAY, open_page},
    project::Project,
    support::error::CliError,
};

const MAX_STATE_COUNT: usize = 12;
const MAX_OPENED_URL_COUNT: usize = 30;
const MAX_CLICK_COUNT: usize = 12;
const DISCOVERY_OPTIONS: PageOptions = PageOptions::with_virtual_clock(STEP_DELAY);

pub struct DiscoveredState {
    pub name: String,
    pub url: Url,
    /// Whether the URL shows a login page.
    pub requires_login: bool,
}

/// Returns the page at `home_url`, followed by one page for each route pattern that it links to and that opens.
pub async fn discover_states(project: &Project, home_url: &Url) -> Result<Vec<DiscoveredState>, CliError> {
    let create_inputs = |url: &Url| {
        project.create_page_spec(project.config.defaults.with_url(url), 0).map(|spec| project.create_run_inputs(spec))
    };
    let home_inputs = create_inputs(home_url)?;
    let mut browser = home_inputs.options.create_browser(LaunchMode::Normal);
    let mut route_patterns = RoutePatterns::new(home_url);
    let home_state = DiscoveredState {
        name: route_patterns.assign_state_name(home_url),
        url: home_url.clone(),
        requires_login: false,
    };
    let linked_urls = match list_linked_urls(&mut browser, home_inputs.as_context()).await {
        Err(PageError::LoggedOut(_)) => return Ok(vec![DiscoveredState { requires_login: true, ..home_state }]),
        result => result?,
    };

    let mut states = vec![home_state];
    let mut opened_url_count = 0;
    for url in linked_urls {
        if states.len() == MAX_STATE_COUNT || opened_url_count == MAX_OPENED_URL_COUNT {
            break;
        }
        if !route_patterns.is_new(&url) {
            continue;
        }
        opened_url_count += 1;
        let name = route_patterns.assign_state_name(&url);
        let inputs = create_inputs(&url)?;
        let requires_login = match open_page(&mut browser, inputs.as_context(), DISCOVERY_OPTIONS).await {
            Ok(_) => false,
            Err(PageError::LoggedOut(_)) => true,
            // The link is broken.
            Err(_) => continue,
        };
        states.push(DiscoveredState { name, url, requires_login });
    }
    Ok(states)
}

/// The URLs to which the page's navigation buttons change the location, followed by those of its links.
async fn list_linked_urls(browser: &mut LazyBrowser, context: RunContext<'_>) -> Result<Vec<Url>, PageError> {
    let mut page = open_page(browser, context, DISCOVERY_OPTIONS).await?;
    let mut link_urls = Vec::new();
    let mut buttons = Vec::new();
    for route in page.call_probe(ListRoutes).await? {
        match route.href {
            Some(href) => link_urls.push(href),
            None => buttons.push(route.target),
        }
    }
    let mut button_urls = Vec::new();
    for button in buttons.into_iter().take(MAX_CLICK_COUNT) {
        if page.replay_step(&Action::new_click(button)).await?.is_executed() {
            button_urls.push(page.call_probe(GetPageLocation).await?.url);
        }
    }
    Ok(button_urls.iter().chain(&link_urls).filter_map(|url| Url::parse(url).ok()).collect())
}
