//! A compact summary of the page for an MCP client or a model, in which each control has a stable reference.

mod references;
mod tree;

pub use references::ReferenceTable;
pub use tree::{CanFill, ElementFingerprint, IsFocusSecret, ReadUiTree, UiNode, UiTree};
