//! Formats the statements of an exported test's function.

use std::collections::BTreeMap;

use serde_json::json;
use soakd_config::{Action, Checkpoint, ColorScheme, Mask, Scenario};
use soakd_probes::{Metric, protocol::calls::LastAction};
use url::{Origin, Position};

use super::{
    error::ExportError,
    error_check::ErrorCheck,
    js_literal::{format_comment, format_inline_object, format_literal, quote_string},
    leak_check::LeakCheck,
    locator::format_css_locator,
    step_formatter::StepFormatter,
    test_case::TestCase,
};
use crate::engine::{MAX_SETUP_WAIT, SCREENSHOT_TIME, STEP_DELAY};

const BASE_TIMEOUT_MS: u64 = 60_000;
const TIMEOUT_PER_STEP_MS: u64 = 2_000;
/// Node's timers overflow above this delay.
const MAX_TIMEOUT_MS: u64 = i32::MAX as u64;

/// The page that the test opens. The parts are separate, so that `SOAKD_URL` can replace `base`.
pub struct AppAddress {
    pub base: AppBase,
    /// The path is resolved against `base` like a relative URL.
    pub path: String,
}

pub enum AppBase {
    Url(String),
    /// A directory that soakd serves itself. For the test, the user must serve it.
    Directory(String),
}

/// `has_state_settings` is whether the file declares `STATE`, the argument of the `checkRules` helper.
pub fn format_test_body(
    test_case: &TestCase,
    address: &AppAddress,
    has_state_settings: bool,
) -> Result<String, ExportError> {
    let step_formatter =
        StepFormatter { viewport: test_case.viewport, has_virtual_clock: test_case.leak_check.is_some() };
    let mut writer = BodyWriter { test_case, step_formatter, lines: Vec::new() };
    writer.write_line(format!("test.setTimeout({});", compute_timeout_ms(test_case)));
    writer.write_init_scripts();
    writer.write_monitor(address);
    writer.write_page_load(has_state_settings)?;
    writer.write_line("");
    writer.write_steps()?;
    writer.write_final_checks()?;
    Ok(writer.lines.join("\n"))
}

fn compute_timeout_ms(test_case: &TestCase) -> u64 {
    let setup_steps = test_case.page_spec.state.setup_scenarios.iter().flat_map(|scenario| &scenario.steps);
    let get_step_timeout_ms = |step: &Action| match step {
        Action::Wait { ms } => u64::from(*ms),
        _ => TIMEOUT_PER_STEP_MS,
    };
    let steps_ms: u64 = setup_steps.chain(&test_case.steps).map(get_step_timeout_ms).sum();
    let rules_ms: u64 = test_case.assertions.list_rule_timeouts().map(|timeout| timeout.as_millis() as u64).sum();
    let loop_ms = test_case.leak_check.as_ref().map_or(0, LeakCheck::get_max_step_count) * TIMEOUT_PER_STEP_MS;
    (BASE_TIMEOUT_MS + steps_ms + rules_ms + loop_ms).min(MAX_TIMEOUT_MS)
}

struct BodyWriter<'a> {
    test_case: &'a TestCase,
    step_formatter: StepFormatter,
    lines: Vec<String>,
}

