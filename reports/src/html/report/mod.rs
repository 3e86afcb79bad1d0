//! The report of one command: a self-contained HTML file.

mod page;
mod write;

pub use write::{ReportError, write_report};
