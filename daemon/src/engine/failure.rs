//! A failure of a page, before it is reproduced and reported as a finding.

use soakd_browser::BlockedWriteExposure;
use soakd_probes::{
    EXTERNAL_REQUESTS_CONDITION, Evidence, FindingKey, FindingKind, rules::evaluator::Violation, stack::StackFrame,
};

use super::page_spec::PageSpec;

/// An error, rule violation, crash or hang that a replay can look for.
#[derive(Clone, Debug)]
pub struct Failure {
    pub key: FindingKey,
    pub summary: String,
    pub evidence: Evidence,
    pub stack: Vec<StackFrame>,
}

impl Failure {
    pub fn get_kind(&self) -> FindingKind {
        self.key.get_kind()
    }

    /// The id of the finding that reports this failure.
    pub fn compute_finding_id(&self, spec: &PageSpec) -> String {
        spec.compute_finding_id(&self.key)
    }

    pub fn has_same_key(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// Whether the failure violates a rule about blocked requests, so that a blocked request is its intended cause.
    pub fn is_about_blocked_requests(&self) -> bool {
        matches!(&self.evidence, Evidence::Rule { condition, .. }
            if condition.contains("blockedRequests") || condition == EXTERNAL_REQUESTS_CONDITION)
    }

    /// The highest exposure to a simulated response at which the failure is still attributed to the app. It is lower
    /// for a rule, which may compare the page with server data that lacks the blocked write.
    pub fn get_max_exposure(&self) -> BlockedWriteExposure {
        match self.get_kind() {
            FindingKind::Error | FindingKind::Crash | FindingKind::Hang => BlockedWriteExposure::StaleBackendData,
            _ => BlockedWriteExposure::ResponseStatus,
        }
    }
}

impl From<Violation> for Failure {
    fn from(Violation { rule_id, summary, condition, values }: Violation) -> Self {
        Self {
            key: FindingKey::from_rule(&rule_id),
            summary,
            evidence: Evidence::Rule { condition, values },
            stack: Vec::new(),
        }
    }
}

/// A failure, with when and how often it occurred in one page.
#[derive(Clone, Debug)]
pub struct FailureOccurrence {
    pub failure: Failure,
    /// The number of steps that had started at the first occurrence.
    pub step_number: u64,
    pub count: u64,
    /// The origin that was unreachable, if the failure is an error about a request to it.
    pub unreachable_origin: Option<String>,
    /// How much the page had observed of blocked requests at the first occurrence.
    pub block_exposure: BlockedWriteExposure,
}

impl FailureOccurrence {
    /// Creates an entry with a count of 1.
    pub fn new(failure: Failure, step: u64, block_exposure: BlockedWriteExposure) -> Self {
        Self { failure, step_number: step, count: 1, unreachable_origin: None, block_exposure }
    }
}
