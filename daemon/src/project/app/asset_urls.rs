//! Finds the scripts and stylesheets that a resource references.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use url::Url;

use super::resource_fetch::Resource;

const ASSET_EXTENSIONS: [&str; 9] = ["js", "mjs", "jsx", "ts", "tsx", "vue", "svelte", "css", "scss"];

/// The same-origin scripts and stylesheets, outside `node_modules`, that `resource` references or imports.
///
/// The order determines the build id, so it must not change: `src`, `href`, `from`, `import`, each in source order.
pub fn find_asset_urls(resource: &Resource, resource_url: &Url) -> Vec<Url> {
    let mut references = Vec::new();
    if resource.is_html {
        references.extend(find_attribute_values(&resource.text, "src"));
        references.extend(find_attribute_values(&resource.text, "href"));
    }
    references.extend(find_string_literals_after(&resource.text, "from"));
    references.extend(find_string_literals_after(&resource.text, "import"));
    references
        .iter()
        .filter_map(|reference| resource_url.join(reference).ok())
        .filter(|url| url.origin() == resource_url.origin() && is_app_code(url.path()))
        .collect()
}

fn is_app_code(path: &str) -> bool {
    let has_asset_extension = path.rsplit_once('.').is_some_and(|(_, extension)| ASSET_EXTENSIONS.contains(&extension));
    has_asset_extension && !path.contains("/node_modules/")
}

/// The values of the attributes whose names end with `name_suffix`, which includes variants such as `data-src`.
fn find_attribute_values(html: &str, name_suffix: &str) -> Vec<String> {
    let mut emitter = DefaultEmitter::default();
    // Tokenizes the content of `<script>`, `<style>` and `<noscript>` as text.
    emitter.naively_switch_states(true);
    let mut values = Vec::new();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let attributes = tag.attributes.iter().filter(|(name, _)| name.ends_with(name_suffix.as_bytes()));
                values.extend(attributes.map(|(_, value)| String::from_utf8_lossy(value).into_owned()));
            }
            // An inline loader sets the attribute from code, as in `script.src="app.js"`.
            Token::String(text) => {
                values.extend(find_string_literals_after(&String::from_utf8_lossy(&text), &format!("{name_suffix}=")));
            }
            _ => {}
        }
    }
    values
}

/// The string literal after each occurrence of `keyword`, as in `import "a.js"` and `import("a.js")`. A text search is
/// used because the input may be JavaScript, TypeScript, a single-file component or CSS, and a false match is harmless.
fn find_string_literals_after(code: &str, keyword: &str) -> Vec<String> {
    let literals = code.split(keyword).skip(1).filter_map(|following_code| {
        let literal = following_code.trim_start_matches([' ', '(']).strip_prefix(['"', '\''])?;
        literal.split(['"', '\'', '>', ' ', '\n']).next()
    });
    literals.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_asset_paths(text: &str, is_html: bool) -> Vec<String> {
        let resource = Resource { text: text.to_owned(), is_html, ..Resource::default() };
        let urls = find_asset_urls(&resource, &"http://localhost/".parse().unwrap());
        urls.iter().map(|url| url.path().to_owned()).collect()
    }

    #[test]
    fn page_assets_are_ordered_by_reference_kind_then_by_position() {
        let html = r#"<!doctype html><link rel=stylesheet href="/a.css"><noscript><link href="b.css"></noscript>
            <script type=module>import "./f.js"; import { x } from './e.js'; if (x < 1) s.src="c.js"</script>
            <script src=d.js?v=1></script><script data-src='lazy.js'></script>"#;
        assert_eq!(find_asset_paths(html, true), ["/c.js", "/d.js", "/lazy.js", "/a.css", "/b.css", "/e.js", "/f.js"]);
    }

    #[test]
    fn attributes_are_parsed_as_html() {
        let html = r#"<!-- <script src="commented.js"></script> --><SCRIPT SRC = "a&amp;b.js"></SCRIPT>"#;
        assert_eq!(find_asset_paths(html, true), ["/a&b.js"]);
    }

    #[test]
    fn other_origins_dependencies_and_non_code_are_excluded() {
        let html = r#"<a href="/logout"></a><img src="a.png"><script src="https://other.test/a.js"></script>
            <script src="/node_modules/a/index.js"></script>"#;
        assert_eq!(find_asset_paths(html, true), [""; 0]);
    }

    #[test]
    fn only_imports_are_followed_in_scripts_and_stylesheets() {
        assert_eq!(find_asset_paths(r#"s.src="a.js"; import("./b.js")"#, false), ["/b.js"]);
        assert_eq!(find_asset_paths("@import 'theme.css';", false), ["/theme.css"]);
    }
}