impl BodyWriter<'_> {
    fn write_line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn write_await(&mut self, expression: impl AsRef<str>) {
        self.write_line(format!("await {};", expression.as_ref()));
    }

    fn write_step(&mut self, step: &Action) -> Result<(), ExportError> {
        self.write_await(self.step_formatter.format_step(step)?);
        Ok(())
    }

    /// Installs the clock, the resource counters and seeded randomness.
    fn write_init_scripts(&mut self) {
        let TestCase { page_spec, leak_check, checkpoints, .. } = self.test_case;
        let has_screenshots = !checkpoints.is_empty();
        if has_screenshots {
            self.write_await(format!("installClock(page, {})", quote_string(&SCREENSHOT_TIME.to_string())));
        } else if leak_check.is_some() {
            self.write_await("installClock(page)");
        }
        // Chrome does not report `Intervals` and the metrics after it.
        if leak_check.as_ref().is_some_and(|check| check.checks_any_metric(|metric| metric >= Metric::Intervals)) {
            self.write_await("page.addInitScript(installCounters)");
        }
        let seed = page_spec.get_page_seed(has_screenshots);
        self.write_await(format!("page.addInitScript(seedRandomness, {{ seed: {seed} }})"));
    }

    fn write_monitor(&mut self, address: &AppAddress) {
        let TestCase { page_spec, error_check, .. } = self.test_case;
        let base_url = match &address.base {
            AppBase::Url(url) => quote_string(url),
            AppBase::Directory(_) => "test.info().project.use.baseURL".to_owned(),
        };
        let mut options = vec![format!("url: getStartUrl({}, {base_url})", quote_string(&address.path))];
        let writable_origins: Vec<_> =
            page_spec.allowed_writes.origins.iter().map(Origin::ascii_serialization).collect();
        if !writable_origins.is_empty() {
            options.push(format!("allowWrites: {}", format_literal(&writable_origins)));
        }
        if let Some(ErrorCheck { tested_error, .. }) = error_check
            && tested_error.is_logged
        {
            options.push(format!("loggedError: {}", quote_string(&tested_error.text)));
        }
        if !page_spec.state.allows_external_requests {
            options.push("outsideRequests: false".to_owned());
        }
        self.write_line(format!("const app = await attachMonitor(page, {});", format_inline_object(&options)));
    }

    /// Logs in, opens the state, runs its setup scenarios, and waits until it is ready.
    fn write_page_load(&mut self, has_state_settings: bool) -> Result<(), ExportError> {
        let TestCase { page_spec, assertions, .. } = self.test_case;
        if let Some(login_spec) = &page_spec.login
            && let Some(login_scenario) = &login_spec.login.scenario
        {
            self.write_line("app.isLoggingIn = true;");
            self.write_await(format!("app.openPage({})", quote_string(&login_spec.start_url[Position::BeforePath..])));
            self.write_setup_scenario("login", login_scenario)?;
            self.write_line("app.isLoggingIn = false;");
        }
        self.write_await("app.openPage()");
        for scenario in &page_spec.state.setup_scenarios {
            self.write_setup_scenario("setup", scenario)?;
        }
        if assertions.has_rules() {
            self.write_line("const rules = await checkRules(app, STATE);");
        } else if has_state_settings {
            self.write_await("checkRules(app, STATE)");
        } else {
            self.write_await("app.waitUntilSettled()");
        }
        if !page_spec.is_user_scenario() {
            self.write_line("app.blockNavigation();");
        }
        Ok(())
    }

    /// Runs `scenario` in its own viewport, and then restores the test's.
    fn write_setup_scenario(&mut self, purpose: &str, scenario: &Scenario) -> Result<(), ExportError> {
        let test_viewport = self.test_case.viewport;
        self.write_line(format_comment(&format!("The {purpose} scenario `{}`.", scenario.name)));
        let mut steps = Vec::new();
        if let Some(&viewport) = scenario.header.viewports.first()
            && viewport != test_viewport
        {
            steps.push(Action::Resize { viewport });
        }
        steps.extend(scenario.steps.iter().map(|step| match step {
            Action::Wait { ms } => Action::Wait { ms: (*ms).min(MAX_SETUP_WAIT.as_millis() as u32) },
            _ => step.clone(),
        }));
        if steps.iter().any(|step| step.list_viewports().next().is_some()) {
            steps.push(Action::Resize { viewport: test_viewport });
        }
        for step in &steps {
            self.write_step(step)?;
        }
        self.write_await("app.waitUntilSettled()");
        Ok(())
    }

    fn write_steps(&mut self) -> Result<(), ExportError> {
        let TestCase { steps, assertions, is_scenario, .. } = self.test_case;
        for (index, step) in steps.iter().enumerate() {
            self.write_checkpoints_after(index);
            self.write_step(step)?;
            let is_last_step = index + 1 == steps.len();
            if assertions.may_read_action() {
                self.write_await(format!("rules.checkStep({})", format_literal(&LastAction::from_action(Some(step)))));
            } else if assertions.has_rules() {
                self.write_await("rules.checkStep()");
            } else if !is_scenario || is_last_step || matches!(step, Action::Scroll { .. }) {
                // Between the other steps of a scenario, Playwright's auto-waiting is enough.
                self.write_await("app.waitUntilSettled()");
            }
        }
        self.write_checkpoints_after(steps.len());
        Ok(())
    }

    fn write_checkpoints_after(&mut self, step_count: usize) {
        for (preceding_step_count, checkpoint) in &self.test_case.checkpoints {
            if *preceding_step_count == step_count {
                self.write_screenshot_check(checkpoint);
            }
        }
    }

    fn write_screenshot_check(&mut self, checkpoint: &Checkpoint) {
        let subject = match &checkpoint.element {
            Some(selector) => format!("{}.first()", format_css_locator(selector)),
            None => "page".to_owned(),
        };
        let file_stem = checkpoint.name.replace(|character: char| !character.is_alphanumeric(), "-");
        let file_name = quote_string(&format!("{file_stem}.png"));
        // Playwright's default threshold tolerates a changed colour.
        let mut options = vec!["threshold: 0".to_owned()];
        if checkpoint.full_page {
            options.push("fullPage: true".to_owned());
        }
        let masks: Vec<_> = self.test_case.page_spec.state.masks.iter().map(format_mask).collect();
        if !masks.is_empty() {
            options.push(format!("mask: [{}]", masks.join(", ")));
        }

        let is_dark = checkpoint.scheme == ColorScheme::Dark;
        if is_dark {
            self.write_await(r#"page.emulateMedia({ colorScheme: "dark" })"#);
        }
        self.write_await(format!(
            "expect({subject}).toHaveScreenshot({file_name}, {})",
            format_inline_object(&options)
        ));
        if is_dark {
            self.write_await(r#"page.emulateMedia({ colorScheme: "light" })"#);
        }
    }

    fn write_final_checks(&mut self) -> Result<(), ExportError> {
        let TestCase { assertions, error_check, leak_check, .. } = self.test_case;
        if assertions.list_rule_timeouts().next().is_some() {
            self.write_await("rules.waitForPendingRules()");
        }
        if let Some(leak_check) = leak_check {
            self.write_leak_check(leak_check)?;
        }
        if assertions.forbids_external_requests {
            self.write_line(r#"expect(app.blockedRequests, "Outside requests").toEqual([]);"#);
        }
        if let Some(ErrorCheck { tested_error, ignored_messages }) = error_check {
            let errors = if ignored_messages.is_empty() {
                "app.errors".to_owned()
            } else {
                let tested_message = quote_string(&tested_error.text);
                format!("excludeKnownErrors(app.errors, {}, {tested_message})", format_literal(ignored_messages))
            };
            self.write_line(format!(r#"expect({errors}, "Uncaught errors").toEqual([]);"#));
        }
        Ok(())
    }

    fn write_leak_check(&mut self, leak_check: &LeakCheck) -> Result<(), ExportError> {
        let settings = json!({
            "minGrowthRates": leak_check.min_growth_rates.iter().copied().collect::<BTreeMap<_, _>>(),
            "sampleIterations": leak_check.sample_iterations,
            "stepDelayMs": STEP_DELAY.as_millis(),
        });
        self.write_line(format!("const leakCheck = {};", format_literal(&settings)));
        self.write_line("await expectNoLeak(app, leakCheck, [");
        for step in &leak_check.loop_steps {
            self.write_line(format!("  async () => {},", self.step_formatter.format_step(step)?));
        }
        self.write_line("]);");
        Ok(())
    }
}

fn format_mask(mask: &Mask) -> String {
    match mask {
        Mask::Selector(selector) => format_css_locator(&selector.source),
        Mask::Rectangle(rectangle) => format!("await createMask(page, {})", format_literal(rectangle)),
    }
}
