//! Formats numbers, durations, lists and verdicts for users.

use soakd_probes::Verdict;

pub(crate) const MISSING_WORK_MESSAGE: &str = "Some of the work was interrupted, or is missing.";

pub(crate) fn format_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Inconclusive => "inconclusive",
        Verdict::Fail => "fail",
    }
}

/// Formats like "12,345".
pub(crate) fn format_integer(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", format_integer(number / 1000), number % 1000),
    }
}

/// Formats like "1 step" or "1,200 steps".
pub(crate) fn format_count(number: u64, noun: &str) -> String {
    let suffix = match number {
        1 => "",
        _ if noun.ends_with("sh") => "es",
        _ => "s",
    };
    format!("{} {noun}{suffix}", format_integer(number))
}

/// Formats `value` with about three significant digits, or as an integer from 100 up: "0.125", "42.5", "12,345".
pub(crate) fn format_number(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    let magnitude = value.abs();
    let decimals = match magnitude {
        0.0 => return "0".to_owned(),
        ..1e-3 | 1e15.. => return format!("{value:.1e}"),
        ..1.0 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => return format!("{sign}{}", format_integer(magnitude.round() as u64)),
    };
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Formats like "5.2 s", "12 min" or "1.5 h".
pub(crate) fn format_duration(seconds: f64) -> String {
    let (unit_seconds, unit) = select_time_unit(seconds);
    format!("{} {unit}", format_number((seconds / unit_seconds * 10.0).round() / 10.0))
}

/// The length in seconds and the symbol of the unit in which a duration of `seconds` is shown.
pub(crate) fn select_time_unit(seconds: f64) -> (f64, &'static str) {
    match seconds {
        ..180.0 => (1.0, "s"),
        ..10_800.0 => (60.0, "min"),
        _ => (3600.0, "h"),
    }
}

/// Formats like "a, b and c".
pub(crate) fn format_list(items: &[String]) -> String {
    match items {
        [leading @ .., last] if !leading.is_empty() => format!("{} and {last}", leading.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_durations_and_lists_are_formatted() {
        let formatted = [0.0, -0.125, 2.0, 42.54, 99.99, 100.0, -1_002_003.4, 1e-9, 2e300].map(format_number);
        assert_eq!(formatted, ["0", "-0.125", "2", "42.5", "100", "100", "-1,002,003", "1.0e-9", "2.0e300"]);
        assert_eq!([5.24, 60.0, 720.0, 28_800.0].map(format_duration), ["5.2 s", "60 s", "12 min", "8 h"]);
        assert_eq!(
            format_list(&[format_count(1, "leak"), format_count(2, "crash"), format_count(0, "hang")]),
            "1 leak, 2 crashes and 0 hangs"
        );
    }
}
