//! The whole page: the verdict, the table of states, the findings, then each run.

use std::{cmp::Reverse, path::Path};

use askama::Template;
use soakd_probes::{Finding, Verdict};

use crate::html::{
    assets, commands,
    finding::FindingView,
    image::ImageLoader,
    inline_code::InlineCodeText,
    run::RunView,
    summary::{build_headline, get_kind_noun, summarize_run},
};
use crate::{
    Batch, Run,
    format::{format_count, format_duration, format_integer, format_verdict},
};

/// Limits the size of the report, which is one file that users share.
const MAX_SCREENSHOTS_PER_FINDING: usize = 24;

#[derive(Template)]
#[template(path = "page.html")]
pub(super) struct ReportPage<'a> {
    batch: &'a Batch,
    /// Failed runs first, then inconclusive ones.
    runs: Vec<&'a Run>,
    image_loader: ImageLoader<'a>,
}

impl<'a> ReportPage<'a> {
    pub(super) fn new(batch: &'a Batch, data_directory: &'a Path) -> Self {
        let mut runs: Vec<_> = batch.runs.iter().collect();
        runs.sort_by_key(|run| Reverse(run.verdict));
        Self { batch, runs, image_loader: ImageLoader::new(data_directory) }
    }

    /// The start time, the step count and the browser version.
    fn list_header_details(&self) -> Vec<String> {
        let iter_walks = || self.runs.iter().filter_map(|run| run.walk.as_ref());
        let start_time = self.runs.iter().map(|run| run.start.started_at).min();
        let facts = [
            start_time.map(|time| time.strftime("%-d %b %Y, %H:%M UTC").to_string()),
            iter_walks().next().map(|_| format_count(iter_walks().map(|walk| walk.step_count).sum(), "step")),
            iter_walks().map(|walk| walk.browser.clone()).find(|browser| !browser.is_empty()),
        ];
        facts.into_iter().flatten().collect()
    }

    fn list_finding_views(&self) -> Vec<FindingView<'_>> {
        let image_loader = &self.image_loader;
        self.runs
            .iter()
            .flat_map(|run| {
                run.get_unmuted_findings().map(move |finding| FindingView {
                    finding,
                    run,
                    image_loader,
                    run_link: Some(format!("#run-{}", run.id)),
                    max_screenshot_count: MAX_SCREENSHOTS_PER_FINDING,
                })
            })
            .collect()
    }

    fn list_muted_findings(&self) -> Vec<(&Run, &Finding)> {
        self.runs.iter().flat_map(|&run| run.get_muted_findings().map(move |finding| (run, finding))).collect()
    }

    fn create_run_view(&'a self, run: &'a Run) -> RunView<'a> {
        RunView {
            run,
            image_loader: &self.image_loader,
            is_expanded: self.runs.len() == 1 || run.verdict == Verdict::Inconclusive,
        }
    }
}
