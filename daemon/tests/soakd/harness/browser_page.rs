//! A blocking client for soakd's own web pages in a real browser.

use std::{thread, time::Duration};

use serde_json::json;
use soakd_browser::{Browser, Input, LaunchMode, Tab, TabOptions, find_chrome};
use tokio::runtime::Runtime;
use url::Url;

use super::wait::wait_until;

const COMMAND_TIMEOUT: Duration = Duration::from_mins(2);
/// Helpers for the expressions that tests evaluate.
const PAGE_SCRIPT: &str = "globalThis.queryAll = (selector) => [...document.querySelectorAll(selector)]";

pub struct BrowserPage<'a> {
    pub tab: Tab<'a>,
    runtime: &'a Runtime,
}

/// Launches a browser, opens `url` in a viewport such as `800x600`, and calls `test` with the page.
pub fn with_browser_page(url: &Url, viewport: &str, test: impl FnOnce(&BrowserPage)) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let _runtime_guard = runtime.enter();
    let mut browser = runtime.block_on(Browser::launch(&find_chrome(None).unwrap(), LaunchMode::Normal)).unwrap();
    let options = TabOptions {
        main_world_script: PAGE_SCRIPT.into(),
        ..TabOptions::for_app(url.origin(), viewport.parse().unwrap(), COMMAND_TIMEOUT)
    };
    let page = BrowserPage { tab: runtime.block_on(browser.open_fresh_tab(options)).unwrap(), runtime: &runtime };
    page.navigate_to(url);
    test(&page);
}

impl BrowserPage<'_> {
    #[track_caller]
    pub fn navigate_to(&self, url: &Url) {
        self.runtime.block_on(self.tab.navigate(url)).unwrap();
        self.wait_for_condition(&format!("location.href === {} && document.readyState === 'complete'", json!(url)));
    }

    /// Returns the value of the JavaScript `expression`, converted to a string.
    #[track_caller]
    pub fn evaluate_expression(&self, expression: &str) -> String {
        self.try_evaluate(expression).unwrap_or_else(|| panic!("cannot evaluate `{expression}`"))
    }

    /// Waits until the JavaScript `condition` is truthy. An exception counts as false.
    #[track_caller]
    pub fn wait_for_condition(&self, condition: &str) {
        wait_until(&format!("`{condition}` is true"), || {
            // The headless shell renders frames only while the tab is driven.
            self.runtime.block_on(self.tab.sleep_with_frames(Duration::from_millis(20))).unwrap();
            self.try_evaluate(&format!("Boolean({condition})")).is_some_and(|value| value == "true")
        });
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_for_condition(&format!("document.body.innerText.includes({})", json!(text)));
    }

    /// `key` is a key name with optional modifiers, such as `Shift+A`.
    pub fn press_key(&self, key: &str) {
        self.runtime.block_on(self.tab.dispatch_input(&[Input::Key(key.parse().unwrap())])).unwrap();
    }

    fn try_evaluate(&self, expression: &str) -> Option<String> {
        self.runtime.block_on(self.tab.evaluate_in_main_world(&format!("String({expression})"))).ok()
    }
}

impl Drop for BrowserPage<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("page text:\n{}", self.try_evaluate("document.body.innerText").unwrap_or_default());
        }
    }
}
