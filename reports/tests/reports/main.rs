//! Tests of the crate's public interface, one module per topic.

mod downsampling;
mod finding_status;
mod fixtures;
mod format;
mod golden;
mod history;
mod html;
mod json;
mod maintenance;
mod site;
mod stored_json;
