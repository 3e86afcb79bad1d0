//! The page of one state: its growth in the last walk, across recent runs and across builds.

use askama::Template;

use super::{
    context::SiteError,
    layout::{Layout, RECENT_WINDOW},
    overview::{describe_totals, get_totals_class},
    route::Route,
};
use crate::{
    Run, RunSummary, RunTotals,
    chart::{Chart, create_build_charts, create_main_growth_charts, create_recent_charts, create_value_charts},
    format::{format_count, format_duration, format_integer, format_number, format_verdict},
    html::{inline_code::InlineCodeText, summary::get_kind_noun},
    model::run_summary::{BuildSummary, RECENT_HOURS},
};

const MAX_LISTED_RUNS: usize = 12;
const MAX_CHARTED_BUILDS: usize = 60;
const MAX_LISTED_BUILDS: usize = 8;

#[derive(Template)]
#[template(path = "site/state.html")]
struct StatePage<'a> {
    layout: &'a Layout<'a>,
    name: &'a str,
    totals: RunTotals,
    runs: Vec<RunSummary>,
    last_walk: Option<Run>,
    recent_charts: Vec<Chart>,
    builds: Vec<BuildSummary>,
}

pub(super) fn render_state_page(layout: &Layout<'_>, route: &Route) -> Result<Option<String>, SiteError> {
    let mut names = layout.list_state_names().into_iter().chain(layout.totals_by_state.keys());
    let Some(name) = names.find(|name| Route::from_state_name(name) == *route) else { return Ok(None) };
    let history = layout.site.history;
    let runs = history.list_latest_runs(name, MAX_LISTED_RUNS)?;
    let recent_runs = runs
        .first()
        .map(|last| history.list_runs_since(name, last.finished_at - RECENT_WINDOW))
        .transpose()?
        .unwrap_or_default();
    let last_walk = recent_runs.iter().find(|run| run.has_details && run.stats.node_growth.is_some());
    let page = StatePage {
        layout,
        name,
        totals: layout.totals_by_state.get(name).copied().unwrap_or_default(),
        last_walk: last_walk.map(|walk| history.read_run(walk.run)).transpose()?.flatten(),
        recent_charts: create_recent_charts(&recent_runs, layout.site.now.time_zone()),
        builds: history.list_build_summaries(name, MAX_CHARTED_BUILDS)?,
        runs,
    };
    Ok(Some(page.render()?))
}

impl StatePage<'_> {
    fn is_configured(&self) -> bool {
        self.layout
            .site
            .daemon
            .as_ref()
            .is_some_and(|daemon| daemon.status.state_names.iter().any(|name| name == self.name))
    }

    fn get_run_link(&self, run: &RunSummary) -> Option<String> {
        self.layout.get_run_link(&run.run).filter(|_| run.has_details)
    }

    fn format_growth(&self, growth: &Option<f64>) -> String {
        growth.map_or_default(|growth| format!("{}{}", if growth > 0.0 { "+" } else { "" }, format_number(growth)))
    }
}
