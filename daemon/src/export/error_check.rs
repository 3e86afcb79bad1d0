//! Which uncaught errors fail an exported test.

use soakd_probes::{ErrorMessage, Evidence, Finding};

/// By default, every uncaught error fails the test.
#[derive(Default)]
pub struct ErrorCheck {
    /// The error of the exported finding.
    pub tested_error: ErrorMessage,
    /// The messages of other findings, which do not fail the test.
    pub ignored_messages: Vec<String>,
}

impl ErrorCheck {
    /// `finding` is absent if the history does not have it.
    pub fn from_findings(finding: Option<&Finding>, other_findings: &[Finding]) -> Self {
        // Without its message, the tested error could be mistaken for one of the others, so none is ignored.
        let Some(finding) = finding else { return Self::default() };
        Self {
            tested_error: get_error_message(finding),
            ignored_messages: other_findings.iter().map(|other| get_error_message(other).text).collect(),
        }
    }
}

fn get_error_message(finding: &Finding) -> ErrorMessage {
    match &finding.evidence {
        Evidence::Error { message: Some(message), .. } => message.clone(),
        _ => parse_legacy_summary(&finding.summary),
    }
}

/// soakd 0.3.0 stored an error's message only in the summary, as `Uncaught MESSAGE (at LOCATION)`, or with `Unhandled`
/// for a logged error.
fn parse_legacy_summary(summary: &str) -> ErrorMessage {
    let text = summary.trim_prefix("Uncaught ").trim_prefix("Unhandled ");
    let text = text.rsplit_once(" (at ").map_or(text, |(text, _location)| text);
    ErrorMessage { text: text.to_owned(), is_logged: summary.starts_with("Unhandled ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn message_is_recovered_from_a_summary_of_version_0_3() {
        let uncaught_error = parse_legacy_summary("Uncaught TypeError: x is null (at save, app.js:3:9)");
        assert_eq!(uncaught_error, ErrorMessage { text: "TypeError: x is null".into(), is_logged: false });
        let logged_error = parse_legacy_summary("Unhandled Error: render failed");
        assert_eq!(logged_error, ErrorMessage { text: "Error: render failed".into(), is_logged: true });
    }
}
