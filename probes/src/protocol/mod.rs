//! The scripts that are injected into a page, and the types of the calls to them.

pub mod calls;
pub mod recorder;
pub mod scripts;
pub mod ui_tree;
