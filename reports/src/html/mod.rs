//! The HTML pages, and the components that they share.
//!
//! Each component is a struct with a template of the same name, which escapes all text that it is given.

mod assets;
mod commands;
mod finding;
mod image;
mod inline_code;
pub(crate) mod report;
pub mod review;
mod run;
mod screenshot;
pub(crate) mod site;
mod summary;
mod viewer;
