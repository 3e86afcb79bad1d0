//! Renders the page of a route.

use askama::Template;

use super::{
    context::{Site, SiteError},
    layout::Layout,
    live, overview, pages,
    route::Route,
    state,
};

impl Site<'_> {
    /// Returns the HTML of `route`, or `None` if there is no such finding, state or run.
    pub fn render_page(&self, route: &Route) -> Result<Option<String>, SiteError> {
        let layout = &Layout::new(self, &route.to_path())?;
        match route {
            Route::Overview => overview::render_overview_page(layout).map(Some),
            Route::Findings => Ok(Some(pages::FindingsPage { layout }.render()?)),
            Route::Finding(_) => pages::render_finding_page(layout, route),
            Route::State(_) => state::render_state_page(layout, route),
            Route::Run(run) => pages::render_run_page(layout, *run),
        }
    }

    /// The page for a `path` that has no route.
    pub fn render_not_found_page(&self, path: &str) -> Result<String, SiteError> {
        Ok(pages::NotFoundPage { layout: &Layout::new(self, path)? }.render()?)
    }

    /// The site's layout around `content`, which is the HTML of the review.
    pub fn render_review_page(&self, content: &str) -> Result<String, SiteError> {
        Ok(pages::ReviewPage { layout: &Layout::new(self, "review/")?, content }.render()?)
    }

    /// The parts of a page that change from second to second.
    pub fn render_progress(&self) -> Result<String, SiteError> {
        live::render_progress(self)
    }
}
