//! Relative links and their anchors.

use super::markdown::{MarkdownPage, read_pages};

/// Converts a heading to its anchor, as GitHub does.
fn slugify_heading(heading: &str) -> String {
    let hyphenated = heading.trim().to_lowercase().replace(' ', "-");
    hyphenated.chars().filter(|character| character.is_alphanumeric() || "-_".contains(*character)).collect()
}

#[test]
fn every_relative_link_resolves_to_a_file_and_a_heading() {
    for page in read_pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target_path = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
            assert!(target_path.exists(), "{}: the file of the link `{link}` does not exist", page.path.display());
            if !anchor.is_empty() {
                let headings = MarkdownPage::read(target_path).headings;
                let has_anchor = headings.iter().any(|heading| slugify_heading(heading) == anchor);
                assert!(has_anchor, "{}: no heading matches the link `{link}`", page.path.display());
            }
        }
    }
}
