//! The failures of one page, merged by key.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use soakd_browser::{BlockedWriteExposure, CallFrame, Exception};
use soakd_probes::{
    ErrorMessage, Evidence, FindingKey, FindingKind,
    page::{logged_error::LoggedError, network},
    stack::{self, StackFrame},
    truncate_text,
};

use super::failure::{Failure, FailureOccurrence};

/// Distinct errors beyond this count are dropped. Other kinds of failure are always recorded.
const MAX_FAILURE_COUNT: usize = 50;
const MAX_REJECTION_COUNT: usize = 200;
/// How long after a promise rejection the page may still attach a handler to it.
const REJECTION_HANDLER_TIMEOUT: Duration = Duration::from_millis(600);
const MAX_MESSAGE_LENGTH: usize = 300;
/// An error about a request is attributed to an origin that was unreachable at most this many steps earlier.
const MAX_OUTAGE_AGE_STEPS: u64 = 2;

#[derive(Default)]
pub struct FailureLog {
    /// An entry whose rejections were all revoked has a `count` of 0, and stays so that indexes remain valid.
    occurrences: Vec<FailureOccurrence>,
    last_outage: Option<Outage>,
    last_failed_request_step: Option<u64>,
    /// The recent unhandled rejections, newest first.
    rejections: VecDeque<Rejection>,
}

/// A request that failed because its origin was unreachable.
struct Outage {
    origin: String,
    step: u64,
}

/// An unhandled promise rejection, which the browser revokes if the page attaches a handler later.
struct Rejection {
    exception_id: i64,
    occurrence_index: usize,
    recorded_at: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum ErrorSource {
    /// The browser reported the error as an uncaught exception or an unhandled rejection.
    Uncaught,
    /// A framework caught the error and logged it to the console.
    Logged,
}

impl FailureLog {
    pub fn iter(&self) -> impl Iterator<Item = &FailureOccurrence> {
        self.occurrences.iter().filter(|occurrence| occurrence.count > 0)
    }

    /// Whether some failure consists only of rejections that were recorded up to `cutoff` and may still be handled.
    pub fn has_pending_promise_rejection(&self, cutoff: Instant) -> bool {
        let iter_recent_rejections = || {
            self.rejections.iter().filter(|rejection| {
                rejection.recorded_at <= cutoff && rejection.recorded_at.elapsed() < REJECTION_HANDLER_TIMEOUT
            })
        };
        iter_recent_rejections().any(|rejection| {
            let index = rejection.occurrence_index;
            let recent_count = iter_recent_rejections().filter(|other| other.occurrence_index == index).count();
            recent_count as u64 >= self.occurrences[index].count
        })
    }

    /// Returns the index of the failure's entry, or `None` if the log is full.
    pub(super) fn add(&mut self, failure: Failure, step: u64, block_exposure: BlockedWriteExposure) -> Option<usize> {
        if let Some(index) = self.occurrences.iter().position(|occurrence| occurrence.failure.has_same_key(&failure)) {
            let occurrence = &mut self.occurrences[index];
            if occurrence.count == 0 {
                occurrence.step_number = step;
                occurrence.block_exposure = block_exposure;
            }
            occurrence.count += 1;
            return Some(index);
        }
        let is_error = failure.get_kind() == FindingKind::Error;
        if is_error && self.occurrences.len() >= MAX_FAILURE_COUNT {
            return None;
        }
        let is_request_error = is_error && network::is_request_failure(&failure.summary);
        let unreachable_origin = self
            .last_outage
            .as_ref()
            .filter(|outage| is_request_error && step <= outage.step + MAX_OUTAGE_AGE_STEPS)
            .map(|outage| outage.origin.clone());
        self.occurrences
            .push(FailureOccurrence { unreachable_origin, ..FailureOccurrence::new(failure, step, block_exposure) });
        Some(self.occurrences.len() - 1)
    }

    pub(super) fn add_exception(&mut self, exception: Exception, step: u64) {
        let stack_frames = convert_stack(exception.stack);
        let stack_frames = stack::parse_overflow_stack(&exception.message, &stack_frames, &exception.printed_stack)
            .unwrap_or(stack_frames);
        let failure = create_error_failure(&exception.message, stack_frames, ErrorSource::Uncaught);
        if let Some(occurrence_index) = self.add(failure, step, exception.block_exposure)
            && exception.is_rejection
        {
            let rejection = Rejection { exception_id: exception.id, occurrence_index, recorded_at: Instant::now() };
            self.rejections.push_front(rejection);
            self.rejections.truncate(MAX_REJECTION_COUNT);
        }
    }

    /// Adds the error only if a framework caught it and the app did not handle it.
    pub(super) fn add_logged_error(&mut self, logged_error: soakd_browser::LoggedError, step: u64) {
        let Exception { message, stack, printed_stack, block_exposure, .. } = logged_error.exception;
        let error = LoggedError {
            message: &message,
            printed_stack: &printed_stack,
            log_stack: &convert_stack(stack),
            label: logged_error.label.as_deref(),
            follows_failed_request: self.last_failed_request_step.is_some_and(|failed_step| step <= failed_step + 1),
        };
        // A framework may log an error and then rethrow it.
        if error.is_unhandled() && !self.has_uncaught_error(&message) {
            let failure = create_error_failure(&message, stack::parse_stack(&printed_stack), ErrorSource::Logged);
            self.add(failure, step, block_exposure);
        }
    }

