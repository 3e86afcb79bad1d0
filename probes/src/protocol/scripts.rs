//! Builds the scripts that are injected into a page.
//!
//! The *hooks* run in the main world of every frame, and track timers, listeners and other resources. The *probe* runs
//! in an isolated world, where the page cannot overwrite built-ins, and does all DOM inspection.
//!
//! The sources are the ES modules in `probes/page`. `scripts/lint/bundle.js` bundles each entry point into a function
//! expression that returns the entry point's exports.

use serde::Serialize;

use crate::json::to_json;

/// The prefix of the URL in each stack frame of an injected script.
pub const INJECTED_URL_PREFIX: &str = "soakd://";

const HOOKS_BUNDLE: &str = include_str!("../../page/generated/hooks.js");
const PROBE_BUNDLE: &str = include_str!("../../page/generated/probe.js");
const COLLECTION_TRACER_BUNDLE: &str = include_str!("../../page/generated/collection-tracer.js");
const DIRECT_BUNDLE: &str = include_str!("../../page/generated/direct.js");
const RANDOM_MODULE: &str = include_str!("../../page/hooks/random.js");

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookSettings {
    pub seed: u32,
    pub is_virtual_clock: bool,
    /// The Unix time at which a virtual clock starts. `None` means the current time.
    pub epoch_ms: Option<i64>,
    /// Whether `seed` applies to `crypto` as well as to `Math.random`.
    pub seeds_crypto: bool,
}

/// Specifies the controls that are withheld from a walk.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SafetyFilter {
    /// A control whose label contains one of these words is withheld.
    #[serde(rename = "unsafeWords")]
    pub withheld_words: Vec<String>,
    #[serde(rename = "unsafeSelectors")]
    pub withheld_selectors: Vec<String>,
    #[serde(rename = "safeSelectors")]
    pub allowed_selectors: Vec<String>,
    /// Whether the walk may activate the close button of a dialog or menu that it opened.
    #[serde(rename = "allowsDismiss")]
    pub allows_close_buttons: bool,
    pub allows_links: bool,
    pub confine_selector: Option<String>,
}

/// `expression_factory` is the source of a JavaScript function that returns the state's compiled expressions.
pub fn build_hooks_script(settings: &HookSettings, expression_factory: &str) -> String {
    let settings_json = to_json(settings);
    // As an argument, the state's code can access the page's globals but not the bundle's variables.
    format!("{HOOKS_BUNDLE}({settings_json}, {expression_factory})\n//# sourceURL={INJECTED_URL_PREFIX}hooks")
}

pub fn build_probe_script(filter: &SafetyFilter) -> String {
    format!("{PROBE_BUNDLE}({})\n//# sourceURL={INJECTED_URL_PREFIX}probe", to_json(filter))
}

/// Returns a function to call with a collection from a heap snapshot as `this`. The hooks then trace each insertion.
pub fn build_collection_tracer() -> String {
    let source_url = format!("{INJECTED_URL_PREFIX}collection-tracer");
    format!("function () {{ {COLLECTION_TRACER_BUNDLE}().traceCollection(this);\n//# sourceURL={source_url}\n}}")
}

/// Returns a state script that declares the functions that the expressions of a Direct state call.
pub(crate) fn build_direct_script() -> String {
    format!(
        "const {{ hasNoDirectViolations, isDirectSettled, readDirectIdentity, readDirectProbe }} = {DIRECT_BUNDLE}();"
    )
}

/// Returns the self-contained declaration of `seedRandomness`, with which an exported test gets the same random numbers.
pub fn build_seeded_random_source() -> String {
    let doc_comment_offset = RANDOM_MODULE.find("/**").unwrap_or(0);
    RANDOM_MODULE[doc_comment_offset..].replacen("export function", "function", 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bundler appends a digit to a name that two modules declare.
    #[test]
    fn hooks_bundle_keeps_the_variable_name_that_heap_analysis_matches() {
        assert!(HOOKS_BUNDLE.contains("\nvar soakdTimers = "));
        assert!(!HOOKS_BUNDLE.contains("soakdTimers2"));
    }

    #[test]
    fn seeded_random_source_has_no_module_syntax() {
        let source = build_seeded_random_source();
        assert!(source.contains("\nfunction seedRandomness("));
        assert!(!source.lines().any(|line| line.starts_with("import") || line.starts_with("export")));
    }
}
