//! Decides whether an error passed to `console.error` was caught by a framework, or handled by the app.
//!
//! A framework catches whatever a callback throws, and passes it through a generic reporter. An app catches the errors
//! that it expects, close to where they are thrown, and usually logs a label. Comparing the error's stack with that of
//! the `console.error` call distinguishes the two.

use super::network::{is_request_failure, mentions_network};
use crate::stack::{StackFrame, parse_stack};

/// A generic reporter has at least this many functions between the `catch` and the console.
const MIN_REPORTER_DEPTH: usize = 2;
/// The engine throws these classes for a programming error.
const PROGRAMMING_ERROR_PREFIXES: [&str; 3] = ["TypeError: ", "ReferenceError: ", "RangeError: "];

pub struct LoggedError<'a> {
    /// The error's class and message, such as `TypeError: x is not a function`.
    pub message: &'a str,
    /// Where the error was created, as V8 prints it.
    pub printed_stack: &'a str,
    /// Where `console.error` was called, innermost frame first.
    pub log_stack: &'a [StackFrame],
    /// The string argument that precedes the error.
    pub label: Option<&'a str>,
    /// Whether a request failed shortly before.
    pub follows_failed_request: bool,
}

/// The function that caught an error.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Catcher {
    /// The function that threw the error.
    Thrower,
    /// A function that called the thrower by name, or a promise's rejection handler.
    Caller,
    /// A function that called an anonymous function, which it must have received as a value.
    CallbackWrapper,
    /// A function that passed the error to a generic reporter.
    Reporter,
}

impl LoggedError<'_> {
    pub fn is_unhandled(&self) -> bool {
        if parse_stack(self.printed_stack).is_empty() {
            return false;
        }
        let label = self.label.unwrap_or_default().trim();
        if label.starts_with("Unhandled") || label.starts_with("Uncaught") {
            return true;
        }
        // Angular's label is `ERROR`, and React's is a format string that starts with the error.
        let is_unlabeled = matches!(label, "" | "ERROR") || label.starts_with("%o");
        let is_about_request = self.follows_failed_request || mentions_network(self.message);
        match self.find_catcher() {
            Catcher::Reporter if self.is_programming_error() => true,
            Catcher::CallbackWrapper if self.is_programming_error() => is_unlabeled,
            Catcher::Reporter | Catcher::CallbackWrapper => is_unlabeled && !is_about_request,
            Catcher::Caller => is_unlabeled && !is_about_request && self.is_programming_error(),
            Catcher::Thrower => false,
        }
    }

    /// Excludes the `TypeError` that a web API throws for invalid data, such as "Failed to construct 'URL'".
    fn is_programming_error(&self) -> bool {
        let detail = PROGRAMMING_ERROR_PREFIXES.iter().find_map(|prefix| self.message.strip_prefix(prefix));
        detail.is_some_and(|detail| !detail.starts_with("Failed to ") && !is_request_failure(detail))
    }

    /// The catcher is the innermost function that is on both stacks.
    fn find_catcher(&self) -> Catcher {
        // `None` is the frame of a built-in such as `forEach`, which has no position.
        let throw_stack: Vec<Option<StackFrame>> = self
            .printed_stack
            .lines()
            .filter(|line| !line.is_empty())
            .map(StackFrame::parse)
            .filter(|frame| frame.as_ref().is_none_or(|frame| !frame.is_injected()))
            .collect();
        for (log_depth, log_frame) in self.log_stack.iter().enumerate() {
            let log_caller = self.log_stack.get(log_depth + 1);
            let is_same_call = |throw_depth: &usize| {
                let Some(throw_frame) = &throw_stack[*throw_depth] else { return false };
                let throw_caller = throw_stack[throw_depth + 1..].iter().flatten().next();
                let has_same_caller = match (log_caller, throw_caller) {
                    (Some(left), Some(right)) => left.line == right.line && left.column == right.column,
                    // V8 prints at most ten frames, so only its name can identify the last one.
                    (Some(_), None) => !throw_frame.function.is_empty(),
                    (None, _) => true,
                };
                has_same_caller && is_same_function(throw_frame, log_frame)
            };
            let Some(throw_depth) = (0..throw_stack.len()).rfind(is_same_call) else { continue };
            if log_depth >= MIN_REPORTER_DEPTH {
                return Catcher::Reporter;
            }
            return match throw_stack[..throw_depth].last() {
                None => Catcher::Thrower,
                Some(Some(callee)) if callee.function.is_empty() => Catcher::CallbackWrapper,
                Some(_) => Catcher::Caller,
            };
        }
        // The error was caught asynchronously, so the outermost function of `log_stack` received it.
        if self.log_stack.len() > MIN_REPORTER_DEPTH { Catcher::Reporter } else { Catcher::Caller }
    }
}

fn is_same_function(left: &StackFrame, right: &StackFrame) -> bool {
    left.url == right.url && left.get_unqualified_name() == right.get_unqualified_name()
}
