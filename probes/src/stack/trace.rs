//! Parses V8 stack traces, and selects the frames that a finding names. Frames are ordered innermost first.

use super::frame::StackFrame;

/// A function that is on the stack at least this many times is part of a recursion.
const MIN_RECURSION_DEPTH: usize = 3;

/// Returns the frames of `trace` that have a source position and are not in an injected script.
pub fn parse_stack(trace: &str) -> Vec<StackFrame> {
    trace.lines().filter_map(StackFrame::parse).filter(|frame| !frame.is_injected()).collect()
}

/// If `message` reports a stack overflow, returns the frames from one fixed call of the recursion outwards.
///
/// The overflow occurs in a different function each time, so the innermost frame cannot identify it. `full_stack` comes
/// from the DevTools protocol, which has no line numbers for an overflow. `printed_stack` is the error's `stack`.
pub fn parse_overflow_stack(message: &str, full_stack: &[StackFrame], printed_stack: &str) -> Option<Vec<StackFrame>> {
    if !message.ends_with("Maximum call stack size exceeded") {
        return None;
    }
    let mut frames = parse_stack(printed_stack);
    let is_recursive = |frame: &&StackFrame| {
        let name = frame.get_unqualified_name();
        full_stack.iter().filter(|other| other.get_unqualified_name() == name).count() >= MIN_RECURSION_DEPTH
    };
    // The innermost frame is skipped because its position may be the function's start instead of a call.
    let recursive_call = frames.iter().skip(1).filter(is_recursive).min();
    let start_index = frames.iter().position(|frame| Some(frame) == recursive_call).unwrap_or(0);
    frames.drain(..start_index);
    (!frames.is_empty()).then_some(frames)
}

/// Returns the innermost frame and, if that is in a library, the innermost frame of the app's own code.
pub fn select_responsible_frames(stack: &[StackFrame]) -> impl Iterator<Item = &StackFrame> {
    let innermost = stack.first();
    let app_caller = if innermost.is_some_and(StackFrame::is_library) {
        stack.iter().find(|frame| !frame.is_library())
    } else {
        None
    };
    innermost.into_iter().chain(app_caller)
}

/// Returns text such as "flatpickr.js:40, called from booking.js:12".
pub fn describe_stack(stack: &[StackFrame]) -> String {
    select_responsible_frames(stack).map(StackFrame::format_location).collect::<Vec<_>>().join(", called from ")
}
