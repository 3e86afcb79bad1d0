//! A wrapper that improves the location of errors in TOML arrays.

use serde::Deserialize;

/// Without this wrapper, `toml` reports a failed conversion of an item at the array's opening bracket.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct ListItem<T>(T);

impl<T> ListItem<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}
