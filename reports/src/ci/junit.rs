//! JUnit XML: a suite for each run, with a failed case for each finding.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use soakd_probes::{Finding, Verdict};

use crate::{Batch, Run, format::MISSING_WORK_MESSAGE};

pub fn render_junit(batch: &Batch) -> Result<String, SerializeError> {
    let mut report = Report::new("soakd");
    report.add_test_suites(batch.runs.iter().map(create_suite));
    let skipped_cases = batch.skipped.iter().map(|skipped_state| {
        create_case(&skipped_state.state, "soak", TestCaseStatus::skipped(), &skipped_state.reason)
    });
    let is_incomplete = batch.count_missing() > 0 || batch.runs.is_empty();
    let missing_case = is_incomplete
        .then(|| create_case("soakd", "every state ran", create_inconclusive_status(), MISSING_WORK_MESSAGE));
    let mut not_run_suite = TestSuite::new("not run");
    not_run_suite.add_test_cases(skipped_cases.chain(missing_case));
    if not_run_suite.tests > 0 {
        report.add_test_suite(not_run_suite);
    }
    report.to_string()
}

fn create_suite(run: &Run) -> TestSuite {
    let state = &run.start.state;
    let mut run_case = if run.verdict == Verdict::Inconclusive || !run.inconclusive_reasons.is_empty() {
        create_case(state, "soak", create_inconclusive_status(), &run.describe_inconclusive_reasons())
    } else {
        create_case(state, "soak", TestCaseStatus::success(), "")
    };
    run_case.set_time(Duration::try_from_secs_f64(run.duration_seconds.unwrap_or_default()).unwrap_or_default());
    run_case.set_system_out(
        Vec::from_iter(run.notes.iter().map(ToString::to_string).chain([run.get_rerun_command()])).join("\n"),
    );
    let mut suite = TestSuite::new(format!("{state} (seed {})", run.start.seed));
    suite
        .add_test_case(run_case)
        .add_test_cases(run.findings.iter().map(|finding| create_finding_case(state, finding)));
    suite
}

fn create_finding_case(state: &str, finding: &Finding) -> TestCase {
    if let Some(reason) = &finding.mute_reason {
        return create_case(state, &finding.id, TestCaseStatus::skipped(), &format!("Muted: {reason}"));
    }
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(finding.kind.to_string());
    status.set_description([std::slice::from_ref(&finding.summary), &finding.steps].concat().join("\n"));
    create_case(state, &finding.id, status, &finding.summary)
}

fn create_inconclusive_status() -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type("inconclusive");
    status
}

fn create_case(state: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestCase {
    status.set_message(message);
    let mut case = TestCase::new(name, status);
    case.set_classname(state);
    case
}
