//! What an analysis contributes to the verdict of its run.

use soakd_probes::{Finding, Reason, ReasonCode};

use crate::engine::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnalysisResult {
    /// The findings before mutes, deduplication and vetoes are applied.
    pub findings: Vec<Finding>,
    /// Information that does not affect the verdict.
    pub notes: Vec<Reason>,
    /// Any reason in this list prevents the verdict `pass`.
    pub inconclusive_reasons: Vec<Reason>,
}

impl AnalysisResult {
    pub fn from_note(code: ReasonCode, text: impl Into<String>) -> Self {
        Self { notes: vec![Reason::new(code, text)], ..Self::default() }
    }

    pub fn from_inconclusive_reason(code: ReasonCode, text: impl Into<String>) -> Self {
        Self { inconclusive_reasons: vec![Reason::new(code, text)], ..Self::default() }
    }

    pub fn add_note(&mut self, code: ReasonCode, text: impl Into<String>) {
        self.notes.push(Reason::new(code, text));
    }

    pub fn add_inconclusive_reason(&mut self, code: ReasonCode, text: impl Into<String>) {
        self.inconclusive_reasons.push(Reason::new(code, text));
    }
}

/// The return value of an analysis that can fail after it has produced part of its result.
#[must_use = "`result` must be recorded, even if `outcome` is an error"]
pub struct AnalysisOutput<T = ()> {
    pub result: AnalysisResult,
    pub outcome: Result<T>,
}

impl<T> AnalysisOutput<T> {
    /// Runs `analyze` on an empty result, and keeps what it added even if it fails.
    pub async fn collect(analyze: impl AsyncFnOnce(&mut AnalysisResult) -> Result<T>) -> Self {
        let mut result = AnalysisResult::default();
        let outcome = analyze(&mut result).await;
        Self { result, outcome }
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[tokio::test]
    async fn output_keeps_the_partial_result_of_a_failed_analysis() {
        let output: AnalysisOutput = AnalysisOutput::collect(async |result| {
            result.add_note(ReasonCode::ResidualState, "before the error");
            Err(io::Error::other("disk full").into())
        })
        .await;
        assert!(output.outcome.is_err());
        assert_eq!(output.result, AnalysisResult::from_note(ReasonCode::ResidualState, "before the error"));
    }
}
