//! A batch in the forms that a CI system shows. Each is a function of the batch alone.

mod junit;
mod markdown;
mod shareable;

pub use junit::render_junit;
pub use markdown::render_markdown;
pub use shareable::build_shareable_summary;
