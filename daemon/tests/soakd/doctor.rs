//! `soakd doctor`.

use crate::harness::Project;

#[test]
fn doctor_finds_the_canary_leak_and_passes_the_clean_page() {
    let output = Project::new().run_soakd("doctor");
    output.assert_exit_code(0).assert_output_contains("leak was found").assert_output_contains("clean page passed");
}

#[test]
fn doctor_exits_3_if_chrome_fails_to_start() {
    let output = Project::new().with_env("SOAKD_CHROME", "/bin/false").run_soakd("doctor");
    output.assert_exit_code(3).assert_output_contains("Chrome did not start");
}

#[test]
fn doctor_explains_a_sandbox_failure() {
    let project = Project::new();
    let chrome_path = project.write_script("chrome", "echo 'FATAL: No usable sandbox!' >&2\nexit 133");
    let output = project.with_env("SOAKD_CHROME", chrome_path).run_soakd("doctor");
    output.assert_exit_code(3).assert_output_contains("AppArmor");
}