    fn has_uncaught_error(&self, message_text: &str) -> bool {
        let uncaught_message = create_error_message(message_text, ErrorSource::Uncaught);
        self.iter().any(|occurrence| {
            matches!(&occurrence.failure.evidence, Evidence::Error { message: Some(message), .. } if *message == uncaught_message)
        })
    }

    pub(super) fn record_unreachable_origin(&mut self, origin: String, step: u64) {
        self.last_outage = Some(Outage { origin, step });
    }

    pub(super) fn record_failed_request(&mut self, step: u64) {
        self.last_failed_request_step = Some(step);
    }

    /// Removes a rejection that the page has handled.
    pub(super) fn revoke_rejection(&mut self, exception_id: i64) {
        let position = self.rejections.iter().position(|rejection| rejection.exception_id == exception_id);
        if let Some(rejection) = position.and_then(|position| self.rejections.remove(position)) {
            self.occurrences[rejection.occurrence_index].count -= 1;
        }
    }

    /// Sets the step of every failure to 0, since a failure of the setup needs no step of a trail to reproduce.
    pub(super) fn attribute_to_page_load(&mut self) {
        for occurrence in &mut self.occurrences {
            occurrence.step_number = 0;
        }
    }
}

/// Converts positions from zero-based to one-based, and drops the stack frames of injected scripts.
fn convert_stack(stack_frames: Vec<CallFrame>) -> Vec<StackFrame> {
    let convert_frame = |frame: CallFrame| StackFrame {
        function: frame.function,
        url: frame.url,
        line: frame.line as u32 + 1,
        column: frame.column as u32 + 1,
    };
    stack_frames.into_iter().map(convert_frame).filter(|frame| !frame.is_injected()).collect()
}

fn create_error_message(text: &str, source: ErrorSource) -> ErrorMessage {
    ErrorMessage { text: truncate_text(text, MAX_MESSAGE_LENGTH), is_logged: source == ErrorSource::Logged }
}

/// The evidence gets its source-mapped stack and its occurrence count when the failure becomes a finding.
fn create_error_failure(message_text: &str, stack: Vec<StackFrame>, source: ErrorSource) -> Failure {
    let message = create_error_message(message_text, source);
    let summary_prefix = if message.is_logged { "Unhandled" } else { "Uncaught" };
    Failure {
        key: FindingKey::from_error_key(stack::compute_error_key(message_text, &stack)),
        summary: format!("{summary_prefix} {}", message.text),
        evidence: Evidence::Error { stack: Vec::new(), occurrence_count: 1, message: Some(message) },
        stack,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_rejection(id: i64, message: &str) -> Exception {
        Exception {
            id,
            is_rejection: true,
            message: message.into(),
            stack: Vec::new(),
            printed_stack: String::new(),
            block_exposure: BlockedWriteExposure::None,
        }
    }

    fn list_steps_and_counts(log: &FailureLog) -> Vec<(u64, u64)> {
        log.iter().map(|occurrence| (occurrence.step_number, occurrence.count)).collect()
    }

    #[test]
    fn repeated_error_keeps_its_first_step() {
        let mut log = FailureLog::default();
        log.add_exception(create_rejection(1, "Error: broken"), 3);
        log.add_exception(create_rejection(2, "Error: broken"), 5);
        assert_eq!(list_steps_and_counts(&log), [(3, 2)]);
    }

    #[test]
    fn revoked_rejection_is_removed_and_does_not_set_the_first_step() {
        let mut log = FailureLog::default();
        log.add_exception(create_rejection(1, "Error: broken"), 3);
        log.revoke_rejection(1);
        assert_eq!(list_steps_and_counts(&log), []);
        log.add_exception(create_rejection(2, "Error: broken"), 5);
        assert_eq!(list_steps_and_counts(&log), [(5, 1)]);
    }

    #[test]
    fn failure_is_revocable_only_while_all_its_occurrences_are_rejections() {
        let mut log = FailureLog::default();
        log.add_exception(create_rejection(1, "Error: broken"), 1);
        assert!(log.has_pending_promise_rejection(Instant::now()));
        log.add_exception(Exception { is_rejection: false, ..create_rejection(2, "Error: broken") }, 1);
        assert!(!log.has_pending_promise_rejection(Instant::now()));
    }

    #[test]
    fn request_error_is_attributed_only_to_a_recent_outage() {
        let find_origin = |message: &str, step: u64| {
            let mut log = FailureLog::default();
            log.record_unreachable_origin("http://api.test".into(), 10);
            log.add_exception(create_rejection(1, message), step);
            log.iter().next().unwrap().unreachable_origin.clone()
        };
        assert_eq!(find_origin("TypeError: Failed to fetch", 12).as_deref(), Some("http://api.test"));
        assert_eq!(find_origin("TypeError: Failed to fetch", 13), None);
        assert_eq!(find_origin("Error: broken", 10), None);
    }

    #[test]
    fn full_log_drops_errors_but_not_crashes() {
        let mut log = FailureLog::default();
        let mut add = |key| {
            let failure = Failure { key, summary: String::new(), evidence: Evidence::None, stack: Vec::new() };
            log.add(failure, 0, BlockedWriteExposure::None)
        };
        for index in 0..MAX_FAILURE_COUNT {
            assert_eq!(add(FindingKey::from_error_key(index.to_string())), Some(index));
        }
        assert_eq!(add(FindingKey::from_error_key("excess".to_owned())), None);
        assert_eq!(add(FindingKey::from_crash()), Some(MAX_FAILURE_COUNT));
    }
}
