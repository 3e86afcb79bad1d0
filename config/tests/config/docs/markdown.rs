//! Parses the README and the docs. The tests of `daemon` share this file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub struct MarkdownPage {
    pub path: PathBuf,
    pub blocks: Vec<CodeBlock>,
    /// The text of each code span.
    pub inline_code: Vec<String>,
    /// The destination of each link and image.
    pub links: Vec<String>,
    /// The plain text of each heading.
    pub headings: Vec<String>,
}

pub struct CodeBlock {
    /// Formatted as `file:line`.
    pub location: String,
    /// Empty if the block has no info string.
    pub language: String,
    pub text: String,
}

impl MarkdownPage {
    pub fn read(path: PathBuf) -> Self {
        let source = fs::read_to_string(&path).unwrap();
        let mut page = Self { path, ..Self::default() };
        // The text since the start of the last heading or code block.
        let mut element_text = String::new();
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let line_number = source[..range.start].matches('\n').count() + 1;
                    let language = match kind {
                        CodeBlockKind::Fenced(info) => info.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    let location = format!("{}:{line_number}", page.path.display());
                    page.blocks.push(CodeBlock { location, language, text: String::new() });
                    element_text.clear();
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().text = element_text.clone(),
                Event::Start(Tag::Heading { .. }) => element_text.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(element_text.clone()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Code(code) => {
                    element_text.push_str(&code);
                    page.inline_code.push(code.into_string());
                }
                Event::Text(text) => element_text.push_str(&text),
                _ => {}
            }
        }
        page
    }
}

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Reads the README, the contributor's guide and every Markdown file in `docs/`.
pub fn read_pages() -> impl Iterator<Item = MarkdownPage> {
    fs::read_dir(get_repository_root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| get_repository_root().join(name)))
        .map(MarkdownPage::read)
}

/// Returns every code block in `language`. Panics if there is none.
pub fn find_examples(language: &str) -> Vec<CodeBlock> {
    let blocks: Vec<_> = read_pages().flat_map(|page| page.blocks).filter(|block| block.language == language).collect();
    assert!(!blocks.is_empty(), "the docs have no `{language}` code block");
    blocks
}
