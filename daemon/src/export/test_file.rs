//! Formats a test case as a complete Playwright test file.

use serde_json::{Value, json};
use soakd_probes::Metric;

use super::{
    error::ExportError,
    helpers::append_helpers,
    js_literal::{format_comment, format_literal, indent_lines, quote_string},
    test_body::{AppAddress, AppBase, format_test_body},
    test_case::TestCase,
};
use crate::support::terminal::format_path;

pub fn format_test_file(test_case: &TestCase, address: &AppAddress) -> Result<String, ExportError> {
    let state = &test_case.page_spec.state;
    let mut state_settings = test_case.assertions.to_helper_settings(state);
    if test_case.is_scenario && test_case.assertions.has_rules() {
        state_settings.insert("endsWithDocument".into(), true.into());
    }
    let body = format_test_body(test_case, address, !state_settings.is_empty())?;

    let mut code = String::new();
    for line in list_header_comments(test_case, &address.base) {
        code += &format!("{}\n", format_comment(&line));
    }
    code += "\nimport { expect, test } from \"@playwright/test\";\n\n";
    if !state_settings.is_empty() {
        code += &format!("const STATE = {};\n\n", format_literal(&state_settings));
    }
    code += &format!("test.use({});\n", format_literal(&build_context_options(test_case)));
    if test_case.leak_check.as_ref().is_some_and(|check| check.checks_any_metric(|metric| metric == Metric::Heap)) {
        code += "test.use({ launchOptions: [disableOptimizingCompilers, { scope: \"worker\" }] });\n";
    }
    let title = quote_string(&format!("{}: {}", state.name, test_case.title));
    code += &format!("\ntest({title}, async ({{ page }}) => {{\n{}}});\n", indent_lines(body.trim_end()));
    append_helpers(&mut code);
    Ok(code)
}

/// Returns the source of the test, and what the user must do before running it.
fn list_header_comments(test_case: &TestCase, app_base: &AppBase) -> Vec<String> {
    let mut lines = test_case.description_lines.clone();
    lines.push(match app_base {
        AppBase::Url(_) => "The app must be running. Set SOAKD_URL if it is at another address.".to_owned(),
        AppBase::Directory(directory) => {
            format!("Serve the directory {directory}, and set SOAKD_URL or Playwright's `baseURL` to its address.")
        }
    });
    if !test_case.checkpoints.is_empty() {
        lines.push("Playwright has its own baselines: run this with --update-snapshots on a good build first.".into());
    }
    if let Some(login_spec) = &test_case.page_spec.login
        && (!login_spec.login.headers.is_empty() || !login_spec.login.cookies.is_empty())
    {
        lines.push("The headers and cookies of [login] are not exported: set them in Playwright's config.".into());
    }
    lines
}

/// Returns the argument of `test.use` that configures the browser context.
fn build_context_options(test_case: &TestCase) -> Value {
    let viewport = test_case.viewport;
    let mut options = json!({ "viewport": { "width": viewport.width, "height": viewport.height } });
    if let Some(login_spec) = &test_case.page_spec.login
        && let Some(file) = &login_spec.login.storage_state_path
    {
        options["storageState"] = format_path(file).into();
    }
    if viewport.scale_percent != 100 {
        options["deviceScaleFactor"] = viewport.get_scale_factor().into();
    }
    if viewport.has_touch {
        options["hasTouch"] = true.into();
        options["isMobile"] = true.into();
    }
    if !test_case.checkpoints.is_empty() {
        options["locale"] = "en-US".into();
        options["timezoneId"] = "UTC".into();
    }
    options
}
