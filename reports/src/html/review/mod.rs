//! The review page, on which users approve and reject candidates.

mod candidate;
mod pages;

pub use candidate::render_candidate;
pub use pages::{render_review_content, render_standalone_page};

pub use super::assets::{REVIEW_SCRIPT, VIEWER_SCRIPT, get_viewer_script_csp_source};
