//! Formats a target as a Playwright locator.

use soakd_config::Target;

use super::js_literal::{format_regex_source, quote_string};

/// In a target's path, separates the selector of an iframe or shadow host from the selector inside it.
const SCOPE_SEPARATOR: &str = " >>> ";
/// The probe truncates a name to this many UTF-16 code units.
const MAX_NAME_LENGTH: usize = 60;

/// The locator does not match an element with another name and role, so a step whose target is missing fails.
pub fn format_locator(target: &Target) -> String {
    if target.css_path.is_empty() {
        return format_pathless_locator(target);
    }
    match format_candidate_locator(target) {
        Some(candidates) => {
            format!("findClosestMatch({candidates}, {})", quote_string(&remove_classes(&target.css_path)))
        }
        None => format_path_locator(&target.css_path),
    }
}

pub fn is_document_root(target: &Target) -> bool {
    matches!(remove_classes(&target.css_path).as_str(), "html" | "body")
}

pub fn format_css_locator(selector: &str) -> String {
    format!("page.locator({})", quote_string(selector))
}

/// Matches the first element that satisfies every field of `target`.
fn format_pathless_locator(target: &Target) -> String {
    let mut locators = Vec::new();
    if !target.selector.is_empty() {
        locators.push(format_css_locator(&target.selector));
    }
    if !target.test_id.is_empty() {
        locators.push(format_test_id_locator(target));
    }
    match (target.role.as_str(), target.name.as_str()) {
        ("", "") => {}
        ("", name) => {
            let name = quote_string(name);
            locators.push(format!(
                "page.getByText({name}, {{ exact: true }}).or(page.getByLabel({name}, {{ exact: true }}))"
            ));
        }
        (role, "") => locators.push(format!("page.getByRole({})", quote_string(role))),
        _ => locators.push(format_role_locator(target)),
    }
    let Some(intersection) = locators.into_iter().reduce(|first, second| format!("{first}.and({second})")) else {
        return format_css_locator("body");
    };
    // `getByRole` already excludes hidden elements.
    if target.selector.is_empty() && !target.role.is_empty() {
        format!("{intersection}.first()")
    } else {
        format!("{intersection}.filter({{ visible: true }}).first()")
    }
}

/// Matches the elements that resemble `target` wherever they are. Returns `None` if only its path can locate it.
fn format_candidate_locator(target: &Target) -> Option<String> {
    let last_selector = get_last_selector(&target.css_path);
    if target.css_path.contains(SCOPE_SEPARATOR) || last_selector.starts_with('#') {
        None
    } else if !target.test_id.is_empty() {
        Some(format_test_id_locator(target))
    } else if !target.role.is_empty() && !target.name.is_empty() {
        Some(format_role_locator(target))
    } else if last_selector.contains('.') {
        Some(format_css_locator(last_selector))
    } else {
        None
    }
}

fn format_test_id_locator(target: &Target) -> String {
    format!("findByTestId(page, {})", quote_string(&target.test_id))
}

fn format_role_locator(target: &Target) -> String {
    let is_truncated = target.name.encode_utf16().count() >= MAX_NAME_LENGTH - 1;
    // A name is matched loosely only if a path can choose between the matches.
    let name_regex = if target.css_path.is_empty() { None } else { format_name_regex(&target.name, is_truncated) };
    let name = quote_string(&target.name);
    let role = quote_string(&target.role);
    if get_last_selector(&target.css_path).starts_with("summary") {
        format!(r#"page.locator("summary", {{ hasText: {} }})"#, name_regex.unwrap_or(name))
    } else if target.role == "textbox" && !is_truncated {
        format!("findTextField(page, {name})")
    } else if let Some(name_regex) = name_regex {
        format!("page.getByRole({role}, {{ name: {name_regex} }})")
    } else if is_truncated {
        format!("page.getByRole({role}, {{ name: {name} }})")
    } else {
        format!("page.getByRole({role}, {{ name: {name}, exact: true }})")
    }
}

/// Returns a regular expression literal if `name` may differ in the test: it is truncated, has a number, or has an
/// icon, which Playwright omits if it is hidden from screen readers.
fn format_name_regex(name: &str, is_truncated: bool) -> Option<String> {
    let (words, icons): (Vec<_>, Vec<_>) = name.split(' ').partition(|word| word.contains(char::is_alphanumeric));
    let has_number = name.contains(|character: char| character.is_ascii_digit());
    let may_differ = is_truncated || has_number || !icons.is_empty();
    if words.is_empty() || !may_differ {
        return None;
    }
    let word_sources: Vec<_> = words.into_iter().map(format_regex_source).collect();
    let end_anchor = if is_truncated { "" } else { r"\W*$" };
    Some(format!(r"/^\W*{}{end_anchor}/", word_sources.join(r"\W*")))
}

fn format_path_locator(path: &str) -> String {
    let locate_in_scope =
        |scope: &str, selector: &str| format!("{scope}.locator({}).first()", quote_string(&remove_classes(selector)));
    let mut selectors = path.split(SCOPE_SEPARATOR);
    let mut locator = locate_in_scope("page", selectors.next().unwrap_or_default());
    for selector in selectors {
        locator = locate_in_scope(&format!("(await enterFrame({locator}))"), selector);
    }
    locator
}

/// Returns the last compound selector of `path` without its `:nth-of-type`, like `button.primary`.
fn get_last_selector(path: &str) -> &str {
    let last_selector = path.rsplit('>').next().unwrap_or_default().trim();
    last_selector.split(":nth-of-type").next().unwrap_or_default()
}

/// Removes the classes from the last selector of `path`, because they may change with the element's state.
fn remove_classes(path: &str) -> String {
    let last_selector = get_last_selector(path);
    if let Some((tag_name, _classes)) = last_selector.split_once('.')
        && !tag_name.is_empty()
        && let Some((prefix, suffix)) = path.rsplit_once(last_selector)
    {
        return format!("{prefix}{tag_name}{suffix}");
    }
    path.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_locator(target_json: &str, expected_locator: &str) {
        assert_eq!(format_locator(&serde_json::from_str(target_json).unwrap()), expected_locator);
    }

    #[test]
    fn target_is_located_by_role_and_name() {
        assert_locator(
            r#"{"role": "button", "name": "Add"}"#,
            r#"page.getByRole("button", { name: "Add", exact: true }).first()"#,
        );
        assert_locator(
            r#"{"role": "button", "name": "★ Likes 12", "path": "body>button.on:nth-of-type(2)"}"#,
            r#"findClosestMatch(page.getByRole("button", { name: /^\W*Likes\W*\d+\W*$/ }), "body>button:nth-of-type(2)")"#,
        );
    }

    #[test]
    fn target_with_an_id_or_in_a_nested_scope_is_located_by_path() {
        assert_locator(
            r##"{"role": "button", "name": "Play", "path": "#play"}"##,
            r##"page.locator("#play").first()"##,
        );
        assert_locator(
            r##"{"path": "#host >>> div>b"}"##,
            r##"(await enterFrame(page.locator("#host").first())).locator("div>b").first()"##,
        );
    }
}
