//! The list of findings, one finding, and one run. Their evidence is shown as in a command's report.

use askama::Template;
use soakd_probes::Finding;

use super::{context::SiteError, layout::Layout, route::Route};
use crate::{
    Build, FindingStatus, Run, RunId, RunSummary, StatusChange, TrackedFinding,
    format::{format_count, format_verdict},
    html::{
        commands, finding::FindingView, image::ImageLoader, inline_code::InlineCodeText, run::RunView,
        summary::get_kind_noun,
    },
};

const MAX_FINDINGS_PER_GROUP: usize = 200;
const MAX_LISTED_CHANGES: usize = 30;
const MAX_SCREENSHOTS_PER_FINDING: usize = 100;

#[derive(Template)]
#[template(path = "review/dashboard.html")]
pub(super) struct ReviewPage<'a> {
    pub layout: &'a Layout<'a>,
    pub content: &'a str,
}

#[derive(Template)]
#[template(path = "site/findings.html")]
pub(super) struct FindingsPage<'a> {
    pub layout: &'a Layout<'a>,
}

impl FindingsPage<'_> {
    /// The title and findings of each non-empty group.
    fn list_groups(&self) -> Vec<(&'static str, Vec<&TrackedFinding>)> {
        let list_with_status =
            |status| self.layout.findings.iter().filter(|finding| finding.status == status).collect();
        let unwatched_findings = self
            .layout
            .findings
            .iter()
            .filter(|finding| finding.status.is_open() && !self.layout.is_watched(finding))
            .collect();
        let groups = [
            ("Open", self.layout.list_open_findings()),
            ("In states that the config does not have", unwatched_findings),
            ("Muted", list_with_status(FindingStatus::Muted)),
            ("Fixed", list_with_status(FindingStatus::Fixed)),
        ];
        groups.into_iter().filter(|(_, findings)| !findings.is_empty()).collect()
    }
}

#[derive(Template)]
#[template(path = "site/not_found.html")]
pub(super) struct NotFoundPage<'a> {
    pub layout: &'a Layout<'a>,
}

#[derive(Template)]
#[template(path = "site/finding.html")]
struct FindingPage<'a> {
    layout: &'a Layout<'a>,
    tracked: &'a TrackedFinding,
    /// The finding's latest evidence. `None` once its run has been pruned.
    evidence: Option<FindingView<'a>>,
    changes: Vec<StatusChange>,
}

pub(super) fn render_finding_page(layout: &Layout<'_>, route: &Route) -> Result<Option<String>, SiteError> {
    let Some(tracked) = layout.findings.iter().find(|finding| Route::from_finding_id(&finding.id) == *route) else {
        return Ok(None);
    };
    let history = layout.site.history;
    let image_loader = ImageLoader::new(layout.site.data_directory);
    let run = history.read_run(tracked.run)?;
    let evidence = run.as_ref().and_then(|run| {
        Some(create_finding_view(
            run.findings.iter().find(|finding| finding.id == tracked.id)?,
            run,
            &image_loader,
            None,
        ))
    });
    let changes = history.list_changes(Some(&tracked.id), MAX_LISTED_CHANGES)?;
    Ok(Some(FindingPage { layout, tracked, evidence, changes }.render()?))
}

fn create_finding_view<'a>(
    finding: &'a Finding,
    run: &'a Run,
    image_loader: &'a ImageLoader<'a>,
    run_link: Option<String>,
) -> FindingView<'a> {
    FindingView { finding, run, image_loader, run_link, max_screenshot_count: MAX_SCREENSHOTS_PER_FINDING }
}

impl FindingPage<'_> {
    fn list_builds(&self) -> Vec<(&'static str, &Build)> {
        let TrackedFinding { last_good, first_bad, fixed_in, .. } = self.tracked;
        let labelled_builds = [("Last good build", last_good), ("First bad build", first_bad), ("Fixed in", fixed_in)];
        labelled_builds.into_iter().filter_map(|(label, build)| Some((label, build.as_ref()?))).collect()
    }

    /// The command that lists the commits between the last good and the first bad build.
    fn format_git_log_command(&self) -> Option<String> {
        let [good_commit, bad_commit] =
            [&self.tracked.last_good, &self.tracked.first_bad].map(|build| build.as_ref()?.commit.as_deref());
        good_commit
            .zip(bad_commit)
            .filter(|(good_commit, bad_commit)| good_commit != bad_commit)
            .map(|(good_commit, bad_commit)| commands::format_git_log_command(good_commit, bad_commit))
    }
}

#[derive(Template)]
#[template(path = "site/run.html")]
struct RunPage<'a> {
    layout: &'a Layout<'a>,
    run: &'a Run,
    /// `None` if the run has not finished.
    summary: Option<RunSummary>,
    findings: Vec<FindingView<'a>>,
    details: RunView<'a>,
}

pub(super) fn render_run_page(layout: &Layout<'_>, id: RunId) -> Result<Option<String>, SiteError> {
    let Some(run) = &layout.site.history.read_run(id)? else { return Ok(None) };
    let image_loader = &ImageLoader::new(layout.site.data_directory);
    let findings = run.findings.iter().map(|finding| create_finding_view(finding, run, image_loader, None)).collect();
    let summary = layout.site.history.read_run_summary(id)?;
    let details = RunView { run, image_loader, is_expanded: true };
    Ok(Some(RunPage { layout, run, summary, findings, details }.render()?))
}
