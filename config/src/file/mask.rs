//! The `mask` key of a state.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de::Error};
use toml::Spanned;

use crate::{diagnostic::SourceOffset, values::expression::Expression};

/// A region that the comparison of screenshots ignores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mask {
    Selector(Expression),
    /// `[x, y, width, height]` in CSS pixels, from the top left of the page.
    Rectangle([u32; 4]),
}

impl Mask {
    pub fn as_selector(&self) -> Option<&Expression> {
        match self {
            Self::Selector(selector) => Some(selector),
            Self::Rectangle(_) => None,
        }
    }

    pub fn as_rectangle(&self) -> Option<[u32; 4]> {
        match self {
            Self::Rectangle(rectangle) => Some(*rectangle),
            Self::Selector(_) => None,
        }
    }
}

impl<'de> Deserialize<'de> for Mask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Spanned::<toml::Value>::deserialize(deserializer)?;
        let offset = Some(SourceOffset::from_spanned(&value));
        match value.into_inner() {
            toml::Value::String(source) if !source.trim().is_empty() => {
                Ok(Self::Selector(Expression { source, offset }))
            }
            other_value => match other_value.try_into::<[u32; 4]>() {
                Ok(rectangle @ [_, _, width, height]) if width > 0 && height > 0 => Ok(Self::Rectangle(rectangle)),
                _ => Err(D::Error::custom(
                    "a mask is a selector, or a rectangle like [10, 20, 300, 40]: x, y, width and height",
                )),
            },
        }
    }
}

impl JsonSchema for Mask {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Mask".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<String>(), generator.subschema_for::<[u32; 4]>()] })
    }
}
