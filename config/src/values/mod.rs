//! Scalar values that the config and trail formats share, and their parsers.

pub(crate) mod duration;
pub(crate) mod expression;
pub(crate) mod key;
pub(crate) mod list_item;
pub(crate) mod origins;
pub(crate) mod quantity;
pub(crate) mod template;
pub(crate) mod url;
pub(crate) mod viewport;
