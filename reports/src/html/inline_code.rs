//! Text in which backticks mark code.

use askama::{Template, filters::HtmlSafe};

#[derive(Template)]
#[template(path = "inline_code.html")]
pub(super) struct InlineCodeText<'a> {
    /// Pairs of plain text and the code that follows it.
    segments: Vec<(&'a str, &'a str)>,
    trailing_text: &'a str,
}

impl HtmlSafe for InlineCodeText<'_> {}

impl<'a> InlineCodeText<'a> {
    /// An unmatched backtick is rendered literally.
    pub(super) fn new(text: &'a str) -> Self {
        let mut segments = Vec::new();
        let mut trailing_text = text;
        while let Some((plain, remainder)) = trailing_text.split_once('`')
            && let Some((code, remainder)) = remainder.split_once('`')
        {
            segments.push((plain, code));
            trailing_text = remainder;
        }
        Self { segments, trailing_text }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn pairs_of_backticks_become_code() {
        assert_eq!(
            InlineCodeText::new("the `resize` listener, a ` b").to_string(),
            "the <code>resize</code> listener, a ` b"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_is_lost_or_becomes_markup(text in "[a `<>]{0,20}") {
            let html = InlineCodeText::new(&text).to_string().replace("<code>", "`").replace("</code>", "`");
            prop_assert!(!html.contains(['<', '>']));
            prop_assert_eq!(html.replace("&#60;", "<").replace("&#62;", ">"), text);
        }
    }
}
