//! The analyses of a run. Each returns an [`AnalysisResult`](crate::recording::AnalysisResult), and none decides the
//! verdict.

pub mod exploration_check;
pub mod leaks;
pub mod triage;
pub mod visual;
