//! The markup around the candidates.

use askama::Template;

use crate::html::assets;

#[derive(Template)]
#[template(path = "review/review.html")]
struct ReviewContent;

#[derive(Template)]
#[template(path = "review/standalone.html")]
struct StandalonePage<'a> {
    content: &'a str,
}

/// The content of a page's `<main>`. The review script loads the candidates into it.
pub fn render_review_content() -> String {
    ReviewContent.to_string()
}

/// A complete page around `content`, for use without the dashboard.
pub fn render_standalone_page(content: &str) -> String {
    StandalonePage { content }.to_string()
}
