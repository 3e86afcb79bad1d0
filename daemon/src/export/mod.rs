//! Converts a finding or a scenario to one self-contained Playwright test.
//!
//! A [`TestCase`] holds the steps and the expected results. [`test_file`] formats it as JavaScript, and appends the
//! functions in `helpers/` that it calls. All text from the app or the config is escaped by [`js_literal`].

mod assertions;
mod error;
mod error_check;
mod helpers;
mod js_literal;
mod leak_check;
mod locator;
mod step_formatter;
mod test_body;
mod test_case;
mod test_file;

pub use test_body::{AppAddress, AppBase};
pub use test_case::{FindingContext, TestCase};
pub use test_file::format_test_file;
