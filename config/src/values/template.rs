//! Text with references to environment variables.

use serde::Deserialize;

/// Text in which `${NAME}` is replaced by the value of an environment variable.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Template(Vec<Segment>);

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    Literal(String),
    Variable(String),
}

/// A `$` does not start a valid reference. The text is omitted, because it may contain a secret.
#[derive(Debug, thiserror::Error)]
#[error("write a variable like ${{TOKEN}}; a literal `$` must come from a variable's value")]
pub struct TemplateError;

impl TryFrom<String> for Template {
    type Error = TemplateError;

    fn try_from(text: String) -> Result<Self, TemplateError> {
        let mut segments = Vec::new();
        let mut remainder = text.as_str();
        while let Some((literal, reference)) = remainder.split_once('$') {
            let (name, text_after) = reference
                .strip_prefix('{')
                .and_then(|reference| reference.split_once('}'))
                .filter(|(name, _)| is_variable_name(name))
                .ok_or(TemplateError)?;
            segments.push(Segment::Literal(literal.to_owned()));
            segments.push(Segment::Variable(name.to_owned()));
            remainder = text_after;
        }
        segments.push(Segment::Literal(remainder.to_owned()));
        Ok(Self(segments))
    }
}

impl Template {
    /// Returns the text, with each reference replaced by the result of `get_variable`.
    pub fn expand<E>(&self, mut get_variable: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
        let mut text = String::new();
        for segment in &self.0 {
            match segment {
                Segment::Literal(literal) => text.push_str(literal),
                Segment::Variable(name) => text.push_str(&get_variable(name)?),
            }
        }
        Ok(text)
    }
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}
