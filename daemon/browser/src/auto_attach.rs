//! Builds the commands that make Chrome attach to each worker and pause it before its code runs.

use chromiumoxide::cdp::browser_protocol::target::{FilterEntry, SetAutoAttachParams, TargetFilter};

/// These workers do not belong to one page, so only the browser's session is notified of all of them.
const BROWSER_WORKER_TYPES: [&str; 2] = ["shared_worker", "service_worker"];

/// Builds the command for the browser's session, which attaches to [`BROWSER_WORKER_TYPES`].
pub(crate) fn build_browser_command() -> SetAutoAttachParams {
    build_command(BROWSER_WORKER_TYPES.map(build_inclusion_entry).into())
}

/// Builds the command for the session of a page or a worker, which attaches to all other types of child targets.
pub(crate) fn build_child_command() -> SetAutoAttachParams {
    let exclusions = BROWSER_WORKER_TYPES.map(build_exclusion_entry);
    build_command(exclusions.into_iter().chain([FilterEntry::default()]).collect())
}

fn build_inclusion_entry(target_type: &str) -> FilterEntry {
    FilterEntry { r#type: Some(target_type.to_owned()), exclude: Some(false) }
}

fn build_exclusion_entry(target_type: &str) -> FilterEntry {
    FilterEntry { r#type: Some(target_type.to_owned()), exclude: Some(true) }
}

fn build_command(filter: Vec<FilterEntry>) -> SetAutoAttachParams {
    SetAutoAttachParams {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: Some(true),
        filter: Some(TargetFilter::new(filter)),
    }
}
