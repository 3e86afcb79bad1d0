//! One candidate, as the review shows it.

use askama::Template;
use soakd_baselines::{Candidate, CandidateDetails, Comparison, StoreError, read_png_size};

use crate::html::viewer::{Pane, Viewer};

/// A proposed scenario, with its steps as text.
struct Proposal {
    name: String,
    steps: Vec<String>,
    /// The 1-based number of the step after which this screenshot is captured.
    checkpoint_step: usize,
}

#[derive(Template)]
#[template(path = "review/candidate.html")]
struct CandidateView<'a> {
    candidate: &'a Candidate,
    comparison: Option<Comparison>,
    proposal: Option<Proposal>,
    viewer: Viewer<'a>,
}

/// `get_image_url` is called with `before`, `after` or `difference`.
pub fn render_candidate(
    details: &CandidateDetails,
    get_image_url: impl Fn(&str) -> String,
) -> Result<String, StoreError> {
    let candidate = &details.candidate;
    let render_diff_image = false;
    let comparison = details.compare_with_baseline(render_diff_image)?.map(|output| output.comparison);
    let create_pane = |label: &'static str, size| Pane { label, source: get_image_url(&label.to_lowercase()), size };
    let size = read_png_size(&details.png).map_err(soakd_baselines::CompareError::NewImage)?;
    let panes = match comparison.as_ref().filter(|comparison| comparison.has_differences()) {
        Some(&Comparison { old_size, .. }) => {
            vec![
                create_pane("Before", old_size),
                create_pane("After", size),
                create_pane("Difference", old_size.union(size)),
            ]
        }
        None => vec![create_pane("After", size)],
    };
    let regions = comparison.iter().flat_map(|comparison| &comparison.regions);
    let regions = regions.map(|region| (region.to_string(), Some(region.rect.to_array()))).collect();
    let masks: Vec<_> = candidate.metadata.masks.iter().map(|mask| mask.to_array()).collect();
    let proposal = candidate.parse_proposal()?.map(|scenario| {
        let is_this_checkpoint = |name: &str| candidate.key.checkpoint == format!("{}/{name}", scenario.name);
        let checkpoint_step = scenario
            .checkpoints
            .iter()
            .find(|(_, checkpoint)| is_this_checkpoint(&checkpoint.name))
            .map_or(0, |(step_index, _)| *step_index);
        let opening_step = format!("Open {}", scenario.header.url.as_ref().unwrap_or(&scenario.header.state));
        let steps = [opening_step].into_iter().chain(scenario.steps.iter().map(ToString::to_string)).collect();
        Proposal { name: scenario.name, steps, checkpoint_step: checkpoint_step + 1 }
    });
    Ok(CandidateView { candidate, comparison, proposal, viewer: Viewer { panes, regions, masks: &masks } }.to_string())
}
