//! The outputs of a run: its events, its files and its progress.
//!
//! Analyses write measurements and files through a [`RunRecorder`] while they run. Whatever affects the verdict is
//! returned as an [`AnalysisResult`] instead.

mod analysis_result;
mod artifact_store;
mod event_sink;
mod observer;
mod progress;
mod recorder;
mod terminal_observer;
mod write_notes;

pub use analysis_result::{AnalysisOutput, AnalysisResult};
pub use artifact_store::{ArtifactStore, NewFinding};
pub use event_sink::EventSink;
pub use observer::{FindingVeto, RunObserver, SilentObserver};
pub use progress::{Progress, ProgressPhase, WalkProgress};
pub use recorder::RunRecorder;
pub use terminal_observer::TerminalObserver;
pub use write_notes::{
    create_untested_controls_note, create_write_notes, format_allow_writes_hint, format_allow_writes_hint_for_requests,
};
