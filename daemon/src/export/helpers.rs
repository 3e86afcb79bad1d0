//! The JavaScript functions that are appended to an exported test.

use soakd_probes::protocol::scripts::build_seeded_random_source;

macro_rules! include_helpers {
    ($($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!("helpers/", $name, ".js")))),+] };
}

/// The name and source of each helper. A helper must precede those that it calls.
const HELPERS: &[(&str, &str)] = &include_helpers![
    "checkRules",
    "expectNoLeak",
    "excludeKnownErrors",
    "findClosestMatch",
    "findTextField",
    "findByTestId",
    "enterFrame",
    "fillField",
    "typeAndSubmit",
    "dragElement",
    "scrollElement",
    "sendBurst",
    "movePointerTo",
    "getClickPosition",
    "createMask",
    "readSecret",
    "getStartUrl",
    "advanceClock",
    "installClock",
    "attachMonitor",
    "installCounters",
    "disableOptimizingCompilers",
];

/// Appends the helpers that `code` uses, directly or through another helper.
pub fn append_helpers(code: &mut String) {
    code.push_str("\n// The helper functions below are the same in every exported test that uses them.\n");
    for (name, source) in HELPERS {
        if code.contains(name) {
            code.push('\n');
            code.push_str(source);
        }
    }
    code.push('\n');
    code.push_str(&build_seeded_random_source());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_helper_defines_its_name_and_calls_only_later_helpers() {
        for (index, (name, source)) in HELPERS.iter().enumerate() {
            assert!(source.contains(&format!("function {name}(")), "{name}");
            for (earlier_name, _) in &HELPERS[..index] {
                assert!(!source.contains(earlier_name), "{name} calls {earlier_name}");
            }
        }
    }
}
